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
	if !strings.Contains(name, "stringstream") || !hasStreamLayout(m) {
		return nil
	}
	for _, k := range streamClasses {
		switch class := "N" + cxx11Class(k.name) + "E"; name {
		case "_ZTV" + class:
			return cxxabi.Known("", func(c *engine.Call) { k.fillTable(c, c.Arg(0)) })
		case "_ZTT" + class:
			return cxxabi.Known("", k.fillVTT)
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
		c.StoreUint(table, 8, k.iosOffset()-offset)
		withhold(c, table.Add(8), partTableSize-8)
		if table = table.Add(partTableSize); part == len(k.bases)-1 {
			withhold(c, table, partTableSize)
		}
	}
}

// fillVTT lets a constructor or destructor from the headers find the ios. The tables for use
// during construction are not exported, so one private copy stands for them all.
func (k *streamClass) fillVTT(c *engine.Call) {
	for i, entry := range k.vtt {
		table := k.table(c)
		if !entry.complete {
			table = c.Private("construction table of "+k.name, k.tableSize(), 8, k.fillTable)
		}
		c.StorePointer(c.Arg(0).Add(8*uint64(i)), table.Add(uint64(entry.part)*partTableSize+addressPoint))
	}
}
