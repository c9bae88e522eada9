package libstdcxx

import (
	"fmt"
	"strings"

	"github.com/globalopt/globalopt/internal/engine"
	"github.com/globalopt/globalopt/internal/ir"
	"github.com/globalopt/globalopt/internal/models/cxxabi"
)

// Each part of a stream has a virtual table of five words: the offset to the ios, the offset to
// the top, the type, and two destructors. The first of them is folded, and the first part's destructors.
const (
	partTableSize = 5 * word
	addressPoint  = 3 * word
)

// cxx11Class mangles the name of a class such as basic_stringbuf<char>, without N and E.
func cxx11Class(name string) string {
	return fmt.Sprintf("St7__cxx11%dbasic_%sIcSt11char_traitsIcESaIcEE", len("basic_"+name), name)
}

func streamTable(m *ir.Module, name string) *engine.Model {
	switch {
	case !hasStreamLayout(m):
		return nil
	case name == stringbufTable:
		return engine.Known(engine.NoArgs, fillStringbufTable)
	case !strings.Contains(name, "stringstream"):
		return facetTableModel(name)
	}
	for _, k := range streamClasses {
		switch class := "N" + cxx11Class(k.name) + "E"; name {
		case "_ZTV" + class:
			return engine.Known(engine.NoArgs, func(c *engine.Call) { k.fillTable(c, c.Arg(0)) })
		case "_ZTT" + class:
			return engine.Known(engine.NoArgs, k.fillVTT)
		}
	}
	return nil
}

func partTable(c *engine.Call, table engine.Value, part int) engine.Value {
	return (offset(part) * partTableSize).from(c, table)
}

func (k *streamClass) table(c *engine.Call) engine.Value {
	return c.Symbol("_ZTVN"+cxx11Class(k.name)+"E", ir.ArrayOf(uint64(len(k.parts()))*uint64(partTableSize/word), cxxabi.PointerType(c)))
}

func (k *streamClass) fillTable(c *engine.Call, table engine.Value) {
	for part, at := range k.bases {
		c.StoreUint(partTable(c, table, part), c.PointerSize(), (k.iosOffset() - at).bytes(c))
	}
	for slot, variant := range [...]string{completeDestructor, deletingDestructor} {
		destructor := c.Symbol("_ZN"+cxx11Class(k.name)+variant+"v", ir.FuncOf(ir.Void, cxxabi.PointerType(c)))
		c.StorePointer((addressPoint+offset(slot)*word).from(c, table), destructor)
	}
}

// fillVTT lets a constructor or destructor from the headers find the ios. The tables for use during
// construction are not exported, so kept code reads their addresses from here.
func (k *streamClass) fillVTT(c *engine.Call) {
	for i, entry := range k.vtt {
		slot, table := (offset(i)*word).from(c, c.Arg(0)), partTable(c, k.table(c), entry.part)
		if !entry.complete {
			locator := engine.Locator{Base: slot, Load: true, Offset: -int64(addressPoint.bytes(c))}
			table = c.Located(fmt.Sprint(k.name, i), partTableSize.bytes(c), locator, func(c *engine.Call, p engine.Value) {
				known := map[offset]engine.Value{}
				if entry.part < len(k.bases) {
					known[0] = engine.Value{Bits: (k.iosOffset() - k.bases[entry.part]).bytes(c)}
				}
				fillOnly(c, p, known)
			})
		}
		c.StorePointer(slot, addressPoint.from(c, table))
	}
}
