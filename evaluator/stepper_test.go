package evaluator_test

import (
	"fmt"
	"io"
	"path/filepath"
	"strings"
	"testing"

	"github.com/google/go-cmp/cmp"
	"github.com/llir/llvm/ir/types"

	"github.com/globalopt/globalopt/evaluator"
)

func TestSteppingGivesTheResultOfRunning(t *testing.T) {
	paths := must(filepath.Glob("testdata/*.c"))
	for _, path := range paths {
		for _, level := range []string{"-O0", "-O2"} {
			t.Run(path+level, func(t *testing.T) {
				t.Parallel()
				program := compile(t, filepath.Base(path), level, "-g")
				var ran, stepped strings.Builder
				process := func(out io.Writer) evaluator.Process {
					return evaluator.Process{Args: []string{"test", "bounds", ""}, Stdin: strings.NewReader(streamsInput), Stdout: out, Stderr: out}
				}
				status, err := program.Run(t.Context(), process(&ran), evaluator.Options{})
				fmt.Fprint(&ran, status, err)

				s, steps := program.Start(t.Context(), process(&stepped), evaluator.Options{}), 0
				for ; s.Step(); steps++ {
					_ = fmt.Sprint(s.Frames(), s.Locals(0)) // looking must change nothing
				}
				result, err := s.Finish()
				fmt.Fprint(&stepped, result.Int64(), err)
				if diff := cmp.Diff(ran.String(), stepped.String()); diff != "" || steps == 0 {
					t.Errorf("after %d steps (-run +stepped):\n%s", steps, diff)
				}
			})
		}
	}
}

const sorts = counter + `
declare void @qsort(i8*, i64, i64, i32 (i8*, i8*)*)
define i32 @compare(i8* %a, i8* %b) {
  %x = load i8, i8* %a
  %y = load i8, i8* %b
  %d = sub i8 %x, %y
  %1 = sext i8 %d to i32
  ret i32 %1
}
define i32 @sort(i8* %text) {
entry:
  %slot = alloca i32
  %n = call i32 @next()
  store i32 %n, i32* %slot
  br label %work
unused:
  %never = add i32 1, 2
  br label %work
work:
  call void @qsort(i8* %text, i64 2, i64 1, i32 (i8*, i8*)* @compare)
  %result = load i32, i32* %slot
  ret i32 %result
}`

func TestAStepperStopsInsideACallback(t *testing.T) {
	eachReader(t, sorts, evaluator.Options{}, func(t *testing.T, in *evaluator.Instance) {
		wantCall(t, in, "i32 1", "sort", "ab") // its code is now compiled for speed
		s := in.Start(t.Context(), "sort", "ba")
		var blocks []string
		for len(blocks) < 3 && s.StepBlock() {
			blocks = append(blocks, s.Frames()[0].Function+" "+s.Frames()[0].Block)
		}
		s.Until(func(f evaluator.Frame) bool { return f.Instruction == "ret i32 %1" })
		got := fmt.Sprint(blocks, s.Locals(0)[2:], s.Locals(1)[2:])
		if want := "[next 0 sort work compare 0] [{x i8 98} {y i8 97} {d i8 1} {1 i32 1}] [{n i32 2}]"; got != want {
			t.Errorf("got  %s\nwant %s", got, want)
		}
		wantError(t, second(in.Call(t.Context(), "next")), evaluator.ErrBusy)
		check(s.Store(s.Locals(1)[1].Value, types.I32, 9))
		if result, err := s.Finish(); err != nil || result.Int64() != 9 {
			t.Errorf("the result is %s, %v", result, err)
		}

		s = in.Start(t.Context(), "sort", "ba")
		s.Until(func(f evaluator.Frame) bool { return f.Function == "compare" })
		s.Close()
		wantError(t, second(s.Finish()), evaluator.ErrClosed)
		wantError(t, second(s.Global("count")), evaluator.ErrClosed)
		wantCall(t, in, "i32 3", "sort", "ab")
	})
}
