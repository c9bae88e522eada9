package launcher

import (
	"bytes"
	"context"
	"fmt"
	"os"
	"path/filepath"
	"slices"
	"strings"

	"github.com/globalopt/globalopt/internal/cli/toolchain"
	"github.com/globalopt/globalopt/internal/llvm/irtext"
)

// A swap puts the folded module in the place of a link's bitcode. The rest of the command stays as
// it is, and lld finds each library as it did.
type swap struct {
	added    []string // bitcode files
	standIns []standIn
}

// A standIn is read in place of an input: an empty archive for bitcode, and for an archive a copy
// without the members that have been merged.
type standIn struct{ original, path string }

func (l *link) swapInputs(ctx context.Context, plain *merged, folded []byte) (*swap, error) {
	s, release := &swap{}, toolchain.Release(plain.module)
	modules := [][]byte{folded}
	if len(plain.pulled) > 0 && !l.isWasm() {
		modules = append(modules, referringModule(folded, plain.pulled))
	}
	for i, module := range modules {
		path, err := l.assemble(ctx, fmt.Sprintf("folded-%d.bc", i), release, module)
		if err != nil {
			return nil, err
		}
		s.added = append(s.added, path)
	}
	members := map[string][]int{} // by file
	excludesLibs := l.valueOf("exclude-libs") != ""
	for _, in := range plain.bitcode {
		if members[in.path] == nil {
			folder := filepath.Join(l.scratch, fmt.Sprint("input-", len(s.standIns)))
			s.standIns = append(s.standIns, standIn{in.path, filepath.Join(folder, filepath.Base(in.path))})
		}
		if members[in.path] = append(members[in.path], in.offset); in.member != "" && excludesLibs {
			return nil, obstacle("--exclude-libs would not find the members of " + in.path + " in the merged module")
		}
	}
	for _, in := range s.standIns {
		if err := in.write(members[in.original]); err != nil {
			return nil, err
		}
	}
	return s, nil
}

// referringModule declares symbols, for the target of another module. A native member of an archive
// is linked, constructors and all, even if the code that named it is dead or has been folded away.
func referringModule(other []byte, symbols []string) (ir []byte) {
	for line := range bytes.Lines(other) {
		if bytes.HasPrefix(line, []byte("target ")) {
			ir = append(ir, line...)
		}
	}
	for _, symbol := range slices.Compact(slices.Sorted(slices.Values(symbols))) {
		ir = fmt.Appendf(ir, "declare void @%s()\n", irtext.Quote(symbol))
	}
	return ir
}

// write makes the stand-in, given the offsets of the merged members if it is for an archive.
func (in standIn) write(merged []int) (err error) {
	if strings.ContainsAny(in.original+in.path, `=*?[{`) {
		return obstacle("lld would take " + in.original + " for a pattern")
	}
	contents := []byte(archiveMagic)
	if merged[0] != 0 {
		if contents, err = archiveWithout(in.original, merged); err != nil {
			return err
		}
	}
	if err := os.MkdirAll(filepath.Dir(in.path), 0o777); err != nil {
		return err
	}
	return os.WriteFile(in.path, contents, 0o666)
}

// elfCommand returns lld's command with the swap made. The folded module comes first, where its
// definitions win again, as they did when they were chosen for it.
func (s *swap) elfCommand(command []string) []string {
	args := slices.Concat(command[:1], s.added)
	for _, in := range s.standIns {
		args = append(args, "--remap-inputs="+in.original+"="+in.path)
	}
	return append(args, command[1:]...)
}

// correctDependencies makes lld's dependency file, if there is one, name the original inputs.
func (s *swap) correctDependencies(path string) error {
	if !isRegularFile(path) {
		return nil
	}
	text, err := os.ReadFile(path)
	if err != nil {
		return err
	}
	escape := strings.NewReplacer(" ", `\ `, "#", `\#`, "$", "$$")
	spell := func(name string) string { return escape.Replace(filepath.Clean(name)) }
	var pairs []string
	for _, name := range s.added {
		// Each file is a prerequisite, and then a target without any.
		pairs = append(pairs, " \\\n "+spell(name), "", "\n"+spell(name)+":\n", "")
	}
	for _, in := range s.standIns {
		pairs = append(pairs, spell(in.path), spell(in.original))
	}
	return os.WriteFile(path, []byte(strings.NewReplacer(pairs...).Replace(string(text))), 0o666)
}
