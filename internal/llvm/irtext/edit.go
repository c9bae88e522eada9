package irtext

import (
	"strconv"

	"github.com/globalopt/globalopt/internal/ir"
)

// An Edit is a set of changes to a file's text. The file and its module stay as they are.
type Edit struct {
	file      *File
	inits     *ir.Table[ir.Value]
	constants *ir.Table[bool]
	external  *ir.Table[bool]
	functions *ir.Table[*Function]
	deleted   *ir.Table[bool]
	callees   map[*ir.Global]string
	redirects []redirect
	shortcuts []*shortcutSite
	added     []*ir.Global
	texts     []appendedText
	taken     map[string]bool // names of the added globals
	suffixes  map[string]int
	signs     bool
}

// A Function is new code.
type Function struct {
	Body        *ir.Body
	Personality ir.Value
	// Like is the function of the file whose attributes and debug scope the code takes, if any.
	Like *ir.Global
}

// Edit starts an empty set of changes.
func (f *File) Edit() *Edit {
	return &Edit{
		file:      f,
		inits:     ir.NewTable[ir.Value](f.Module),
		constants: ir.NewTable[bool](f.Module),
		external:  ir.NewTable[bool](f.Module),
		functions: ir.NewTable[*Function](f.Module),
		deleted:   ir.NewTable[bool](f.Module),
		callees:   map[*ir.Global]string{},
		taken:     map[string]bool{},
		suffixes:  map[string]int{},
	}
}

// Changed reports whether the edit does anything.
func (e *Edit) Changed() bool {
	return e.inits.Len()+e.constants.Len()+e.external.Len()+e.functions.Len()+e.deleted.Len()+len(e.callees)+len(e.added)+len(e.texts) > 0
}

// SetInit gives a variable of the file, or an added one, its initializer. If the initializer has
// another type, the variable takes that type and keeps its alignment, and its uses keep theirs.
func (e *Edit) SetInit(g *ir.Global, init ir.Value) { e.inits.Set(g, init) }

// Init returns the initializer that SetInit gave g, or nil.
func (e *Edit) Init(g *ir.Global) ir.Value { return e.inits.Get(g) }

// MarkConstant turns a variable of the file into a constant.
func (e *Edit) MarkConstant(g *ir.Global) { e.constants.Set(g, true) }

// MarkExternallyInitialized tells LLVM that a variable of the file may not hold its initializer.
func (e *Edit) MarkExternallyInitialized(g *ir.Global) {
	if !g.Shielded {
		e.external.Set(g, true)
	}
}

// shieldAttachment is the metadata by which a variable reads back as [ir.Global.Shielded].
const shieldAttachment = "!globalopt.shield"

// SignMarks lets a later fold tell the marks of [Edit.MarkExternallyInitialized] from the program's own.
func (e *Edit) SignMarks() { e.signs = true }

// SetBody gives a function of the file, or an added one, its code.
func (e *Edit) SetBody(g *ir.Global, code Function) { e.functions.Set(g, &code) }

// Delete removes a global of the file. Nothing may still name it, unless AppendText defines it anew.
func (e *Edit) Delete(g *ir.Global) { e.deleted.Set(g, true) }

// RedirectCalls makes the direct calls of g call the function of another name and the same type.
func (e *Edit) RedirectCalls(g *ir.Global, name string) { e.callees[g] = "@" + spell(name) }

// A redirect gives one call of the file another callee.
type redirect struct {
	call *ir.Inst
	to   *ir.Global
}

// RedirectCall makes one direct call of the file call an added function of the same type.
func (e *Edit) RedirectCall(call *ir.Inst, to *ir.Global) {
	e.redirects = append(e.redirects, redirect{call, to})
}

// AppendText adds whole entities as text. They must name no local symbol of the file.
func (e *Edit) AppendText(text string) { e.texts = append(e.texts, appendedText{head: text}) }

// AppendFunction is AppendText for a definition, split where its attributes go. It is given those of
// like that say how to compile it, unless like is nil.
func (e *Edit) AppendFunction(head string, like *ir.Global, body string) {
	e.texts = append(e.texts, appendedText{head, like, body})
}

type appendedText struct {
	head string
	like *ir.Global
	body string
}

// Add adds a variable or function, which is a declaration until SetInit or SetBody defines it.
// If it is local, its name is changed as needed to be unique.
func (e *Edit) Add(g *ir.Global) *ir.Global {
	if g.Linkage.IsLocal() {
		g.Name = e.UniqueName(g.Name)
	}
	e.taken[g.Name] = true
	e.added = append(e.added, g)
	return g
}

// UniqueName reserves a name that starts with stem and that no global has.
func (e *Edit) UniqueName(stem string) string {
	name := stem
	for name == "" || e.taken[name] || e.file.Module.Lookup(name) != nil {
		e.suffixes[stem]++
		name = stem + "." + strconv.Itoa(e.suffixes[stem])
	}
	e.taken[name] = true
	return name
}

// HasAddressedBlocks reports whether anything outside a function takes the address of one of its
// blocks, in which case its body cannot be replaced.
func (f *File) HasAddressedBlocks(g *ir.Global) bool {
	own := f.entities[g.Index].Span
	for _, u := range f.uses {
		if int(u.global) == g.Index && (int(u.start) < own.Start || int(u.start) >= own.End) &&
			f.isFollowedBy(u, ",%)") { // only in a blockaddress
			return true
		}
	}
	return false
}

// isFollowedBy reports whether the tokens after a use start with these bytes. It accepts any text,
// since the use may lie in a body that was never parsed.
func (f *File) isFollowedBy(u use, starts string) bool {
	p, at := lexer{file: f, text: f.text}, int(u.end)
	for _, start := range []byte(starts) {
		if at = p.skipSpace(at); p.byteAt(at) != start {
			return false
		}
		switch at++; {
		case start == '%' && p.byteAt(at) == '"':
			at = p.stringEnd(at)
		case start == '%':
			at = p.span(at, nameByte)
		}
	}
	return true
}

// Named reports, by Global.Index, which globals the text names outside their own definitions and
// outside those of the globals that ignore accepts.
func (f *File) Named(ignore func(*ir.Global) bool) []bool {
	named := make([]bool, len(f.entities))
	for _, g := range f.Module.Globals[:len(named)] {
		if !ignore(g) {
			f.visitUses(g, func(used *ir.Global) { named[used.Index] = named[used.Index] || used != g })
		}
	}
	f.visit(f.loose, func(used *ir.Global) { named[used.Index] = true })
	return named
}
