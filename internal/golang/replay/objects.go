package replay

import (
	"go/types"

	"golang.org/x/tools/go/ssa"

	"github.com/globalopt/globalopt/internal/golang/lower"
	"github.com/globalopt/globalopt/internal/golang/machine"
	"github.com/globalopt/globalopt/internal/golang/naming"
	"github.com/globalopt/globalopt/internal/golang/source"
	"github.com/globalopt/globalopt/memory"
)

// names gives types, functions and objects names that mean the same in another link.
type names struct {
	*machine.Machine
	namer  naming.Namer
	heap   map[*source.Package][]*memory.Object
	places map[*memory.Object]place
	functionNames
}

// A place says which of the objects that a package's start-up has left on the heap is meant.
type place struct {
	pkg    *source.Package
	number int64
}

func newNames(m *machine.Machine) *names {
	return &names{
		Machine: m, namer: naming.Namer{Program: m.Program}, heap: map[*source.Package][]*memory.Object{},
		places: map[*memory.Object]place{}, functionNames: newFunctionNames(),
	}
}

func (n *names) isNew(o *memory.Object) bool {
	_, placed := n.places[o]
	return !placed && o.Region() == memory.Heap
}

func (n *names) place(o *memory.Object, pkg *source.Package) {
	n.places[o], n.heap[pkg] = place{pkg, int64(len(n.heap[pkg]))}, append(n.heap[pkg], o)
}

// An objectName says how to find an object, or to make it. The kind says which other fields count.
type objectName struct {
	Kind                objectKind
	Package, Name, Text string
	Number              int64
	Route               source.Route
	// These count from 1, in the lists of the run.
	Type, Interface, Function int
}

type objectKind uint8

const (
	placed       objectKind = iota // Package, Number
	variable                       // Package, Name
	literal                        // Package, Name, and the path as Text
	fileTable                      // Package, Name
	text                           // Text
	descriptor                     // Type, Interface
	code                           // Function
	funcValue                      // Function
	zeroBase                       //
	smallNumbers                   //
	newBlock                       // Type of an element, or Function and Route of a closure; Number of bytes
	newMap                         // Type
	newSyncMap                     // Type
	newEntry                       // Number of its map in the list, which comes earlier
)

// A describer fills in the lists of a run.
type describer struct {
	*names
	run       *Run
	types     map[types.Type]int
	functions map[*ssa.Function]int
	failed    bool
}

// describe reports whether everything that a run uses has a name.
func (n *names) describe(run *Run, objects []*memory.Object) bool {
	d := &describer{names: n, run: run, types: map[types.Type]int{nil: 0}, functions: map[*ssa.Function]int{nil: 0}}
	run.Objects = make([]objectName, len(objects))
	for _, change := range run.Delta.Maps {
		for _, entry := range change.Added {
			run.Objects[entry] = objectName{Kind: newEntry, Number: int64(change.Map)}
			d.failed = d.failed || entry < change.Map
		}
	}
	for i, o := range objects {
		if run.Objects[i].Kind != newEntry {
			run.Objects[i] = d.object(o)
		}
	}
	return !d.failed
}

func (d *describer) object(o *memory.Object) objectName {
	if at, ok := d.places[o]; ok {
		return objectName{Kind: placed, Package: at.pkg.ID, Number: at.number}
	}
	switch owner := o.Owner.(type) {
	case *machine.Map:
		if owner.IsSync {
			return objectName{Kind: newSyncMap, Type: d.typ(owner.Type)}
		}
		return objectName{Kind: newMap, Type: d.typ(owner.Type)}
	case *machine.Allocation:
		if d.failed = d.failed || owner.IsEntry; owner.Closure != nil {
			return objectName{Kind: newBlock, Function: d.function(owner.Closure), Route: owner.Route, Number: int64(o.Size())}
		}
		return objectName{Kind: newBlock, Type: d.typ(owner.Elem), Number: int64(o.Size())}
	}
	return d.static(d.MeaningOf(o))
}

func (d *describer) static(meaning lower.Meaning) objectName {
	of := func(kind objectKind, v *types.Var, path string) objectName {
		return objectName{Kind: kind, Package: d.Program.PackageOf(v).ID, Name: v.Name(), Text: path}
	}
	switch meaning := meaning.(type) {
	case lower.Variable:
		return of(variable, meaning.Var, "")
	case lower.Literal:
		return of(literal, meaning.Owner, meaning.Path)
	case lower.FileTable:
		return of(fileTable, meaning.Owner, "")
	case lower.Text:
		return objectName{Kind: text, Text: string(meaning)}
	case lower.Descriptor:
		return objectName{Kind: descriptor, Type: d.typ(meaning.Type), Interface: d.typ(meaning.Interface)}
	case lower.Code:
		return objectName{Kind: code, Function: d.function(meaning.Function)}
	case lower.FuncValue:
		return objectName{Kind: funcValue, Function: d.function(meaning.Function)}
	case lower.ZeroBase:
		return objectName{Kind: zeroBase}
	case lower.SmallNumbers:
		return objectName{Kind: smallNumbers}
	}
	d.failed = true
	return objectName{}
}

// typ and function take a name only if it leads back to what it is made from.
func (d *describer) typ(t types.Type) int {
	if _, ok := d.types[t]; !ok {
		name, ok := d.namer.IdentifyType(t)
		d.run.Types, d.failed = append(d.run.Types, name), d.failed || !ok
		d.types[t] = len(d.run.Types)
	}
	return d.types[t]
}

func (d *describer) function(fn *ssa.Function) int {
	if _, ok := d.functions[fn]; !ok {
		name := d.nameFunction(fn)
		if name == nil {
			d.failed = true
			return 0
		}
		d.run.Functions = append(d.run.Functions, *name)
		d.functions[fn] = len(d.run.Functions)
	}
	return d.functions[fn]
}

// A resolver has found the types and the functions of a run. Both lists start with nil.
type resolver struct {
	*names
	types     []types.Type
	functions []*ssa.Function
}

func (n *names) resolve(run *Run) (r resolver, ok bool) {
	r, ok = resolver{n, []types.Type{nil}, []*ssa.Function{nil}}, true
	for _, name := range run.Types {
		t := n.namer.FindType(name)
		r.types, ok = append(r.types, t), ok && t != nil
	}
	for i := range run.Functions {
		fn := n.findFunction(&run.Functions[i])
		r.functions, ok = append(r.functions, fn), ok && fn != nil
	}
	return r, ok
}

// objects finds those of a run that are older than it, and makes the others.
func (r resolver) objects(b machine.Builder, list []objectName) (objects []*memory.Object, ok bool) {
	objects = make([]*memory.Object, len(list))
	for i, name := range list {
		switch name.Kind {
		case placed:
			if heap := r.heap[r.Program.Package(name.Package)]; name.Number < int64(len(heap)) {
				objects[i] = heap[name.Number]
			}
		case newBlock:
			objects[i] = b.Block(&machine.Allocation{Elem: r.types[name.Type], Closure: r.functions[name.Function], Route: name.Route}, uint64(name.Number))
		case newMap, newSyncMap:
			objects[i] = b.Map(r.types[name.Type], name.Kind == newSyncMap)
		case newEntry:
			objects[i] = b.Entry(objects[name.Number])
		case variable, literal, fileTable:
			objects[i] = r.partOfVariable(name)
		default:
			objects[i] = r.Object(r.constant(name))
		}
		if objects[i] == nil {
			return nil, false
		}
	}
	return objects, true
}

func (r resolver) partOfVariable(name objectName) *memory.Object {
	v, ok := r.namer.Member(name.Package, name.Name).(*types.Var)
	switch {
	case !ok:
		return nil
	case name.Kind == fileTable:
		return r.Object(lower.FileTable{Owner: v})
	case name.Kind == literal:
		return r.Literal(v, name.Text)
	}
	return r.Variable(v)
}

func (r resolver) constant(name objectName) lower.Meaning {
	switch name.Kind {
	case text:
		return lower.Text(name.Text)
	case descriptor:
		return r.Describe(r.types[name.Type], r.types[name.Interface])
	case code:
		return lower.Code{Function: r.functions[name.Function]}
	case funcValue:
		return lower.FuncValue{Function: r.functions[name.Function]}
	case zeroBase:
		return lower.ZeroBase{}
	}
	return lower.SmallNumbers{}
}
