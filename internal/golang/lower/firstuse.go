package lower

import (
	"go/types"

	"golang.org/x/tools/go/ssa"

	"github.com/globalopt/globalopt/internal/golang/gosyntax"
)

// Gathered is code that calls a function without parameters or captures, and returns the address of
// a new struct with a field for each of its results.
type Gathered struct{ *ssa.Function }

func (Gathered) meaning() {}

func (b *emitter) gather(fn *ssa.Function) {
	var fields []types.Type
	for v := range fn.Signature.Results().Variables() {
		fields = append(fields, v.Type())
	}
	record, results := gosyntax.Record(fields...), b.callFunction(fn, b.resultType(fn.Signature.Results()), nil)
	address := b.allocate(record, b.int(1))
	for i, t := range fields {
		if len(fields) == 1 {
			b.store(t, address, results)
		} else {
			b.store(t, b.field(address, record, i), b.part(results, i))
		}
	}
	b.ret(address)
}
