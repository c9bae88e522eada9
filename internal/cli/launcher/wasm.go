package launcher

import (
	"bytes"
	"context"
	"encoding/binary"
	"fmt"
	"os"
	"path/filepath"
	"slices"
	"strings"
)

// wasm-ld shares lld's link-time optimizer, but has fewer options than lld for ELF.

const wasmMagic = "\x00asm"

func isWasmLD(program string) bool { return strings.HasPrefix(programName(program), "wasm-ld") }

// wasmDryRun makes a link quick, since wasm-ld cannot stop before it has made code. Without the
// optimizer, dead code may name symbols that nothing defines.
var wasmDryRun = []string{"--lto-O0", "--lto-CGO0", "--unresolved-symbols=ignore-all"}

// wasmMergeArgs is [elfMergeArgs] for wasm-ld, and also returns where the merged module will be.
func wasmMergeArgs(output string) (args []string, module string) {
	return append([]string{"--save-temps"}, wasmDryRun...), output + ".0.2.internalize.bc"
}

// findThinWasm objects to ThinLTO's bitcode, beside which --save-temps would leave files. Only that fills a cache.
func (l *link) findThinWasm(ctx context.Context) error {
	cache := filepath.Join(l.scratch, "cache")
	o, err := process{args: slices.Concat(l.command, wasmDryRun, []string{"-o", cache + ".wasm", "--thinlto-cache-dir=" + cache})}.capture(ctx)
	switch {
	case err != nil:
		return err
	case bytes.Contains(o.stderr, []byte("unknown argument: --lto-CGO0")):
		return errOldLinker
	case o.code != 0:
		return fmt.Errorf("the program does not link without optimization: %s", firstLine(o.stderr))
	}
	entries, _ := os.ReadDir(cache) // there may be no such folder
	if slices.ContainsFunc(entries, func(e os.DirEntry) bool { return strings.HasPrefix(e.Name(), "llvmcache-") }) {
		return errThinFiles
	}
	return nil
}

// wasmCommand is [swap.elfCommand] for wasm-ld, which cannot be told to read one file in place of another.
func (s *swap) wasmCommand(command, pulled []string) []string {
	first, rest := slices.Concat(command[:1], s.added), slices.Clone(command[1:])
	for _, in := range s.standIns {
		first = append(first, "-L"+filepath.Dir(in.path))
		for i, arg := range rest {
			if arg == in.original {
				rest[i] = in.path
			}
		}
	}
	for _, symbol := range pulled {
		rest = append(rest, "--undefined="+symbol)
	}
	return append(first, rest...)
}

// findLazyConstructors objects to a native member of an archive that has constructors. wasm-ld runs
// those only if code that survives the optimizer uses the member, which folding could change.
func findLazyConstructors(native []linkInput) error {
	archives := map[string][]member{}
	for _, in := range native {
		if in.member == "" {
			continue
		}
		if archives[in.path] == nil {
			data, err := os.ReadFile(in.path)
			if err != nil {
				return err
			}
			if archives[in.path], err = readArchive(data); err != nil {
				return err
			}
		}
		if slices.ContainsFunc(archives[in.path], func(m member) bool {
			return filepath.Base(m.name) == filepath.Base(in.member) && mayHaveWasmConstructors(m.contents)
		}) {
			return obstacle(in.shortName() + " may have constructors that run only if it is used; compile it with -flto")
		}
	}
	return nil
}

// mayHaveWasmConstructors looks for their list in an object's "linking" section. It is true of what it cannot read.
func mayHaveWasmConstructors(object []byte) bool {
	const (
		headerSize    = 8
		customSection = 0
		linking       = "\x07linking\x02" // the length of the name, the name, and the version
		initFunctions = 6
	)
	sections, ok := wasmSections(object[min(headerSize, len(object)):])
	for _, section := range sections[customSection] {
		if contents, isLinking := bytes.CutPrefix(section, []byte(linking)); ok && isLinking {
			parts, ok := wasmSections(contents)
			return !ok || parts[initFunctions] != nil
		}
	}
	return true
}

// wasmSections splits a run of sections or subsections, each a kind, a size and the contents.
func wasmSections(data []byte) (byKind map[byte][][]byte, ok bool) {
	byKind = map[byte][][]byte{}
	for len(data) > 0 {
		size, n := binary.Uvarint(data[1:])
		if n <= 0 || size > uint64(len(data)-1-n) {
			return nil, false
		}
		contents := data[1+n:]
		byKind[data[0]], data = append(byKind[data[0]], contents[:size]), contents[size:]
	}
	return byKind, true
}
