package pass

import (
	"github.com/globalopt/globalopt/internal/ir"
	"github.com/globalopt/globalopt/internal/plan"
)

// claims hands out a plan's heap blocks and made-up data, each to the first that leads to it.
type claims struct {
	variables map[*ir.Global]*plan.Image
	blocks    map[*ir.Global]*plan.Block
	added     map[*ir.Global]*plan.Image
}

func newClaims(p *plan.Plan) *claims {
	c := &claims{variables: imagesOf(p.Data), added: imagesOf(p.Added), blocks: make(map[*ir.Global]*plan.Block, len(p.Blocks))}
	for _, b := range p.Blocks {
		c.blocks[b.Symbol] = b
	}
	return c
}

func imagesOf(data []*plan.Datum) map[*ir.Global]*plan.Image {
	images := make(map[*ir.Global]*plan.Image, len(data))
	for _, d := range data {
		images[d.Global] = d.Image
	}
	return images
}

// from claims the blocks that a variable or a block's symbol leads to.
func (c *claims) from(root *ir.Global) (blocks []*plan.Block) {
	take := func(symbol *ir.Global) {
		if b := c.blocks[symbol]; b != nil {
			delete(c.blocks, symbol)
			blocks = append(blocks, b)
		}
	}
	follow := func(image *plan.Image) {
		for _, r := range image.Relocs {
			take(r.Target)
		}
	}
	if take(root); c.variables[root] != nil {
		follow(c.variables[root])
	}
	for i := 0; i < len(blocks); i++ {
		follow(blocks[i].Image)
	}
	return blocks
}

// bytesNamedBy claims the data that only residual code leads to, and returns its size.
func (c *claims) bytesNamedBy(body *ir.Body) (size int64) {
	if body == nil {
		return 0
	}
	claim := func(g *ir.Global) {
		if image := c.added[g]; image != nil {
			delete(c.added, g)
			size += plainBytes(image)
		} else if c.blocks[g] != nil {
			for _, b := range c.from(g) {
				size += plainBytes(b.Image)
			}
		}
	}
	for _, b := range body.Blocks {
		for _, in := range b.Insts {
			for _, arg := range in.Args {
				ir.VisitGlobals(arg, claim)
			}
		}
	}
	return size
}

func plainBytes(image *plan.Image) (size int64) {
	for _, chunk := range image.Chunks {
		size += int64(len(chunk.Bytes))
	}
	return size
}
