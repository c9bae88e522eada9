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

// Compile returns the register code for the body of g.
func Compile(g *ir.Global, body *ir.Body, config Config) (*Function, error) {
	c := &compiler{
		Function:  &Function{Global: g, Graph: cfg.New(body), Values: make([]ValueInfo, body.Values)},
		config:    config,
		shapes:    config.Shapes,
		constants: map[Value]int32{},
		optimize:  !config.SlowAlways,
	}
	if err := c.allocate(); err != nil {
		return nil, err
	}
	c.emitBody()
	return c.Function, nil
}

// A compiler builds one function.
type compiler struct {
	*Function
	config    Config
	shapes    *shape.Table
	optimize  bool
	constants map[Value]int32 // the slot of each one-word constant
	temporary int32           // a slot that no value owns

	current  *ir.Inst
	last     *ir.Inst // the previous instruction, if it became just one op that the present one may absorb
	fused    []fusion
	branches []branch
}
