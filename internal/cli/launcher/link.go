package launcher

import (
	"bytes"
	"cmp"
	"context"
	"errors"
	"fmt"
	"os"
	"path/filepath"
	"slices"
	"strings"

	"github.com/globalopt/globalopt"
	"github.com/globalopt/globalopt/internal/cli/toolchain"
)

// A link is one run of lld on bitcode, which is folded in three steps:
//
//  1. lld merges the bitcode, and stops before it optimizes. It has then chosen every definition,
//     and made internal all that no native object or shared library names.
//  2. The merged module is folded.
//  3. The same command links the folded module in place of the bitcode, and optimizes it, once.
type link struct {
	Config
	command    []string // lld's, as the driver gives it
	driverArgs []string
	output     string
	scratch    string
	names      map[string]string // under which the objects that this command made are reported
}

// A Program is the bitcode of a link, merged into one module.
type Program struct {
	Output  string
	IR      []byte
	Objects []string // those in it, without their folders
	// FusesAnywhere and UsesMusl are as for a [Unit], as far as the link's flags tell.
	FusesAnywhere, UsesMusl bool
	Unoptimized             bool // the link runs no optimizer
	Neighbours              globalopt.Neighbours
}

// errNothingFolds says that the plain link is the right one.
var errNothingFolds = errors.New("nothing folds")

// foldAndLink writes the output, and returns what the linker said.
func (l *link) foldAndLink(ctx context.Context) (outcome, error) {
	if err := l.findObstacle(); err != nil {
		return outcome{}, err
	}
	if l.isWasm() {
		if err := l.findThinWasm(ctx); err != nil {
			return outcome{}, err
		}
	}
	plain, err := l.merge(ctx, "plain", l.command)
	if err != nil {
		return outcome{}, err
	}
	folded, err := l.fold(ctx, plain)
	if errors.Is(err, errNothingFolds) {
		if err := l.Record(ctx, l.output, nil); err != nil {
			return outcome{}, err
		}
	}
	if err != nil {
		return outcome{}, err
	}
	if l.isWasm() {
		if err := findLazyConstructors(plain.native); err != nil {
			return outcome{}, err
		}
	}
	swap, err := l.swapInputs(ctx, plain, folded)
	if err != nil {
		return outcome{}, err
	}
	command := swap.elfCommand(l.command)
	if l.isWasm() {
		command = swap.wasmCommand(l.command, plain.pulled)
	}
	if err := l.Record(ctx, l.output, nil); err != nil {
		return outcome{}, err
	}
	final, err := l.linkFolded(ctx, plain, command, swap)
	if err != nil {
		return outcome{}, errors.Join(err, removeRegularFile(l.output))
	}
	// Only the first run has seen the bitcode files, and only the last has made code.
	if !onlyRepeats(plain.warnings, final.stderr) {
		final.stderr = slices.Concat(plain.warnings, withoutLinesOf(final.stderr, plain.warnings))
	}
	return final, swap.correctDependencies(l.valueOf("dependency-file"))
}

func (l *link) findObstacle() error {
	if ltoMode(l.driverArgs) == thinLTO {
		return obstacle("-flto=thin never merges the program; use -flto")
	}
	if linker := l.command[0]; !isLLD(linker) && !l.isWasm() {
		return obstacle(filepath.Base(linker) + " is not lld for ELF or WebAssembly; on an ELF target, add -fuse-ld=lld")
	}
	if i := slices.IndexFunc(l.driverArgs, func(arg string) bool { return strings.HasPrefix(arg, "-fsanitize=") }); i >= 0 {
		return obstacle(l.driverArgs[i] + " has instrumented the code")
	}
	args, ok := expand(l.command[1:], 0)
	if !ok {
		return obstacle("a response file of the linker cannot be read")
	}
	if i := slices.IndexFunc(args, rulesOutRelinking); i >= 0 {
		return obstacle(args[i] + " needs the link in one piece")
	}
	l.command = slices.Concat(l.command[:1], args)
	return nil
}

func (l *link) isWasm() bool { return isWasmLD(l.command[0]) }

// isLLD reports whether a program is lld in its guise for ELF, which it takes from its name.
func isLLD(program string) bool {
	name := programName(program)
	return strings.HasPrefix(name, "ld.lld") || name == "ld" && strings.Contains(programName(resolve(program)), "lld")
}

// valueOf returns the value of one of lld's long options, or "".
func (l *link) valueOf(option string) (value string) {
	for i, arg := range l.command {
		if name, joined, isJoined := strings.Cut(arg, "="); name != "-"+option && name != "--"+option {
			continue
		} else if isJoined {
			value = joined
		} else if i+1 < len(l.command) {
			value = l.command[i+1]
		}
	}
	return value
}

// fold returns the folded text of the merged module.
func (l *link) fold(ctx context.Context, plain *merged) ([]byte, error) {
	bitcode := plain.module
	if !l.FoldAll && !mayFold(bitcode) {
		return nil, errNothingFolds
	}
	ir, err := l.convert(ctx, "llvm-dis", toolchain.Release(bitcode), bitcode)
	if err != nil {
		return nil, err
	}
	var objects []string
	for _, in := range plain.bitcode {
		objects = append(objects, filepath.Base(cmp.Or(in.member, l.names[in.path], in.path)))
	}
	folded, err := withoutPanic(func() ([]byte, error) {
		return l.FoldProgram(ctx, Program{
			Output: l.output, IR: ir, Objects: objects,
			FusesAnywhere: slices.ContainsFunc(l.driverArgs, fusesAnywhere),
			UsesMusl:      strings.Contains(l.valueOf("dynamic-linker"), "musl"),
			Unoptimized:   l.isUnoptimized(),
			Neighbours:    l.neighbours(plain),
		})
	})
	if err == nil && bytes.Equal(folded, ir) {
		return nil, errNothingFolds
	}
	return folded, err
}

func (l *link) isUnoptimized() (isZero bool) {
	for _, arg := range l.command {
		if hasAnyPrefix(strings.TrimLeft(arg, "-"), "plugin-opt=O", "lto-O") {
			isZero = strings.HasSuffix(arg, "O0")
		}
	}
	return isZero
}

// neighbours describes the code of the link that is not bitcode.
func (l *link) neighbours(plain *merged) globalopt.Neighbours {
	isLibrary := slices.ContainsFunc(l.command, func(arg string) bool { return arg == "-shared" || arg == "--shared" || arg == "-Bshareable" })
	symbols, err := symbolsOf(slices.Concat(plain.native, plain.support))
	return globalopt.Neighbours{Exported: plain.exported, Symbols: symbols, Complete: !isLibrary && err == nil}
}

// convert runs llvm-dis or llvm-as. The one beside the linker is sure to agree with it on bitcode.
func (l *link) convert(ctx context.Context, tool string, release int, input []byte) ([]byte, error) {
	if beside := resolve(filepath.Join(filepath.Dir(resolve(l.command[0])), tool)); beside != "" {
		return toolchain.Filter(ctx, beside, input, "-o", "-")
	}
	output, _, err := toolchain.Run(ctx, tool, release, input, "-o", "-")
	return output, err
}

// assemble writes a module to the scratch folder as bitcode, and returns its path.
func (l *link) assemble(ctx context.Context, name string, release int, ir []byte) (string, error) {
	bitcode, err := l.convert(ctx, "llvm-as", release, sparePhiFlags(ir))
	if err != nil {
		return "", err
	}
	path := filepath.Join(l.scratch, name)
	return path, os.WriteFile(path, bitcode, 0o666)
}

// linkFolded runs the final link, and makes sure that it has taken the same native files in the same
// order, which decides the order of their constructors and which of two weak definitions wins.
func (l *link) linkFolded(ctx context.Context, plain *merged, command []string, swap *swap) (outcome, error) {
	final, err := process{args: append(slices.Clip(command), "--trace")}.capture(ctx)
	if err != nil {
		return outcome{}, err
	}
	var taken []linkInput
	taken, final.stdout = splitTrace(final.stdout)
	taken = slices.DeleteFunc(taken, func(in linkInput) bool {
		return slices.Contains(swap.added, in.path) || in.isRuntimeSupport(l.isWasm())
	})
	isSame := func(a, b linkInput) bool { return a.shortName() == b.shortName() }
	if final.code == 0 && slices.EqualFunc(taken, plain.native, isSame) {
		return final, nil
	}
	// The code generator may have asked for more members, which a dry run leaves out as the first one did.
	folded, err := l.merge(ctx, "folded", command)
	switch {
	case err != nil:
		return outcome{}, err
	case len(folded.bitcode) != len(swap.added) || !slices.EqualFunc(folded.native, plain.native, isSame):
		return outcome{}, obstacle("the folded program would take other members from the archives, or in another order")
	case final.code != 0:
		return outcome{}, fmt.Errorf("the folded program does not link: %s", firstLine(final.stderr))
	}
	return final, nil
}

// splitTrace separates the names that --trace prints from what the user has asked lld for, such as a map.
func splitTrace(stdout []byte) (inputs []linkInput, rest []byte) {
	for line := range bytes.Lines(stdout) {
		if in := parseLinkInput(strings.TrimRight(string(line), "\r\n")); isRegularFile(in.path) {
			inputs = append(inputs, in)
		} else {
			rest = append(rest, line...)
		}
	}
	return inputs, rest
}

func withoutLinesOf(text, other []byte) (rest []byte) {
	for line := range bytes.Lines(text) {
		if !bytes.Contains(other, line) {
			rest = append(rest, line...)
		}
	}
	return rest
}
