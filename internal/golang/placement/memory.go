package placement

import (
	"go/types"
	"slices"

	"github.com/globalopt/globalopt/internal/golang/lower"
	"github.com/globalopt/globalopt/internal/golang/machine"
	"github.com/globalopt/globalopt/memory"
)

// readMemory finds the objects that the roots lead to, and where the code can find each.
func (p *placer) readMemory() error {
	for _, root := range p.Roots {
		p.object(root)
	}
	for _, use := range p.FirstUses {
		p.readFirstUse(use)
	}
	for i := 0; i < len(p.queue); i++ {
		o := p.queue[i]
		pieces := []*memory.Object{o.Object}
		if table, ok := o.Owner.(*machine.Map); ok {
			pieces = table.Entries()
		}
		for _, piece := range pieces {
			snapshot, err := p.Memory.Snapshot(piece)
			if err != nil {
				return err
			}
			for cell := range snapshot.Tagged() {
				p.readPointer(o, piece, snapshot, cell)
			}
		}
	}
	return nil
}

// readFirstUse notes that the code gets copies of its results, and of what it leaves in variables.
func (p *placer) readFirstUse(use *machine.FirstUse) {
	pass := func(m *memory.Object, to func(field int) *node) {
		if o := p.object(m); o != nil {
			o.passing = true
			p.offer(o, p.copied)
			for i, f := range slices.Collect(p.TypeOf(m).(*types.Struct).Fields()) {
				flow(p.field(f), to(i))
			}
		}
	}
	pass(use.Results, func(i int) *node { return p.named(use.Func).result(i) })
	for _, c := range use.Changes {
		pass(c.After, func(int) *node { return p.variable(c.Var) })
	}
}

// object returns nil for code, descriptors and constants.
func (p *placer) object(m *memory.Object) *object {
	if o := p.objects[m]; o != nil || m == nil {
		return o
	}
	o := &object{Object: m, sources: map[*node]bool{}}
	switch meaning := p.MeaningOf(m).(type) {
	case lower.Variable:
		p.offer(o, p.value(p.module.Program.Global(meaning.Var)))
	case lower.Literal, nil:
	default:
		return nil
	}
	if a, ok := m.Owner.(*machine.Allocation); ok && a.Closure != nil {
		p.Code.addFolded(a.Closure)
	}
	p.objects[m], p.queue = o, append(p.queue, o)
	return o
}

// offer notes that the code can get a pointer to an object from a node.
func (p *placer) offer(o *object, source *node) {
	if source == nil || o.sources[source] {
		return
	}
	if o.sources[source], o.pending = true, append(o.pending, source); len(o.pending) == 1 {
		p.pending = append(p.pending, o)
	}
}

// loseCopies notes the values in interfaces that unsafe code may write in place.
func (p *placer) loseCopies() {
	for t, copies := range p.copies {
		if p.losesCopyOf(t) {
			for _, o := range copies {
				p.offer(o, p.lost)
			}
		}
	}
}

// followLoads offers each object wherever the code can load it from an object that it has.
func (p *placer) followLoads() {
	for len(p.pending) > 0 {
		o := p.pending[0]
		sources, values := o.pending, map[slot]map[*node]bool{}
		p.pending, o.pending = p.pending[1:], nil
		for _, l := range o.links {
			if !l.loaded {
				continue
			}
			if values[l.slot] == nil {
				values[l.slot] = p.loadsOf(l.slot, sources)
			}
			for value := range values[l.slot] {
				p.offer(l.target, value)
			}
		}
	}
}

// loadsOf returns where the contents of a slot get to, by way of pointers from some sources.
func (p *placer) loadsOf(s slot, sources []*node) map[*node]bool {
	values := map[*node]bool{}
	for _, source := range sources {
		fate := source.follow()
		if fate.uses[p.copied] {
			values[s.place] = true
		}
		for _, value := range slices.Concat(fate.loads[s.place], fate.loads[p.element(s.typ)]) {
			values[value] = true
		}
	}
	return values
}

// readPointer reads one cell of a piece, which is the holder itself or one of its entries.
func (p *placer) readPointer(holder *object, piece *memory.Object, snapshot *memory.Snapshot, cell memory.Cell) {
	pointee := p.Memory.Object(cell.Value.Tag)
	if d, ok := p.MeaningOf(pointee).(lower.Descriptor); ok {
		p.boxedTypes = append(p.boxedTypes, d.Type)
	}
	target := p.object(pointee)
	if target == nil {
		return
	}
	s := p.slotIn(piece, piece != holder.Object, int64(cell.Offset))
	a, _ := piece.Owner.(*machine.Allocation)
	loaded := isFollowed(s.typ) && piece == holder.Object && (a == nil || a.Closure == nil)
	holder.links, target.holders = append(holder.links, link{s, target, loaded}), append(target.holders, holder)
	word := func(n int64) memory.Value { return snapshot.At(cell.Offset+uint64(n*p.Word), uint64(p.Word)) }
	if types.IsInterface(s.typ) {
		d, ok := p.MeaningOf(p.Memory.Object(word(-1).Tag)).(lower.Descriptor)
		switch {
		case !ok:
			s.typ = types.Typ[types.UnsafePointer]
		case p.IsDirect(d.Type):
			s = p.slotAt(slot{p.box(d.Type), d.Type}, 0)
		case !types.Identical(p.TypeOf(pointee), d.Type): // reflection has made the value in memory of another type
			s.typ = types.Typ[types.UnsafePointer]
			p.lose(p.box(d.Type), d.Type)
		default:
			flow(p.element(d.Type), p.box(d.Type)) // the target is a copy of the value
			if p.offer(target, p.copied); p.HasPointers(d.Type) {
				p.copies[d.Type] = append(p.copies[d.Type], target)
			}
			return
		}
	}
	if pointer := p.atomicAt(p.whole(piece).typ, int64(cell.Offset)); pointer != nil {
		s = slot{p.box(pointer), pointer} // see [flowGraph.readConversion]
	}
	if _, isSlice := s.typ.Underlying().(*types.Slice); isSlice && word(1) != word(2) {
		target.spare = true
	}
	if !loaded && isFollowed(s.typ) {
		p.offer(target, s.place)
	}
	p.readTarget(target, s, int64(cell.Value.Bits))
}

// readTarget accounts for a pointer in a slot that has no type, or leads to a field by another way than its name.
func (p *placer) readTarget(target *object, s slot, offset int64) {
	t := p.TypeOf(target.Object)
	if _, isChannel := s.typ.Underlying().(*types.Chan); isChannel { // the runtime stores in it
		p.offer(target, p.lost)
	}
	if basic, ok := s.typ.Underlying().(*types.Basic); ok && basic.Kind() == types.String {
		target.isText = true
	} else if ok {
		p.offer(target, p.lost)
		if t != nil {
			p.lose(p.whole(target.Object).place, t)
		}
	}
	if t != nil && isFollowed(s.typ) && isFollowed(lower.Elem(s.typ)) && offset < p.Size(t) {
		join(p.slotIn(target.Object, false, offset).place, p.element(lower.Elem(s.typ)))
	}
}

func (p *placer) whole(o *memory.Object) slot {
	if v, ok := p.MeaningOf(o).(lower.Variable); ok {
		return slot{p.variable(v.Var), v.Type()}
	}
	if a, ok := o.Owner.(*machine.Allocation); ok {
		return slot{p.element(a.Elem), a.Elem}
	}
	return slot{p.element(p.TypeOf(o)), p.TypeOf(o)}
}

// slotIn returns the slot at an offset in an object. The members of closures and of the entries
// of maps are fields to us alone.
func (p *placer) slotIn(o *memory.Object, isEntry bool, offset int64) slot {
	whole := p.whole(o)
	offset %= p.Size(whole.typ)
	a, _ := o.Owner.(*machine.Allocation)
	if !isEntry && (a == nil || a.Closure == nil) {
		return p.slotAt(whole, offset)
	}
	record := whole.typ.(*types.Struct)
	i := p.FieldAt(record, offset)
	member := slot{p.element(record.Field(i).Type()), record.Field(i).Type()}
	if !isEntry {
		member.place = p.value(a.Closure.FreeVars[i-1])
	}
	return p.slotAt(member, offset-p.Offset(record, i))
}

func (p *placer) slotAt(whole slot, offset int64) slot {
	switch t := whole.typ.Underlying().(type) {
	case *types.Array:
		return p.slotAt(slot{p.element(t.Elem()), t.Elem()}, offset%p.Size(t.Elem()))
	case *types.Struct:
		i := p.FieldAt(t, offset)
		return p.slotAt(slot{p.field(t.Field(i)), t.Field(i).Type()}, offset-p.Offset(t, i))
	}
	return whole
}

// atomicAt returns *T if an offset in an array of t lies in an atomic.Pointer[T], and otherwise nil.
func (p *placer) atomicAt(t types.Type, offset int64) types.Type {
	if named, ok := types.Unalias(t).(*types.Named); ok && named.TypeArgs().Len() == 1 && named.Obj().Pkg().Path() == "sync/atomic" {
		return types.NewPointer(named.TypeArgs().At(0))
	}
	switch offset %= p.Size(t); t := t.Underlying().(type) {
	case *types.Array:
		return p.atomicAt(t.Elem(), offset)
	case *types.Struct:
		i := p.FieldAt(t, offset)
		return p.atomicAt(t.Field(i).Type(), offset-p.Offset(t, i))
	}
	return nil
}
