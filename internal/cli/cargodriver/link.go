package cargodriver

import (
	"bytes"
	"context"
	"errors"
	"io"
	"os"
	"path/filepath"
	"regexp"
	"slices"
	"strconv"
	"strings"

	"github.com/globalopt/globalopt/internal/cli/toolchain"
	"github.com/globalopt/globalopt/report"
)

// A link is what the wrapper of rustc tells the linker.
type link struct {
	build Build

	Folder     string // for scratch files; it is first in PATH
	Program    string
	Linker     string // the real one
	Level      string // of optimization
	IsStatic   bool   // the code is not position-independent
	IsStripped bool   // the linker drops debug information, of which the standard library brings much
}

// An outcome is the linker's answer, since rustc passes on neither its messages nor its exit code.
type outcome struct {
	IsLinked  bool   // the real linker has been given folded code
	Failure   string // why the program could not be folded
	Rejection string // what it lacks
	Report    *report.Report
}

var errUnlinked = errors.New("rustc is to compile the program itself")

func (l link) outcomePath() string { return filepath.Join(l.Folder, "outcome.json") }

func (l link) run(ctx context.Context, args []string, fold Folder) error {
	path := slices.DeleteFunc(filepath.SplitList(os.Getenv("PATH")), func(folder string) bool { return folder == l.Folder })
	if err := errors.Join(os.Setenv("PATH", strings.Join(path, string(os.PathListSeparator))), os.Unsetenv(linkVariable)); err != nil {
		return err
	}
	words := expand(args)
	merged := slices.IndexFunc(words, isMergedModule)
	if merged < 0 { // a procedural macro has run cc
		return runPlain(ctx, append([]string{l.Linker}, args...))
	}
	object := filepath.Join(l.Folder, "folded.o")
	result, err := l.foldTo(ctx, object, words[merged], fold)
	if errors.Is(err, ErrRejected) {
		result.Rejection = strings.TrimPrefix(err.Error(), ErrRejected.Error()+": ")
	} else if err != nil {
		result = outcome{Failure: err.Error()}
	}
	if err := writeJSON(l.outcomePath(), result); err != nil {
		return err
	}
	if !result.IsLinked {
		return errUnlinked
	}
	words[merged] = object
	words = slices.DeleteFunc(words, func(word string) bool { return strings.HasPrefix(strings.TrimPrefix(word, "-Wl,"), "-plugin-opt=") })
	return runPlain(ctx, append([]string{l.Linker}, words...))
}

func isMergedModule(path string) bool {
	if !strings.HasSuffix(path, ".rcgu.o") {
		return false
	}
	f, err := os.Open(path)
	if err != nil {
		return false
	}
	defer func() { _ = f.Close() }() // it is only read
	var magic [4]byte
	_, err = io.ReadFull(f, magic[:])
	return err == nil && toolchain.IsBitcode(magic[:])
}

// alignStrings gives byte constants the alignment of a word. The standard library searches and
// validates text a word at a time, and where it starts to do so would otherwise be up to the linker.
func alignStrings(text []byte) []byte {
	unaligned := regexp.MustCompile(`^(@\S+ = (?:private|internal) unnamed_addr constant .*", align )1\n$`)
	var aligned []byte
	for line := range bytes.Lines(text) {
		if line[0] == '@' {
			line = unaligned.ReplaceAll(line, []byte("${1}8\n"))
		}
		aligned = append(aligned, line...)
	}
	return aligned
}

// foldTo writes an object file, unless nothing folds.
func (l link) foldTo(ctx context.Context, object, merged string, fold Folder) (result outcome, _ error) {
	bitcode, err := os.ReadFile(merged)
	if err != nil {
		return result, err
	}
	release := toolchain.Release(bitcode)
	text, _, err := toolchain.Run(ctx, "opt", release, bitcode, "-passes=globaldce", "-S", "-strip-debug="+strconv.FormatBool(l.IsStripped))
	if err != nil {
		return result, err
	}
	text = alignStrings(text)
	folded, r, err := fold(ctx, l.build.Flags, l.Program, text)
	if result.Report = r; err != nil || bytes.Equal(folded, text) {
		return result, err
	}
	if bitcode, _, err = toolchain.Run(ctx, "opt", release, folded, "-passes=default<O"+l.Level+">"); err != nil {
		return result, err
	}
	level, relocation := strings.NewReplacer("s", "2", "z", "2").Replace(l.Level), "pic"
	if l.IsStatic {
		relocation = "static"
	}
	_, _, err = toolchain.Run(ctx, "llc", release, bitcode, "-O"+level, "-relocation-model="+relocation,
		"-function-sections", "-data-sections", "-trap-unreachable", "-filetype=obj", "-o", object)
	result.IsLinked = err == nil
	return result, err
}
