package replay

import (
	"fmt"

	"golang.org/x/tools/go/ssa"

	"github.com/globalopt/globalopt/internal/golang/lower"
	"github.com/globalopt/globalopt/internal/golang/naming"
)

// A functionName is that of a package's member, of a method, or of a function within another.
type functionName struct {
	naming.Function
	// Within declares the function or, as for an instance of a generic one, mentions it. Name is then a [names.label].
	Within *functionName
}

type functionNames struct {
	known      map[*ssa.Function]*functionName            // nil if it has none, or while one is being looked for
	inner      map[*ssa.Function]map[string]*ssa.Function // by label
	mentioners map[*ssa.Function][]*ssa.Function
	indexed    int // how many of the module's globals those cover
}

func newFunctionNames() functionNames {
	return functionNames{
		known: map[*ssa.Function]*functionName{}, inner: map[*ssa.Function]map[string]*ssa.Function{},
		mentioners: map[*ssa.Function][]*ssa.Function{},
	}
}

// nameFunction returns nil if no name leads back to fn.
func (n *names) nameFunction(fn *ssa.Function) *functionName {
	if name, ok := n.known[fn]; ok {
		return name
	}
	n.known[fn] = nil
	if name, ok := n.namer.IdentifyFunction(fn); ok {
		n.known[fn] = &functionName{Function: name}
		return n.known[fn]
	}
	outer := []*ssa.Function{n.Program.Holder(fn)}
	if fn.Parent() == nil {
		outer = n.mentionersOf(fn)
	}
	for _, candidate := range outer {
		if within := n.nameFunction(candidate); within != nil && n.findFunction(&functionName{Function: naming.Function{Name: n.label(fn)}, Within: within}) == fn {
			break
		}
	}
	return n.known[fn]
}

// findFunction returns nil if the program has none of that name.
func (n *names) findFunction(name *functionName) (fn *ssa.Function) {
	if name.Within == nil {
		fn = n.namer.FindFunction(name.Function)
	} else if outer := n.findFunction(name.Within); outer != nil {
		fn = n.functionsIn(outer)[name.Name]
	}
	if fn != nil && n.known[fn] == nil {
		n.known[fn] = name
	}
	return fn
}

// label tells a function from the others in the code that declares or mentions it.
func (n *names) label(fn *ssa.Function) string {
	label := fn.String()
	for _, argument := range fn.TypeArgs() { // two local types may print alike
		label += fmt.Sprint(n.namer.NameType(argument))
	}
	return label
}

// functionsIn finds none in a method that ran in the program which stored a name, and cannot in this one.
func (n *names) functionsIn(outer *ssa.Function) map[string]*ssa.Function {
	if n.inner[outer] == nil && !n.Program.IsHollow(outer) {
		n.inner[outer] = map[string]*ssa.Function{}
		for fn := range n.Program.Mentions(outer) {
			if fn.Parent() != nil || fn.Synthetic != "" {
				n.inner[outer][n.label(fn)] = fn
			}
		}
		for _, fn := range outer.AnonFuncs { // one in a static value is not an operand
			n.inner[outer][n.label(fn)] = fn
		}
	}
	return n.inner[outer]
}

// mentionersOf looks through the code that the machine knows of.
func (n *names) mentionersOf(fn *ssa.Function) []*ssa.Function {
	for ; n.indexed < len(n.Globals); n.indexed++ {
		outer, ok := n.Meaning(n.Globals[n.indexed]).(lower.Code)
		if !ok {
			continue
		}
		for mentioned := range n.Program.Mentions(outer.Function) {
			if mentioned.Synthetic != "" {
				n.mentioners[mentioned] = append(n.mentioners[mentioned], outer.Function)
			}
		}
	}
	return n.mentioners[fn]
}
