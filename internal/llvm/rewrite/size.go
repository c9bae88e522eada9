package rewrite

import (
	"slices"

	"github.com/globalopt/globalopt/internal/ir"
)

// codeSize estimates the bytes of machine code for a body, as on a 32-bit microcontroller: a word for
// each instruction, and one for each word of an operand that an instruction has no room for.
func codeSize(layout *ir.Layout, body *ir.Body) (size int64) {
	const word, largestImmediate = 4, 255
	for _, b := range body.Blocks {
		for _, in := range b.Insts {
			if slices.Contains([]ir.Op{ir.OpAlloca, ir.OpBitCast, ir.OpGEP, ir.OpPhi}, in.Op) {
				continue
			}
			size += word
			for _, arg := range in.Args {
				if n, ok := arg.(*ir.Scalar); ok && slices.Max(n.Words) > largestImmediate {
					size += int64(ir.AlignUp(layout.StoreSize(n.Typ), word))
				}
			}
		}
	}
	return size
}
