package regcode

import (
	"errors"

	"github.com/globalopt/globalopt/internal/engine/arith"
	"github.com/globalopt/globalopt/internal/engine/shape"
	"github.com/globalopt/globalopt/internal/ir"
	"github.com/globalopt/globalopt/internal/ir/cfg"
)

// Config says what a function is compiled for.
type Config struct {
	Layout   *ir.Layout
	Target   arith.Target
	Shapes   *shape.Table
	Constant shape.Constants
	// MaxFrameBytes bounds the size of a function's registers.
	MaxFrameBytes uint64
	// AllocasInMemory keeps no variable in a register, so that each has an address to look at.
	AllocasInMemory bool

	// The cases that the machine must see on its general path.
	SlowAlways       bool // every instruction, as for an observer
	SlowVolatile     bool // volatile loads and stores
	SlowAtomicStores bool
	SlowRelaxed      bool // float instructions whose rounding fast-math flags leave open
}

// The limits that a function can exceed.
var (
	ErrValueTooLarge = errors.New("a value has too many words")
	ErrFrameTooLarge = errors.New("the registers take too much memory")
)

// Compile makes fn the register code for the body of g.
func (fn *Function) Compile(g *ir.Global, body *ir.Body, config Config) error {
	operands := 0
	for _, b := range body.Blocks {
		for _, in := range b.Insts {
			operands += len(in.Args)
		}
	}
	*fn = Function{
		Global: g, Graph: cfg.New(body), Values: make([]ValueInfo, body.Values), Operands: make([]Place, 0, operands),
		// Most functions need about an op and a register for each value.
		Code: make([]Op, 0, body.Values+1), Insts: make([]*ir.Inst, 0, body.Values+1), Template: make([]Value, 0, body.Values+2),
	}
	c := &compiler{
		Function: fn,
		config:   config,
		shapes:   config.Shapes,
		optimize: !config.SlowAlways,
	}
	if err := c.allocate(); err != nil {
		return err
	}
	c.emitBody()
	return nil
}

// A compiler builds one function.
type compiler struct {
	*Function
	config    Config
	shapes    *shape.Table
	optimize  bool
	temporary int32 // a slot that no value owns

	// The slots of the one-word constants. Most functions have too few to need the map.
	first      [8]int32
	firstCount int
	constants  map[Value]int32

	current  *ir.Inst
	last     *ir.Inst // the previous instruction, if it became just one op that the present one may absorb
	fused    []fusion
	branches []branch
}
