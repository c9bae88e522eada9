package link

import (
	"cmp"
	"fmt"
	"go/types"
	"slices"
	"strings"

	"github.com/globalopt/globalopt/internal/golang/gc"
	"github.com/globalopt/globalopt/internal/golang/gc/goobj"
	"github.com/globalopt/globalopt/internal/golang/image"
	"github.com/globalopt/globalopt/internal/golang/source"
)

// An editor changes one object file.
type editor struct {
	*goobj.Object
	word    int
	target  source.Target
	hashes  map[string]string
	defined map[string]*goobj.Symbol
	refs    map[image.Target]goobj.Ref
	marked  map[string]bool
	masks   map[string]goobj.Ref
}

// Apply returns a package's archive with the edit made, and without its source. hashes has any that
// replace those in the edit; see [Basis.Holds].
func (edit *Edit) Apply(archive goobj.Archive, target source.Target, hashes map[string]string) (goobj.Archive, error) {
	archive = slices.DeleteFunc(slices.Clone(archive), isAttached)
	object, err := compiledIn(archive, edit.ID)
	if err != nil {
		return nil, err
	}
	e := &editor{
		Object: object, target: target, hashes: hashes, word: int(target.Sizes().Sizeof(types.Typ[types.Uintptr])),
		defined: map[string]*goobj.Symbol{}, refs: map[image.Target]goobj.Ref{}, marked: map[string]bool{}, masks: map[string]goobj.Ref{},
	}
	for ref, s := range object.Definitions() {
		e.defined[s.Name] = object.Resolve(ref)
	}
	e.declare(edit)
	for _, o := range edit.Objects {
		if err := e.define(o); err != nil {
			return nil, err
		}
	}
	if err := e.schedule(edit); err != nil {
		return nil, err
	}
	e.redirect(edit.Redirects)
	e.rename(edit)
	archive.Member(goobj.CompiledMember).Data = object.Bytes()
	return archive, nil
}

// rename gives the added functions, and the closures in them, the names that the runtime would
// report in a plain build. Nothing refers to them by name, so they need not be unique.
func (e *editor) rename(edit *Edit) {
	for _, name := range edit.Added {
		function := e.defined[name]
		function.Name, function.Flag = gc.Symbol(edit.Path, "init"), function.Flag|goobj.Local
	}
	for name, original := range edit.Renamed {
		if function := e.defined[name]; function != nil {
			function.Name, function.Flag = original, function.Flag|goobj.Local
		}
	}
	for ref := range e.Definitions() {
		s := e.Resolve(ref)
		twin, paired := edit.Twins[s.Name]
		if !paired || !slices.ContainsFunc(edit.Added, func(owner string) bool { return strings.HasPrefix(s.Name, owner) }) {
			continue
		}
		if _, byIndex := e.Indexed(s); byIndex || s.Hash != nil {
			s.Name, s.Flag = twin, s.Flag|goobj.Local
		}
	}
}

func isNew(o *image.Object) bool { return o.Class != image.Variable && o.Class != image.State }

// declare adds the new symbols, without their contents. Most get no name in the executable, where
// that would take more room than they do.
func (e *editor) declare(edit *Edit) {
	for _, o := range edit.Objects {
		if !isNew(o) {
			continue
		}
		s := &goobj.Symbol{Header: goobj.Header{Name: o.Name}, Size: uint32(o.Size), Align: uint32(max(o.Align, 8))}
		if _, shared := slices.BinarySearch(edit.Shared, o.Name); !shared {
			s.ABI = goobj.StaticABI
		}
		e.defined[o.Name], e.refs[image.Target{Name: o.Name}] = s, e.Define(s)
	}
}

func (e *editor) define(o *image.Object) error {
	s, scanned := e.defined[o.Name], o.Pointers != nil
	switch {
	case !isNew(o):
		if s == nil || int64(s.Size) != o.Size {
			return fmt.Errorf("the compiler has no variable %s of %d bytes", o.Name, o.Size)
		}
		scanned = s.Kind == goobj.Data || s.Kind == goobj.Zero
	case scanned:
		s.Aux = []goobj.Aux{{Role: goobj.AuxType, Target: e.mask(o.Pointers)}}
	}
	s.Data, s.Relocs = slices.Clip(o.Data), nil // in a stored edit the next object follows
	for _, r := range o.Relocs {
		kind := goobj.Address
		if r.Weak {
			kind = goobj.WeakAddress
		}
		s.Relocs = append(s.Relocs, e.pointer(int(r.Offset), kind, e.refer(r.Target), r.Add))
		if end := int(r.Offset) + e.word; end > len(s.Data) {
			s.Data = append(s.Data, make([]byte, end-len(s.Data))...)
		}
	}
	switch zero := len(s.Data) == 0; {
	case o.Class == image.Constant:
		s.Kind, s.Align = goobj.ReadOnly, 1
	case o.Class == image.Itab: // Go 1.27 expects no padding between them
		s.Kind, s.Align, s.Flag2 = goobj.ReadOnly, uint32(e.word), goobj.Itab
	case scanned && zero:
		s.Kind = goobj.Zero
	case scanned:
		s.Kind = goobj.Data
	case zero:
		s.Kind = goobj.PlainZero
	default:
		s.Kind = goobj.PlainData
	}
	return nil
}

func (e *editor) pointer(offset int, kind uint16, target goobj.Ref, add int64) goobj.Reloc {
	return goobj.Reloc{Offset: int32(offset), Size: uint8(e.word), Type: kind, Add: add, Target: target}
}

func (e *editor) refer(t image.Target) goobj.Ref {
	if t.Dynamic != "" && !e.marked[t.Dynamic] {
		e.marked[t.Dynamic] = true
		e.Refer(&goobj.Symbol{Header: goobj.Header{Name: t.Dynamic}, Flag2: goobj.UsedInInterface})
	}
	t.Dynamic = ""
	if ref, ok := e.refs[t]; ok {
		return ref
	}
	s := &goobj.Symbol{Header: goobj.Header{Name: t.Name}}
	if t.Code {
		s.ABI = goobj.GoABI
	}
	if t.Hash != "" {
		s.Hash, s.Kind = []byte(cmp.Or(e.hashes[t.Name], t.Hash)), goobj.ReadOnly
	}
	e.refs[t] = e.Refer(s)
	return e.refs[t]
}

func (e *editor) appendUint(b []byte, size, n int) []byte {
	b = append(b, make([]byte, size)...)
	e.target.PutUint(b[len(b)-size:], uint64(n))
	return b
}

func (e *editor) appendWord(b []byte, n int) []byte { return e.appendUint(b, e.word, n) }

// mask returns as much of a type descriptor as the linker reads to tell the collector where an
// object's pointers are: two sizes, and after a hash, flags and a function, the address of the mask.
func (e *editor) mask(pointers []byte) goobj.Ref {
	if ref, ok := e.masks[string(pointers)]; ok {
		return ref
	}
	size, maskAt := int(image.PointerWords(pointers))*e.word, 3*e.word+8
	data := append(e.appendWord(e.appendWord(nil, size), size), make([]byte, 2*e.word+16)...)
	readOnly := goobj.Header{Kind: goobj.ReadOnly}
	mask := e.Define(&goobj.Symbol{Header: readOnly, Size: uint32(len(pointers)), Data: pointers})
	e.masks[string(pointers)] = e.Define(&goobj.Symbol{
		Header: readOnly, Size: uint32(len(data)), Data: data, Relocs: []goobj.Reloc{e.pointer(maskAt, goobj.Address, mask, 0)},
	})
	return e.masks[string(pointers)]
}

func (e *editor) functions(names []string) (refs []goobj.Ref, err error) {
	for _, name := range names {
		ref, ok := e.Indexed(e.defined[name])
		if !ok {
			return nil, fmt.Errorf("the compiler has not emitted %s", name)
		}
		refs = append(refs, ref)
	}
	return refs, nil
}

// schedule rewrites the init task: a state, a count and the functions, then the blocks and the maps.
// It keeps the relocations of no size that order the task after those of its imports.
func (e *editor) schedule(edit *Edit) error {
	task := e.defined[gc.InitTask(edit.Path)]
	added, buildsHeap := edit.Added, len(edit.Blocks)+len(edit.Maps) > 0
	if buildsHeap {
		added = append([]string{gc.Symbol(edit.Path, source.BuildHeap)}, added...)
	}
	functions, err := e.functions(added)
	if err != nil {
		return err
	}
	if task == nil {
		if buildsHeap || len(edit.Added) > 0 && len(edit.Objects) > 0 {
			return fmt.Errorf("%s has no init task", edit.ID)
		}
		return nil
	}
	var ordering []goobj.Reloc
	removed := map[string]bool{}
	for _, name := range edit.Removed {
		removed[name] = true
	}
	for _, r := range task.Relocs {
		switch s := e.Resolve(r.Target); {
		case r.Type != goobj.Address:
			ordering = append(ordering, r)
		case s != nil && edit.Replaced[s.Name] != nil:
			parts, err := e.functions(edit.Replaced[s.Name])
			if err != nil {
				return err
			}
			functions = append(functions, parts...)
		case s == nil || !removed[s.Name]:
			functions = append(functions, r.Target)
		}
	}
	task.Data, task.Relocs = e.appendUint(make([]byte, 4), 4, len(functions)), nil
	addPointer := func(kind uint16, target goobj.Ref) {
		task.Relocs, task.Data = append(task.Relocs, e.pointer(len(task.Data), kind, target, 0)), e.appendWord(task.Data, 0)
	}
	for _, function := range functions {
		addPointer(goobj.Address, function)
	}
	if buildsHeap {
		for _, list := range [][]string{edit.Blocks, edit.Maps} {
			task.Data = e.appendWord(task.Data, len(list))
			for _, name := range list {
				addPointer(goobj.WeakAddress, e.refer(image.Target{Name: name}))
			}
		}
	}
	task.Size, task.Relocs = uint32(len(task.Data)), append(task.Relocs, ordering...)
	return nil
}
