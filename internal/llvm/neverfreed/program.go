package neverfreed

import (
	"slices"
	"strings"

	"github.com/globalopt/globalopt/internal/engine"
	"github.com/globalopt/globalopt/internal/ir"
	"github.com/globalopt/globalopt/internal/llvm/plan"
)

// maxSteps bounds the uses that are followed for one module. Past it, blocks are simply rebuilt.
const maxSteps = 1 << 21

// A program is the module as it will be once the plan is carried out.
type program struct {
	module    *ir.Module
	config    engine.Config
	referrers map[*ir.Global][]*ir.Global // the definitions that name a global
	pointedTo map[*ir.Global]bool         // by a new image
	rewritten map[*ir.Global]bool         // definitions that an image or residual code replaces
	lists     map[*ir.Global]bool         // of constructors
	kept      map[*ir.Global]bool         // constructors that still run
	residuals map[*ir.Global][]*code      // those that name a global
	dead      map[*ir.Global]bool
	code      map[*ir.Global]*code
	steps     int
	rehearsal *rehearsal // made on first use
}

// code is a function's body with the uses of each value. Constants count as uses of their globals.
type code struct {
	function *ir.Global // nil for residual code
	body     *ir.Body
	uses     map[ir.Value][]use
}

type use struct {
	inst *ir.Inst
	arg  int
}

func index(function *ir.Global, body *ir.Body) *code {
	c := &code{function, body, map[ir.Value][]use{}}
	for _, b := range body.Blocks {
		for _, in := range b.Insts {
			for i, arg := range in.Args {
				switch arg.(type) {
				case *ir.Inst, *ir.Param:
					c.uses[arg] = append(c.uses[arg], use{in, i})
				default:
					ir.VisitGlobals(arg, func(g *ir.Global) { c.uses[g] = append(c.uses[g], use{in, i}) })
				}
			}
		}
	}
	return c
}

func newProgram(p *plan.Plan, config engine.Config) *program {
	prog := &program{
		module:    p.Module,
		config:    config,
		referrers: map[*ir.Global][]*ir.Global{},
		pointedTo: map[*ir.Global]bool{},
		rewritten: map[*ir.Global]bool{},
		lists:     map[*ir.Global]bool{},
		kept:      map[*ir.Global]bool{},
		residuals: map[*ir.Global][]*code{},
		dead:      map[*ir.Global]bool{},
		code:      map[*ir.Global]*code{},
	}
	for _, d := range slices.Concat(p.Data, p.Added) {
		if d.Image != nil {
			prog.rewritten[d.Global] = true
			prog.notePointers(d.Image)
		}
	}
	for _, b := range p.Blocks {
		prog.notePointers(b.Image)
	}
	for _, c := range p.Constructors {
		prog.noteConstructor(c)
	}
	for _, g := range p.Module.Globals {
		if !prog.rewritten[g] {
			for _, ref := range g.Refs() {
				prog.referrers[ref] = append(prog.referrers[ref], g)
			}
		}
	}
	return prog
}

func (p *program) notePointers(image *plan.Image) {
	for _, reloc := range image.Relocs {
		if reloc.Target.Kind == ir.Function {
			p.pointedTo[reloc.Target] = true
		}
	}
}

func (p *program) noteConstructor(c *plan.Constructor) {
	switch {
	case c.Outcome == plan.Kept:
		p.kept[c.Func] = true
	case c.Origin == plan.Entry:
		p.rewritten[c.Func] = true
	default:
		p.lists[c.Holder] = true
	}
	if c.Residual == nil {
		return
	}
	residual := index(nil, c.Residual)
	for v := range residual.uses {
		if g, ok := v.(*ir.Global); ok {
			p.residuals[g] = append(p.residuals[g], residual)
		}
	}
}

// isVisible reports whether code that the module does not show can name a variable.
func (p *program) isVisible(g *ir.Global) bool {
	return g.Module != nil && (!g.Linkage.IsLocal() && !p.config.WholeProgram || g.Section != "" || strings.Contains(p.module.Asm, g.Name))
}

// isDead reports whether only folded code used a function.
func (p *program) isDead(g *ir.Global) bool {
	dead, known := p.dead[g]
	if known {
		return dead
	}
	p.dead[g] = false // on a cycle, assume that it lives
	isLive := func(from *ir.Global) bool { return from != g && !p.lists[from] && !p.isDead(from) }
	p.dead[g] = p.isPrivateFunction(g) && len(p.residuals[g]) == 0 && !slices.ContainsFunc(p.referrers[g], isLive)
	return p.dead[g]
}

// isPrivateFunction reports whether a function can be reached only through the code that names it.
func (p *program) isPrivateFunction(g *ir.Global) bool {
	return g.Kind == ir.Function && g.Linkage.IsLocal() && !p.kept[g] && !p.pointedTo[g] &&
		!strings.Contains(p.module.Asm, g.Name)
}

func (p *program) codeOf(function *ir.Global) (*code, error) {
	if p.code[function] == nil {
		body, err := function.Body()
		if err != nil {
			return nil, err
		}
		p.code[function] = index(function, body)
	}
	return p.code[function], nil
}

// users returns the live code that names g. It reports false if anything but code does.
func (p *program) users(g *ir.Global) (all []*code, onlyCode bool, err error) {
	all = slices.Clone(p.residuals[g])
	for _, from := range p.referrers[g] {
		if from.Kind != ir.Function {
			return nil, false, nil
		}
		if p.isDead(from) {
			continue
		}
		c, err := p.codeOf(from)
		if err != nil {
			return nil, false, err
		}
		all = append(all, c)
	}
	return all, true, nil
}
