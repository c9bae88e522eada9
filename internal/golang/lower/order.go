package lower

import (
	"go/ast"
	"go/token"
	"go/types"
	"slices"

	"golang.org/x/tools/go/ssa"

	"github.com/globalopt/globalopt/internal/ir"
)

// An orderCheck guards statements such as "return n, next()". The language does not say whether n
// is read before the call or after it; SSA form reads it before, and gc mostly after. So the read
// is repeated after the call, and the code is refused if that makes a difference.
type orderCheck struct {
	*builder
	calls   map[token.Pos]callSite // by opening parenthesis
	current *ssa.BasicBlock
	reads   []ssa.Value
}

type callSite struct{ call, statement ast.Node }

func newOrderCheck(b *builder, fn *ssa.Function) *orderCheck {
	c := &orderCheck{builder: b, calls: map[token.Pos]callSite{}}
	if fn.Syntax() == nil {
		return c
	}
	ast.PreorderStack(fn.Syntax(), nil, func(n ast.Node, stack []ast.Node) bool {
		if call, ok := n.(*ast.CallExpr); ok {
			c.calls[call.Lparen] = callSite{call, evaluatedWith(call, stack)}
		}
		_, isLiteral := n.(*ast.FuncLit)
		return !isLiteral || n == fn.Syntax()
	})
	return c
}

// evaluatedWith returns the simple statement or the outermost expression around n.
func evaluatedWith(n ast.Node, stack []ast.Node) ast.Node {
	for _, parent := range slices.Backward(stack) {
		switch parent.(type) {
		case ast.Expr:
			n = parent
		case *ast.AssignStmt, *ast.ReturnStmt, *ast.ValueSpec, *ast.DeferStmt:
			return parent
		default:
			return n
		}
	}
	return n
}

func within(n ast.Node, pos token.Pos) bool { return n.Pos() <= pos && pos < n.End() }

func (c *orderCheck) after(in ssa.Instruction) {
	if in.Block() != c.current {
		// The operators && and || branch within a statement.
		c.current = in.Block()
		c.reads = slices.DeleteFunc(c.reads, func(read ssa.Value) bool {
			return !read.(ssa.Instruction).Block().Dominates(c.current) || c.decides(read)
		})
	}
	switch in := in.(type) {
	case *ssa.UnOp:
		if in.Op == token.MUL {
			c.reads = append(c.reads, in)
		}
	case *ssa.Lookup:
		c.reads = append(c.reads, in)
	case *ssa.Call:
		if site, ok := c.calls[in.Pos()]; ok {
			c.afterCall(site, builtinName(&in.Call))
		}
	}
}

// decides reports whether v is used for nothing but a branch or a comparison.
func (c *orderCheck) decides(v ssa.Value) bool {
	return !slices.ContainsFunc(*v.Referrers(), func(use ssa.Instruction) bool {
		if derived, ok := use.(ssa.Value); ok {
			_, isPhi := use.(*ssa.Phi)
			return use.Block() != v.(ssa.Instruction).Block() || isPhi || !c.decides(derived)
		}
		_, isBranch := use.(*ssa.If)
		return !isBranch
	})
}

func (c *orderCheck) afterCall(site callSite, builtin string) {
	if builtin != "" && builtin != "append" && builtin != "copy" {
		return
	}
	c.reads = slices.DeleteFunc(c.reads, func(read ssa.Value) bool {
		return !within(site.statement, read.Pos()) || within(site.call, read.Pos())
	})
	for _, read := range c.reads {
		t, before, now := read.Type(), c.value(read), c.compute(read)
		if tuple, ok := t.(*types.Tuple); ok {
			t, before, now = tuple.At(0).Type(), c.part(before, 0), c.part(now, 0)
		}
		c.intrinsic(Intrinsic{Op: Unchanged}, ir.Void, c.spill(t, before), c.spill(t, now), c.int(c.Size(t)))
	}
}
