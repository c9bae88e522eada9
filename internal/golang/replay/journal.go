// Package replay stores what each initializer does, so that a later link need not evaluate it again.
//
// A run can use only the code and the memory of its own package and of those that this leads to: by
// imports, by linknames, and by having written to their memory. So each package has a digest of its
// code and of all that has happened to its memory, and a run is stored under the digests of the
// packages that it can reach. An edit anywhere else leaves that key as it was, in any program.
package replay

import (
	"crypto/sha256"
	"crypto/subtle"
	"encoding/binary"
	"errors"
	"fmt"
	"go/types"
	"slices"
	"strings"

	"github.com/globalopt/globalopt/internal/golang/lower"
	"github.com/globalopt/globalopt/internal/golang/machine"
	"github.com/globalopt/globalopt/internal/golang/source"
	"github.com/globalopt/globalopt/internal/ir/graph"
	"github.com/globalopt/globalopt/memory"
)

// A Key is a SHA-256.
type Key = [sha256.Size]byte

// A Store keeps values from one link to the next, apart from those of any other globalopt, target or options.
type Store interface {
	// Digest returns that of a compiled package.
	Digest(id string) Key
	Load(key Key, value any) error
	Save(key Key, value any)
}

// NoStore keeps nothing, so that every initializer is evaluated.
var NoStore Store = noStore{}

type noStore struct{}

func (noStore) Digest(string) Key   { return Key{} }
func (noStore) Load(Key, any) error { return errors.ErrUnsupported }
func (noStore) Save(Key, any)       {}

// A Journal follows one machine through a program's start-up, a package at a time.
type Journal struct {
	*names
	store Store
	// Past this much memory the outcome of a run may depend on the garbage of others.
	maxMemory uint64

	code        map[*source.Package]Key
	withImports map[*source.Package]Key               // see [Journal.CodeKey]
	history     map[*source.Package]*Key              // the sum of the events in its memory
	reach       map[*source.Package][]*source.Package // directly
	large       map[*memory.Object]*memory.Snapshot   // as the last run to write each has left it
	emitted     map[*types.Var]bool                   // see [Journal.noteLiteral]
	usage

	*chapter // nil between packages
}

// A chapter is the start-up of one package.
type chapter struct {
	pkg       *source.Package
	reachable []*source.Package
	key       Key
	events    Key // the sum of those since it began
	old, now  log
	evaluates bool // some run is not in the old log
}

// A log is a chapter in the store.
type log struct {
	Runs      map[Key]*Run
	Evaluated map[string][]string // see [usage]
}

// NewJournal returns the journal of a machine that has run nothing. sealed says why a package may not change.
func NewJournal(m *machine.Machine, store Store, sealed map[*source.Package]string, maxMemory uint64) *Journal {
	j := &Journal{
		names: newNames(m), store: store, maxMemory: maxMemory / 2, usage: newUsage(m.Module),
		code: map[*source.Package]Key{}, history: map[*source.Package]*Key{}, reach: map[*source.Package][]*source.Package{},
		large: map[*memory.Object]*memory.Snapshot{}, emitted: map[*types.Var]bool{}, withImports: map[*source.Package]Key{},
	}
	for _, pkg := range m.Program.Packages {
		text := fmt.Appendln(nil, pkg.ID, store.Digest(pkg.ID), sealed[pkg], m.Program.NamesCopies())
		for _, obj := range m.Program.Exposed(pkg) { // any package can name one in a directive
			// A link has such a function only if the program uses it, and [Journal.reach] has what that changes.
			if _, isFunction := obj.(*types.Func); !isFunction || !pkg.Standard {
				text = fmt.Appendln(text, obj.Name(), m.Program.Exposure(obj))
			}
		}
		j.code[pkg], j.history[pkg], j.reach[pkg] = sha256.Sum256(text), new(Key), slices.Concat(pkg.Imports, m.Program.Linked(pkg))
	}
	return j
}

// CodeKey returns a digest of a package's code and of all that it imports.
func (j *Journal) CodeKey(pkg *source.Package) Key {
	key, known := j.withImports[pkg]
	if !known {
		key = j.code[pkg]
		text := key[:]
		for _, imported := range pkg.Imports {
			other := j.CodeKey(imported)
			text = append(text, other[:]...)
		}
		key = sha256.Sum256(text)
		j.withImports[pkg] = key
	}
	return key
}

// Begin starts the start-up of a package.
func (j *Journal) Begin(pkg *source.Package) {
	c := &chapter{pkg: pkg, now: log{Runs: map[Key]*Run{}}}
	graph.Walk([]*source.Package{pkg}, func(pkg *source.Package, visit func(*source.Package)) {
		c.reachable = append(c.reachable, pkg)
		for _, next := range j.reach[pkg] {
			visit(next)
		}
	})
	slices.SortFunc(c.reachable, func(a, b *source.Package) int { return strings.Compare(a.ID, b.ID) })
	text := []byte(pkg.ID)
	for _, other := range c.reachable {
		code := j.code[other]
		text = append(append(text, code[:]...), j.history[other][:]...)
	}
	if c.key, j.chapter = sha256.Sum256(text), c; j.store.Load(c.key, &c.old) != nil {
		c.old = log{}
	}
	j.adopt(c.old.Evaluated)
}

// End stores the runs since [Journal.Begin], unless they all came from the store.
func (j *Journal) End() {
	if j.evaluates {
		j.now.Evaluated = j.within(j.reachable)
		j.store.Save(j.key, j.now)
	}
	j.chapter = nil
}

// Restrict notes that kept code has changed what may be done with an object ahead of time.
func (j *Journal) Restrict(o *memory.Object, from, to memory.Access) {
	if j.chapter == nil {
		return
	}
	owner, name := j.ownerOf(o)
	for _, level := range []memory.Access{from, to} {
		if owner != nil && level != memory.Open { // the first cancels the event that set it
			j.note(owner, sha256.Sum256(append(name, byte(level))))
		}
	}
}

// ownerOf returns the package whose memory has an object, if it can change, and its name in the program.
func (j *Journal) ownerOf(o *memory.Object) (*source.Package, []byte) {
	switch meaning := j.MeaningOf(o).(type) {
	case lower.Variable:
		pkg := j.Program.PackageOf(meaning)
		return pkg, []byte(pkg.ID + " " + meaning.Name())
	case lower.Literal:
		pkg := j.Program.PackageOf(meaning.Owner)
		return pkg, []byte(pkg.ID + " " + meaning.Owner.Name() + meaning.Path)
	}
	if at, ok := j.places[o]; ok {
		return at.pkg, binary.AppendVarint([]byte(at.pkg.ID+"\n"), at.number)
	}
	return nil, nil
}

// note adds an event to a package's history. Their order makes no difference to a later run.
func (j *Journal) note(pkg *source.Package, event Key) {
	subtle.XORBytes(j.history[pkg][:], j.history[pkg][:], event[:])
	if j.leadsTo(pkg) {
		subtle.XORBytes(j.events[:], j.events[:], event[:])
	}
}

func (c *chapter) leadsTo(pkg *source.Package) bool {
	_, found := slices.BinarySearchFunc(c.reachable, pkg.ID, func(p *source.Package, id string) int { return strings.Compare(p.ID, id) })
	return found
}

// noteRun adds a run that has folded to the history of each package whose memory it has changed.
func (j *Journal) noteRun(key Key, written []*memory.Object) {
	owners := map[*source.Package]bool{j.pkg: true}
	for _, o := range written {
		if owner, _ := j.ownerOf(o); owner != nil {
			owners[owner] = true
		}
	}
	for owner := range owners {
		j.note(owner, sha256.Sum256(append(key[:], owner.ID...)))
		if owner != j.pkg && !slices.Contains(j.reach[owner], j.pkg) {
			j.reach[owner] = append(j.reach[owner], j.pkg)
		}
	}
}

// noteLiteral notes that folded data points to an object in a static value. Its variable then gets new
// contents too, and the next run to write that no longer pays for its size.
func (j *Journal) noteLiteral(o *memory.Object) {
	if literal, ok := j.MeaningOf(o).(lower.Literal); ok && !j.emitted[literal.Owner] {
		j.emitted[literal.Owner] = true
		owner, name := j.ownerOf(j.Variable(literal.Owner))
		j.note(owner, sha256.Sum256(name))
	}
}
