package memory_test

import (
	"fmt"
	"log"

	"github.com/globalopt/globalopt/memory"
)

// A pointer keeps its object through a store and a load, and a rollback undoes the store.
func Example() {
	m := memory.New(memory.Config{PointerSize: 8})
	table := m.Declare(16, 4, memory.Open, "table", nil)
	cursor := m.Declare(8, 8, memory.Open, "cursor", nil)

	m.Begin()
	if err := m.Store(cursor.Pointer(), 8, table.Pointer().Add(12)); err != nil {
		log.Fatal(err)
	}
	p, err := m.Load(cursor.Pointer(), 8)
	if err != nil {
		log.Fatal(err)
	}
	fmt.Println(m.Object(p.Tag).Owner, "+", p.Bits)
	fmt.Println(m.Store(p, 8, memory.Bits(1)))

	m.Rollback()
	p, err = m.Load(cursor.Pointer(), 8)
	fmt.Println(p.IsNull(), err)
	// Output:
	// table + 12
	// access out of bounds
	// true <nil>
}
