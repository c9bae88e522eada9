// Package numerictest checks models of arithmetic against the code that clang compiles.
package numerictest

import (
	"encoding/binary"
	"errors"
	"fmt"
	"slices"
	"strings"
	"testing"

	"github.com/globalopt/globalopt/fold"
	"github.com/globalopt/globalopt/internal/engine"
	"github.com/globalopt/globalopt/internal/ir"
	"github.com/globalopt/globalopt/internal/llvm/irtext"
	"github.com/globalopt/globalopt/internal/testutil/oracle/native"
	"github.com/globalopt/globalopt/memory"
)

// Machine returns a machine for a module's text.
func Machine(t testing.TB, text string, config engine.Config) *engine.Machine {
	t.Helper()
	file, err := irtext.Parse("test.ll", []byte(text))
	if err != nil {
		t.Fatal(err)
	}
	return engine.NewMachine(file.Module, config)
}

// Outcome calls @f and spells what happens: the words of the result in hexadecimal, "poison", or
// the reason for a refusal.
func Outcome(t testing.TB, m *engine.Machine) string {
	t.Helper()
	words, err := m.Call(t.Context(), m.Module.Lookup("f"))
	if refusal := new(engine.Refusal); errors.As(err, &refusal) {
		return string(refusal.Reason)
	} else if err != nil {
		t.Fatal(err)
	}
	var parts []string
	for _, word := range words {
		if word.Kind() == memory.Poison {
			parts = append(parts, "poison")
		} else {
			parts = append(parts, fmt.Sprintf("%x", word.Bits))
		}
	}
	return strings.Join(parts, " ")
}

// Call returns the snippet that calls a function. A parameter is a type, which gets edge and
// random values, or an integer type and a constant.
func Call(result, name string, params ...string) native.Snippet {
	s := native.Snippet{Result: result}
	var args, types []string
	var sources []native.Source
	for _, param := range params {
		if typ, _, constant := strings.Cut(param, " "); constant && param[0] != '<' {
			args, types = append(args, param), append(types, typ)
			continue
		}
		args, types = append(args, fmt.Sprintf("%s %%%c", param, 'a'+len(s.Params))), append(types, param)
		s.Params, sources = append(s.Params, param), append(sources, sourceOf(param))
	}
	s.Code = fmt.Sprintf("%%r = call %s @%s(%s)", result, name, strings.Join(args, ", "))
	s.Decls = []string{fmt.Sprintf("%s @%s(%s)", result, name, strings.Join(types, ", "))}
	s.Inputs = native.Inputs(150, sources...)
	return s
}

// WithOutput is [Call] for a function whose last parameter points to a second result.
func WithOutput(result, output, name string, params ...string) native.Snippet {
	s := Call(result, name, append(params, "ptr %slot")...)
	s.Result = fmt.Sprintf("{ %s, %s }", result, output)
	s.Code = fmt.Sprintf("%%slot = alloca %s\n%s\n%%second = load %[1]s, ptr %%slot\n", output, strings.Replace(s.Code, "%r", "%first", 1)) +
		fmt.Sprintf("%%half = insertvalue %s undef, %s %%first, 0\n%%r = insertvalue %[1]s %%half, %[3]s %%second, 1", s.Result, result, output)
	return s
}

func sourceOf(typ string) native.Source {
	var n int
	var lane string
	if _, err := fmt.Sscanf(typ, "<%d x %s", &n, &lane); err == nil {
		return native.Vectors(n, sourceOf(strings.TrimSuffix(lane, ">")))
	}
	if _, err := fmt.Sscanf(typ, "i%d", &n); err == nil {
		return native.Ints(n)
	}
	return native.Floats(native.Formats[slices.IndexFunc(native.Formats[:], func(f fold.Format) bool { return f.String() == typ })])
}

// Check folds each snippet on each of its inputs. Wherever that gives a value, the compiled
// snippet must give the same and leave errno alone. At least percent of each one's inputs must fold.
func Check(t *testing.T, models engine.Models, percent int, snippets []native.Snippet, flags ...string) {
	t.Helper()
	m := Machine(t, native.Module(snippets), engine.Config{Models: models})
	folded := make([][][]engine.Value, len(snippets))
	for i := range snippets {
		s, all := &snippets[i], len(snippets[i].Inputs)
		s.Inputs = slices.DeleteFunc(s.Inputs, func(input []fold.Int) bool {
			result := run(t, m, i, input)
			if result != nil {
				folded[i] = append(folded[i], result)
			}
			return result == nil
		})
		if len(s.Inputs) == 0 || len(s.Inputs)*100 < all*percent {
			t.Errorf("%s: only %d of %d inputs fold", s.Code, len(s.Inputs), all)
		}
	}
	for i, outputs := range native.Run(t, snippets, flags...) {
		for j, out := range outputs {
			if strings.Contains(snippets[i].Code, "@llvm.") {
				out.Errno = 0 // an intrinsic may call the library, but by definition leaves errno alone
			}
			if want := load(t, m, i, place(t, m, out.Words[:])); !slices.Equal(folded[i][j], want) || out.Errno != 0 {
				t.Errorf("%s on %x = %x, want %x with errno %d", snippets[i].Code, unsigned(snippets[i].Inputs[j]), folded[i][j], want, out.Errno)
				break
			}
		}
	}
}

func unsigned(values []fold.Int) (all []any) {
	for _, v := range values {
		all = append(all, v.Big(fold.Unsigned))
	}
	return all
}

// run returns nil if the snippet is refused or gives poison.
func run(t *testing.T, m *engine.Machine, snippet int, input []fold.Int) []engine.Value {
	m.Memory.Begin()
	defer m.Memory.Rollback()
	operands := native.Operands(input)
	out := place(t, m, make([]uint64, 8))
	_, err := m.Call(t.Context(), m.Module.Lookup(fmt.Sprint("snippet", snippet)), out, place(t, m, operands[:]))
	if refusal := new(engine.Refusal); errors.As(err, &refusal) && refusal.Reason != engine.InternalError {
		return nil
	} else if err != nil {
		t.Fatal(err)
	}
	result := load(t, m, snippet, out)
	if slices.ContainsFunc(result, func(v engine.Value) bool { return v.Kind() != memory.Plain }) {
		return nil
	}
	return result
}

func place(t *testing.T, m *engine.Machine, words []uint64) engine.Value {
	var data []byte
	for _, word := range words {
		data = binary.LittleEndian.AppendUint64(data, word)
	}
	o, err := m.Memory.Allocate(memory.Heap, uint64(len(data)), 64, nil)
	if err == nil {
		err = m.Memory.Write(o.Pointer(), data)
	}
	if err != nil {
		t.Fatal(err)
	}
	return o.Pointer()
}

// load reads a snippet's result, whose type is that of its last store.
func load(t *testing.T, m *engine.Machine, snippet int, p engine.Value) []engine.Value {
	body, err := m.Module.Lookup(fmt.Sprint("snippet", snippet)).Body()
	if err != nil {
		t.Fatal(err)
	}
	var typ *ir.Type
	for _, in := range body.Blocks[len(body.Blocks)-1].Insts {
		if in.Op == ir.OpStore {
			typ = in.Args[0].Type()
		}
	}
	words := make([]engine.Value, m.WordCount(typ))
	if err := m.Load(words, p, typ); err != nil {
		t.Fatal(err)
	}
	return words
}
