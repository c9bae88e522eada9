// Package startup lists the functions that a module runs before and after main.
package startup

import (
	"slices"
	"strconv"
	"strings"

	"github.com/globalopt/globalopt/internal/ir"
)

// DefaultPriority is that of a constructor that names none.
const DefaultPriority = 65535

// An Entry is one element of llvm.global_ctors or llvm.global_dtors, or of a variable in a section
// that the loader calls.
type Entry struct {
	Func     *ir.Global // nil if the element is not plainly a function
	Null     bool       // the element is a null pointer
	Holder   *ir.Global
	Index    int
	Priority int
	Key      *ir.Global
	// Irregular marks a section other than .init_array, whose place in the order is the linker's affair.
	Irregular bool
}

// Constructors returns the module's constructors in the order in which they run.
func Constructors(m *ir.Module) ([]Entry, error) {
	return collect(m, "llvm.global_ctors", ".init_array", ".preinit_array", ".ctors", ".CRT$X", "__mod_init_func")
}

// ListsConstructors reports whether assembly text puts anything in a section that the loader runs.
func ListsConstructors(assembly string) bool {
	return slices.ContainsFunc([]string{".init", ".preinit_array", ".ctors", ".CRT$X", "mod_init_func"},
		func(section string) bool { return strings.Contains(assembly, section) })
}

// Destructors returns the module's destructors in the order in which they run.
func Destructors(m *ir.Module) ([]Entry, error) {
	entries, err := collect(m, "llvm.global_dtors", ".fini_array", ".dtors", "__mod_term_func")
	slices.Reverse(entries)
	return entries, err
}

// collect puts section entries before list entries of the same priority, as the code generator does.
func collect(m *ir.Module, list, section string, irregular ...string) ([]Entry, error) {
	var entries []Entry
	for _, g := range m.Globals {
		if g.Section == "" || g.Kind != ir.Variable || !g.Defined {
			continue
		}
		priority, regular := sectionPriority(g.Section, section)
		if !regular && !slices.ContainsFunc(irregular, func(s string) bool { return strings.Contains(g.Section, s) }) {
			continue
		}
		init, err := g.Init()
		if err != nil {
			return nil, err
		}
		for i, element := range ir.Elements(init) {
			entry := entryFor(g, i, priority, element)
			entry.Irregular = !regular
			entries = append(entries, entry)
		}
	}
	listed, err := listEntries(m.Lookup(list))
	entries = append(entries, listed...)
	slices.SortStableFunc(entries, func(a, b Entry) int { return a.Priority - b.Priority })
	return entries, err
}

func sectionPriority(section, stem string) (priority int, ok bool) {
	if section == stem {
		return DefaultPriority, true
	}
	suffix, found := strings.CutPrefix(section, stem+".")
	if n, err := strconv.Atoi(suffix); found && err == nil {
		return n, true
	}
	return -1, false
}

// Rows returns the elements of one of LLVM's lists, such as llvm.global_ctors. The list may be nil.
func Rows(list *ir.Global) ([]ir.Value, error) {
	if list == nil || list.Kind != ir.Variable || !list.Defined {
		return nil, nil
	}
	init, err := list.Init()
	if array, ok := init.(*ir.Aggregate); ok {
		return array.Elems, nil
	}
	return nil, err
}

func listEntries(list *ir.Global) ([]Entry, error) {
	rows, err := Rows(list)
	if err != nil {
		return nil, err
	}
	entries := make([]Entry, 0, len(rows))
	for i, element := range rows {
		fields := ir.Elements(element)
		if len(fields) < 2 {
			entries = append(entries, entryFor(list, i, 0, element))
			continue
		}
		priority := 0
		if n, ok := fields[0].(*ir.Scalar); ok {
			priority = int(uint32(n.Words[0]))
		}
		entry := entryFor(list, i, min(priority, DefaultPriority), fields[1])
		if len(fields) > 2 {
			entry.Key = Strip(fields[2])
		}
		entries = append(entries, entry)
	}
	return entries, nil
}

func entryFor(holder *ir.Global, index, priority int, pointer ir.Value) Entry {
	entry := Entry{Holder: holder, Index: index, Priority: priority}
	_, entry.Null = pointer.(*ir.Zero)
	if g := Strip(pointer); g != nil && g.Kind != ir.Variable {
		entry.Func = g
	}
	return entry
}

// Strip returns the global that v is, under any casts, or nil.
func Strip(v ir.Value) *ir.Global {
	for {
		expr, ok := v.(*ir.Expr)
		if !ok || !expr.Inst.Op.IsCast() && !isZeroOffset(expr.Inst) {
			g, _ := v.(*ir.Global)
			return g
		}
		v = expr.Inst.Args[0]
	}
}

func isZeroOffset(in *ir.Inst) bool {
	return in.Op == ir.OpGEP && !slices.ContainsFunc(in.Args[1:], func(index ir.Value) bool {
		n, ok := index.(*ir.Scalar)
		return !ok || n.Int64() != 0
	})
}
