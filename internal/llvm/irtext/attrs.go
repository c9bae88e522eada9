package irtext

import (
	"maps"
	"math/bits"
	"strings"

	"github.com/globalopt/globalopt/internal/ir"
)

func (p *parser) alignment() uint64 {
	start := p.start
	parens := p.accept('(')
	align := p.unsigned(33)
	if bits.OnesCount64(align) > 1 {
		p.failAt(start, "the alignment %d is not a power of two", align)
	}
	if parens {
		p.expect(')')
	}
	return align
}

// skipAttribute moves past one keyword or string attribute and its arguments.
func (p *parser) skipAttribute() {
	name := p.take()
	p.skipParens()
	if p.accept('=') || p.kind == number && (name == "cc" || name == "align") {
		p.next()
	}
}

// paramAttrs reads the attributes between a parameter's type and its name or value.
func (p *parser) paramAttrs() (attrs ir.ParamAttrs) {
	for p.kind == quoted || p.kind == word && !isConstantWord(p.token()) {
		switch p.token() {
		case "align":
			p.next()
			attrs.Align = p.alignment()
			continue
		case "byval":
			p.next()
			p.expect('(')
			attrs.ByVal = p.sizedType()
			p.expect(')')
			continue
		case "sret":
			attrs.Result = true
		case "signext":
			attrs.SignExt = true
		case "zeroext":
			attrs.ZeroExt = true
		case "inalloca", "preallocated", "swifterror":
			attrs.Special = true
		}
		p.skipAttribute()
	}
	return attrs
}

// funcAttribute reads one function attribute into attrs.
func (p *parser) funcAttribute(attrs *ir.FuncAttrs) {
	if p.kind == quoted {
		key, value := p.stringLiteral(), ""
		if p.accept('=') {
			value = p.stringLiteral()
		}
		if attrs.Strings == nil {
			attrs.Strings = map[string]string{}
		}
		attrs.Strings[key] = value
		return
	}
	if p.acceptWord("memory") {
		attrs.Memory |= p.memoryEffect()
		return
	}
	setKeyword(attrs, p.token())
	p.skipAttribute()
}

// setKeyword records a keyword attribute and reports whether it is one that matters to evaluation.
func setKeyword(attrs *ir.FuncAttrs, keyword string) bool {
	switch keyword {
	case "nounwind":
		attrs.NoUnwind = true
	case "noreturn":
		attrs.NoReturn = true
	case "nobuiltin":
		attrs.NoBuiltin = true
	case "returns_twice":
		attrs.ReturnsTwice = true
	case "optsize", "minsize":
		attrs.OptSize = true
	case "naked":
		attrs.Naked = true
	case "strictfp":
		attrs.StrictFP = true
	case "null_pointer_is_valid":
		attrs.NullIsValid = true
	case "sanitize_address", "sanitize_hwaddress", "sanitize_memtag":
		attrs.Sanitizers |= ir.TracksBlocks
	case "sanitize_memory", "sanitize_type", "sanitize_numerical_stability":
		attrs.Sanitizers |= ir.TracksBytes
	case "sanitize_thread":
		attrs.Sanitizers |= ir.TracksThreads
	case "readnone":
		attrs.Memory |= ir.OnlyReads | ir.OnlyArgMem
	case "readonly":
		attrs.Memory |= ir.OnlyReads
	case "argmemonly", "inaccessiblememonly", "inaccessiblemem_or_argmemonly":
		attrs.Memory |= ir.OnlyArgMem
	default:
		return false
	}
	return true
}

// callsHooks reports whether LLVM is yet to add calls to a function, as for -finstrument-functions and -pg.
func callsHooks(attrs ir.FuncAttrs) bool {
	s := attrs.Strings
	return s["instrument-function-entry"] != "" || s["instrument-function-entry-inlined"] != "" ||
		s["instrument-function-exit"] != "" || s["instrument-function-exit-inlined"] != "" || s["fentry-call"] == "true"
}

// memoryEffect reads the arguments of memory(…).
func (p *parser) memoryEffect() ir.MemoryEffect {
	effect := ir.OnlyReads | ir.OnlyArgMem
	p.expect('(')
	p.list(')', func() {
		location := ""
		if p.kind == label || p.peek() == ':' {
			location = strings.TrimSuffix(p.take(), ":")
			p.accept(':')
		}
		access := p.takeKind(word, "a kind of access")
		if access == "none" {
			return
		}
		if access != "read" {
			effect &^= ir.OnlyReads
		}
		if location != "argmem" && location != "inaccessiblemem" {
			effect &^= ir.OnlyArgMem
		}
	})
	return effect
}

func (p *fileScanner) attributeGroup() {
	name := p.takeKind(groupName, "an attribute group such as #0")
	p.expect('=')
	p.expect('{')
	p.file.groupOffsets[name] = p.start
	if n, ok := slotNumber(name[1:]); ok {
		p.file.groupLimit = max(p.file.groupLimit, n+1)
	}
	var attrs ir.FuncAttrs
	for p.kind == word || p.kind == quoted {
		p.funcAttribute(&attrs)
	}
	p.expect('}')
	p.file.groups[name] = mergeAttrs(p.file.groups[name], attrs)
}

// mergeAttrs returns the union of two sets of attributes, and modifies neither.
func mergeAttrs(a, b ir.FuncAttrs) ir.FuncAttrs {
	a.NoUnwind = a.NoUnwind || b.NoUnwind
	a.NoReturn = a.NoReturn || b.NoReturn
	a.OptSize = a.OptSize || b.OptSize
	a.NoBuiltin = a.NoBuiltin || b.NoBuiltin
	a.ReturnsTwice = a.ReturnsTwice || b.ReturnsTwice
	a.Naked = a.Naked || b.Naked
	a.StrictFP = a.StrictFP || b.StrictFP
	a.NullIsValid = a.NullIsValid || b.NullIsValid
	a.Sanitizers |= b.Sanitizers
	a.Memory |= b.Memory
	if a.Strings == nil {
		a.Strings = b.Strings
	} else if b.Strings != nil {
		a.Strings = maps.Clone(a.Strings)
		maps.Copy(a.Strings, b.Strings)
	}
	return a
}

func (f *File) withGroups(attrs ir.FuncAttrs, groups []string) ir.FuncAttrs {
	for _, name := range groups {
		attrs = mergeAttrs(attrs, f.groups[name])
	}
	return attrs
}
