package libstdcxx

import (
	"fmt"
	"strings"

	"github.com/globalopt/globalopt/internal/engine"
	"github.com/globalopt/globalopt/internal/ir"
	"github.com/globalopt/globalopt/internal/models/cxxabi"
)

// Each part of a stream has a virtual table of five words: the offset to the ios, the offset to
// the top, the type, and two destructors. Only the first is ever folded.
const (
	partTableSize = 40
	addressPoint  = 24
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

func (k *streamClass) tableSize() uint64 { return uint64(len(k.parts())) * partTableSize }

func (k *streamClass) table(c *engine.Call) engine.Value {
	return c.Symbol("_ZTVN"+cxx11Class(k.name)+"E", ir.ArrayOf(k.tableSize()/8, cxxabi.PointerType(c)))
}

func (k *streamClass) fillTable(c *engine.Call, table engine.Value) {
	for part, offset := range k.bases {
		c.StoreUint(table.Add(uint64(part)*partTableSize), 8, k.iosOffset()-offset)
	}
}

// fillVTT lets a constructor or destructor from the headers find the ios. The tables for use during
// construction are not exported, so kept code reads their addresses from here.
func (k *streamClass) fillVTT(c *engine.Call) {
	for i, entry := range k.vtt {
		slot, table := c.Arg(0).Add(8*uint64(i)), k.table(c).Add(uint64(entry.part)*partTableSize)
		if !entry.complete {
			locator := engine.Locator{Base: slot, Load: true, Offset: -addressPoint}
			table = c.Located(fmt.Sprint(k.name, i), partTableSize, locator, func(c *engine.Call, p engine.Value) {
				known := map[uint64]engine.Value{}
				if entry.part < len(k.bases) {
					known[0] = engine.Value{Bits: k.iosOffset() - k.bases[entry.part]}
				}
				fillOnly(c, p, known)
			})
		}
		c.StorePointer(slot, table.Add(addressPoint))
	}
}
