package cargodriver

import (
	"regexp"
	"slices"
	"strings"

	"github.com/globalopt/globalopt/report"
)

// Tidy makes the report on a merged module one about the user's program. It leaves out what the
// standard library does in every program, and the places in IR that is gone.
func Tidy(r *report.Report) {
	r.Constructors = slices.DeleteFunc(r.Constructors, func(c report.Constructor) bool { return isLibrarys(c.Name) })
	r.Variables = slices.DeleteFunc(r.Variables, func(v report.Variable) bool { return isLibrarys(v.Name) })
	for _, c := range r.Constructors {
		for i := range c.Causes {
			tidyCause(&c.Causes[i])
		}
	}
	// A macro's static is named after the method that the macro has put it in.
	inDeref := regexp.MustCompile(`^<([\w:]+) as core::ops::deref::Deref>::deref::.*`)
	for _, variables := range [][]report.Variable{r.Variables, r.FirstUses} {
		for i := range variables {
			v := &variables[i]
			if v.Name = inDeref.ReplaceAllString(v.Name, "$1"); v.Cause != nil {
				tidyCause(v.Cause)
			}
		}
	}
}

func isLibrarys(name string) bool { return strings.HasPrefix(name, "std::") }

// tidyCause keeps the calls that are in the user's sources, or in those of dependencies.
func tidyCause(cause *report.Cause) {
	cause.Instruction, cause.Omitted = "", 0
	cause.Stack = slices.DeleteFunc(cause.Stack, func(f report.Frame) bool {
		file := f.Source.File
		return file == "" || strings.HasPrefix(file, "library/") || strings.HasPrefix(file, "/rustc/") ||
			strings.HasPrefix(file, "/rust/deps/") || strings.Contains(file, "/rustlib/src/rust/library/")
	})
	for i := range cause.Stack {
		cause.Stack[i].IR = report.Position{}
	}
}
