package irtext

import (
	"fmt"
	"slices"
	"strings"
	"unsafe"

	"github.com/globalopt/globalopt/internal/ir"
)

// The limits on input. Anything past them is refused with an error.
const (
	MaxFileSize     = 1<<31 - 1 // bytes
	MaxNesting      = 1000      // levels of types or of constants
	MaxVectorLength = 1 << 16
	MaxIntBits      = 1 << 23
)

const byteOrderMark = "\xef\xbb\xbf"

// A File is a module together with the text it was read from. It is not safe for concurrent use.
type File struct {
	Module *ir.Module

	name     string
	text     string
	entities []*entity             // by Global.Index
	numeric  map[string]*ir.Global // globals whose names are all digits, by symbol key
	uses     []use                 // every @name in the text, in order
	loose    []use                 // those outside all definitions, as in metadata
	comdats  map[string]ir.Span
	groups   map[string]ir.FuncAttrs // by "#0"
	types    typeTable
	metadata metadataIndex
	lines    []int32 // where each line starts; built on first use

	inlineAsm    []string       // the code of each, with its escapes
	groupOffsets map[string]int // where each attribute group's contents start
	groupLimit   int            // above the number of every group
	derived      []ir.Span      // use-list orders and ThinLTO summaries, which any edit makes stale
}

// An entity says where the parts of a global's definition lie in the text.
type entity struct {
	ir.Span
	name        int
	common      ir.Span // the linkage of that name, and the space after it
	keyword     ir.Span // global or constant
	typ         ir.Span
	value       ir.Span // initializer, alias target, or body with its braces
	align       ir.Span // the number alone
	debug       ir.Span // the operand of !dbg
	params      int
	headerEnd   int // before a function's attachments
	personality int
	groups      []string
	uses        []use // its part of File.uses
	refs        []*ir.Global
}

// A use is one @name in the text.
type use struct {
	start, end int32
	global     int32 // Global.Index
}

// unresolved is the global of a use whose name has not been looked up yet.
const unresolved = -1

// Parse indexes text, which must not change afterwards. Errors are of type [*ir.Error].
func Parse(name string, text []byte) (*File, error) {
	if len(text) > MaxFileSize {
		return nil, &ir.Error{Pos: ir.Pos{File: name}, Message: "the file is larger than the limit of 2 GiB"}
	}
	source := unsafe.String(unsafe.SliceData(text), len(text))
	if problem := notText(source); problem != "" {
		return nil, &ir.Error{Pos: ir.Pos{File: name, Line: 1, Column: 1}, Message: problem}
	}
	f, err := scanFile(name, source, false)
	if err == nil && f.types.sawTyped && f.types.sawOpaque {
		// LLVM reads i8* as ptr in a file that has both.
		return scanFile(name, source, true)
	}
	return f, err
}

func notText(source string) string {
	switch {
	case strings.HasPrefix(source, "BC\xc0\xde"), strings.HasPrefix(source, "\xde\xc0\x17\x0b"):
		return "this is LLVM bitcode, not text; convert it with llvm-dis"
	case strings.HasPrefix(source, "\xff\xfe"), strings.HasPrefix(source, "\xfe\xff"):
		return "the file is in UTF-16; save it as UTF-8"
	case strings.HasPrefix(source, "\x7fELF"):
		return "this is an object file, not LLVM IR; compile with -S -emit-llvm"
	case strings.TrimSpace(strings.TrimPrefix(source, byteOrderMark)) == "":
		return "the file is empty"
	}
	return ""
}

// Body parses and checks the code of a defined function.
func (f *File) Body(g *ir.Global) (body *ir.Body, err error) {
	defer catch(&err)
	if g.Kind != ir.Function || !f.defines(g) {
		return nil, &ir.Error{Pos: f.DefinitionPos(g), Message: GlobalName(g) + " has no body"}
	}
	return readBody(f, g).body, nil
}

// Init parses a variable's initializer, an alias's target or an ifunc's resolver.
func (f *File) Init(g *ir.Global) (init ir.Value, err error) {
	defer catch(&err)
	if g.Kind == ir.Function || !f.defines(g) {
		return nil, &ir.Error{Pos: f.DefinitionPos(g), Message: GlobalName(g) + " has no initializer"}
	}
	p := f.parserAt(f.entities[g.Index].value.Start)
	if g.Kind == ir.Variable {
		return p.constant(g.Content), nil
	}
	return p.aliasTarget(), nil
}

// Refs returns the globals that g's definition names, each once.
func (f *File) Refs(g *ir.Global) []*ir.Global {
	if !f.defines(g) {
		return nil
	}
	e := f.entities[g.Index]
	if e.refs == nil {
		e.refs = f.globalsOf(e.uses, e.name)
	}
	return e.refs
}

// globalsOf returns the globals that uses name, each once, ignoring the name at offset except.
func (f *File) globalsOf(uses []use, except int) []*ir.Global {
	globals := []*ir.Global{}
	seen := map[int32]bool{}
	for _, u := range uses {
		if int(u.start) != except && !seen[u.global] {
			seen[u.global] = true
			globals = append(globals, f.Module.Globals[u.global])
		}
	}
	return globals
}

func (f *File) usesIn(span ir.Span) []use {
	from, _ := f.findUse(span.Start)
	to, _ := f.findUse(span.End)
	return f.uses[from:to]
}

// findUse returns the index of the first use from an offset on, and whether that starts right there.
func (f *File) findUse(offset int) (int, bool) {
	return slices.BinarySearchFunc(f.uses, offset, func(u use, at int) int { return int(u.start) - at })
}

// has reports whether g comes from this file.
func (f *File) has(g *ir.Global) bool { return g.Module == f.Module && g.Index < len(f.entities) }

func (f *File) defines(g *ir.Global) bool { return f.has(g) && f.entities[g.Index].value.End > 0 }

func (f *File) slice(s ir.Span) string { return f.text[s.Start:s.End] }

// Extent returns where a global's definition lies in the text, and where its initializer or body does.
func (f *File) Extent(g *ir.Global) (whole, value ir.Span) {
	e := f.entities[g.Index]
	return e.Span, e.value
}

// Position returns where an instruction is in the text.
func (f *File) Position(in *ir.Inst) ir.Pos {
	if in == nil || in.Source == nil {
		return ir.Pos{File: f.name}
	}
	return f.position(in.Source.Offset)
}

// DefinitionPos returns where a global is defined or declared in the text.
func (f *File) DefinitionPos(g *ir.Global) ir.Pos {
	if !f.has(g) {
		return ir.Pos{File: f.name}
	}
	return f.position(f.entities[g.Index].Start)
}

func (f *File) position(offset int) ir.Pos {
	if f.lines == nil {
		start := f.start()
		for line := range strings.Lines(f.text[start:]) {
			f.lines = append(f.lines, int32(start))
			start += len(line)
		}
	}
	line, found := slices.BinarySearch(f.lines, int32(offset))
	if !found {
		line--
	}
	if line < 0 {
		return ir.Pos{File: f.name, Line: 1, Column: 1}
	}
	return ir.Pos{File: f.name, Line: line + 1, Column: offset - int(f.lines[line]) + 1}
}

// start returns the offset of the first byte after any byte order mark.
func (f *File) start() int { return len(f.text) - len(strings.TrimPrefix(f.text, byteOrderMark)) }

// ParseConstant reads text as a constant of type t. It may name f's globals and types.
func ParseConstant(f *File, t *ir.Type, text string) (v ir.Value, err error) {
	defer catch(&err)
	scratch := *f
	scratch.name, scratch.text, scratch.lines, scratch.uses = fmt.Sprintf("%q", text), text, nil, nil
	p := scratch.parserAt(0)
	v = p.constant(t)
	if p.kind != endOfFile {
		p.unexpected("the end of the constant")
	}
	return v, nil
}

// catch turns the panic by which the parser reports bad input into an error.
func catch(err *error) {
	switch r := recover().(type) {
	case nil:
	case *ir.Error:
		*err = r
	default:
		panic(r)
	}
}
