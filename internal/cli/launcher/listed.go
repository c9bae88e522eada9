package launcher

import (
	"bytes"
	"context"
	"slices"
	"strings"
	"sync"

	"github.com/globalopt/globalopt/internal/ir/startup"
	"github.com/globalopt/globalopt/internal/llvm/irtext"
)

// StaysListed returns nil unless the object is bitcode that a link will merge with others into one ELF
// object. The function that it returns tells whether the plain compile would still list a constructor. Its
// first call runs the optimizer.
func (u Unit) StaysListed(ctx context.Context) func(constructor string) bool {
	s := u.stages
	isOtherFormat := func(part string) bool { return strings.Contains(s.triple(), part) }
	if ltoMode(s.cc1) != fullLTO || slices.ContainsFunc([]string{"wasm", "-apple-", "-windows"}, isOtherFormat) {
		return nil
	}
	listed := sync.OnceValue(func() []startup.Entry {
		output := s.path("optimized.ll")
		flags := slices.DeleteFunc(s.divert(s.cc1, slices.Concat(frontEndFiles, backEndFiles)), emitsCode)
		optimized, err := produce(ctx, output, process{args: append(flags, "-emit-llvm", "-o", output, "-x", "ir", "-"), stdin: u.IR})
		if err != nil || !bytes.Contains(optimized.file, []byte("@llvm.global_ctors")) {
			return nil // the back end reports what is wrong
		}
		file, err := irtext.Parse(output, optimized.file)
		if err != nil {
			return nil
		}
		entries, _ := startup.Constructors(file.Module)
		return entries
	})
	return func(constructor string) bool {
		return slices.ContainsFunc(listed(), func(e startup.Entry) bool { return e.Func != nil && e.Func.Name == constructor })
	}
}
