package render

import (
	"cmp"
	"fmt"
	"strings"

	"github.com/globalopt/globalopt/internal/diag/overview"
	"github.com/globalopt/globalopt/report"
)

// A finding is one cause with everything that it keeps at run time.
type finding struct {
	Cause     *report.Cause
	At        report.Position
	Variables []string

	// For a cause that keeps no variable: where it is first met, and how often in all.
	constructor string
	places      int
}

// findings lists the causes that keep variables, then once each the other things that keep code.
func findings(r *report.Report) []*finding {
	var list []*finding
	byStack, byCulprit := map[string]*finding{}, map[string]*finding{}
	add := func(index map[string]*finding, key string, cause *report.Cause, subject report.Symbol) *finding {
		if index[key] == nil {
			index[key] = &finding{Cause: cause, At: overview.Blame(r, cause), constructor: subject.Name}
			if len(cause.Stack) == 0 { // it concerns the subject as a whole
				index[key].At = cmp.Or(subject.Declared, index[key].At)
			}
			list = append(list, index[key])
		}
		return index[key]
	}
	for _, v := range allVariables(r) {
		if v.Cause != nil {
			f := add(byStack, fmt.Sprint(describe(v.Cause), v.Cause.Stack), v.Cause, v.Symbol)
			f.Variables = append(f.Variables, v.Name)
		}
	}
	for _, c := range r.Constructors {
		for i := range c.Causes {
			cause := &c.Causes[i]
			culprit := describe(cause)
			key := fmt.Sprint(culprit, cause.Stack)
			if cause.Reason.IsBug() { // each is worth its own warning
				culprit = key
			}
			if byStack[key] == nil {
				add(byCulprit, culprit, cause, c.Symbol).places++
			}
		}
	}
	return list
}

// Subject says what stays at run time.
func (f *finding) Subject() string {
	const named = 3
	var names []string
	for _, name := range f.Variables[:min(len(f.Variables), named)] {
		names = append(names, quoted(name))
	}
	list := strings.Join(names, ", ")
	switch n := len(f.Variables); {
	case n == 0 && f.places > 1:
		return "code runs at start-up here and in " + plural(f.places-1, "more place")
	case n == 0:
		return "code in " + quoted(f.constructor) + " runs at start-up"
	case n == 1:
		return list + " is set at run time"
	case n > named:
		list += fmt.Sprintf(" and %d more", n-named)
	}
	return list + " are set at run time"
}

func quoted(name string) string { return "'" + shorten(Printable(name), nameWidth) + "'" }
