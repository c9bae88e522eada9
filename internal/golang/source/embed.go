package source

import (
	"go/ast"
	"go/constant"
	"go/token"
	"go/types"
	"slices"
	"strconv"
	"strings"
)

// maxEmbeddedText is the size of the largest file that can be read from a string or a slice. Folded
// data that points into such a file needs a second copy of it.
const maxEmbeddedText = 1 << 20

// embed gives a variable the files that some patterns match, and reports whether they are all known.
func (p *Package) embed(v *types.Var, patterns []string) bool {
	files, known := p.embeddedFiles(patterns)
	switch _, isFileSystem := v.Type().Underlying().(*types.Struct); {
	case !known:
		return false
	case isFileSystem:
		p.FileSystems[v] = files
		return true
	case len(files) != 1 || len(files[0].Text) == 0 || len(files[0].Text) > maxEmbeddedText:
		return false
	}
	p.Static[v] = &ast.BasicLit{Kind: token.STRING}
	p.Info.Types[p.Static[v]] = types.TypeAndValue{Type: v.Type(), Value: constant.MakeString(string(files[0].Text))}
	return true
}

func (p *Package) embeddedFiles(patterns []string) (files []File, known bool) {
	names := map[string]bool{}
	for _, text := range patterns {
		if strings.ContainsAny(text, "\"`") {
			var err error
			if text, err = strconv.Unquote(text); err != nil { // as when it has a space
				return nil, false
			}
		}
		i := slices.IndexFunc(p.Patterns, func(pattern Pattern) bool { return pattern.Text == text })
		if i < 0 {
			return nil, false
		}
		for _, name := range p.Patterns[i].Files {
			names[name] = true
		}
	}
	for _, f := range p.Embedded {
		if names[f.Name] {
			files = append(files, f)
		}
	}
	return files, len(files) == len(names)
}

// variableAfter returns the first package-level variable after a position, or nil if that is blank.
func variableAfter(pkg *Package, file *ast.File, pos token.Pos) *types.Var {
	for _, decl := range file.Decls {
		if decl, ok := decl.(*ast.GenDecl); ok && decl.Tok == token.VAR {
			for _, spec := range decl.Specs {
				if spec.Pos() > pos {
					v, _ := pkg.Types.Scope().Lookup(spec.(*ast.ValueSpec).Names[0].Name).(*types.Var)
					return v
				}
			}
		}
	}
	return nil
}
