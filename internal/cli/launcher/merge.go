package launcher

import (
	"context"
	"errors"
	"fmt"
	"os"
	"path/filepath"
	"regexp"
	"slices"
	"strconv"
	"strings"
)

// merged is what lld has made of its inputs by the time that it would optimize.
type merged struct {
	module   []byte      // bitcode
	bitcode  []linkInput // the files that went into it
	native   []linkInput // the other files in the order of loading, but for the run-time's own
	support  []linkInput // those that go by the run-time's names
	pulled   []string    // the symbols for which bitcode took native members from archives
	exported []string    // the bitcode's symbols that a native file or the loader can name
	warnings []byte
}

// A linkInput is a file, or a member of an archive.
type linkInput struct {
	path   string
	member string // empty for a whole file
	offset int    // of the member's header, where lld tells it
}

// parseLinkInput reads lld's names for its inputs: a.o, lib.a(a.o) and lib.a(a.o at 68).
func parseLinkInput(name string) linkInput {
	if !strings.HasSuffix(name, ")") || isRegularFile(name) {
		return linkInput{path: name}
	}
	match := regexp.MustCompile(`^(.*)\((.*?)(?: at (\d+))?\)$`).FindStringSubmatch(name)
	if match == nil {
		return linkInput{path: name}
	}
	offset, _ := strconv.Atoi(match[3]) // 0 if there is none
	return linkInput{path: match[1], member: match[2], offset: offset}
}

// shortName leaves out the folders of an archive, so that a copy of it gives the same name.
func (in linkInput) shortName() string {
	if in.member == "" {
		return in.path
	}
	return filepath.Base(in.path) + "(" + filepath.Base(in.member) + ")"
}

// isRuntimeSupport reports whether the input is a part of the C library or of the compiler's. Folded
// code may call other functions of those than the original did, such as memcpy. wasm-ld drops what
// is not used of the C++ library too, constructors and all.
func (in linkInput) isRuntimeSupport(isWasm bool) bool {
	archive := filepath.Base(in.path)
	return in.member != "" && (hasAnyPrefix(archive, "libc.a", "libgcc.a", "libclang_rt.builtins") ||
		isWasm && hasAnyPrefix(archive, "libc++.a", "libc++abi.a"))
}

const (
	errOldLinker obstacle = "it takes lld 17 or later"
	errThinFiles obstacle = "some files are compiled with -flto=thin, which never merges them; use -flto"
)

// merge runs a link as far as the merged module. No pass changes that, since LLVM's optimizer would
// evaluate constructors out of turn.
func (l *link) merge(ctx context.Context, name string, command []string) (*merged, error) {
	output := filepath.Join(l.scratch, name+".merged")
	args, module := elfMergeArgs(output), output
	if l.isWasm() {
		args, module = wasmMergeArgs(output)
	}
	// llvm-as verifies the module, once.
	shared := []string{"-o", output, "--disable-verify", "--trace", "--no-demangle", "--why-extract=" + output + ".why"}
	o, err := process{args: slices.Concat(command, args, shared)}.capture(ctx)
	switch {
	case err != nil:
		return nil, err
	case strings.Contains(string(o.stderr), "unknown argument '--remap-inputs"):
		return nil, errOldLinker
	case o.code != 0:
		return nil, fmt.Errorf("the linker does not merge the %s program: %s", name, firstLine(o.stderr))
	case isRegularFile(output + ".index.bc"): // only ThinLTO makes an index
		return nil, errThinFiles
	}
	resolution, err := os.ReadFile(output + ".resolution.txt")
	if errors.Is(err, os.ErrNotExist) || err == nil && len(resolution) == 0 {
		return nil, obstacle("no file is compiled with -flto")
	} else if err != nil {
		return nil, err
	}
	extractions, err := os.ReadFile(output + ".why")
	if err != nil {
		return nil, err
	}
	m := &merged{warnings: o.stderr}
	m.readLists(string(resolution), string(o.stdout), string(extractions), l.isWasm())
	if m.module, err = os.ReadFile(module); errors.Is(err, os.ErrNotExist) {
		return nil, obstacle("the linker uses none of the bitcode")
	}
	return m, err
}

// elfMergeArgs makes lld write the merged module as its output, and the list of its inputs beside that.
func elfMergeArgs(output string) []string {
	return []string{
		"--plugin-opt=emit-llvm", "--lto-newpm-passes=no-op-module", "--save-temps=resolution", "--save-temps=combinedindex",
		"--remap-inputs=" + output + "=" + output, // does nothing, but an lld that is too old stops here
	}
}

// readLists reads what lld writes for --save-temps=resolution, --trace and --why-extract.
func (m *merged) readLists(resolution, trace, extractions string, isWasm bool) {
	bitcode := map[string]int{} // how many inputs of each short name
	for _, line := range lines(resolution) {
		// A symbol of the file above it is written -r=FILE,NAME,FLAGS.
		if fields := strings.Split(line, ","); !strings.HasPrefix(line, "-r=") {
			in := parseLinkInput(line)
			m.bitcode = append(m.bitcode, in)
			bitcode[in.shortName()]++
		} else if n := len(fields); n > 2 && strings.ContainsAny(fields[n-1], "xr") {
			m.exported = append(m.exported, fields[n-2])
		}
	}
	isBitcode := func(name string) bool { return bitcode[parseLinkInput(name).shortName()] > 0 }
	for _, line := range lines(extractions) {
		// The columns are the referrer, the member and the symbol.
		if row := strings.Split(line, "\t"); len(row) == 3 && isBitcode(row[0]) && !isBitcode(row[1]) {
			m.pulled = append(m.pulled, row[2])
		}
	}
	for _, line := range lines(trace) {
		if in := parseLinkInput(line); bitcode[in.shortName()] > 0 {
			bitcode[in.shortName()]--
		} else if in.isRuntimeSupport(isWasm) {
			m.support = append(m.support, in)
		} else {
			m.native = append(m.native, in)
		}
	}
}

func lines(text string) []string {
	return strings.FieldsFunc(text, func(r rune) bool { return r == '\n' || r == '\r' })
}
