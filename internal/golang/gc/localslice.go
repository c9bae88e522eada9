package gc

import (
	"cmp"
	"go/ast"
	"go/token"
	"go/types"
	"slices"

	"golang.org/x/tools/go/ssa"

	"github.com/globalopt/globalopt/internal/golang/gosyntax"
)

// The room that the compiler may give a small slice on the stack.
const (
	AppendBufferSize    = 32 // bytes, for the appends to an empty slice
	ConversionBufferLen = 32 // elements, for a conversion from a string
)

// Inlined into its caller, AppendSeq may get the buffer. It never does for Collect, which gives it a conversion.
const (
	AppendSeq = "slices.AppendSeq"
	Collect   = "slices.Collect"
)

// A LocalSlice is what the compiler finds out about a variable when it decides whether the appends
// to it start in a buffer on the stack.
type LocalSlice struct {
	Appends      []*ast.CallExpr
	InSignature  bool // it is a parameter or a named result
	SeesCapacity bool // the function can tell its capacity
	Unsure       bool // it has a use that gc may allow, after inlining or once it has dropped dead code
	SetWithin    bool // an inner function assigns to it, and shares the buffer if it is inlined

	depth  int  // of loops, at its declaration
	weight int  // of the appends; those in loops count more
	exits  int  // places where it is returned or assigned to something else
	barred bool // it has a use that gc does not allow
}

// MayBuffer reports whether the slice may get the buffer.
func (s *LocalSlice) MayBuffer() bool {
	return !s.barred && s.weight >= 2 && (s.exits == 1 || s.exits == 0 && s.Unsure)
}

func (s *LocalSlice) exit(depth int) {
	s.exits++
	s.barred = s.barred || depth > s.depth
}

type sliceScan struct {
	*types.Info
	release     Release
	results     *types.Tuple
	slices      map[types.Object]*LocalSlice
	order       []*LocalSlice
	hasDeadCode bool
}

// LocalSlices returns the variables of slice type that a function mentions, other than a package's.
func (r Release) LocalSlices(fn *ssa.Function, info *types.Info) []*LocalSlice {
	c := sliceScan{Info: info, release: r, slices: map[types.Object]*LocalSlice{}}
	c.declareSignature(cmp.Or(fn.Origin(), fn).Signature)
	ast.PreorderStack(fn.Syntax(), nil, c.visit)
	for _, s := range c.order {
		if c.hasDeadCode && !s.MayBuffer() {
			s.barred, s.Unsure, s.exits = false, true, min(s.exits, 1)
		}
		s.Unsure = s.Unsure || c.hasDeadCode
	}
	return c.order
}

func (c *sliceScan) declareSignature(sig *types.Signature) {
	c.results = sig.Results()
	if sig.Recv() != nil {
		c.declare(sig.Recv(), 0)
	}
	for _, tuple := range []*types.Tuple{sig.Params(), sig.Results()} {
		for v := range tuple.Variables() {
			c.declare(v, 0)
		}
	}
	for _, s := range c.order {
		s.InSignature = true
	}
}

func (c *sliceScan) declare(v types.Object, depth int) {
	if gosyntax.MayBe[*types.Slice](v.Type()) && c.slices[v] == nil {
		c.slices[v] = &LocalSlice{depth: depth}
		c.order = append(c.order, c.slices[v])
	}
}

// nesting returns how many loops are around a node, and whether it belongs to an inner function.
func (c *sliceScan) nesting(stack []ast.Node) (depth int, inner bool) {
	for _, outer := range stack[min(1, len(stack)):] {
		switch outer := outer.(type) {
		case *ast.ForStmt:
			depth++
		case *ast.RangeStmt:
			depth, inner = depth+1, inner || gosyntax.RangesOverFunction(c.Info, outer)
		case *ast.FuncLit:
			inner = true
		}
	}
	return depth, inner
}

func (c *sliceScan) visit(node ast.Node, stack []ast.Node) bool {
	if e, ok := node.(ast.Expr); ok && (c.Types[e].Value != nil || len(stack) > 0 && Unevaluated(c.Info, stack[len(stack)-1]) == e) {
		return false
	}
	c.hasDeadCode = c.hasDeadCode || HasDeadCode(c.Info, node)
	switch node := node.(type) {
	case *ast.FieldList:
		return false
	case *ast.ReturnStmt:
		depth, inner := c.nesting(stack)
		for v := range c.results.Variables() {
			if s := c.slices[v]; s != nil && len(node.Results) == 0 && !inner {
				s.exit(depth)
			}
		}
	case *ast.Ident:
		if v, ok := c.ObjectOf(node).(*types.Var); ok && v.Kind() != types.PackageVar && !v.IsField() {
			c.mention(v, node, stack)
		}
	}
	return true
}

func (c *sliceScan) mention(v *types.Var, name *ast.Ident, stack []ast.Node) {
	depth, inner := c.nesting(stack)
	if c.slices[v] == nil && !inner {
		c.declare(v, depth)
		if s := c.slices[v]; s != nil && c.Defs[name] == nil {
			// It is captured. If this function is inlined, all its calls count as a loop of its owner's.
			s.Unsure, s.SeesCapacity, s.weight = true, true, 1
		}
	}
	if s := c.slices[v]; s != nil && (inner || !c.use(s, name, stack, depth)) {
		s.Unsure = true
		if call := c.appendTo(name, stack); inner && call != nil {
			s.weight += 2
		}
		s.SetWithin = s.SetWithin || inner && isAssigned(name, stack)
	}
}

func isAssigned(name *ast.Ident, stack []ast.Node) bool {
	return slices.ContainsFunc(stack, func(outer ast.Node) bool {
		assign, ok := outer.(*ast.AssignStmt)
		return ok && indexOf(assign.Lhs, name) >= 0
	})
}

// appendTo returns the append of which a name is the first argument, or nil.
func (c *sliceScan) appendTo(name *ast.Ident, stack []ast.Node) *ast.CallExpr {
	for _, outer := range slices.Backward(stack) {
		if call, ok := outer.(*ast.CallExpr); ok && gosyntax.BuiltinName(c.Info, call) == "append" && ast.Unparen(call.Args[0]) == name {
			return call
		}
	}
	return nil
}

// use records one mention of a slice, and reports whether it is known what gc makes of it.
func (c *sliceScan) use(s *LocalSlice, name *ast.Ident, stack []ast.Node, depth int) bool {
	stack = slices.DeleteFunc(slices.Clone(stack), func(n ast.Node) bool {
		_, isParen := n.(*ast.ParenExpr)
		return isParen
	})
	outer := stack[max(len(stack)-2, 0)]
	switch parent := stack[len(stack)-1].(type) {
	case *ast.RangeStmt:
		if ast.Unparen(parent.X) == name && c.release != go126 { // the loop holds on to the array
			s.exit(depth - 1)
		}
		return ast.Unparen(parent.X) == name
	case *ast.BinaryExpr, *ast.UnaryExpr, *ast.CompositeLit, *ast.KeyValueExpr:
		s.barred = true
	case *ast.IndexExpr:
		if address, ok := outer.(*ast.UnaryExpr); ok && address.Op == token.AND {
			s.barred = true
		}
		if c.release != go126 && c.mayPointInto(stack[:len(stack)-1]) {
			return false
		}
		selector, ok := outer.(*ast.SelectorExpr) // a method may take the element's address
		_, isSliced := outer.(*ast.SliceExpr)
		return !isSliced && (!ok || c.Selections[selector].Kind() == types.FieldVal)
	case *ast.SliceExpr:
		s.barred = s.barred || !c.assignsTo(outer, parent, name)
	case *ast.CallExpr:
		return c.argument(s, name, parent, outer)
	case *ast.ReturnStmt:
		s.exit(depth)
		i := indexOf(parent.Results, name)
		s.barred = s.barred || !types.Identical(c.results.At(i).Type(), c.TypeOf(name))
	case *ast.ValueSpec:
		i := slices.Index(parent.Names, name)
		return i >= 0 && (parent.Values == nil || len(parent.Values) == len(parent.Names) && c.assign(s, name, parent.Values[i], depth))
	case *ast.AssignStmt:
		return c.assignment(s, name, parent, depth)
	default:
		return false
	}
	return true
}

// mayPointInto reports whether the nodes around an element may take the address of a part of it.
func (c *sliceScan) mayPointInto(stack []ast.Node) bool {
	for _, outer := range slices.Backward(stack) {
		switch outer := outer.(type) {
		case *ast.IndexExpr:
		case *ast.SelectorExpr:
			if c.Selections[outer].Kind() != types.FieldVal {
				return true
			}
		case *ast.UnaryExpr:
			return outer.Op == token.AND
		default:
			_, isSliced := outer.(*ast.SliceExpr)
			return isSliced
		}
	}
	return false
}

func (c *sliceScan) argument(s *LocalSlice, name *ast.Ident, call *ast.CallExpr, statement ast.Node) bool {
	switch gosyntax.BuiltinName(c.Info, call) {
	case "":
		s.SeesCapacity = true // gc allows it unless the function keeps it
		return false
	case "len":
	case "cap":
		s.SeesCapacity = true
	case "append":
		s.barred = s.barred || ast.Unparen(call.Args[0]) != name || !c.assignsTo(statement, call, name)
	default:
		s.barred = true
	}
	return true
}

func (c *sliceScan) assignment(s *LocalSlice, name *ast.Ident, statement *ast.AssignStmt, depth int) bool {
	if len(statement.Lhs) != len(statement.Rhs) {
		return false
	}
	if i := indexOf(statement.Lhs, name); i >= 0 {
		return c.assign(s, name, statement.Rhs[i], depth)
	}
	s.exit(depth)
	target := c.TypeOf(statement.Lhs[indexOf(statement.Rhs, name)])
	return target != nil && types.Identical(target, c.TypeOf(name))
}

// indexOf finds e in a list, with or without parentheses.
func indexOf(list []ast.Expr, e ast.Expr) int {
	return slices.IndexFunc(list, func(element ast.Expr) bool { return ast.Unparen(element) == e })
}

func (c *sliceScan) same(e ast.Expr, name *ast.Ident) bool {
	return gosyntax.Named(c.Info, e) == c.ObjectOf(name)
}

// assignsTo reports whether a statement gives value to the variable.
func (c *sliceScan) assignsTo(statement ast.Node, value ast.Expr, name *ast.Ident) bool {
	assign, ok := statement.(*ast.AssignStmt)
	return ok && indexOf(assign.Rhs, value) >= 0 && c.same(assign.Lhs[indexOf(assign.Rhs, value)], name)
}

func (c *sliceScan) assign(s *LocalSlice, name *ast.Ident, value ast.Expr, depth int) bool {
	switch value := ast.Unparen(value).(type) {
	case *ast.CompositeLit:
		s.SeesCapacity = true
		return types.Identical(c.TypeOf(value), c.TypeOf(name))
	case *ast.SliceExpr:
		s.SeesCapacity, s.barred = true, s.barred || value.Slice3 || !c.same(value.X, name)
	case *ast.CallExpr:
		s.Appends, s.weight = append(s.Appends, value), s.weight+1+depth-s.depth
		s.barred = s.barred || gosyntax.BuiltinName(c.Info, value) != "append" || !c.same(value.Args[0], name)
	default:
		return c.Types[value].IsNil()
	}
	return true
}
