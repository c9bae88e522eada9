// Package explain turns the plan of a fold into the public report.
//
// It adds what the evaluator has no use for: demangled names, positions in the text and in the
// source program, and the remedy for each reason.
package explain

import (
	"errors"
	"slices"
	"strings"

	"github.com/globalopt/globalopt/internal/engine"
	"github.com/globalopt/globalopt/internal/ir"
	"github.com/globalopt/globalopt/internal/ir/symbol"
	"github.com/globalopt/globalopt/internal/llvm/irtext"
	"github.com/globalopt/globalopt/internal/llvm/pass"
	"github.com/globalopt/globalopt/internal/llvm/plan"
	"github.com/globalopt/globalopt/internal/models/libc"
	"github.com/globalopt/globalopt/report"
)

// maxFrames bounds a stack in the report; endless recursion has thousands.
const maxFrames = 32

// briefCauses is the number of causes of each reason that [Brief] gives a stack.
const briefCauses = 5

// Full returns the whole report on a fold of f, which was read from the input called name.
func Full(name string, f *irtext.File, result *pass.Result) *report.Report {
	return newBuilder(f, false).report(name, result)
}

// Brief returns the report without the details that a summary does not show: symbols have linkage
// names only, variables have no causes, and only warnings and the first few causes have stacks.
func Brief(name string, f *irtext.File, result *pass.Result) *report.Report {
	return newBuilder(f, true).report(name, result)
}

type builder struct {
	file   *irtext.File
	brief  bool
	met    map[engine.Reason]int
	frames map[engine.Location]report.Frame
}

func newBuilder(f *irtext.File, brief bool) *builder {
	return &builder{file: f, brief: brief, met: map[engine.Reason]int{}, frames: map[engine.Location]report.Frame{}}
}

func (b *builder) report(name string, result *pass.Result) *report.Report {
	p := result.Plan
	r := &report.Report{
		Format:       report.Format,
		Input:        name,
		Target:       b.file.Module.Triple,
		Changed:      result.Output.Changed,
		Constructors: make([]report.Constructor, 0, len(p.Constructors)),
		Variables:    make([]report.Variable, 0, len(p.Variables)),
		Warnings:     []report.Cause{},
	}
	for _, added := range result.BytesAdded.All() {
		r.BytesAdded += added
	}
	blocks := countBlocks(p.Blocks)
	for _, c := range p.Constructors {
		if c.Origin == plan.FirstUse {
			continue
		}
		entry := b.constructor(c, blocks[c])
		r.Constructors = append(r.Constructors, entry)
		r.Steps += entry.Steps
		for _, cause := range entry.Causes {
			if cause.Reason.IsBug() {
				r.Warnings = append(r.Warnings, cause)
			}
		}
	}
	for _, v := range slices.SortedStableFunc(slices.Values(p.Variables), inModuleOrder) {
		r.Variables = append(r.Variables, b.variable(v, result.BytesAdded.Get(v.Global)))
	}
	for _, use := range result.FirstUses {
		r.FirstUses = append(r.FirstUses, b.variable(use.Variable, use.BytesAdded))
		r.BytesAdded += use.BytesAdded
	}
	if libc.IsBareMetal(b.file.Module.Triple) {
		r.Footprint = &report.Footprint{Flash: r.BytesAdded + result.Output.CodeAdded, RAM: result.Output.RAMAdded}
	}
	return r
}

func inModuleOrder(a, b *plan.Variable) int { return a.Global.Index - b.Global.Index }

type blockCount struct{ static, rebuilt int }

func countBlocks(blocks []*plan.Block) map[*plan.Constructor]blockCount {
	counts := map[*plan.Constructor]blockCount{}
	for _, block := range blocks {
		count := counts[block.Stage.Constructor]
		if block.Static {
			count.static++
		} else {
			count.rebuilt++
		}
		counts[block.Stage.Constructor] = count
	}
	return counts
}

func (b *builder) constructor(c *plan.Constructor, blocks blockCount) report.Constructor {
	entry := report.Constructor{
		Symbol:        b.symbol(c.Func),
		Priority:      c.Priority,
		State:         report.Folded,
		Steps:         c.Steps,
		StaticBlocks:  blocks.static,
		RebuiltBlocks: blocks.rebuilt,
	}
	switch {
	case c.Outcome == plan.Kept:
		entry.State, entry.Steps = report.Kept, 0
	case c.Outcome == plan.Split:
		entry.State = report.Split
	case blocks.rebuilt > 0:
		entry.State = report.Rebuilt
	}
	for _, g := range c.Written {
		entry.Written = append(entry.Written, g.Name)
	}
	for _, refusal := range c.Refusals {
		entry.Causes = append(entry.Causes, b.cause(refusal))
	}
	return entry
}

func (b *builder) variable(v *plan.Variable, bytesAdded int64) report.Variable {
	entry := report.Variable{Symbol: b.symbol(v.Global), State: report.Folded, Steps: v.Steps, BytesAdded: bytesAdded}
	switch v.State {
	case plan.VariableKept:
		entry.State = report.Kept
	case plan.VariableRebuilt:
		entry.State = report.Rebuilt
	case plan.VariableCopied:
		entry.State = report.Copied
	}
	if v.Constructor != nil && v.Constructor.Func != nil {
		entry.Constructor = v.Constructor.Func.Name
	}
	if v.Cause != nil && !b.brief {
		entry.Cause = new(b.cause(v.Cause))
	}
	return entry
}

func (b *builder) symbol(g *ir.Global) report.Symbol {
	switch {
	case g == nil:
		return report.Symbol{Name: "(not a function)"}
	case b.brief:
		return report.Symbol{LinkageName: g.Name}
	}
	declared, _ := b.file.Declared(g)
	return report.Symbol{Name: symbol.Name(g.Name), LinkageName: g.Name, Declared: report.Position(declared)}
}

func (b *builder) cause(refusal *engine.Refusal) report.Cause {
	reason := refusal.Reason
	cause := report.Cause{Reason: reason, Detail: refusal.Detail, Remedy: remedy(refusal)}
	b.met[reason]++
	if b.brief && b.met[reason] > briefCauses && !reason.IsBug() {
		return cause
	}
	if cause.Detail = symbol.InText(refusal.Detail); seedsRustHasher(refusal) {
		cause.Detail = "RandomState gives a HashMap or a HashSet random keys, which must stay each process's own"
	}
	if root := refusal.Root; root != nil {
		cause.Root = report.Root{Reason: root.Reason, Detail: symbol.InText(root.Detail)}
	}
	stack := refusal.Stack
	if len(stack) > 0 && stack[0].Inst != nil && stack[0].Inst.Source != nil {
		cause.Instruction = strings.Join(strings.Fields(stack[0].Inst.Source.Text), " ")
	}
	cause.Omitted = max(len(stack)-maxFrames, 0)
	for i, location := range stack {
		if i < maxFrames/2 || i >= maxFrames/2+cause.Omitted {
			cause.Stack = append(cause.Stack, b.frame(location))
		}
	}
	return cause
}

func (b *builder) frame(location engine.Location) report.Frame {
	frame, ok := b.frames[location]
	if !ok {
		frame = Frame(location)
		b.frames[location] = frame
	}
	return frame
}

// A debugInfo is a module's loader that knows places in the source program.
type debugInfo interface {
	SourceLocation(*ir.Inst) (ir.Pos, bool)
}

// Frame describes one call in progress.
func Frame(location engine.Location) report.Frame {
	frame := report.Frame{Function: symbol.Short(location.Func.Name), IR: report.Position(location.Pos())}
	// The function may come from a library, whose debug information is in its own file.
	if m := location.Func.Module; m != nil {
		if f, ok := m.Loader.(debugInfo); ok {
			source, _ := f.SourceLocation(location.Inst)
			frame.Source = report.Position(source)
		}
	}
	return frame
}

// Exported gives an error about the input its public type, and returns any other as it is.
func Exported(err error) error {
	if bad, ok := errors.AsType[*ir.Error](err); ok {
		return &report.InputError{Position: report.Position(bad.Pos), Message: bad.Message}
	}
	return err
}
