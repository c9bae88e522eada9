package irtext

import "github.com/globalopt/globalopt/internal/ir"

// LocalNames returns the names, without the %, of a function's parameters and results, by ID.
// Bodies do not keep them, so it reads the function again.
func (f *File) LocalNames(g *ir.Global) (names []string, err error) {
	defer catch(&err)
	p := readBody(f, g)
	names = make([]string, p.body.Values)
	for key, l := range p.locals {
		switch v := l.value.(type) {
		case *ir.Param:
			names[v.ID], _ = decodeName(key)
		case *ir.Inst:
			names[v.ID], _ = decodeName(key)
		}
	}
	return names, nil
}
