package irtext

import (
	"cmp"
	"io"
	"math/bits"
	"slices"
	"strconv"
	"strings"
	"unsafe"

	"github.com/globalopt/globalopt/internal/ir"
)

// A splicer turns an edit into replacements of spans, and prints the text around them.
type splicer struct {
	printer
	*Edit
	splices   []splice
	typeNames map[*ir.Global]*ir.Type // named stand-ins for new struct types
	debug     debugWriter
	groups    []string          // new attribute groups
	groupOf   map[string]string // by contents
	nextGroup int
}

// A splice replaces a span by what print writes, or by nothing. One inside another is void.
type splice struct {
	ir.Span
	print func()
}

// WriteTo writes the edited text.
func (e *Edit) WriteTo(w io.Writer) (int64, error) {
	f := e.file
	s := &splicer{
		printer:   printer{module: f.Module, w: w, retyped: map[*ir.Global]*ir.Type{}, callees: e.callees},
		Edit:      e,
		typeNames: map[*ir.Global]*ir.Type{},
		debug:     newDebugWriter(f),
		groupOf:   map[string]string{},
		nextGroup: f.groupLimit,
	}
	if e.Changed() {
		s.collect()
	}
	at := f.start() // LLVM rejects a byte order mark
	for _, sp := range s.splices {
		if sp.Start < at {
			continue
		}
		s.resume(f.text[at:sp.Start])
		if at = sp.End; sp.print != nil {
			if sp.End > sp.Start {
				s.separate()
			}
			sp.print()
		}
	}
	s.resume(f.text[at:])
	s.appendix()
	s.flush()
	return s.count, s.err
}

func unsafeBytes(s string) []byte { return unsafe.Slice(unsafe.StringData(s), len(s)) }

func (s *splicer) replace(span ir.Span, print func()) {
	s.splices = append(s.splices, splice{span, print})
}

func (s *splicer) remove(span ir.Span) { s.replace(s.file.wholeLines(span), nil) }

func (s *splicer) insert(at int, print func()) { s.replace(ir.Span{Start: at, End: at}, print) }

func (s *splicer) collect() {
	f := s.file
	for _, g := range slices.Concat(f.Module.Globals, s.added) {
		if s.changesType(g) && f.Module.TypedPointers {
			s.retype(g)
		}
	}
	for i, g := range f.Module.Globals {
		switch e := f.entities[i]; {
		case s.deleted.Get(g):
			s.remove(e.Span)
		case s.functions.Get(g) != nil:
			s.replaceBody(g, e)
		default:
			s.changeVariable(g, e)
		}
	}
	if len(s.retyped)+len(s.Edit.callees) > 0 {
		s.changeUses()
	}
	for _, r := range s.redirects {
		callee := f.usesIn(ir.Span{Start: r.call.Source.Offset, End: len(f.text)})[0]
		s.replace(ir.Span{Start: int(callee.start), End: int(callee.end)}, func() { s.print(GlobalName(r.to)) })
	}
	for _, site := range s.shortcuts {
		s.addShortcuts(site)
	}
	for _, span := range f.derived {
		s.remove(span)
	}
	slices.SortStableFunc(s.splices, func(a, b splice) int { return cmp.Compare(a.Start, b.Start) })
}

func (s *splicer) changesType(g *ir.Global) bool {
	return s.inits.Get(g) != nil && !s.inits.Get(g).Type().Equal(g.Content)
}

// retype prepares the casts that typed pointers need. A struct gets a name, since each cast spells it.
func (s *splicer) retype(g *ir.Global) {
	t := s.inits.Get(g).Type()
	if t.Kind == ir.StructKind && t.Name == "" {
		named := *t
		for n := len(s.typeNames); named.Name == "" || s.file.types.named[named.Name[1:]] != nil; n += s.inits.Len() {
			named.Name = "%globalopt.type." + strconv.Itoa(n)
		}
		t, s.typeNames[g] = &named, &named
	}
	s.retyped[g] = s.module.PointerTo(t, g.Typ.AddrSpace)
}

func (s *splicer) defineType(g *ir.Global) {
	if named := s.typeNames[g]; named != nil {
		s.print(named.Name, " = type ", s.inits.Get(g).Type().String(), "\n")
	}
}

func (s *splicer) contentType(g *ir.Global) *ir.Type {
	switch {
	case s.typeNames[g] != nil:
		return s.typeNames[g]
	case s.inits.Get(g) != nil:
		return s.inits.Get(g).Type()
	}
	return g.Content
}

func (s *splicer) changeVariable(g *ir.Global, e *entity) {
	if g.Linkage == ir.Common && (s.constants.Get(g) || s.inits.Get(g) != nil) {
		s.replace(e.common, nil) // a common variable can only be writable zeros
	}
	if s.constants.Get(g) {
		s.replace(e.keyword, func() { s.print("constant") })
	} else if s.external.Get(g) {
		s.replace(e.keyword, func() { s.print("externally_initialized global") })
		if s.signs {
			defer s.insert(e.value.End, func() { s.print(", " + shieldAttachment + " !{}") }) // after any new initializer
		}
	}
	init := s.inits.Get(g)
	if init == nil {
		return
	}
	s.replace(e.value, func() { s.value(init) })
	if !s.changesType(g) {
		return
	}
	s.insert(e.Start, func() { s.defineType(g) })
	s.replace(e.typ, func() { s.print(s.contentType(g).String()) })
	if e.align.End == 0 && g.Linkage != ir.Appending {
		s.insert(e.value.End, func() { s.alignment(impliedAlign(s.module.Layout, g)) })
	}
}

// impliedAlign covers what LLVM gives a variable that states no alignment, which optimised code may
// rely on. In a section, more than the type needs would put gaps between the entries of a table.
func impliedAlign(layout *ir.Layout, g *ir.Global) uint64 {
	const preferred = 16
	if g.Section != "" {
		return layout.Align(g.Content)
	}
	return max(layout.GlobalAlign(g), 1<<bits.Len64(min(max(layout.Size(g.Content), 1), preferred)-1))
}

func (s *splicer) changeUses() {
	f := s.file
	for _, u := range f.uses {
		g, span := f.Module.Globals[u.global], ir.Span{Start: int(u.start), End: int(u.end)}
		switch callee := s.Edit.callees[g]; {
		case span.Start == f.entities[g.Index].name:
		case s.retyped[g] != nil:
			s.replace(span, func() { s.value(g) })
		case callee != "" && f.isFollowedBy(u, "("):
			s.replace(span, func() { s.print(callee) })
		}
	}
}

func (s *splicer) replaceBody(g *ir.Global, e *entity) {
	code := s.functions.Get(g)
	if code.Personality != nil && g.Personality == nil {
		s.insert(e.headerEnd, func() { s.personality(code) })
	}
	s.replace(e.value, func() {
		code.Body.Number()
		s.params = s.file.paramNames(e)
		s.prefix = freshPrefix(s.params)
		s.body(code.Body, s.debug.locations(code.Body, s.file.slice(e.debug)))
		s.params, s.prefix = nil, ""
	})
}

func (s *splicer) personality(code *Function) {
	if code.Personality != nil {
		s.print(" personality ")
		s.typed(code.Personality)
	}
}

func (f *File) paramNames(e *entity) (names []string) {
	p := &bodyParser{parser: f.parserAt(e.params), locals: map[string]*local{}}
	p.parameters(ir.FuncOf(nil), func(ir.ParamAttrs) {
		key := p.resultName(p.optionalName())
		p.define(p.start, key)
		names = append(names, key)
	})
	return names
}

// wholeLines widens the span of an entity that is alone on its lines to those lines, and to the
// comment that LLVM prints above a function.
func (f *File) wholeLines(span ir.Span) ir.Span {
	before := strings.TrimRight(f.text[:span.Start], " \t")
	after := strings.TrimLeft(f.text[span.End:], " \t\r")
	if !strings.HasSuffix(before, "\n") || !strings.HasPrefix(after, "\n") {
		return span
	}
	after = after[1:]
	above := strings.LastIndexByte(before[:len(before)-1], '\n') + 1
	if strings.HasPrefix(before[above:], "; Function Attrs:") {
		before = before[:above]
	}
	if strings.HasSuffix(before, "\n\n") || strings.HasSuffix(before, "\n\r\n") {
		if rest, blank := strings.CutPrefix(strings.TrimPrefix(after, "\r"), "\n"); blank {
			after = rest
		}
	}
	return ir.Span{Start: len(before), End: len(f.text) - len(after)}
}
