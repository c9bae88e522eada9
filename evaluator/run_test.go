package evaluator_test

import (
	"context"
	"errors"
	"os/exec"
	"path/filepath"
	"runtime"
	"strings"
	"testing"

	"github.com/google/go-cmp/cmp"

	"github.com/globalopt/globalopt/evaluator"
	"github.com/globalopt/globalopt/internal/testutil/oracle"
	"github.com/globalopt/globalopt/report"
)

func compile(t *testing.T, name string, flags ...string) *evaluator.Program {
	t.Helper()
	if runtime.GOOS != "linux" {
		t.Skip("the programs use glibc's headers")
	}
	return parse(t, string(oracle.Run(t, "clang", append(flags, "-w", "-S", "-emit-llvm", "-o", "-", "testdata/"+name)...)))
}

func parse(t *testing.T, text string) *evaluator.Program {
	t.Helper()
	program, err := evaluator.Parse("test.ll", []byte(text))
	if err != nil {
		t.Fatal(err)
	}
	return program
}

type outcome struct {
	Stdout, Stderr string
	Status         int
}

var streamsInput = "12,-7 2.5e1 word\nabcdefg\nh\n" + strings.Repeat("long ", 60) + "\nfourHAL"

func TestRunAgreesWithTheNativeProgram(t *testing.T) {
	for _, name := range []string{"streams.c", "lifetime.c"} {
		for _, level := range []string{"-O0", "-O2"} {
			t.Run(name+level, func(t *testing.T) {
				t.Parallel()
				program, path := compile(t, name, level), filepath.Join(t.TempDir(), "native")
				oracle.Run(t, "clang", level, "-w", "testdata/"+name, "-o", path)
				var stdout, stderr strings.Builder
				native := exec.Command(path, "one", "")
				native.Stdin, native.Stdout, native.Stderr = strings.NewReader(streamsInput), &stdout, &stderr
				if err := native.Run(); native.ProcessState == nil {
					t.Fatal(err)
				}
				want := outcome{stdout.String(), stderr.String(), native.ProcessState.ExitCode()}

				stdout.Reset()
				stderr.Reset()
				process := evaluator.Process{Args: native.Args, Stdin: strings.NewReader(streamsInput), Stdout: &stdout, Stderr: &stderr}
				status, err := program.Run(t.Context(), process, evaluator.Options{})
				if err != nil {
					t.Fatal(err)
				}
				if diff := cmp.Diff(want, outcome{stdout.String(), stderr.String(), status}); diff != "" {
					t.Errorf("(-native +interpreted):\n%s", diff)
				}
			})
		}
	}
}

func TestRunSaysWhyItStops(t *testing.T) {
	program := compile(t, "faults.c", "-g")
	for _, tt := range []struct {
		arg    string
		reason report.Reason
		status int
		says   []string
	}{
		{"bounds", report.UndefinedBehavior, 1, []string{"faults.c:8:10: ", "out of bounds", "#0 read_at", "#1 main", "faults.c:15:"}},
		{"freed", report.UndefinedBehavior, 1, []string{"freed heap block", "faults.c:16:"}},
		{"x", report.ExternalCall, 1, []string{"@mystery"}},
		{"open", report.ExternalCall, 1, []string{"@fopen"}},
		{"assert", evaluator.Abort, 134, []string{"argc == 9"}},
		{"loop", report.StepLimit, 1, []string{"#0 main"}},
	} {
		var stdout strings.Builder
		process := evaluator.Process{Args: []string{"faults", tt.arg}, Stdout: &stdout}
		status, err := program.Run(t.Context(), process, evaluator.Options{MaxSteps: 10_000})
		stopped, ok := errors.AsType[*evaluator.Error](err)
		if !ok || stopped.Reason != tt.reason || status != tt.status || stdout.String() != "before\n" {
			t.Errorf("%s: status %d, output %q, error %v", tt.arg, status, &stdout, err)
			continue
		}
		for _, part := range tt.says {
			if !strings.Contains(stopped.Report(), part) {
				t.Errorf("%s: the report lacks %q:\n%s", tt.arg, part, stopped.Report())
			}
		}
	}
}

type writerFunc func([]byte) (int, error)

func (f writerFunc) Write(p []byte) (int, error) { return f(p) }

func TestRunCanBeStoppedFromOutside(t *testing.T) {
	program := parse(t, `
declare i32 @putchar(i32)
define i32 @main() {
  br label %loop
loop:
  call i32 @putchar(i32 121)
  br label %loop
}`)
	broken := errors.New("broken pipe")
	process := evaluator.Process{Stdout: writerFunc(func([]byte) (int, error) { return 0, broken })}
	if _, err := program.Run(t.Context(), process, evaluator.Options{}); !errors.Is(err, broken) {
		t.Errorf("with a failing stream: %v", err)
	}
	ctx, cancel := context.WithCancel(t.Context())
	defer cancel()
	process.Stdout = writerFunc(func(p []byte) (int, error) { cancel(); return len(p), nil })
	if _, err := program.Run(ctx, process, evaluator.Options{}); !errors.Is(err, context.Canceled) {
		t.Errorf("with a cancelled context: %v", err)
	}
}
