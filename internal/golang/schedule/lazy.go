package schedule

import (
	"github.com/globalopt/globalopt/internal/golang/source"
	"github.com/globalopt/globalopt/memory"
)

// keep adds an initializer to the code that runs.
//
// Kept code is taken to call every function that it mentions. But one that only sets a variable to
// sync.OnceValue(f) calls nothing, and f cannot run until other kept code reaches that variable.
func (p *planner) keep(in *source.Initializer) error {
	p.keeping = in
	if call := p.wrapping(in); call != nil && plainFunction(call.Call.Args[0]) != nil && p.replaceable(in.Vars[0]) {
		o := p.Variable(in.Vars[0])
		if _, reached := p.marks[o]; !reached {
			p.marks[o], p.lazy[o] = mark{memory.Shared, memory.Shared, in, in.Vars[0]}, in
			p.restrict(o, memory.Open, memory.Shared)
			return nil
		}
	}
	p.analysis.Run(in.Func)
	return p.failure
}

// wake adds the function that a variable has been waiting to call, now that kept code can reach it.
func (p *planner) wake(variable *memory.Object) {
	if in := p.lazy[variable]; in != nil {
		delete(p.lazy, variable)
		p.analysis.Function(in.Func)
	}
}
