package link

import (
	"strings"

	"github.com/globalopt/globalopt/internal/golang/gc"
	"github.com/globalopt/globalopt/internal/golang/gc/goobj"
	"github.com/globalopt/globalopt/internal/golang/image"
	"github.com/globalopt/globalopt/internal/golang/source"
)

// redirects returns [Edit.Redirects] by package ID. Inlining may have copied a use of a function, or
// the literal itself, into any package.
func (x *index) redirects(list []image.Redirect) map[string]map[string]string {
	if len(list) == 0 {
		return nil
	}
	declared, literals := map[string]string{}, map[place]image.Redirect{}
	for _, r := range list {
		if object := x.packages[r.Package.ID]; r.Within == "" {
			declared[gc.FuncValue(r.Function)] = r.To
		} else {
			file, line := object.Start(object.symbol(r.Function))
			literals[place{file, line}] = r
		}
	}
	byPackage := map[string]map[string]string{}
	for id, object := range x.packages {
		found := map[string]string{}
		for s := range object.values {
			if to, ok := declared[s.Name]; ok {
				found[s.Name] = to
			} else if code := object.Resolve(s.Relocs[0].Target); code != nil && len(literals) > 0 && isClosure(gc.Unmarked(code.Name)) {
				file, line := object.Start(code)
				if r, ok := literals[place{file, line}]; ok && isCopy(gc.Unmarked(code.Name), r.Within) {
					found[s.Name] = r.To
				}
			}
		}
		if len(found) > 0 {
			byPackage[id] = found
		}
	}
	return byPackage
}

// isCopy reports whether the name of a closure is one that a literal within some function could have.
func isCopy(name, within string) bool {
	return strings.Contains(name, "."+within+".") || source.IsSplit(name)
}

// redirect changes the values of functions that the code takes.
func (e *editor) redirect(to map[string]string) {
	if len(to) == 0 {
		return
	}
	var relocs []*goobj.Reloc
	for ref := range e.Definitions() {
		s := e.Resolve(ref)
		for i, r := range s.Relocs {
			if value := e.Resolve(r.Target); s.Kind == goobj.Text && value != nil && to[value.Name] != "" {
				relocs = append(relocs, &s.Relocs[i])
			}
		}
	}
	for _, r := range relocs {
		r.Target = e.refer(image.Target{Name: to[e.Resolve(r.Target).Name]})
	}
}
