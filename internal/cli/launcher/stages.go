package launcher

import (
	"bytes"
	"context"
	"encoding/json"
	"os"
	"path/filepath"
	"regexp"
	"slices"
	"strings"
)

// stages runs the whole of a compile, or its halves. Their products go to a scratch folder, and
// never to the object's place.
type stages struct {
	*compile
	recipe
	scratch string
}

// A product is the outcome of a stage and, if it succeeded, the file that it made.
type product struct {
	outcome
	file []byte
}

// whole compiles the source as the plain compiler does.
func (s *stages) whole(ctx context.Context) (product, error) {
	return s.makeObject(ctx, s.cc1, "-x", s.language, s.source)
}

// wholeByDriver is whole without a recipe, which saves one start of clang. It returns nil if the
// object's temporary name has left a trace.
func (s *stages) wholeByDriver(ctx context.Context, command []string) (*product, error) {
	object := s.path("object.o")
	p, err := produce(ctx, object, process{args: slices.Concat(command, s.dependencyNames(), []string{"-o", object})})
	if err != nil {
		return nil, err
	}
	files, err := os.ReadDir(s.scratch)
	if err != nil || len(files) > 1 || bytes.Contains(p.file, []byte(filepath.Base(s.scratch))) {
		return nil, err
	}
	return &p, nil
}

// frontEnd makes the IR that the optimizer would start from.
func (s *stages) frontEnd(ctx context.Context) (product, error) {
	// Passes visit a value's uses in the order of a list, so that order can decide the code.
	return s.makeIR(ctx, s.divert(s.cc1, backEndFiles), nil, "-emit-llvm-uselists", "-x", s.language, s.source)
}

// otherIR makes the IR of another source text, with the same headers and flags.
func (s *stages) otherIR(ctx context.Context, source []byte) (product, error) {
	flags := slices.DeleteFunc(s.divert(s.cc1, slices.Concat(frontEndFiles, backEndFiles)), func(flag string) bool {
		return strings.HasPrefix(flag, "-debug-info-kind=")
	})
	return s.makeIR(ctx, flags, source, "-w", "-x", s.language, "-")
}

// backEnd optimizes and compiles IR. Clang reads it under the source's name, which becomes the
// module's, and shows in the reports of AddressSanitizer and -fstack-usage.
func (s *stages) backEnd(ctx context.Context, ir []byte) (product, error) {
	module, overlay := s.path("module.ll"), s.path("overlay.json")
	if err := os.WriteFile(module, sparePhiFlags(ir), 0o666); err != nil {
		return product{}, err
	}
	flags := s.divert(s.cc1, frontEndFiles)
	if s.has(reachesBackEndAsLanguageOption) {
		return s.linkIntoEmptySource(ctx, flags, module)
	}
	if err := writeOverlay(overlay, s.source, module); err != nil {
		return product{}, err
	}
	return s.makeObject(ctx, flags, "-ivfsoverlay", overlay, "-x", "ir", s.source)
}

// sparePhiFlags takes the debug location off each phi that has fast-math flags. LLVM's reader of text
// drops the flags of a phi that has both, and the flags change the code.
func sparePhiFlags(ir []byte) []byte {
	flagged := regexp.MustCompile(`( = phi (?:fast|nnan|ninf|nsz|arcp|contract|afn|reassoc) .*\]), !dbg !\d+`)
	if !flagged.Match(ir) {
		return ir // without a copy, since a merged module can be large
	}
	return flagged.ReplaceAll(ir, []byte("$1"))
}

// linkIntoEmptySource compiles a module as a part of a source file that defines nothing, so that the
// language options hold. This takes one more process, and changes the order of the functions.
func (s *stages) linkIntoEmptySource(ctx context.Context, flags []string, module string) (product, error) {
	bitcode, empty := s.path("module.bc"), s.path("empty")
	assembled, err := process{args: []string{
		flags[0], "-cc1", "-triple", s.triple(), "-w", "-emit-llvm-bc", "-emit-llvm-uselists", "-disable-llvm-passes", "-o", bitcode, "-x", "ir", module,
	}}.capture(ctx)
	if err != nil || assembled.code != 0 {
		return product{outcome: assembled}, err
	}
	// ISO C wants one declaration.
	if err := os.WriteFile(empty, []byte("typedef int globalopt_nothing;\n"), 0o666); err != nil {
		return product{}, err
	}
	return s.makeObject(ctx, withoutMoreSource(flags),
		"-mlink-bitcode-file", bitcode, "-remap-file", s.source+";"+empty, "-x", s.language, s.source)
}

func (s *stages) makeIR(ctx context.Context, flags []string, stdin []byte, input ...string) (product, error) {
	output := s.path("front.ll")
	flags = slices.DeleteFunc(slices.Clone(flags), emitsCode)
	args := slices.Concat(flags, []string{"-emit-llvm", "-disable-llvm-passes", "-o", output}, input)
	return produce(ctx, output, process{args: args, stdin: stdin})
}

func (s *stages) makeObject(ctx context.Context, flags []string, input ...string) (product, error) {
	// The second name replaces the first, unless the output is assembly.
	staged := map[string]string{s.output: s.path("assembly.s")}
	staged[s.object] = s.path("object.o")
	commands := []process{{args: slices.Concat(flags, []string{"-o", staged[s.output]}, input)}}
	for _, args := range s.later {
		args = slices.Clone(args)
		for i, arg := range args {
			if name, ok := staged[arg]; ok {
				args[i] = name
			}
		}
		commands = append(commands, process{args: args})
	}
	return produce(ctx, staged[s.object], commands...)
}

// produce runs commands until one fails, and reads the file that they make.
func produce(ctx context.Context, output string, commands ...process) (p product, err error) {
	for _, command := range commands {
		o, err := command.capture(ctx)
		p.add(o)
		if err != nil || o.code != 0 {
			return p, err
		}
	}
	p.file, err = os.ReadFile(output)
	return p, err
}

func (s *stages) triple() string { return s.cc1[slices.Index(s.cc1, "-triple")+1] }

func (s *stages) path(name string) string { return filepath.Join(s.scratch, name) }

// divert sends the files that some flags name to the scratch folder. To drop such a flag would not
// do, since it may also change the IR.
func (s *stages) divert(flags, fileFlags []string) []string {
	flags = slices.Clone(flags)
	for i := 1; i < len(flags); i++ {
		if slices.Contains(fileFlags, flags[i-1]) {
			flags[i] = s.path("unwanted" + flags[i-1])
		}
	}
	return flags
}

func withoutMoreSource(flags []string) (kept []string) {
	for i := 0; i < len(flags); i++ {
		if values, ok := readsMoreSource(flags[i]); ok {
			i += values
		} else {
			kept = append(kept, flags[i])
		}
	}
	return kept
}

// writeOverlay describes a virtual file system in which a name has the contents of another file.
func writeOverlay(path, name, contents string) error {
	name, err := filepath.Abs(name)
	if err != nil {
		return err
	}
	text, err := json.Marshal(map[string]any{
		"version": 0, "use-external-names": false,
		"roots": []map[string]string{{"type": "file", "name": name, "external-contents": contents}},
	})
	if err != nil {
		return err
	}
	return os.WriteFile(path, text, 0o666)
}
