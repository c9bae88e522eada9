package pass_test

import (
	"path/filepath"
	"regexp"
	"slices"
	"strings"
	"testing"

	"golang.org/x/tools/txtar"

	"github.com/globalopt/globalopt/internal/engine"
	"github.com/globalopt/globalopt/internal/llvm/pass"
	"github.com/globalopt/globalopt/internal/llvm/plan"
	"github.com/globalopt/globalopt/internal/testutil/oracle"
)

// TestCases runs the archives under testdata. Each holds a module, as in.ll, in.c or in.cpp, and a script:
//
//	clang FLAG…    compile the module
//	fold OPTION…   fold it; the output must verify, must not depend on layout or change if folded
//	               again, and if it has a main, must behave as the original does when linked with
//	               any other.* file
//	optimized      the output still behaves so after clang -O2
//	alone          it also behaves as the original does without the other.* files
//	outcomes …     what became of each constructor
//	reason R       one of them has this reason
//	want RE        the output matches
//	not RE         it does not
//	left RE        the residual code matches
//	gone RE        it does not
func TestCases(t *testing.T) {
	paths, err := filepath.Glob("testdata/*/*.txtar")
	if err != nil || len(paths) == 0 {
		t.Fatalf("no cases: %v", err)
	}
	for _, path := range paths {
		t.Run(strings.TrimSuffix(filepath.Base(path), ".txtar"), func(t *testing.T) {
			t.Parallel()
			archive, err := txtar.ParseFile(path)
			if err != nil {
				t.Fatal(err)
			}
			s := &script{T: t, folder: t.TempDir()}
			for _, file := range archive.Files {
				s.add(file)
			}
			for line := range strings.Lines(string(archive.Comment)) {
				if command, rest, _ := strings.Cut(strings.TrimSpace(line), " "); command != "" && command != "#" {
					s.run(command, rest)
				}
			}
		})
	}
}

type script struct {
	*testing.T
	folder, source string
	others         []string
	input, output  string
	version        string // of LLVM, as a suffix
	plan           *plan.Plan
	original       *oracle.Behaviour
}

func (s *script) add(file txtar.File) {
	switch path := write(s, s.folder, file.Name, string(file.Data)); {
	case strings.HasPrefix(file.Name, "in."):
		s.source, s.input = path, string(file.Data)
	case strings.HasPrefix(file.Name, "other."):
		oracle.Run(s, "clang", "-w", "-c", path, "-o", path+".o")
		s.others = append(s.others, path+".o")
	}
}

var residualFunction = regexp.MustCompile(`(?ms)^define [^\n]*@"?globalopt\..*?^}`)

func (s *script) run(command, rest string) {
	switch command {
	case "clang", "clang-14":
		s.version, s.original = strings.TrimPrefix(command, "clang"), nil
		flags := append(strings.Fields(rest), "--target=x86_64-linux-gnu", "-w", "-S", "-emit-llvm", "-o", "-", s.source)
		needNative(s.T)
		s.input = string(oracle.Run(s, command, flags...))
	case "fold":
		s.fold(parseOptions(s, s.folder, strings.Fields(rest)))
	case "optimized":
		if got := s.observe(s.output, s.others, "-O2"); got != *s.original {
			s.Errorf("optimized, it gives %+v, want %+v", got, *s.original)
		}
	case "alone":
		if got, want := s.observe(s.output, nil), s.observe(s.input, nil); got != want || want == *s.original {
			s.Errorf("alone, it gives %+v, want %+v, which must differ from %+v", got, want, *s.original)
		}
	case "outcomes":
		var got []string
		for _, c := range s.plan.Constructors {
			got = append(got, outcomeNames[c.Outcome])
		}
		if !slices.Equal(got, strings.Fields(rest)) {
			s.Errorf("the outcomes are %s, want %s", got, rest)
		}
	case "reason":
		if refusalFor(s.plan, engine.Reason(rest)) == nil {
			s.Errorf("no constructor has the reason %s", rest)
		}
	case "want", "not":
		s.match(s.output, rest, command == "want")
	case "left", "gone":
		s.match(strings.Join(residualFunction.FindAllString(s.output, -1), "\n"), rest, command == "left")
	default:
		s.Fatalf("unknown command %q", command)
	}
}

func (s *script) match(text, pattern string, want bool) {
	if regexp.MustCompile("(?m)"+pattern).MatchString(text) != want {
		s.Errorf("a match for `%s` is %t in:\n%s", pattern, !want, text)
	}
}

var definesMain = regexp.MustCompile(`(?m)^define .*@main\(`)

func (s *script) fold(o pass.Options) {
	s.output, s.plan = fold(s, s.source, s.input, o)
	if again, _ := fold(s, s.source, s.output, o); again != s.output {
		s.Errorf("folding again changes the module: %s", firstDifference(again, s.output))
	}
	tight, _ := fold(s, s.source, squeeze(s.input), o)
	if got, want := s.canonical(tight), s.canonical(s.output); got != want {
		s.Errorf("with no spare white space, the module folds differently: %s", firstDifference(got, want))
	}
	if !definesMain.MatchString(s.input) {
		return
	}
	if s.original == nil {
		want := s.observe(s.input, s.others)
		if s.original = &want; want.Stdout == "" || want.ExitCode != 0 {
			s.Fatalf("the original gives %+v", want)
		}
	}
	if got := s.observe(s.output, s.others); got != *s.original {
		s.Errorf("folded with %+v, it gives %+v, want %+v", o, got, *s.original)
	}
}

// canonical has LLVM verify a module and print it its own way.
func (s *script) canonical(text string) string {
	return string(oracle.Run(s, "opt"+s.version, "-S", write(s, s.folder, "out.ll", text)))
}

var lexeme = regexp.MustCompile(`;.*|c?"[^"]*"|[-\w$.]+|\S`)

// squeeze drops comments, and all white space but a blank between two words.
func squeeze(text string) string {
	var out strings.Builder
	afterWord := false
	for _, token := range lexeme.FindAllString(text, -1) {
		if token[0] == ';' {
			continue
		}
		if afterWord && isWordByte(token[0]) {
			out.WriteByte(' ')
		}
		out.WriteString(token)
		afterWord = isWordByte(token[len(token)-1])
	}
	return out.String()
}

func isWordByte(c byte) bool { return !strings.ContainsRune(`"%@!#()[]{}<>,=*^|:+\`, rune(c)) }

// observe links the other modules first, so that their constructors run first and their comdats win.
func (s *script) observe(text string, others []string, flags ...string) oracle.Behaviour {
	needNative(s.T)
	executable := filepath.Join(s.folder, "program")
	oracle.Run(s, "clang++"+s.version, slices.Concat(others, flags, []string{"-w", write(s, s.folder, "program.ll", text), "-o", executable})...)
	return oracle.Observe(s, executable)
}
