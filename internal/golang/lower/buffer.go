package lower

import (
	"cmp"
	"go/ast"
	"go/token"
	"go/types"
	"slices"

	"golang.org/x/tools/go/ssa"

	"github.com/globalopt/globalopt/internal/golang/source"
	"github.com/globalopt/globalopt/internal/ir"
)

// A Buffering says how an append may use a small buffer on the stack. gc gives one to a local
// slice that is built by appends and leaves the function at one place, and then copies it to the
// least block that fits: three ints get a capacity of 3 that way, and otherwise of 4.
type Buffering uint8

// The ways. Only an append of single elements can start to use the buffer.
const (
	Unbuffered    Buffering = iota
	OpensBuffer             // it takes the buffer for an empty slice, once
	FollowsBuffer           // another append may have taken it
	StepsInBuffer           // the function can see the capacity, so it grows a block size at a time
)

// A Doubt says that the capacity of a new array depends on gc's escape analysis or inlining, which
// are not modelled. The standard library is trusted to compute the same with any capacity.
type Doubt struct {
	Site      token.Pos
	MayStay   bool // a small array that does not escape is a whole buffer on the stack
	MayInline bool // an append may lack its Buffering, and a conversion may be given a constant
}

// BufferSize is the size of that buffer in bytes.
const BufferSize = 32

// A localSlice is what gc finds out about a variable.
type localSlice struct {
	appends      []*ast.CallExpr
	depth        int // of loops, at its declaration
	weight       int // of the appends; those in loops count more
	exits        int
	seesCapacity bool
	otherUse     bool
	passed       bool     // to a function, which gc allows unless the function keeps it
	unsure       bool     // inlining or a callee decides whether it gets a buffer
	state        ir.Value // address of the word that points to the buffer once it is taken
}

type bufferedAppend struct {
	how   Buffering
	slice *localSlice
}

type sliceScan struct {
	*types.Info
	results *types.Tuple
	slices  map[types.Object]*localSlice
	order   []*localSlice
}

// findBuffers returns the appends that gc gives a buffer, by their opening parenthesis.
func (b *builder) findBuffers(fn *ssa.Function, home *source.Package) map[token.Pos]bufferedAppend {
	if home.Unoptimized {
		return nil
	}
	scan := sliceScan{Info: home.Info, slices: map[types.Object]*localSlice{}}
	scan.declareSignature(cmp.Or(fn.Origin(), fn).Signature)
	ast.PreorderStack(fn.Syntax(), nil, scan.visit)
	found := map[token.Pos]bufferedAppend{}
	for _, s := range scan.order {
		if s.passed && s.exits == 0 {
			s.exits++ // an inlined call is an assignment
		} else if s.passed {
			s.seesCapacity = true
		}
		if s.otherUse || s.exits != 1 || s.weight < 2 || s.unsure && b.standard {
			continue
		}
		s.state = b.slot(b.Word)
		b.storeRaw(s.state, null)
		opener := slices.IndexFunc(s.appends, func(call *ast.CallExpr) bool { return !call.Ellipsis.IsValid() })
		for i, call := range s.appends {
			if !s.seesCapacity {
				found[call.Lparen] = bufferedAppend{pick(i == opener, OpensBuffer, FollowsBuffer), s}
			} else if !call.Ellipsis.IsValid() {
				found[call.Lparen] = bufferedAppend{StepsInBuffer, s}
			}
		}
	}
	return found
}

func (c *sliceScan) declareSignature(sig *types.Signature) {
	if sig.Recv() != nil {
		c.declare(sig.Recv(), 0)
	}
	for v := range sig.Params().Variables() {
		c.declare(v, 0)
	}
	for _, parameter := range c.order {
		parameter.unsure = true
	}
	c.results = sig.Results()
	for v := range c.results.Variables() {
		c.declare(v, 0)
	}
}

func (c *sliceScan) declare(v types.Object, depth int) {
	if _, isSlice := v.Type().Underlying().(*types.Slice); isSlice && c.slices[v] == nil {
		c.slices[v] = &localSlice{depth: depth}
		c.order = append(c.order, c.slices[v])
	}
}

func (c *sliceScan) visit(node ast.Node, stack []ast.Node) bool {
	depth, nested := 0, false
	for _, outer := range stack[min(1, len(stack)):] {
		switch outer := outer.(type) {
		case *ast.ForStmt:
			depth++
		case *ast.RangeStmt:
			depth, nested = depth+1, nested || source.RangesOverFunction(c.Info, outer)
		case *ast.FuncLit:
			nested = true
		}
	}
	switch node := node.(type) {
	case *ast.FieldList:
		return false
	case *ast.ReturnStmt:
		for v := range c.results.Variables() {
			if s := c.slices[v]; s != nil && len(node.Results) == 0 && !nested {
				s.exit(depth)
			}
		}
	case *ast.Ident:
		if v, ok := c.Defs[node].(*types.Var); ok && !nested {
			c.declare(v, depth)
		}
		if s := c.slices[c.ObjectOf(node)]; s != nil && (nested || !c.use(s, node, stack, depth)) {
			s.otherUse = true
		}
	}
	return true
}

func (s *localSlice) exit(depth int) {
	s.exits++
	s.otherUse = s.otherUse || depth > s.depth
}

// use records one mention of a slice, and reports whether it is of a kind that gc allows.
func (c *sliceScan) use(s *localSlice, name *ast.Ident, stack []ast.Node, depth int) bool {
	outer := stack[len(stack)-2]
	switch parent := stack[len(stack)-1].(type) {
	case *ast.RangeStmt:
		return parent.X == name
	case *ast.IndexExpr:
		if selector, ok := outer.(*ast.SelectorExpr); ok && c.Selections[selector].Kind() == types.MethodVal {
			s.unsure = true // the method may take the element's address
		}
		address, isUnary := outer.(*ast.UnaryExpr)
		return !isUnary || address.Op != token.AND
	case *ast.SelectorExpr: // a method's receiver
		s.passed, s.unsure = true, true
		return true
	case *ast.SliceExpr:
		return c.assignsTo(outer, parent, name)
	case *ast.CallExpr:
		builtin := source.BuiltinName(c.Info, parent)
		if builtin == "" && !c.Types[parent.Fun].IsType() {
			s.passed, s.unsure = true, true
			return true
		}
		s.seesCapacity = s.seesCapacity || builtin == "cap"
		return builtin == "len" || builtin == "cap" || builtin == "append" && parent.Args[0] == name && c.assignsTo(outer, parent, name)
	case *ast.ReturnStmt:
		s.exit(depth)
		i := slices.Index(parent.Results, ast.Expr(name))
		return types.Identical(c.results.At(i).Type(), c.TypeOf(name))
	case *ast.ValueSpec:
		i := slices.Index(parent.Names, name)
		return i >= 0 && (parent.Values == nil || len(parent.Values) == len(parent.Names) && c.assign(s, name, parent.Values[i], depth))
	case *ast.AssignStmt:
		if len(parent.Lhs) != len(parent.Rhs) {
			return false
		}
		if i := slices.Index(parent.Lhs, ast.Expr(name)); i >= 0 {
			return c.assign(s, name, parent.Rhs[i], depth)
		}
		s.exit(depth)
		target := c.TypeOf(parent.Lhs[slices.Index(parent.Rhs, ast.Expr(name))])
		return target != nil && types.Identical(target, c.TypeOf(name))
	}
	return false
}

func (c *sliceScan) same(e ast.Expr, name *ast.Ident) bool {
	return source.Named(c.Info, e) == c.ObjectOf(name)
}

// assignsTo reports whether a statement gives value to the variable.
func (c *sliceScan) assignsTo(statement ast.Node, value ast.Expr, name *ast.Ident) bool {
	assign, ok := statement.(*ast.AssignStmt)
	return ok && slices.Contains(assign.Rhs, value) && c.same(assign.Lhs[slices.Index(assign.Rhs, value)], name)
}

func (c *sliceScan) assign(s *localSlice, name *ast.Ident, value ast.Expr, depth int) bool {
	switch value := value.(type) {
	case *ast.CompositeLit:
		s.seesCapacity = true
		return true
	case *ast.SliceExpr:
		s.seesCapacity = true
		return !value.Slice3 && c.same(value.X, name)
	case *ast.CallExpr:
		s.appends, s.weight = append(s.appends, value), s.weight+1+depth-s.depth
		return source.BuiltinName(c.Info, value) == "append" && c.same(value.Args[0], name)
	}
	return c.Types[value].IsNil()
}

func (b *builder) append(elem types.Type, to, from ir.Value) ir.Value {
	op, state := Intrinsic{Op: Append, Type: elem}, null
	if site, ok := b.buffers[b.pos]; ok && b.Size(elem) > 0 {
		op.Buffering, op.Doubt.MayInline, state = site.how, site.slice.unsure, site.slice.state
	}
	site, inSource := b.syntax.calls[b.pos]
	if inSource && !b.standard && b.Size(elem) > 0 && (op.Buffering == Unbuffered || op.Doubt.MayInline) {
		op.Doubt.Site, op.Doubt.MayStay = b.pos, !site.call.Ellipsis.IsValid()
	}
	return b.intrinsic(op, b.slice, to, b.part(from, 0), b.part(from, 1), state)
}
