package regcode

import "github.com/globalopt/globalopt/internal/ir"

// An instruction is one step, and more if its values are this large.
const (
	wordsPerStep    = 2
	operandsPerStep = 16
)

// The prices in effort, which is the machine's own work beyond the program's steps.
const (
	GeneralEffort = 50 // an instruction on the general path
	wordEffort    = 25 // each further word of it
	operandEffort = 4  // each further operand
)

// stepsOf returns the steps that an instruction is charged: one, unless it is large.
func (c *compiler) stepsOf(in *ir.Inst) int32 {
	widest, operands := c.Values[in.ID].Place.Words, int32(0)
	switch in.Op {
	case ir.OpPhi, ir.OpSwitch, ir.OpExtractValue, ir.OpExtractElement: // they read little of their operands
	default:
		for _, p := range c.Operands[c.Values[in.ID].Operands:][:len(in.Args)] {
			widest, operands = max(widest, p.Words), operands+p.Words
		}
	}
	return 1 + max(widest-1, 0)/wordsPerStep + operands/operandsPerStep
}

// effortOf returns the price of running an instruction of so many steps on the general path.
func effortOf(in *ir.Inst, steps int32) uint32 {
	const ordinaryOperands = 8
	furtherWords, furtherOperands := uint32(steps-1)*wordsPerStep, uint32(max(len(in.Args)+len(in.Targets)-ordinaryOperands, 0))
	return GeneralEffort + furtherWords*wordEffort + furtherOperands*operandEffort
}
