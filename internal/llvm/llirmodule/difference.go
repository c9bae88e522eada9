package llirmodule

import (
	"bytes"

	"github.com/globalopt/globalopt/internal/ir"
	"github.com/globalopt/globalopt/internal/llvm/irtext"
)

const foldedName = "folded module"

// A difference is the folded text and which of its definitions are new or changed.
type difference struct {
	text     []byte
	after    *irtext.File
	changed  map[string]bool     // by @name, by !name, or moduleAsm
	sameBody map[string]bool     // by @name: a change is to the header alone
	inits    map[string]ir.Value // of the changed variables
}

// compare returns nil if there is no difference.
func compare(original, folded []byte) (*difference, error) {
	if bytes.Equal(original, folded) {
		return nil, nil
	}
	before, err := irtext.Parse("module", original)
	if err != nil {
		return nil, err
	}
	after, err := irtext.Parse(foldedName, folded)
	if err != nil {
		return nil, err
	}
	old, oldValue := map[string][]byte{}, map[string][]byte{}
	for _, g := range before.Module.Globals {
		whole, value := before.Extent(g)
		old[ident(g)], oldValue[ident(g)] = original[whole.Start:whole.End], original[value.Start:value.End]
	}
	d := &difference{text: folded, after: after, changed: map[string]bool{}, sameBody: map[string]bool{}, inits: map[string]ir.Value{}}
	for _, g := range after.Module.Globals {
		whole, value := after.Extent(g)
		d.sameBody[ident(g)] = bytes.Equal(oldValue[ident(g)], folded[value.Start:value.End])
		d.changed[ident(g)] = !bytes.Equal(old[ident(g)], folded[whole.Start:whole.End])
	}
	oldLines := otherDefinitions(original)
	for key, text := range otherDefinitions(folded) {
		d.changed[key] = text != oldLines[key]
	}
	return d, nil
}

const moduleAsm = "module asm"

// otherDefinitions returns the text of each piece of metadata, and of the module's assembly.
// llir and the pass both write those a line at a time.
func otherDefinitions(text []byte) map[string]string {
	lines := map[string]string{}
	for line := range bytes.Lines(text) {
		if name, rest, ok := bytes.Cut(line, []byte(" = ")); ok && line[0] == '!' {
			lines[string(name)] = string(rest)
		} else if bytes.HasPrefix(line, []byte(moduleAsm)) {
			lines[moduleAsm] += string(line)
		}
	}
	return lines
}

// skeleton returns the folded text without what llir's parser need not or cannot read: unchanged
// definitions, and the numbers in initializers.
func (d *difference) skeleton() ([]byte, error) {
	var out []byte
	at := 0
	replace := func(span ir.Span, text string) {
		out, at = append(append(out, d.text[at:span.Start]...), text...), span.End
	}
	m, hasBlockAddresses := d.after.Module, bytes.Contains(d.text, []byte("blockaddress"))
	for _, g := range m.Globals {
		switch _, value := d.after.Extent(g); {
		case !g.Defined:
		case g.Kind == ir.Function && !d.sameBody[ident(g)]:
			if err := d.protectFloats(g, replace); err != nil {
				return nil, err
			}
		case g.Kind == ir.Function && !hasBlockAddresses:
			replace(value, "{\nunreachable\n}")
		case g.Kind == ir.Variable && d.changed[ident(g)]:
			init, err := g.Init()
			if err != nil {
				return nil, err
			}
			d.inits[ident(g)] = init
			replace(value, irtext.FormatConstant(m, mapNumbers(init, placeholder)))
		case g.Kind == ir.Variable:
			replace(value, "undef")
		}
	}
	return append(out, d.text[at:]...), nil
}

// protectFloats respells the operands that llir's floats would change.
func (d *difference) protectFloats(function *ir.Global, replace func(ir.Span, string)) error {
	body, err := function.Body()
	if err != nil {
		return err
	}
	for _, b := range body.Blocks {
		for _, in := range b.Insts {
			for i, arg := range in.Args {
				if exact := mapNumbers(arg, asBits); exact != arg {
					base := in.Source.Offset + bytes.Index(d.text[in.Source.Offset:], []byte(in.Source.Text))
					span := in.Source.Args[i]
					replace(ir.Span{Start: base + span.Start, End: base + span.End}, irtext.FormatConstant(d.after.Module, exact))
				}
			}
		}
	}
	return nil
}
