package irtext

import "github.com/globalopt/globalopt/internal/ir"

// LocalNames returns the names, without the %, of a function's parameters and results, by ID.
// Bodies do not keep them, so it reads the function again.
func (f *File) LocalNames(g *ir.Global) ([]string, error) {
	names, err := f.localKeys(g)
	for i, key := range names {
		if key != "" {
			names[i], _ = decodeName(key)
		}
	}
	return names, err
}

// localKeys is [File.LocalNames] with each name as the text may spell it.
func (f *File) localKeys(g *ir.Global) (keys []string, err error) {
	defer catch(&err)
	p := readBody(f, g)
	keys = make([]string, p.body.Values)
	for key, l := range p.locals {
		switch v := l.value.(type) {
		case *ir.Param:
			keys[v.ID] = key
		case *ir.Inst:
			keys[v.ID] = key
		}
	}
	return keys, nil
}
