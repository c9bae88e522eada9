// Package mangled decodes the linkage name of a C++ library function into a short signature, so
// that models are listed by what a programmer reads and not by each target's spelling.
package mangled

import (
	"slices"
	"strings"

	"github.com/ianlancetaylor/demangle"

	"github.com/globalopt/globalopt/internal/engine"
	"github.com/globalopt/globalopt/internal/ir"
)

// A Signature is a function's name and parameters, without its own template arguments.
type Signature struct {
	Scope  string // the class or namespace
	Name   string
	Params []string
	Const  bool // a const member
	Rvalue bool // a member for an object that is about to end, which it may empty
	Wide   bool // it named wchar_t, which is spelled char here
}

// Limits on a name, which substitutions can make exponentially long.
const (
	longestName   = 400
	maxLengthLog2 = 12
)

// Parse decodes the name of a function in namespace std. Each set of abbreviations is applied in
// turn to the scope and to each parameter.
func Parse(name string, abbreviations ...*strings.Replacer) (s Signature, ok bool) {
	if !inStd(name) || len(name) > longestName {
		return s, false
	}
	tree, _ := demangle.ToAST(name) // nil if the name is malformed
	function, ok := tree.(*demangle.Typed)
	if !ok {
		return s, false
	}
	spell := func(a demangle.AST) string {
		text := demangle.ASTToString(a, demangle.MaxLength(maxLengthLog2))
		s.Wide = s.Wide || strings.Contains(text, "wchar_t")
		text = strings.ReplaceAll(text, "wchar_t", "char")
		for _, set := range abbreviations {
			text = set.Replace(text)
		}
		return text
	}
	path, typ := function.Name, function.Type
	if template, ok := path.(*demangle.Template); ok {
		path = template.Name
	}
	if method, ok := typ.(*demangle.MethodWithQualifiers); ok {
		typ, s.Const, s.Rvalue = method.Method, method.Qualifiers != nil, method.RefQualifier == "&&"
	}
	qualified, isQualified := path.(*demangle.Qualified)
	prototype, isFunction := typ.(*demangle.FunctionType)
	if !isQualified || !isFunction {
		return s, false
	}
	s.Scope, s.Name = spell(qualified.Scope), spell(qualified.Name)
	for _, param := range prototype.Args {
		s.Params = append(s.Params, spell(param))
	}
	return s, true
}

// TableOwner returns the abbreviated class whose virtual table, VTT or type information has the
// name, or the empty string.
func TableOwner(name string, abbreviations *strings.Replacer) string {
	if !strings.HasPrefix(name, "_ZT") || len(name) > longestName {
		return ""
	}
	_, class, _ := strings.Cut(demangle.Filter(name, demangle.MaxLength(maxLengthLog2)), " for ")
	return abbreviations.Replace(class)
}

func inStd(name string) bool {
	return strings.HasPrefix(name, "_ZNS") || strings.HasPrefix(name, "_ZNKS") || strings.HasPrefix(name, "_ZS") ||
		strings.HasPrefix(name, "_ZNKRS") || strings.HasPrefix(name, "_ZNOS")
}

// Member spells the name and parameters, as in "append(char const*, size)" or "str() &&".
func (s Signature) Member() string {
	member := s.Name + "(" + strings.Join(s.Params, ", ") + ")"
	if s.Rvalue {
		member += " &&"
	}
	return member
}

// Sizes abbreviates every type that size_t may be to "size".
var Sizes = strings.NewReplacer("unsigned long long", "size", "unsigned long", "size", "unsigned int", "size")

// Takes reports whether g is declared with n words of arguments, none of them passed in memory.
// If not, the target passes a small class in a way that the models do not read.
func Takes(g *ir.Global, n int) bool {
	if g.Kind != ir.Function || slices.ContainsFunc(g.Params, func(p ir.ParamAttrs) bool { return p.ByVal != nil }) {
		return false
	}
	for _, t := range g.Content.Fields {
		n -= int(max(t.Members(), 1))
	}
	return n == 0
}

// Args reads a call's arguments a word at a time, however the target groups them.
type Args struct {
	*engine.Call
	arg, word int
}

// Next returns the next word.
func (a *Args) Next() engine.Value {
	words := a.Words(a.arg)
	if len(words) == 0 {
		a.Refuse(engine.Unsupported, "@%s is given an empty argument", a.Func.Name)
	}
	v := words[a.word]
	if a.word++; a.word == len(words) {
		a.arg, a.word = a.arg+1, 0
	}
	return v
}

// NextUint returns the plain bits of the next word.
func (a *Args) NextUint() uint64 { return a.Plain(a.Next()) }
