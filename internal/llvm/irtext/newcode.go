package irtext

import "github.com/globalopt/globalopt/internal/ir"

// NewCode returns the bodies that [Edit.SetBody] has been given, in no set order.
func (e *Edit) NewCode() (bodies []*ir.Body) {
	for _, code := range e.functions.All() {
		bodies = append(bodies, code.Body)
	}
	return bodies
}
