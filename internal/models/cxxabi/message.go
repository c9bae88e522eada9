package cxxabi

import (
	"strings"

	"github.com/globalopt/globalopt/internal/engine"
	"github.com/globalopt/globalopt/internal/ir"
)

// A message is an exception's pointer to shared text. In both libraries three words precede the
// text: its length, its capacity, and an int that counts the owners beyond the first.
type message struct {
	c     *engine.Call
	field engine.Value
}

const (
	messageWords = 3
	// emptyMessage is the block that libstdc++ leaves in an exception that has been moved from.
	emptyMessage = "_ZNSs4_Rep20_S_empty_rep_storageE"
	// longestMessage keeps a block under a page, past which libstdc++ rounds its capacity up.
	longestMessage = 4000
)

func messageOf(c *engine.Call, object engine.Value) message {
	return message{c, object.Add(c.PointerSize())}
}

func (m message) text() engine.Value    { return m.c.LoadPointer(m.field) }
func (m message) set(text engine.Value) { m.c.StorePointer(m.field, text) }

func (m message) create(text []byte) {
	c, word, n := m.c, m.c.PointerSize(), uint64(len(text))
	if n == 0 || n > longestMessage {
		c.Refuse(engine.Exception, "libraries differ on how to store a message of %d bytes", n)
	}
	block := New(c, messageWords*word+n+1)
	c.StoreUint(block, word, n)
	c.StoreUint(block.Add(word), word, n)
	c.StoreUint(block.Add(2*word), 4, 0)
	c.Write(block.Add(messageWords*word), append(text, 0))
	m.set(block.Add(messageWords * word))
}

// count changes the number of owners and reports whether any is left.
func (m message) count(change int32) bool {
	c, text := m.c, m.text()
	if g := c.Machine.GlobalAt(text); g != nil && g.Name == emptyMessage {
		return true
	}
	counter := Offset(c, text, -int64(c.PointerSize()))
	others := int32(c.LoadUint(counter, 4)) + change
	c.StoreUint(counter, 4, uint64(others))
	return others >= 0
}

func (m message) share() engine.Value {
	m.count(1)
	return m.text()
}

func (m message) drop() {
	if !m.count(-1) {
		Delete(m.c, Offset(m.c, m.text(), -messageWords*int64(m.c.PointerSize())))
	}
}

// take moves the text out. Only libstdc++ has a member that does so.
func (m message) take() engine.Value {
	c, text := m.c, m.text()
	if !strings.Contains(c.Machine.Module.Triple, "linux") {
		c.Refuse(engine.ExternalCall, "@%s, which depends on how the library was configured", c.Func.Name)
	}
	m.set(c.Symbol(emptyMessage, ir.ArrayOf(messageWords+1, SizeType(c))).Add(messageWords * c.PointerSize()))
	return text
}
