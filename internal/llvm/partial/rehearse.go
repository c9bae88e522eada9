package partial

import (
	"context"
	"slices"

	"github.com/globalopt/globalopt/internal/engine"
)

// An exitHandler is a function that start-up code has registered, and its argument if it takes one.
type exitHandler struct {
	function engine.Value
	args     []engine.Value
}

// guardArrays makes data of the blocks from new[] that kept code has not been given; see [plan.Block.Guarded].
//
// Only delete[] is guarded, so a program that frees an array in another way, which is undefined but
// often works, must keep its blocks on the heap. To tell, the exit handlers are run now, and a block
// qualifies if they free it as they should.
func (e *evaluator) guardArrays(ctx context.Context) {
	const fewest = 8 // below this, the allocations that are saved are not worth a test in every delete[]
	var arrays []*object
	for _, o := range e.objects.named {
		if b := o.block; b != nil && b.Allocator.Family == engine.NewArray && !b.Static && !b.Exposed && e.mem.Object(o.tag) != nil {
			arrays = append(arrays, o)
		}
	}
	if len(arrays) < fewest {
		return
	}
	e.mem.Begin()
	e.m.SetBudget(ReducedBudget(e.options.MaxSteps))
	for _, h := range slices.Backward(e.exposure.handlers) {
		checkpoint := e.m.Save()
		err := catch(func() {
			_, err := e.m.CallPointer(ctx, h.function, h.args...)
			check(err)
		})
		if refusal := asRefusal(err); refusal != nil && refusal.Reason == engine.StepLimit {
			break
		} else if err != nil { // what it has freed so far still counts
			e.m.Restore(checkpoint)
		}
	}
	arrays = slices.DeleteFunc(arrays, func(o *object) bool { return e.mem.Object(o.tag) != nil })
	e.mem.Rollback()
	if len(arrays) >= fewest {
		for _, o := range arrays {
			o.block.Static, o.block.Guarded = true, true
		}
	}
}
