package explain

import (
	"go/token"
	"path/filepath"

	"github.com/globalopt/globalopt/internal/engine"
	"github.com/globalopt/globalopt/internal/golang/schedule"
	"github.com/globalopt/globalopt/internal/golang/source"
	"github.com/globalopt/globalopt/report"
)

// A GoInitializer is what a report says of one initializer.
type GoInitializer struct {
	constructor report.Constructor
	variables   []report.Variable
	bytes       int64
}

// Go returns the report of some Go initializers and first uses.
func Go(input, arch string, initializers []GoInitializer, firstUses []report.Variable) *report.Report {
	r := &report.Report{
		Format: report.Format, Language: report.Go, Input: input, Target: arch,
		Constructors: []report.Constructor{}, Variables: []report.Variable{}, Warnings: []report.Cause{}, FirstUses: firstUses,
	}
	for _, in := range initializers {
		c := in.constructor
		for _, cause := range c.Causes {
			if cause.Reason.IsBug() {
				r.Warnings = append(r.Warnings, cause)
			}
		}
		r.Constructors, r.Variables = append(r.Constructors, c), append(r.Variables, in.variables...)
		r.Changed, r.Steps, r.BytesAdded = r.Changed || c.State != report.Kept, r.Steps+c.Steps, r.BytesAdded+in.bytes
	}
	for _, use := range firstUses {
		if use.State == report.Copied {
			r.Changed, r.BytesAdded = true, r.BytesAdded+use.BytesAdded
		}
	}
	return r
}

// GoFiles describes outcomes, with relative names for the files below a directory.
type GoFiles struct{ Dir string }

func (f GoFiles) positions(program *source.Program) func(token.Pos) report.Position {
	return func(pos token.Pos) report.Position { return relativePosition(f.Dir, program.Fset.Position(pos)) }
}

// Initializer describes the outcome of one in the package that has an import path.
func (f GoFiles) Initializer(program *source.Program, importPath string, o schedule.Outcome) GoInitializer {
	position := f.positions(program)
	c := report.Constructor{
		Symbol: goSymbol(o.Initializer, position), Package: importPath, State: report.Folded, Steps: o.Steps, StepsLeft: o.Left, RebuiltBlocks: o.Rebuilt,
	}
	var cause *report.Cause
	if o.Kept != nil {
		c.State, cause = report.Kept, goCause(o.Kept, position)
		c.Causes = []report.Cause{*cause}
	}
	state := c.State // of its variables, which are never split
	if o.IsSplit() {
		c.State = report.Split
	}
	if o.Pieces != nil {
		c.Causes = nil
	}
	for _, piece := range o.Pieces {
		if piece.Kept != nil {
			c.Causes = append(c.Causes, *goCause(piece.Kept, position))
		}
	}
	in := GoInitializer{constructor: c, bytes: o.Bytes}
	share := o.Saving // it all goes to the first variable
	for _, v := range o.Vars {
		if v.Name() == "_" {
			continue
		}
		symbol := report.Symbol{Name: v.Pkg().Name() + "." + v.Name(), LinkageName: program.SymbolOf(v), Declared: position(v.Pos())}
		in.variables = append(in.variables, report.Variable{
			Symbol: symbol, State: state, Constructor: o.Symbol, Steps: share.Steps, BytesAdded: share.Bytes, Cause: cause,
		})
		share = schedule.Saving{}
	}
	return in
}

// FirstUse describes the outcome of one.
func (f GoFiles) FirstUse(program *source.Program, use schedule.FirstUse) report.Variable {
	position := f.positions(program)
	v := report.Variable{State: report.Kept, Steps: use.Steps, BytesAdded: use.Bytes, Symbol: report.Symbol{
		Name: use.Guard.Pkg().Name() + "." + use.Guard.Name(), LinkageName: program.SymbolOf(use.Guard), Declared: position(use.Pos),
	}}
	if use.Copied {
		v.State = report.Copied
	} else if use.Kept != nil {
		v.Cause = goCause(use.Kept, position)
	}
	return v
}

// goSymbol names a part of an init function as it does the whole.
func goSymbol(in *source.Initializer, position func(token.Pos) report.Position) report.Symbol {
	if in.Frames != nil {
		return report.Symbol{Name: in.Name(), LinkageName: in.Frames[0].Original, Declared: position(in.Frames[0].Func.Pos())}
	}
	return report.Symbol{Name: in.Name(), LinkageName: in.Symbol, Declared: position(in.Pos)}
}

func relativePosition(dir string, p token.Position) report.Position {
	if relative, err := filepath.Rel(dir, p.Filename); err == nil && filepath.IsLocal(relative) {
		p.Filename = relative
	}
	return report.Position{File: p.Filename, Line: p.Line, Column: p.Column}
}

func goCause(kept *schedule.Cause, position func(token.Pos) report.Position) *report.Cause {
	cause := &report.Cause{Reason: kept.Reason, Detail: kept.Detail, Remedy: goRemedy(kept.Reason)}
	if root := kept.Root; root != nil {
		cause.Root, cause.RootInitializer = report.Root{Reason: root.Cause.Reason, Detail: root.Cause.Detail}, goSymbol(root.Initializer, position)
	}
	if at := position(kept.Pos); at.Line > 0 {
		cause.Stack = []report.Frame{{Function: kept.Function, Source: at}}
	}
	return cause
}

// goRemedy says what would let a Go initializer fold.
func goRemedy(reason report.Reason) string {
	switch reason {
	case report.ExternalCall, report.ExternalVariable:
		return "only the running program knows this; use it in an initializer of its own, or after start-up"
	case report.SharedState:
		return "code that is kept can reach this memory; let that code fold, or initialize this before it"
	case report.FirstUse:
		return "give the sync.Once a function without captures, which reads only what nothing changes"
	case report.Panic:
		return "test for the condition instead of letting it panic"
	case report.Concurrency:
		return "start goroutines and use channels in an initializer of their own, or after start-up"
	case report.MapOrder:
		return "range over a slice of the keys instead"
	case report.Reflection:
		return "write out what reflection would find, or ask for it on first use"
	case report.FloatingPoint:
		return "avoid NaNs, and round each product by a conversion such as float64(x*y)"
	case report.EvaluationOrder:
		return "make the call in a statement of its own"
	case report.SliceCapacity:
		return "give the slice its capacity with make"
	case report.NoSymbol:
		return "keep a declared function or a plain value in its place"
	case report.SealedPackage:
		return "build without -cover or the flag that is named, and set the variable that is named in an init function"
	case report.StepLimit:
		return "raise --max-steps, unless the loop is endless"
	case report.Requested:
		return "remove the --keep pattern"
	case report.MemoryLimit, report.DepthLimit, report.NeedsAddress, report.UndefinedBehavior, report.Unsupported, report.InternalError:
		return remedy(&engine.Refusal{Reason: reason})
	}
	return ""
}
