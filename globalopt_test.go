package globalopt_test

import (
	"bytes"
	"context"
	"errors"
	"os"
	"strings"
	"sync"
	"testing"

	"github.com/google/go-cmp/cmp"
	"github.com/google/pprof/profile"
	"github.com/llir/llvm/ir"
	"github.com/llir/llvm/ir/types"

	"github.com/globalopt/globalopt"
	"github.com/globalopt/globalopt/report"
)

// constructor returns a module whose one constructor, @init, has the given body.
func constructor(globals, body string) globalopt.Source {
	return globalopt.Source{Name: "in.ll", Text: []byte(globals + `
@llvm.global_ctors = appending global [1 x { i32, ptr, ptr }] [{ i32, ptr, ptr } { i32 65535, ptr @init, ptr null }]
define internal void @init() {
` + body + "\n}\n")}
}

var (
	endless    = constructor("", "br label %again\nagain:\nbr label %again")
	usesSensor = constructor("@n = global i32 0\ndeclare i32 @sensor()", "%v = call i32 @sensor()\nstore i32 %v, ptr @n\nret void")
	sensor     = globalopt.Source{Name: "sensor.ll", Text: []byte("define i32 @sensor() {\nret i32 42\n}")}
)

func tables(t *testing.T) globalopt.Source {
	text, err := os.ReadFile("examples/tables/tables.ll")
	if err != nil {
		t.Fatal(err)
	}
	return globalopt.Source{Name: "tables.ll", Text: text}
}

func fold(t *testing.T, source globalopt.Source, options globalopt.Options) (string, *report.Report) {
	t.Helper()
	folded, r, err := globalopt.Fold(t.Context(), source, options)
	if err != nil {
		t.Fatal(err)
	}
	return string(folded), r
}

func TestAByteOrderMarkIsDropped(t *testing.T) {
	for _, source := range []globalopt.Source{tables(t), sensor} {
		want, _ := fold(t, source, globalopt.Options{})
		source.Text = append([]byte("\ufeff"), source.Text...)
		if got, _ := fold(t, source, globalopt.Options{}); got != want {
			t.Errorf("%s starts with %.9q", source.Name, got)
		}
	}
}

func TestOptionsReachThePass(t *testing.T) {
	store := constructor("@n = global i32 0", "store i32 7, ptr @n\nret void")
	heap := constructor("target triple = \"x86_64-pc-linux-gnu\"\n@p = global ptr null\ndeclare ptr @malloc(i64)", `br label %again
again:
  %i = phi i32 [0, %0], [%next, %again]
  %next = add i32 %i, 1
  %more = icmp ult i32 %next, 1000
  br i1 %more, label %again, label %done
done:
  %p = call ptr @malloc(i64 4)
  store i32 %next, ptr %p
  store ptr %p, ptr @p
  ret void`)
	sine := constructor("@x = global double 0.0\ndeclare double @sin(double)", "%x = call double @sin(double 1.0)\nstore double %x, ptr @x\nret void")
	atExit := constructor("declare i32 @atexit(ptr)\ndeclare void @bye()", "call i32 @atexit(ptr @bye)\nret void")
	weak := constructor("@n = weak global i32 0", "store i32 7, ptr @n\nret void")
	big := constructor("@big = global [4194304 x i8] zeroinitializer", "store i8 1, ptr @big\nret void")
	for name, tt := range map[string]struct {
		source  globalopt.Source
		options globalopt.Options
		folds   bool // with the options; without them it is the other way round
	}{
		"Heap":         {heap, globalopt.Options{Heap: globalopt.HeapStatic}, true},
		"Math":         {sine, globalopt.Options{Math: globalopt.MathRounded}, true},
		"WholeProgram": {weak, globalopt.Options{WholeProgram: true}, true},
		"StrictOrder":  {store, globalopt.Options{StrictOrder: true}, false},
		"NoExit":       {atExit, globalopt.Options{NoExit: true}, true},
		"Keep":         {store, globalopt.Options{Keep: []string{"in*"}}, false},
		"Libraries":    {usesSensor, globalopt.Options{Libraries: []globalopt.Source{sensor}}, true},
		"MaxSteps":     {tables(t), globalopt.Options{MaxSteps: 100}, false},
		"MaxMemory":    {tables(t), globalopt.Options{MaxMemory: 100}, false},
		"MaxGrowth":    {big, globalopt.Options{MaxGrowth: -1}, true},
	} {
		t.Run(name, func(t *testing.T) {
			_, with := fold(t, tt.source, tt.options)
			_, without := fold(t, tt.source, globalopt.Options{})
			if with.Complete() != tt.folds || without.Complete() == tt.folds {
				t.Errorf("complete with the option: %v, without: %v", with.Complete(), without.Complete())
			}
		})
	}
}

func TestBadOptions(t *testing.T) {
	for want, options := range map[string]globalopt.Options{
		"Options.Heap": {Heap: 7},
		"Options.Math": {Math: -1},
		"Options.Keep": {Keep: []string{"["}},
		"nowhere":      {Entries: []string{"nowhere"}},
		"lib.ll:1:":    {Libraries: []globalopt.Source{{Name: "lib.ll", Text: []byte("junk")}}},
	} {
		if _, _, err := globalopt.Fold(t.Context(), usesSensor, options); err == nil || !strings.Contains(err.Error(), want) {
			t.Errorf("got error %v, want one about %s", err, want)
		}
	}
}

func TestInputError(t *testing.T) {
	_, _, err := globalopt.Fold(t.Context(), constructor("@n = global i32 0", "store i32 %nowhere, ptr @n\nret void"), globalopt.Options{})
	if bad, ok := errors.AsType[*globalopt.InputError](err); !ok || bad.Position.File != "in.ll" || bad.Position.Line != 4 {
		t.Errorf("got %#v, want an InputError at in.ll:4", err)
	}

	unfinished := ir.NewModule()
	unfinished.NewFunc("f", types.Void).NewBlock("")
	_, err = globalopt.FoldModule(t.Context(), unfinished, globalopt.Options{})
	if _, ok := errors.AsType[*globalopt.InputError](err); !ok {
		t.Errorf("for a block without a terminator got %#v, want an InputError", err)
	}
}

func TestEmptyModule(t *testing.T) {
	if r, err := globalopt.FoldModule(t.Context(), ir.NewModule(), globalopt.Options{}); err != nil || r.Changed {
		t.Errorf("got %+v, %v", r, err)
	}
}

func TestCancelFromProgress(t *testing.T) {
	ctx, cancel := context.WithCancel(t.Context())
	defer cancel()
	var running string
	_, _, err := globalopt.Fold(ctx, endless, globalopt.Options{Progress: func(name string, _ uint64) {
		running = name
		cancel()
	}})
	if !errors.Is(err, context.Canceled) || running != "init" {
		t.Errorf("got error %v after progress in %q", err, running)
	}
}

func TestProfileAccountsForTheSteps(t *testing.T) {
	var data bytes.Buffer
	_, r := fold(t, tables(t), globalopt.Options{Profile: &data})
	p, err := profile.Parse(&data)
	if err != nil {
		t.Fatal(err)
	}
	var total uint64
	for _, sample := range p.Sample {
		total += uint64(sample.Value[0])
		if root := sample.Location[len(sample.Location)-1].Line[0].Function.Name; root != "_GLOBAL__sub_I_tables.cpp" {
			t.Errorf("a sample starts in %s", root)
		}
	}
	if total < r.Steps*9/10 || total > r.Steps*11/10 {
		t.Errorf("the profile has %d steps, the report %d", total, r.Steps)
	}
}

func TestReportOutlivesTheText(t *testing.T) {
	_, want := fold(t, usesSensor, globalopt.Options{})
	reused := globalopt.Source{Name: usesSensor.Name, Text: bytes.Clone(usesSensor.Text)}
	_, got := fold(t, reused, globalopt.Options{})
	clear(reused.Text)
	if diff := cmp.Diff(want, got); diff != "" {
		t.Error(diff)
	}
}

func TestConcurrentCallsAgree(t *testing.T) {
	options := globalopt.Options{Libraries: []globalopt.Source{sensor}}
	var group sync.WaitGroup
	for _, source := range []globalopt.Source{tables(t), usesSensor} {
		wantText, wantReport := fold(t, source, options)
		for range 4 {
			group.Go(func() {
				text, r, err := globalopt.Fold(t.Context(), source, options)
				if err != nil || string(text) != wantText || !cmp.Equal(r, wantReport) {
					t.Errorf("%s folds differently (error %v)", source.Name, err)
				}
			})
		}
	}
	group.Wait()
}
