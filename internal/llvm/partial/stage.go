package partial

import (
	"sort"

	"github.com/globalopt/globalopt/internal/llvm/plan"
	"github.com/globalopt/globalopt/memory"
)

// Unknown code may set the allocator up, or shut it down. So a heap block is built again on the
// same side of such code as the original allocated it.

// A stageStart is the moment from which new heap blocks belong to a stage.
type stageStart struct {
	moment uint64
	stage  *plan.Stage
}

// beginStage starts a stage at the present end of the residual code.
func (e *evaluator) beginStage() {
	stage := &plan.Stage{Constructor: e.ctor}
	push(e, &e.stages, stageStart{e.mem.Now(), stage})
	e.code = append(e.code, statement{stage: stage})
}

// stageOf returns the stage in which a heap block was allocated.
func (e *evaluator) stageOf(block *memory.Object) *plan.Stage {
	next := sort.Search(len(e.stages), func(i int) bool { return e.stages[i].moment > block.Born() })
	return e.stages[next-1].stage
}
