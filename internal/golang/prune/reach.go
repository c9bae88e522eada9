package prune

import (
	"go/token"
	"slices"
	"strings"

	"github.com/globalopt/globalopt/internal/golang/gc"
	"github.com/globalopt/globalopt/internal/golang/source"
)

// A need is how much of a declaration a link must have.
type need uint8

const (
	nothing need = iota
	// declared is enough for a type that only signatures name, and a method that never runs.
	declared
	used
)

// A node is a declaration in a program.
type node struct {
	*declaration
	pkg  *indexed
	need need
}

type indexed struct {
	*Index
	unit    *source.Unit
	nodes   []node
	symbols []*symbol // those of the index that have been looked up
}

// A symbol is a name in a program, which may have no declaration.
type symbol struct {
	name      string
	node      *node
	need      need
	followers []*node
	linked    []*symbol
	methods   []*node // of a type
}

// A reacher finds what a program needs.
type reacher struct {
	symbols    map[string]*symbol
	queue      []*node
	waiting    map[string][]*node // the methods of used types, by the symbol for an interface's method of that name
	interfaces []*node            // that are used, and whose methods nothing has listed yet
	reflective bool               // any exported one may be called
}

func reach(packages []*indexed) {
	count := 0
	for _, pkg := range packages {
		count += len(pkg.Symbols)
	}
	r := &reacher{symbols: make(map[string]*symbol, count), waiting: map[string][]*node{}}
	for _, pkg := range packages {
		r.declare(pkg)
	}
	for _, pkg := range packages {
		r.link(pkg)
	}
	for _, pkg := range packages {
		for i := range pkg.nodes {
			if pkg.nodes[i].Root {
				r.needNode(&pkg.nodes[i], used)
			}
		}
		for _, name := range pkg.unit.Assembly {
			r.needSymbol(r.symbol(plainName(name)), used)
		}
	}
	for _, name := range gc.PanicMethods() {
		r.needSymbol(r.symbol("."+name), used)
	}
	for len(r.queue) > 0 {
		next := r.queue[len(r.queue)-1]
		r.queue = r.queue[:len(r.queue)-1]
		if r.follow(next); len(r.queue) == 0 {
			r.listMethods()
		}
	}
}

// listMethods adds the types in the methods of interfaces, if reflection can get at them.
func (r *reacher) listMethods() {
	if !slices.ContainsFunc(gc.MethodListers(), func(name string) bool { return r.symbol("."+name).need == used }) {
		return
	}
	for _, n := range r.interfaces {
		for _, name := range n.Uses {
			r.needSymbol(r.numbered(n.pkg, name), used)
		}
	}
	r.interfaces = nil
}

func (r *reacher) symbol(name string) *symbol {
	s := r.symbols[name]
	if s == nil {
		s = &symbol{name: name}
		r.symbols[name] = s
	}
	return s
}

// numbered returns the symbol that has a number in a package's index.
func (r *reacher) numbered(pkg *indexed, number int32) *symbol {
	if pkg.symbols[number] == nil {
		pkg.symbols[number] = r.symbol(pkg.Symbols[number])
	}
	return pkg.symbols[number]
}

func (r *reacher) declare(pkg *indexed) {
	pkg.nodes, pkg.symbols = make([]node, len(pkg.Declarations)), make([]*symbol, len(pkg.Symbols))
	for i := range pkg.nodes {
		n := &pkg.nodes[i]
		*n = node{declaration: &pkg.Declarations[i], pkg: pkg}
		for _, name := range n.Names {
			r.numbered(pkg, name).node = n
		}
		for _, name := range n.Follows {
			s := r.numbered(pkg, name)
			s.followers = append(s.followers, n)
		}
		if n.Kind == method {
			receiver, _ := n.methodName()
			s := r.symbol(receiver)
			s.methods = append(s.methods, n)
		}
	}
}

// methodName returns the symbols of a method's type, and of an interface's method of the same name.
func (n *node) methodName() (receiver, name string) {
	name = n.pkg.Symbols[n.Names[0]]
	dot := strings.LastIndexByte(name, '.')
	return name[:dot], name[dot:]
}

// plainName turns the linker's path.(*T).M into path.T.M.
func plainName(name string) string {
	return strings.Replace(strings.Replace(name, "(*", "", 1), ").", ".", 1)
}

// link joins the two names in each directive. Code other than Go may use a variable that one names,
// and a function too unless it is the standard library's.
func (r *reacher) link(pkg *indexed) {
	for _, l := range pkg.Links {
		names := []string{l.Local}
		if l.Remote != "" {
			names = append(names, plainName(l.Remote))
			local, remote := r.symbol(names[0]), r.symbol(names[1])
			local.linked, remote.linked = append(local.linked, remote), append(remote.linked, local)
			if dot := strings.LastIndexByte(names[1], '.'); remote.node == nil && dot >= 0 { // it may be a promoted method
				local.linked = append(local.linked, r.symbol(names[1][:dot]), r.symbol(names[1][dot:]))
			}
		}
		for _, name := range names {
			if n := r.symbol(name).node; n != nil && (n.Kind == variable || !n.pkg.unit.Standard) {
				n.Root = true
			}
		}
	}
}

func (r *reacher) needSymbol(s *symbol, level need) {
	if s.node != nil && s.node.Kind != concreteType && s.node.Kind != interfaceType {
		level = used
	}
	if s.need >= level {
		return
	}
	if s.need = level; s.node != nil {
		r.needNode(s.node, level)
	}
	for _, n := range s.methods {
		if r.needNode(n, declared); level == used {
			r.offer(n)
		}
	}
	for _, n := range slices.Concat(s.followers, r.waiting[s.name]) {
		r.needNode(n, used)
	}
	for _, other := range s.linked {
		r.needSymbol(other, used)
	}
}

// offer notes that an interface may hold the receiver of a method.
func (r *reacher) offer(n *node) {
	if _, name := n.methodName(); r.symbol(name).need == used || r.reflective && token.IsExported(name[1:]) {
		r.needNode(n, used)
	} else {
		r.waiting[name] = append(r.waiting[name], n)
	}
}

func (r *reacher) needNode(n *node, level need) {
	if n.need < level {
		n.need, r.queue = level, append(r.queue, n)
	}
}

func (r *reacher) follow(n *node) {
	list, level := n.Uses, n.need
	if n.Kind == method && level == declared {
		list = n.Head
	} else {
		for _, name := range n.Names {
			r.needSymbol(r.numbered(n.pkg, name), level)
		}
	}
	if n.Kind == interfaceType { // a call of one of its methods has the types of that in its own code
		if level = declared; n.need == used {
			r.interfaces = append(r.interfaces, n)
		}
	}
	for _, name := range list {
		r.needSymbol(r.numbered(n.pkg, name), level)
	}
	if n.Kind == method && level == used && !r.reflective {
		_, name := n.methodName()
		if r.reflective = gc.CallsAnyMethod(n.pkg.unit.Path, name[1:]); r.reflective {
			r.offerAgain()
		}
	}
}

func (r *reacher) offerAgain() {
	waiting := r.waiting
	r.waiting = map[string][]*node{}
	for _, list := range waiting {
		for _, n := range list {
			r.offer(n)
		}
	}
}
