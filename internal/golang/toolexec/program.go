package toolexec

import (
	"context"
	"crypto/sha256"
	"errors"
	"maps"
	"os"
	"path/filepath"
	"slices"

	"github.com/edsrzf/mmap-go"

	"github.com/globalopt/globalopt/internal/golang/gc/goobj"
	"github.com/globalopt/globalopt/internal/golang/link"
	"github.com/globalopt/globalopt/internal/golang/replay"
	"github.com/globalopt/globalopt/internal/golang/schedule"
	"github.com/globalopt/globalopt/internal/golang/source"
)

// mainID stands for the main package, whose import path the linker is not told.
const mainID = "main"

// A program is the inputs of one link.
type program struct {
	config  *importConfig
	target  source.Target
	options Options
	store   store
	scratch string // the start of names for files that the go command will remove

	ids     []string // the main package first
	files   []string
	digests []digest
	self    digest

	exports map[digest]*source.Exports // by the versions of the packages that can be imported
	tally   schedule.Tally             // of a new plan
}

// A record is a plan in the store.
type record struct {
	Digests []digest // of the packages that it was made from
	Edits   []storedEdit
	Kept    map[string][]string
	Basis   link.Basis
}

func (t Tool) program(config *importConfig) (p *program, err error) {
	main := t.Args[len(t.Args)-1]
	p = &program{
		config: config, options: t.Options, store: openStore(), scratch: flagValue(t.Args, "importcfg") + ".globalopt",
		ids: []string{mainID}, files: []string{main}, exports: map[digest]*source.Exports{},
	}
	for _, id := range slices.Sorted(maps.Keys(config.files)) {
		if filepath.Clean(config.files[id]) != filepath.Clean(main) {
			p.ids, p.files = append(p.ids, id), append(p.files, config.files[id])
		}
	}
	p.digests = make([]digest, len(p.files))
	for i, name := range p.files {
		if p.digests[i], err = digestOf(name); err != nil {
			return nil, err
		}
	}
	if p.self, err = executableID(); err != nil {
		return nil, err
	}
	p.target, err = targetOf(t.Args)
	return p, err
}

// maxRecent is how many plans of one program are tried, so that to undo an edit needs no new one.
const maxRecent = 4

// keys returns that of the plan for these very packages, and that of the list of recent plans for any
// versions of them.
func (p *program) keys() (exact, recent digest) {
	recent = keyOf("plans", p.setting(), p.ids, p.config.command)
	return keyOf(recent, p.digests), recent
}

// setting returns the key of all but the packages. The runtime stands for the toolchain and its flags.
func (p *program) setting() digest {
	return keyOf(p.self, p.target, p.options.Options, p.digests[max(slices.Index(p.ids, "runtime"), 0)])
}

// fold returns the files of the packages that the plan edits, by their places, and whether the plan is an old one.
func (p *program) fold(ctx context.Context) (files map[int]string, reused bool, err error) {
	exact, recent := p.keys()
	var keys []digest
	_ = p.store.get(recent, &keys) // there may be none
	putFirst := func(key digest) []digest {
		return append([]digest{key}, slices.DeleteFunc(slices.Clone(keys), func(other digest) bool { return other == key })...)
	}
	remember := func(key digest) {
		if list := putFirst(key); !slices.Equal(list, keys) {
			p.store.set(recent, list[:min(len(list), maxRecent)])
		}
	}
	for _, key := range putFirst(exact) {
		if r := new(record); p.store.get(key, r) == nil {
			if files := p.reuse(r); files != nil {
				remember(key)
				return files, true, nil
			}
		}
	}
	r, files, err := p.plan(ctx)
	if err == nil {
		p.store.set(exact, r)
		remember(exact)
	}
	return files, false, err
}

// reuse returns nil if a plan does not hold, or if the store has lost a part of it.
func (p *program) reuse(r *record) map[int]string {
	defer func() { _ = recover() }() // a new plan does not need the code that has failed
	if p.unmet(r.Kept) != nil {      // the message has positions, which may have changed
		return nil
	}
	changes, err := p.changesSince(r)
	if err != nil {
		return nil
	}
	hashes, ok := r.Basis.Holds(changes, p.target)
	if !ok {
		return nil
	}
	files := map[int]string{}
	for _, stored := range r.Edits {
		if files[stored.Place], ok = p.store.file(p.editedKey(stored, hashes)); ok {
			continue
		}
		var edit link.Edit
		if p.store.get(p.editKey(stored), &edit) != nil {
			return nil
		}
		if files[stored.Place], err = p.apply(&edit, stored, hashes); err != nil {
			return nil
		}
	}
	return files
}

func (p *program) unmet(kept map[string][]string) error {
	if !p.options.RequireAll {
		return nil
	}
	return requireAll(kept, p.config)
}

func (p *program) changesSince(r *record) (changes []link.Change, err error) {
	oldFiles := maps.Clone(p.config.files)
	for i, id := range p.ids {
		if r.Digests[i] == p.digests[i] {
			continue
		}
		c := link.Change{Place: i}
		c.Before.ID, c.After.ID = id, id
		if c.Before.Archive, oldFiles[id], err = p.store.compiled(r.Digests[i]); err != nil {
			return nil, err
		}
		if c.After.Archive, err = mapArchive(p.files[i]); err != nil {
			return nil, err
		}
		changes = append(changes, c)
	}
	before, oldErr := p.exportsOf(r.Digests, oldFiles)
	after, newErr := p.exportsOf(p.digests, p.config.files)
	for i := range changes {
		changes[i].Before.Exports, changes[i].After.Exports = before, after
	}
	return changes, errors.Join(oldErr, newErr)
}

// exportsOf reads them only once for all the plans that differ in no more than the main package.
func (p *program) exportsOf(digests []digest, files map[string]string) (_ *source.Exports, err error) {
	hash := sha256.New()
	for _, d := range digests[1:] {
		hash.Write(d[:])
	}
	key := digest(hash.Sum(nil))
	if p.exports[key] == nil {
		p.exports[key], err = source.NewExports(files)
	}
	return p.exports[key], err
}

func (p *program) plan(ctx context.Context) (r *record, files map[int]string, err error) {
	packages, size := make([]link.Package, len(p.ids)), 0
	for i, id := range p.ids {
		packages[i].ID = id
		if packages[i].Archive, err = mapArchive(p.files[i]); err != nil {
			return nil, nil, err
		}
		for _, member := range packages[i].Archive {
			size += len(member.Data)
		}
	}
	expectHeap(int64(size))
	result, err := link.Plan(ctx, packages, p.target, p.runs(), p.options.Options)
	if err == nil && result.Replayed > 0 && p.unmet(result.Kept) != nil { // a stored reason may name code that has gone
		result, err = link.Plan(ctx, packages, p.target, replay.NoStore, p.options.Options)
	}
	if err != nil {
		return nil, nil, err
	}
	if err := p.unmet(result.Kept); err != nil {
		return nil, nil, err
	}
	p.tally = result.Tally
	r, files = &record{Digests: p.digests, Kept: result.Kept, Basis: result.Basis}, map[int]string{}
	for _, edit := range result.Edits {
		stored := storedEdit{Place: slices.Index(p.ids, edit.ID), Hashed: edit.Hashed()}
		if stored.Digest, err = digestOfEdit(edit); err != nil {
			return nil, nil, err
		}
		_, found := p.store.file(p.editKey(stored))
		if !found {
			p.store.set(p.editKey(stored), edit)
		}
		if files[stored.Place], found = p.store.file(p.editedKey(stored, nil)); !found {
			if files[stored.Place], err = p.apply(&edit, stored, nil); err != nil {
				return nil, nil, err
			}
		}
		r.Edits = append(r.Edits, stored)
	}
	return r, files, nil
}

// mapArchive reads only the pages that are used, which are a third of them. They stay until the process ends.
func mapArchive(name string) (goobj.Archive, error) {
	file, err := os.Open(name)
	if err != nil {
		return nil, err
	}
	data, err := mmap.Map(file, mmap.RDONLY, 0)
	if err = errors.Join(err, file.Close()); err != nil {
		return nil, err
	}
	return goobj.ParseArchive(data)
}
