package evaluator

import (
	"context"
	"iter"
	"strings"

	"github.com/globalopt/globalopt/internal/diag/explain"
	"github.com/globalopt/globalopt/internal/engine"
	"github.com/globalopt/globalopt/internal/ir"
	"github.com/globalopt/globalopt/internal/ir/cfg"
	"github.com/globalopt/globalopt/report"
)

// A Stepper is an evaluation that is stopped before an instruction, or is over. The phis of a block
// take their values on the way in, and are not stopped at.
//
// It must end by [Stepper.Finish] or [Stepper.Close], or by a step that reports false.
type Stepper struct {
	// Memory is that of the stopped evaluation, which sees any change.
	Memory

	machine    *engine.Machine // nil unless it is stopped
	resume     func() (struct{}, bool)
	abandon    func()
	finishing  bool
	localNames map[*ir.Global][]string
	result     Value
	err        error
}

// A Frame is a call in progress.
type Frame struct {
	report.Frame        // the function, and the instruction's place in the IR and in the source
	Block        string // without the %
	Instruction  string // the one that runs next, or the call in progress; without its result's name
}

// Start is [Instance.Call], stopped before its first instruction. Until the stepper ends, the
// instance is busy. If the call cannot start, the stepper is over and has the error.
func (in *Instance) Start(ctx context.Context, fn any, args ...any) *Stepper {
	return newStepper(func(observe func(*engine.Machine) func()) (result Value, err error) {
		err = in.exclusively(func() (err error) {
			defer observe(in.machine)()
			result, err = in.call(ctx, fn, args)
			return err
		})
		return result, err
	})
}

// Start is [Program.Run], stopped before its first instruction. The result is the exit status, an i32.
func (p *Program) Start(ctx context.Context, process Process, o Options) *Stepper {
	return newStepper(func(observe func(*engine.Machine) func()) (result Value, _ error) {
		var module *ir.Module
		status, err := p.run(ctx, process, o, func(m *engine.Machine) {
			module = m.Module
			observe(m)
		})
		if module != nil {
			result = Value{ir.ConstInt(ir.I32, int64(status)), module}
		}
		return result, err
	})
}

// newStepper runs an evaluation as a coroutine. That can stop anywhere, even inside a function that
// a model such as qsort calls back, where part of the state is on the Go stack.
func newStepper(evaluate func(observe func(*engine.Machine) (stop func())) (Value, error)) *Stepper {
	s := &Stepper{localNames: map[*ir.Global][]string{}}
	s.lend = s.inspect
	s.resume, s.abandon = iter.Pull(func(yield func(struct{}) bool) {
		s.result, s.err = evaluate(func(m *engine.Machine) func() {
			return m.Observe(func(execute func() error) error {
				if !s.finishing {
					s.machine = m
					resumed := yield(struct{}{})
					if s.machine = nil; !resumed {
						return ErrClosed
					}
				}
				return execute()
			})
		})
	})
	s.resume()
	return s
}

func (s *Stepper) inspect(f func(*engine.Call)) (err error) {
	if s.machine == nil {
		return ErrClosed
	}
	mem := s.machine.Memory
	mem.Begin()
	defer func() {
		if err == nil {
			mem.Commit()
		} else {
			mem.Rollback()
		}
	}()
	defer recoverBug(&err)
	return s.machine.Inspect(f)
}

// Step runs one instruction; a call enters its callee. It reports false if the evaluation is over.
func (s *Stepper) Step() bool {
	if s.machine != nil {
		s.resume()
	}
	return s.machine != nil
}

// StepBlock runs until a block is entered, a callee's first included. It reports false if the
// evaluation is over.
func (s *Stepper) StepBlock() bool {
	for s.Step() {
		if in := s.machine.Top().Inst(); in == cfg.FirstNonPhi(in.Block) {
			return true
		}
	}
	return false
}

// Until runs at least one instruction, and goes on until the innermost frame meets a condition,
// which may also look at the stepper. It reports false if the evaluation is over.
func (s *Stepper) Until(condition func(Frame) bool) bool {
	for s.Step() {
		if condition(s.frame(s.machine.Top())) {
			return true
		}
	}
	return false
}

// Finish runs what is left, and returns the outcome.
func (s *Stepper) Finish() (Value, error) {
	s.finishing = true
	s.Step()
	return s.result, s.err
}

// Close abandons an evaluation that is not over. It then leaves no trace in its instance, and its
// error is [ErrClosed].
func (s *Stepper) Close() {
	if s.machine != nil {
		s.abandon()
	}
}

// Frames returns the calls in progress, innermost first.
func (s *Stepper) Frames() []Frame {
	frames := make([]Frame, s.depth())
	for i := range frames {
		frames[i] = s.frame(s.at(i))
	}
	return frames
}

// Locals returns the parameters of frame i of [Stepper.Frames], and the results that are computed
// on every path to where it is, in the order of the text.
func (s *Stepper) Locals(i int) (locals []Variable) {
	if i < 0 || i >= s.depth() {
		return nil
	}
	f := s.at(i)
	names, next, dominators := s.names(f.Func()), f.Inst(), f.Graph().Dominators()
	add := func(id int, t *ir.Type, words []engine.Value) {
		if id < len(names) && t.Kind != ir.VoidKind {
			locals = append(locals, Variable{Name: names[id], Value: valueOf(s.machine, t, words)})
		}
	}
	for _, param := range f.Graph().Body.Params {
		add(param.ID, param.Typ, f.Parameter(param))
	}
	for _, b := range f.Graph().Body.Blocks {
		for _, in := range b.Insts {
			if in == next || !dominators.Dominates(b.Index, next.Block.Index) {
				break
			}
			add(in.ID, in.Typ, f.Result(in))
		}
	}
	return locals
}

func (s *Stepper) depth() int {
	if s.machine == nil {
		return 0
	}
	return len(s.machine.Frames())
}

// at returns a frame, counted from the innermost.
func (s *Stepper) at(i int) *engine.Frame { return &s.machine.Frames()[s.depth()-1-i] }

func (s *Stepper) frame(f *engine.Frame) Frame {
	s.names(f.Func()) // an llir function gets its text along with its names
	in := f.Inst()
	frame := Frame{Frame: explain.Frame(engine.Location{Func: f.Func(), Inst: in}), Block: in.Block.Name, Instruction: in.Op.String()}
	if in.Source != nil {
		frame.Instruction = strings.Join(strings.Fields(in.Source.Text), " ")
	}
	return frame
}

// A namer is a module's loader that can name a function's values.
type namer interface {
	LocalNames(*ir.Global) ([]string, error)
}

// names returns none for a function that its owner has broken since it was read.
func (s *Stepper) names(g *ir.Global) []string {
	names, known := s.localNames[g]
	if !known {
		names, _ = g.Module.Loader.(namer).LocalNames(g)
		s.localNames[g] = names
	}
	return names
}
