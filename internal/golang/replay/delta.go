package replay

import (
	"bytes"
	"context"
	"errors"

	"github.com/globalopt/globalopt/internal/engine"
	"github.com/globalopt/globalopt/internal/golang/machine"
	"github.com/globalopt/globalopt/internal/golang/source"
	"github.com/globalopt/globalopt/internal/memlayout"
	"github.com/globalopt/globalopt/memory"
	"github.com/globalopt/globalopt/report"
)

const pageSize = 1 << memlayout.PageShift

// A delta is what a run has left in memory, without its garbage. It has objects by their places in a list.
type delta struct {
	Written  []int // those that are older than the run
	Contents []contents
	Maps     []mapChange
}

// contents are those of some bytes of an object. All that they leave out is zero.
type contents struct {
	Object       int
	Offset, Size uint64
	Data         []span
	Pointers     []pointer
}

type span struct {
	Offset uint64
	Bytes  []byte
}

type pointer struct {
	Offset, Add uint64
	Target      int
}

type mapChange struct {
	Map            int
	Added, Deleted []int // entries
}

func (d delta) written(objects []*memory.Object) []*memory.Object {
	list := make([]*memory.Object, len(d.Written))
	for i, index := range d.Written {
		list[i] = objects[index]
	}
	return list
}

// targets returns what the objects point to, but for the code and the captures of closures.
func (d delta) targets(objects []*memory.Object) (list []*memory.Object) {
	listed := make([]bool, len(objects))
	for _, c := range d.Contents {
		if a, ok := objects[c.Object].Owner.(*machine.Allocation); ok && a.Closure != nil {
			continue
		}
		for _, p := range c.Pointers {
			if !listed[p.Target] {
				listed[p.Target], list = true, append(list, objects[p.Target])
			}
		}
	}
	return list
}

// A capturer reads the delta of the machine's last run.
type capturer struct {
	*Journal
	delta
	objects []*memory.Object
	indices map[*memory.Object]int
}

// capture also writes the delta back, so that padding which was never set is zero, as after a replay.
func (j *Journal) capture(written []*memory.Object) (delta, []*memory.Object, error) {
	c := &capturer{Journal: j, indices: map[*memory.Object]int{}}
	c.Written = c.list(written)
	older := len(c.objects)
	for i := 0; i < len(c.objects); i++ {
		o := c.objects[i]
		table, isMap := o.Owner.(*machine.Map)
		switch {
		case i >= older && !j.isNew(o) || o.Access() != memory.Open:
		case isMap:
			added, deleted := j.Changes(table)
			c.Maps = append(c.Maps, mapChange{i, c.list(added), c.list(deleted)})
		default:
			if err := c.read(o); err != nil {
				return delta{}, nil, err
			}
		}
	}
	return c.delta, c.objects, j.write(c.Contents, c.objects)
}

func (c *capturer) index(o *memory.Object) int {
	if _, ok := c.indices[o]; !ok {
		c.indices[o], c.objects = len(c.objects), append(c.objects, o)
	}
	return c.indices[o]
}

func (c *capturer) list(objects []*memory.Object) (indices []int) {
	for _, o := range objects {
		indices = append(indices, c.index(o))
	}
	return indices
}

// read takes only the pages that have changed from a large object, such as a registry.
func (c *capturer) read(o *memory.Object) error {
	snapshot, err := c.Memory.Snapshot(o)
	if err != nil {
		return err
	}
	offsets, stride := []int{0}, o.Size()
	if old := c.large[o]; old != nil {
		snapshot, offsets = snapshot.Since(old)
		stride = pageSize
	}
	parts := make([]contents, len(offsets))
	for i, offset := range offsets {
		parts[i] = contents{Object: c.index(o), Offset: uint64(offset), Size: min(stride, o.Size()-uint64(offset))}
	}
	for at, data := range snapshot.Data() {
		part := &parts[at/stride]
		part.Data = append(part.Data, span{at % stride, bytes.Clone(bytes.TrimRight(data, "\x00"))})
	}
	for cell := range snapshot.Tagged() {
		target, part := c.Memory.Object(cell.Value.Tag), &parts[cell.Offset/stride]
		if target == nil || cell.Size != uint64(c.Word) {
			return errors.New("folded data has a value that is not a pointer")
		}
		part.Pointers = append(part.Pointers, pointer{cell.Offset % stride, cell.Value.Bits, c.index(target)})
	}
	c.Contents = append(c.Contents, parts...)
	return nil
}

func (j *Journal) write(list []contents, objects []*memory.Object) error {
	for _, c := range list {
		o := objects[c.Object]
		if o.Access() != memory.Open { // a variable of the initializer
			j.Memory.SetAccess(o, memory.Open)
		}
		start := o.Pointer().Add(c.Offset)
		err := j.Memory.Fill(start, 0, c.Size)
		for _, s := range c.Data {
			err = errors.Join(err, j.Memory.Write(start.Add(s.Offset), s.Bytes))
		}
		for _, p := range c.Pointers {
			err = errors.Join(err, j.Memory.Store(start.Add(p.Offset), uint64(j.Word), objects[p.Target].Pointer().Add(p.Add)))
		}
		if err != nil {
			return err
		}
	}
	return nil
}

// restore does what a run did, and returns its objects.
func (j *Journal) restore(ctx context.Context, in *source.Initializer, run *Run) (objects []*memory.Object, err error) {
	r, ok := j.resolve(run)
	if !ok {
		return nil, errUnknownName
	}
	err = j.Rebuild(ctx, in, func(b machine.Builder) error {
		if objects, ok = r.objects(b, run.Objects); !ok {
			return errUnknownName
		}
		if err := j.write(run.Delta.Contents, objects); err != nil {
			return err
		}
		for _, change := range run.Delta.Maps { // last, since a key may lead to any object
			for _, entry := range change.Deleted {
				b.Delete(objects[change.Map], objects[entry])
			}
			for _, entry := range change.Added {
				b.Insert(objects[change.Map], objects[entry])
			}
		}
		return nil
	})
	return objects, err
}

var errUnknownName = engine.Refuse(report.NoSymbol, "a stored run names something that the program lacks")
