package irtext

import (
	"strconv"
	"strings"

	"github.com/globalopt/globalopt/internal/ir"
)

// appendix prints the new entities, after all of the file's.
func (s *splicer) appendix() {
	if len(s.added)+len(s.texts)+len(s.debug.nodes) == 0 {
		return
	}
	s.print("\n")
	for _, g := range s.added {
		if g.Kind == ir.Variable {
			s.variable(g)
		}
	}
	for _, g := range s.added {
		if g.Kind == ir.Function && !s.deleted.Get(g) {
			s.function(g)
		}
	}
	for _, text := range s.texts {
		s.print(text.head)
		if text.like != nil && s.file.has(text.like) {
			s.print(s.groupLike(s.file.entities[text.like.Index]))
		}
		s.print(text.body)
	}
	s.print(s.groups...)
	s.print(s.debug.nodes...)
}

func (s *splicer) variable(g *ir.Global) {
	init := s.inits.Get(g)
	s.defineType(g)
	s.print(GlobalName(g), " =")
	if g.Linkage == ir.External && init == nil {
		s.print(" external")
	}
	s.linkage(g)
	if g.ThreadLocal {
		s.print(" thread_local")
	}
	if g.UnnamedAddr {
		s.print(" unnamed_addr")
	}
	keyword := " global "
	if g.Constant {
		keyword = " constant "
	}
	s.print(addrSpaceText(g.Typ.AddrSpace), keyword, s.contentType(g).String())
	if init != nil {
		s.print(" ")
		s.value(init)
	}
	s.placement(g, ", ")
	s.alignment(g.Align)
	s.print("\n")
}

func (s *splicer) linkage(g *ir.Global) {
	if g.Linkage != ir.External {
		s.print(" ", string(g.Linkage))
	}
}

func (s *splicer) placement(g *ir.Global, separator string) {
	if g.Section != "" {
		s.print(separator, "section ", Quote(g.Section))
	}
	if g.Comdat != "" {
		s.print(separator, "comdat($", spell(g.Comdat), ")")
	}
}

func (s *splicer) function(g *ir.Global) {
	code := s.functions.Get(g)
	if code == nil {
		s.signature("declare", g)
		s.print("\n")
		return
	}
	s.signature("define", g)
	subprogram := ""
	if like := code.Like; like != nil && s.file.has(like) {
		e := s.file.entities[like.Index]
		s.print(s.groupLike(e))
		subprogram = s.debug.subprogram(g.Name, s.file.slice(e.debug))
	}
	s.placement(g, " ")
	s.personality(code)
	if subprogram != "" {
		s.print(" !dbg ", subprogram)
	}
	s.print(" ")
	code.Body.Number()
	s.body(code.Body, s.debug.locations(code.Body, subprogram))
	s.print("\n")
}

func (s *splicer) signature(keyword string, g *ir.Global) {
	s.print("\n", keyword)
	s.linkage(g)
	result := g.Content.Elem.String()
	parameters := strings.TrimPrefix(g.Content.String(), result+" ")
	s.print(" ", result, " ", GlobalName(g), parameters, addrSpaceText(g.Typ.AddrSpace))
}

// groupLike returns a reference to a group with those of a function's attributes that say how to
// compile it, as opposed to what its old body was found to do.
func (s *splicer) groupLike(e *entity) string {
	var kept strings.Builder
	for _, name := range e.groups {
		at, ok := s.file.groupOffsets[name]
		if !ok {
			continue
		}
		for p := s.file.parserAt(at); p.kind == word || p.kind == quoted; {
			start, keep := p.start, p.kind == quoted || guidesCompiler(p.token())
			if p.skipAttribute(); keep {
				kept.WriteString(" " + p.text[start:p.last])
			}
		}
	}
	contents := kept.String()
	if contents != "" && s.groupOf[contents] == "" {
		s.groupOf[contents] = " #" + strconv.Itoa(s.nextGroup)
		s.groups = append(s.groups, "\nattributes", s.groupOf[contents], " = {", contents, " }\n")
		s.nextGroup++
	}
	return s.groupOf[contents]
}

func guidesCompiler(attribute string) bool {
	switch attribute {
	case "memory", "readnone", "readonly", "writeonly", "argmemonly", "inaccessiblememonly",
		"inaccessiblemem_or_argmemonly", "nofree", "nosync", "willreturn", "noreturn", "norecurse",
		"nocallback", "speculatable", "allocsize", "allockind", "naked":
		return false
	}
	return true
}
