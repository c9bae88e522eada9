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
func (ot *objectTable) beginStage() {
	stage := &plan.Stage{Constructor: ot.ctor}
	push(ot.mem, &ot.stages, stageStart{ot.mem.Now(), stage})
	ot.code.statements = append(ot.code.statements, statement{stage: stage})
}

// stageOf returns the stage in which a heap block was allocated.
func (ot *objectTable) stageOf(block *memory.Object) *plan.Stage {
	next := sort.Search(len(ot.stages), func(i int) bool { return ot.stages[i].moment > block.Born() })
	return ot.stages[next-1].stage
}
