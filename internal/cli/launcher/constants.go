package launcher

import (
	"bytes"
	"context"
	"regexp"
	"slices"

	"github.com/globalopt/globalopt/internal/cli/toolchain"
	"github.com/globalopt/globalopt/internal/models/libc"
)

// Constants returns the linkage names of variables that are const and have no mutable member. IR says that
// only of a variable without a destructor, so clang is asked once more, as if there were none. That doubles
// its parsing, and is done only for firmware, where a constant saves RAM.
func (u Unit) Constants(ctx context.Context) (names []string) {
	s := u.stages
	if !libc.IsBareMetal(s.triple()) || s.rarelyHasConstructors() || !bytes.Contains(u.IR, []byte("atexit(")) {
		return nil
	}
	noDestructors := "-fc++-static-destructors=none"
	if release := toolchain.Release(u.IR); release > 0 && release < 20 {
		noDestructors = "-fno-c++-static-destructors"
	}
	flags := s.divert(s.cc1, slices.Concat(frontEndFiles, backEndFiles))
	other, err := s.makeIR(ctx, flags, nil, noDestructors, "-w", "-x", s.language, s.source)
	if err != nil || other.code != 0 {
		return nil // they stay in RAM
	}
	// A name with a number that LLVM has added could be another variable's in the first module.
	const name = `@([A-Za-z_]\w*)`
	for _, pattern := range []string{`(?m)^` + name + ` = (?:\w+ )*constant `, `@llvm\.invariant\.start\.\w+\(i64 \d+, ptr ` + name + `\)`} {
		for _, match := range regexp.MustCompile(pattern).FindAllSubmatch(other.file, -1) {
			names = append(names, string(match[1]))
		}
	}
	return names
}
