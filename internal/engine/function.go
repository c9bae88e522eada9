package engine

import (
	"slices"

	"github.com/globalopt/globalopt/internal/engine/arith"
	"github.com/globalopt/globalopt/internal/ir"
	"github.com/globalopt/globalopt/internal/ir/cfg"
)

// A function is a body compiled to register code.
type function struct {
	global   *ir.Global
	graph    *cfg.Graph
	code     []op
	insts    []*ir.Inst // for each op, the instruction that the general path runs in its place
	values   []valueInfo
	operands []place
	blocks   []blockInfo
	sites    []callSite
	switches []switchTable

	paramWords    int // the parameters take the first registers
	firstConstant int // the constants take the last ones
	copiesArgs    bool

	// Each level of recursion keeps its registers, so a call neither allocates nor copies constants.
	template []Value
	pool     [][]Value
	active   int

	machineCode
	heat int // how many of its ops have run without machine code
}

// A place is a run of registers.
type place struct{ slot, words int32 }

func (p place) in(regs []Value) []Value { return regs[p.slot : p.slot+p.words] }

type valueInfo struct {
	place    place
	operands int32 // where its operands start in function.operands
	next     int32 // the op that follows the instruction
	site     int32
	steps    int32  // what it is charged
	effort   uint32 // and what the general path adds
	before   int32  // the steps of those before it in its block
	setAt    int32  // for a variable, the ID of the instruction that first sets its register
	variable bool   // an alloca whose contents live in its register
	silent   bool   // sharing a register has made the instruction needless
	placed   bool
}

type blockInfo struct {
	start int32
	// cost is charged on entry, for the block and those that it jumps forward to.
	cost int
}

// A callSite is a call's operands and its most recent callee.
type callSite struct {
	args     []int32
	types    []*ir.Type
	builtin  builtin
	shortcut arith.Shortcut

	target Value
	symbol *symbol
	fn     *function // nil for a model
	direct bool      // the dispatch loop may make the call
}

// A switchTable maps sorted case values to ops.
type switchTable struct {
	cases   []uint64
	targets []int32 // one for each case, then the default
}

func (s *switchTable) target(v uint64) int32 {
	if i, found := slices.BinarySearch(s.cases, v); found {
		return s.targets[i]
	}
	return s.targets[len(s.cases)]
}

// variable returns v if it is an alloca that lives in a register.
func (fn *function) variable(v ir.Value) *ir.Inst {
	if in, ok := v.(*ir.Inst); ok && fn.values[in.ID].variable {
		return in
	}
	return nil
}

func (m *Machine) compiled(s *symbol) (*function, error) {
	if s.fn != nil {
		return s.fn, nil
	}
	g := s.definition
	if g.Kind != ir.Function || g.Attrs.Naked || g.Unusual {
		return nil, Refuse(Unsupported, "@%s is instrumented, naked or otherwise not an ordinary function", g.Name)
	}
	body, err := g.Body()
	if err != nil {
		return nil, err
	}
	c := &compiler{
		m:         m,
		function:  &function{global: g, graph: cfg.New(body), values: make([]valueInfo, body.Values)},
		constants: map[Value]int32{},
		optimize:  m.Config.Trace == nil,
	}
	if err := c.allocate(); err != nil {
		return nil, err
	}
	c.emitBody()
	s.fn = c.function
	return s.fn, nil
}

// Forget frees the code of a function that is unlikely to run again.
func (m *Machine) Forget(g *ir.Global) {
	m.symbol(g).fn = nil
	g.Unload()
}

// A compiler builds one function.
type compiler struct {
	*function
	m         *Machine
	optimize  bool
	constants map[Value]int32
	temporary int32

	current  *ir.Inst
	last     *ir.Inst // whose result the latest op gives, if that op is all of it
	fused    []fusion
	branches []branch
}
