package summary

import (
	"slices"

	"github.com/globalopt/globalopt/internal/engine"
	"github.com/globalopt/globalopt/internal/ir"
	"github.com/globalopt/globalopt/internal/ir/startup"
	"github.com/globalopt/globalopt/internal/models"
)

// A Reach says what other modules' constructors can do to this module's variables, by name or
// through the functions that they can call. It parses only the functions that name a variable
// that is asked about.
type Reach struct {
	*Analysis
	// Everything puts every variable within reach, as it is for the program as a whole.
	Everything bool

	reachable *ir.Table[bool]             // nil until it is needed
	users     map[*ir.Global][]*ir.Global // the definitions within reach that name a variable, until they are examined
	examined  *ir.Table[bool]
	changed   *ir.Table[bool] // a user may write to it, or gives its address away
	assigned  *ir.Table[bool] // a user plainly stores to it
	atRisk    engine.Setting
}

// Reach returns what other modules can do to this one.
func (a *Analysis) Reach() *Reach { return &Reach{Analysis: a} }

// isRoot reports whether another module may name g. It leaves out inline functions and their virtual
// tables: another module that has one of those cannot mean this module's private variables by it.
func (r *Reach) isRoot(g *ir.Global) bool {
	return r.IsVisible(g) && (g.Linkage != ir.LinkOnceODR || g.Kind == ir.Variable && !g.Constant)
}

// IsReachable reports whether another module's constructor can come to read g, or to call it.
func (r *Reach) IsReachable(g *ir.Global) bool {
	if g.Module != r.module {
		return false
	}
	if r.Everything || r.isRoot(g) {
		return true
	}
	r.explore()
	return r.reachable.Get(g)
}

// MayChange reports whether another module's constructor can come to write to a variable.
func (r *Reach) MayChange(g *ir.Global) bool {
	if g.Kind != ir.Variable || g.Constant || !r.IsReachable(g) {
		return false
	}
	if r.Everything || r.IsVisible(g) {
		return true
	}
	r.examineUsers(g)
	return r.changed.Get(g)
}

// HasSetter reports whether a function that other modules can call stores to a variable.
func (r *Reach) HasSetter(g *ir.Global) bool {
	r.examineUsers(g)
	return r.assigned.Get(g)
}

// HasUser reports whether anything within other modules' reach names a variable.
func (r *Reach) HasUser(g *ir.Global) bool {
	r.explore()
	return r.users[g] != nil
}

// SettingsAtRisk returns the settings that another module can end through this one's functions.
func (r *Reach) SettingsAtRisk() engine.Setting {
	r.explore()
	return r.atRisk
}

func (r *Reach) explore() {
	if r.reachable != nil {
		return
	}
	r.reachable, r.users = ir.NewTable[bool](r.module), map[*ir.Global][]*ir.Global{}
	r.examined, r.changed, r.assigned = ir.NewTable[bool](r.module), ir.NewTable[bool](r.module), ir.NewTable[bool](r.module)
	roots := r.NamedByAssembly()
	for _, g := range roots {
		r.changed.Set(g, true)
	}
	for _, g := range r.module.Globals {
		if r.isRoot(g) {
			roots = append(roots, g)
		}
	}
	r.walk(roots, true)
	// A constructor that calls exit runs the destructors, after which nothing reads what they wrote.
	destructors, _ := startup.Destructors(r.module) // a list that does not parse is LLVM's to report
	for _, d := range destructors {
		r.walk([]*ir.Global{d.Holder}, false)
	}
}

func (r *Reach) walk(roots []*ir.Global, notesUsers bool) {
	var work []*ir.Global
	add := func(g *ir.Global) {
		if !r.reachable.Get(g) {
			r.reachable.Set(g, true)
			work = append(work, g)
			r.atRisk |= models.SettingsEndedBy(g.Name)
		}
	}
	for _, g := range roots {
		add(g)
	}
	for ; len(work) > 0; work = work[1:] {
		for _, ref := range work[0].Refs() {
			if add(ref); notesUsers && ref.Kind == ir.Variable && !ref.Constant {
				r.users[ref] = append(r.users[ref], work[0])
			}
		}
	}
}

func (r *Reach) examineUsers(g *ir.Global) {
	r.explore()
	for _, user := range r.users[g] {
		if r.examined.Get(user) {
			continue
		}
		r.examined.Set(user, true)
		s := &Summary{Escapes: user.Refs()} // an initializer gives away what it names, and so may a body that does not parse
		if user.Kind == ir.Function {
			if parsed, err := r.Of(user); err == nil {
				s = parsed
			}
		}
		for _, changed := range slices.Concat(s.Escapes, s.Defers) {
			r.changed.Set(changed, true)
		}
		for _, touch := range s.Touches {
			if touch.Footprint.Writes() {
				r.changed.Set(touch.Variable, true)
			}
		}
		for _, assigned := range s.assigns {
			r.assigned.Set(assigned, true)
		}
	}
	if r.users[g] != nil {
		r.users[g] = []*ir.Global{}
	}
}
