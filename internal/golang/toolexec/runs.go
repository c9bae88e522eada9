package toolexec

import "github.com/globalopt/globalopt/internal/golang/replay"

// runs is the part of the store that has what initializers do. All programs of one setting share it.
type runs struct {
	store   store
	setting digest
	digests map[string]digest
}

func (p *program) runs() replay.Store {
	r := runs{p.store, p.setting(), map[string]digest{}}
	for i, id := range p.ids {
		r.digests[id] = p.digests[i]
	}
	return r
}

func (r runs) Digest(id string) replay.Key { return r.digests[id] }

func (r runs) Load(key replay.Key, value any) error {
	return r.store.get(keyOf("runs", r.setting, key), value)
}

func (r runs) Save(key replay.Key, value any) { r.store.set(keyOf("runs", r.setting, key), value) }
