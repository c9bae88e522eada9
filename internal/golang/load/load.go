// Package load finds a program through the go command: its source, or its compiled packages.
package load

import (
	"cmp"
	"context"
	"errors"
	"fmt"
	"maps"
	"os"
	"slices"
	"strings"
	"unicode"

	"golang.org/x/tools/go/packages"

	"github.com/globalopt/globalopt/internal/golang/gc"
	"github.com/globalopt/globalopt/internal/golang/source"
)

// ErrUnsupported is wrapped by the error for a build that can only be a plain one.
var ErrUnsupported = errors.New("start-up is not folded")

// Program returns the program of the packages that match the patterns, and those packages.
func (c Config) Program(ctx context.Context, patterns []string) (*source.Program, []*source.Package, error) {
	env, err := c.Settings(ctx)
	if err != nil {
		return nil, nil, err
	}
	target, err := env.Target()
	if err != nil {
		return nil, nil, err
	}
	roots, err := packages.Load(&packages.Config{
		Context: ctx, Dir: c.Dir, Env: c.Env, BuildFlags: c.Flags,
		Mode: packages.NeedName | packages.NeedFiles | packages.NeedCompiledGoFiles | packages.NeedImports | packages.NeedDeps | packages.NeedModule |
			packages.NeedEmbedFiles | packages.NeedEmbedPatterns,
	}, patterns...)
	if err != nil {
		return nil, nil, err
	}
	set, err := c.LinkerSet(ctx, env, "")
	if err != nil {
		return nil, nil, err
	}
	var units []*source.Unit
	for pkg := range packages.Postorder(roots) {
		if pkg.PkgPath == "unsafe" {
			continue
		}
		unit, err := unitOf(pkg)
		if err != nil {
			return nil, nil, err
		}
		units = append(units, unit)
		for _, name := range set {
			if member, ok := strings.CutPrefix(name, "main."); ok && pkg.Name == "main" {
				target.LinkerSet = append(target.LinkerSet, pkg.PkgPath+"."+member)
			}
		}
	}
	target.LinkerSet = append(target.LinkerSet, set...)
	program, err := source.Load(units, target)
	if err != nil {
		return nil, nil, err
	}
	return program, slices.DeleteFunc(slices.Clone(program.Packages), func(pkg *source.Package) bool {
		return !slices.ContainsFunc(roots, func(root *packages.Package) bool { return root.ID == pkg.ID })
	}), nil
}

func unitOf(pkg *packages.Package) (*source.Unit, error) {
	if len(pkg.Errors) > 0 {
		return nil, errors.New(strings.TrimPrefix(pkg.Errors[0].Error(), "-: "))
	}
	first, _, _ := strings.Cut(pkg.PkgPath, "/")
	unit := &source.Unit{ID: pkg.ID, Path: pkg.PkgPath, Standard: pkg.Module == nil && pkg.Name != "main" && !strings.Contains(first, ".")}
	if unit.Whole = !unit.CanSplit(); pkg.Module != nil && pkg.Module.GoVersion != "" {
		unit.GoVersion = "go" + pkg.Module.GoVersion
	}
	for _, path := range slices.Sorted(maps.Keys(pkg.Imports)) {
		unit.Imports = append(unit.Imports, source.Import{Path: path, ID: pkg.Imports[path].ID})
	}
	if err := embed(unit, pkg); err != nil {
		return nil, err
	}
	assembly := slices.DeleteFunc(slices.Clone(pkg.OtherFiles), func(name string) bool { return !strings.HasSuffix(name, ".s") })
	for i, name := range slices.Concat(pkg.CompiledGoFiles, assembly) {
		text, err := os.ReadFile(name)
		if err != nil {
			return nil, fmt.Errorf("%s: %w", pkg.PkgPath, err)
		}
		if i < len(pkg.CompiledGoFiles) {
			unit.Files = append(unit.Files, source.File{Name: name, Text: text})
		} else {
			unit.Assembly = append(unit.Assembly, assemblySymbols(pkg.PkgPath, string(text))...)
		}
	}
	return unit, nil
}

// assemblySymbols returns the Go symbols in an assembly file, where they are spelled path∕to·name.
func assemblySymbols(self, text string) (symbols []string) {
	for word := range strings.FieldsFuncSeq(text, func(r rune) bool {
		return !unicode.IsLetter(r) && !unicode.IsDigit(r) && !strings.ContainsRune("_·∕", r)
	}) {
		if path, name, ok := strings.Cut(word, "·"); ok {
			symbols = append(symbols, gc.Symbol(cmp.Or(strings.ReplaceAll(path, "∕", "/"), self), name))
		}
	}
	return symbols
}
