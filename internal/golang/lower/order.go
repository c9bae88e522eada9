package lower

import (
	"go/ast"
	"go/token"
	"go/types"
	"slices"

	"golang.org/x/tools/go/ssa"

	"github.com/globalopt/globalopt/internal/golang/gosyntax"
	"github.com/globalopt/globalopt/internal/golang/source"
	"github.com/globalopt/globalopt/internal/ir"
	"github.com/globalopt/globalopt/report"
)

// ChangedByCall is the detail of a refusal by an orderCheck.
const ChangedByCall = "a call changes a variable that the same statement reads"

// An orderCheck guards statements such as "return n, next()". The language does not say whether n
// is read before the call or after it; SSA form reads it before, and gc mostly after. So the read
// is repeated after the call, and the code is refused if that makes a difference.
type orderCheck struct {
	*builder
	reads map[*ssa.BasicBlock][]ssa.Value // that gc may not have made yet, by the end of each block
}

// after is called for each instruction, with blocks in the preorder of the dominator tree.
func (c orderCheck) after(in ssa.Instruction) {
	block := in.Block()
	if in == block.Instrs[0] {
		// The operators && and || branch within a statement.
		c.reads[block] = slices.DeleteFunc(slices.Clone(c.reads[block.Idom()]), onlyDecides)
	}
	call, isCall := in.(*ssa.Call)
	if isCall {
		c.afterCall(call)
	}
	// The length of a map keeps its place among the calls, unless it is moved as an argument.
	if isRead(in) && (!isCall || c.Program.MayBeLaidOut(in.Parent())) {
		c.reads[block] = append(c.reads[block], in.(ssa.Value))
	}
}

// isRead reports whether the result of an instruction depends on memory that a call can change.
func isRead(in ssa.Instruction) bool {
	switch in := in.(type) {
	case *ssa.UnOp:
		_, isElement := in.X.(*ssa.IndexAddr)
		setsLoopVariable := isElement && !in.Pos().IsValid()
		return in.Op == token.MUL && !setsLoopVariable
	case ssa.Value:
		return source.ReadsContents(in)
	}
	return false
}

// position returns where a value is computed. What the source leaves implicit, such as following
// an embedded pointer, counts as being where it is used.
func position(in ssa.Instruction) token.Pos {
	v, isValue := in.(ssa.Value)
	if _, isPhi := in.(*ssa.Phi); in.Pos().IsValid() || !isValue || isPhi || len(*v.Referrers()) == 0 {
		return in.Pos()
	}
	return position((*v.Referrers())[0])
}

func within(n ast.Node, pos token.Pos) bool { return n.Pos() <= pos && pos < n.End() }

// onlyDecides reports whether v is used for nothing but the branch that ends its block.
func onlyDecides(v ssa.Value) bool {
	return !slices.ContainsFunc(*v.Referrers(), func(use ssa.Instruction) bool {
		if derived, ok := use.(ssa.Value); ok {
			_, isPhi := use.(*ssa.Phi)
			return use.Block() != v.(ssa.Instruction).Block() || isPhi || !onlyDecides(derived)
		}
		_, isBranch := use.(*ssa.If)
		return !isBranch
	})
}

func (c orderCheck) afterCall(call *ssa.Call) {
	site, inSource := c.syntax.calls[call.Pos()]
	if builtin := builtinName(&call.Call); !inSource || builtin != "" && builtin != "append" && builtin != "copy" {
		return
	}
	readsArgumentsFirst := len(c.reads[call.Block()]) == 0 || !c.Program.InlinesLiteral(call)
	c.reads[call.Block()] = slices.DeleteFunc(c.reads[call.Block()], func(read ssa.Value) bool {
		pos := position(read.(ssa.Instruction))
		return !within(site.statement, pos) || within(site.call, pos) && (readsArgumentsFirst || mayFault(read))
	})
	for _, read := range c.reads[call.Block()] {
		c.repeat(read)
	}
}

// mayFault reports whether a read goes through a pointer. gc moves no argument that does.
func mayFault(read ssa.Value) bool {
	load, ok := read.(*ssa.UnOp)
	if !ok {
		return false
	}
	base, _ := gosyntax.Enclosing(load.X)
	_, isGlobal := base.(*ssa.Global)
	return !isGlobal
}

func (c orderCheck) repeat(read ssa.Value) {
	t, before, now := read.Type(), c.value(read), c.compute(read)
	if _, isString := read.(*ssa.Convert); isString {
		c.refuseIf(c.compare(ir.NE, c.intrinsic(Intrinsic{Op: Compare}, c.word, before, now), c.int(0)), report.EvaluationOrder, ChangedByCall)
		return
	}
	if tuple, ok := t.(*types.Tuple); ok {
		c.refuseIf(c.compare(ir.NE, c.part(before, 1), c.part(now, 1)), report.EvaluationOrder, ChangedByCall)
		t, before, now = tuple.At(0).Type(), c.part(before, 0), c.part(now, 0)
	}
	c.intrinsic(Intrinsic{Op: Unchanged}, ir.Void, c.spill(t, before), c.spill(t, now), c.int(c.Size(t)))
}
