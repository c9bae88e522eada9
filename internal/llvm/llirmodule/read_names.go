package llirmodule

import (
	"strings"

	llir "github.com/llir/llvm/ir"
	"github.com/llir/llvm/ir/metadata"
	"github.com/llir/llvm/ir/value"

	"github.com/globalopt/globalopt/internal/ir"
	"github.com/globalopt/globalopt/internal/llvm/irtext"
)

// LocalNames returns the names, without the %, of a function's parameters and results, by ID.
// From then on its instructions have their text.
func (r *Reader) LocalNames(g *ir.Global) (_ []string, err error) {
	defer r.catch(&err, g)
	body, err := g.Body()
	if err != nil {
		return nil, err
	}
	return spell(r.entries[g.Index].theirs.(*llir.Func), body), nil
}

// spell gives each instruction the text that llir prints for it, and returns the names by ID.
func spell(function *llir.Func, body *ir.Body) []string {
	names := make([]string, body.Values)
	withNumbers(&llir.Module{Funcs: []*llir.Func{function}}, func() {
		if err := function.AssignIDs(); err != nil {
			fail("%v", err)
		}
		for i := range body.Params {
			names[i] = function.Params[i].Name()
		}
		for _, b := range body.Blocks {
			for _, in := range b.Insts {
				text := in.Origin.(llir.LLStringer).LLString()
				if result, ok := in.Origin.(value.Named); ok && in.Typ.Kind != ir.VoidKind {
					names[in.ID], text = result.Name(), strings.TrimPrefix(text, result.Ident()+" = ")
				}
				text, _, _ = strings.Cut(text, ", !")
				in.Source = &ir.Source{Text: text}
			}
		}
	})
	return names
}

// SourceLocation returns the place in the source program that an instruction's !dbg names.
func (r *Reader) SourceLocation(in *ir.Inst) (ir.Pos, bool) {
	if in == nil {
		return ir.Pos{}, false
	}
	for _, attachment := range in.Origin.(interface{ MDAttachments() []*metadata.Attachment }).MDAttachments() {
		if location, ok := attachment.Node.(*metadata.DILocation); ok && attachment.Name == "dbg" && location.Line > 0 {
			if file := fileOf(location.Scope); file != nil {
				return ir.Pos{File: file.Filename, Line: int(location.Line), Column: int(max(location.Column, 1))}, true
			}
		}
	}
	return ir.Pos{}, false
}

// fileOf returns the file of the nearest scope that names one.
func fileOf(scope metadata.Field) (file *metadata.DIFile) {
	for i := 0; i < irtext.MaxNesting && file == nil; i++ {
		switch node := scope.(type) {
		case *metadata.DIFile:
			return node
		case *metadata.DISubprogram:
			file, scope = node.File, node.Scope
		case *metadata.DILexicalBlock:
			file, scope = node.File, node.Scope
		case *metadata.DILexicalBlockFile:
			file, scope = node.File, node.Scope
		default:
			return nil
		}
	}
	return file
}
