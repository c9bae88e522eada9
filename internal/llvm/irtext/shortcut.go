package irtext

import (
	"slices"
	"strconv"
	"strings"

	"github.com/globalopt/globalopt/internal/ir"
)

// A Shortcut is a call that is put into a function of the file. If it returns true, it has done the
// function's work. The rest of the text stays as it is.
type Shortcut struct {
	Callee *ir.Global // an added function that returns i1
	Args   []ir.Value // parameters or locals of the function
	Result ir.Value   // what the function then returns; nil if it is void
}

// A shortcutSite is a place in a function, and the shortcuts that are tried there in turn.
type shortcutSite struct {
	function  *ir.Global
	before    *ir.Inst
	names     []string // of the function's values, by ID
	shortcuts []Shortcut
}

// AddShortcut puts a shortcut before an instruction of g.
func (e *Edit) AddShortcut(g *ir.Global, before *ir.Inst, shortcut Shortcut) (err error) {
	i := slices.IndexFunc(e.shortcuts, func(site *shortcutSite) bool { return site.before == before })
	if i < 0 {
		site := &shortcutSite{function: g, before: before}
		if site.names, err = e.file.localKeys(g); err != nil {
			return err
		}
		i, e.shortcuts = len(e.shortcuts), append(e.shortcuts, site)
	}
	e.shortcuts[i].shortcuts = append(e.shortcuts[i].shortcuts, shortcut)
	return nil
}

// addShortcuts splits a block, whose successors' phis must then name its second half.
func (s *splicer) addShortcuts(site *shortcutSite) {
	stem := "globalopt." + strconv.Itoa(site.before.ID)
	for body := s.file.slice(s.file.entities[site.function.Index].value); strings.Contains(body, stem); {
		stem += "_"
	}
	label := func(i int) string { return stem + ".try" + strconv.Itoa(i) }
	s.insert(site.before.Source.Offset, func() {
		s.separate()
		for i, shortcut := range site.shortcuts {
			s.shortcut(site, shortcut, stem+".done"+strconv.Itoa(i), label(i+1))
		}
	})
	block := site.before.Block
	for _, next := range block.Successors() {
		for _, in := range next.Insts {
			if in.Op == ir.OpPhi {
				s.renameLabel(in, block, label(len(site.shortcuts)))
			}
		}
	}
}

func (s *splicer) shortcut(site *shortcutSite, shortcut Shortcut, done, otherwise string) {
	location := ""
	if subprogram := s.file.slice(s.file.entities[site.function.Index].debug); subprogram != "" {
		location = ", !dbg " + s.debug.add("!DILocation(line: 0, scope: %s)", subprogram)
	}
	var args []string
	for _, arg := range shortcut.Args {
		switch arg := arg.(type) {
		case *ir.Param:
			args = append(args, arg.Typ.String()+" %"+site.names[arg.ID])
		case *ir.Inst:
			args = append(args, arg.Typ.String()+" %"+site.names[arg.ID])
		}
	}
	s.print("%", done, ".is = call i1 ", GlobalName(shortcut.Callee), "(", strings.Join(args, ", "), ")", location, "\n")
	s.print("  br i1 %", done, ".is, label %", done, ", label %", otherwise, location, "\n", done, ":\n  ret ")
	if shortcut.Result == nil {
		s.print("void")
	} else {
		s.typed(shortcut.Result)
	}
	s.print(location, "\n", otherwise, ":\n  ")
}

// renameLabel replaces the mentions of a block in a phi, each of which is a name between a comma and a bracket.
func (s *splicer) renameLabel(phi *ir.Inst, block *ir.Block, label string) {
	targets := phi.Targets
	for p := s.file.parserAt(phi.Source.Offset); len(targets) > 0 && p.kind != endOfFile; {
		if p.take() != "," || p.kind != localName {
			continue
		}
		span := ir.Span{Start: p.start, End: p.start + len(p.token())}
		if p.next(); p.token() != "]" {
			continue
		}
		if targets[0] == block {
			s.replace(span, func() { s.print("%", label) })
		}
		targets = targets[1:]
	}
}
