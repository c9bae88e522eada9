package replay

import (
	"context"
	"crypto/sha256"
	"slices"

	"github.com/globalopt/globalopt/internal/golang/naming"
	"github.com/globalopt/globalopt/internal/golang/source"
	"github.com/globalopt/globalopt/memory"
	"github.com/globalopt/globalopt/report"
)

// A Run is the outcome of an initializer: a refusal, or else what it has done to memory.
type Run struct {
	Refusal *Refusal
	Steps   uint64
	Memory  uint64 // that it has used, garbage included

	Types     []naming.Type
	Functions []functionName
	Objects   []objectName
	Delta     delta
}

// A Refusal is why an initializer has not folded.
type Refusal struct {
	Reason  report.Reason
	Detail  string
	UsesOwn bool // a variable that it has yet to set
}

// An Entry is the place of one initializer in a journal. One of its methods must be told the outcome.
type Entry struct {
	// Known is the outcome that an earlier link has stored, or nil.
	Known *Run

	journal  *Journal
	in       *source.Initializer
	key      Key
	used     uint64           // memory, before the run
	replayed []*memory.Object // those of Known
}

// Next returns the entry for the initializer that is about to run.
func (j *Journal) Next(in *source.Initializer) *Entry {
	e := &Entry{journal: j, in: in, used: j.Memory.Used(), key: sha256.Sum256(slices.Concat(j.key[:], j.events[:], []byte(in.Func.Name())))}
	if known := j.old.Runs[e.key]; known != nil && e.used+known.Memory <= j.maxMemory {
		e.Known = known
	}
	return e
}

// Replay does to memory what the known run did, and returns the older objects that it has written.
// After an error, which is an [*engine.Refusal], the caller must roll memory back and evaluate.
func (e *Entry) Replay(ctx context.Context) (written []*memory.Object, err error) {
	if e.replayed, err = e.journal.restore(ctx, e.in, e.Known); err != nil {
		return nil, err
	}
	m := e.journal.Memory
	m.Charge(max(e.used+e.Known.Memory, m.Used()) - m.Used())
	return e.Known.Delta.written(e.replayed), nil
}

// Targets returns what the objects that [Entry.Replay] has written point to, but for the code and the captures of closures.
func (e *Entry) Targets() []*memory.Object { return e.Known.Delta.targets(e.replayed) }

// Replayed notes that the known outcome stands.
func (e *Entry) Replayed() error {
	if e.journal.now.Runs[e.key] = e.Known; e.Known.Refusal != nil {
		return nil
	}
	return e.journal.accept(e.key, e.Known.Delta, e.replayed)
}

// Refused notes that evaluation has failed. A run that lacks a symbol or memory may fare better in another link.
func (e *Entry) Refused(why Refusal) {
	if why.Reason != report.NoSymbol && why.Reason != report.MemoryLimit {
		e.keep(&Run{Refusal: &why})
	}
}

// Folded notes that the last run of the machine is here to stay.
func (e *Entry) Folded(written []*memory.Object, steps uint64) error {
	j := e.journal
	d, objects, err := j.capture(written)
	if err != nil {
		return err
	}
	run := &Run{Steps: steps, Memory: max(j.Memory.Used(), e.used) - e.used, Delta: d}
	if j.describe(run, objects) {
		e.keep(run)
	}
	return j.accept(e.key, d, objects)
}

func (e *Entry) keep(run *Run) {
	if j := e.journal; e.used+run.Memory <= j.maxMemory {
		j.now.Runs[e.key], j.evaluates = run, true
	}
}

func (j *Journal) accept(key Key, d delta, objects []*memory.Object) error {
	for _, o := range objects {
		if j.isNew(o) {
			j.place(o, j.pkg)
		}
		j.noteLiteral(o)
	}
	j.noteRun(key, d.written(objects))
	for _, c := range d.Contents {
		if o := objects[c.Object]; o.Size() > pageSize {
			snapshot, err := j.Memory.Snapshot(o)
			if j.large[o] = snapshot; err != nil {
				return err
			}
		}
	}
	return nil
}
