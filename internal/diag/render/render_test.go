package render

import (
	"fmt"
	"os"
	"path/filepath"
	"regexp"
	"strings"
	"testing"

	"github.com/google/go-cmp/cmp"

	"github.com/globalopt/globalopt/internal/testutil/oracle"
	"github.com/globalopt/globalopt/report"
)

const hostile = "<script>alert(1)</script>\x1b[2J\u202e\xff"

func sample(name string) *report.Report {
	at := func(file string, line, column int) report.Position {
		return report.Position{File: file, Line: line, Column: column}
	}
	cause := report.Cause{Reason: report.Locale, Detail: "@isalpha", Remedy: "do otherwise", Stack: []report.Frame{
		{Function: "std::regex::regex", IR: at("a.ll", 90, 3), Source: at("/usr/include/c++/12/regex", 500, 2)},
		{Function: "init", IR: at("a.ll", 20, 3), Source: at("a.cpp", 7, 13)},
	}}
	return &report.Report{
		Input: "a.ll", Changed: true, Steps: 5000, BytesAdded: 2048,
		Constructors: []report.Constructor{{Symbol: report.Symbol{Name: "init"}, State: report.Split, Causes: []report.Cause{cause}}},
		Variables: []report.Variable{
			{Symbol: report.Symbol{Name: "größe"}, State: report.Folded, Steps: 4000, BytesAdded: 2048},
			{Symbol: report.Symbol{Name: name}, State: report.Kept, Steps: 1000, Cause: &cause},
		},
	}
}

func line(text string) Lines { return func(report.Position) string { return text } }

func TestExplanation(t *testing.T) {
	const want = `VARIABLE  STATE   STEPS SAVED  BYTES ADDED
größe     folded        4,000      2.0 KiB
route     kept          1,000          0 B

a.cpp:7:13: remark: 'route' is set at run time: locale: @isalpha
     7 |     std::regex route("a+");
       |                ^
  in std::regex::regex at /usr/include/c++/12/regex:500:2
  called from init at a.cpp:7:13
  hint: do otherwise

a.ll: 1 constructor split; 2 variables (1 folded, 1 kept); 5,000 steps saved, 2.0 KiB of data added
`
	source := line("\tstd::regex route(\"a+\");")
	if diff := cmp.Diff(want, Style{}.Explanation(sample("route"), source)); diff != "" {
		t.Errorf("(-want +got):\n%s", diff)
	}
	colored := Style{Color: true}.Explanation(sample("route"), source)
	if plain := regexp.MustCompile("\x1b\\[[0-9;]*m").ReplaceAllString(colored, ""); plain != want || colored == want {
		t.Errorf("colour changes the text, or is missing:\n%q", colored)
	}
}

func TestSummaryShowsEachReason(t *testing.T) {
	var causes []report.Cause
	for i := range 20 {
		causes = append(causes, report.Cause{Reason: report.ExternalCall, Detail: fmt.Sprint("@f", i), Remedy: "use --with"})
	}
	causes = append(causes, report.Cause{Reason: report.Libm, Detail: "@sin", Remedy: "use --math"})
	const want = `a.ll: 1 constructor kept
a.ll: external-call: @f0
  hint: use --with
a.ll: libm: @sin
  hint: use --math
a.ll: external-call: @f1
a.ll: external-call: @f2
a.ll: external-call: @f3
and 16 more; globalopt explain lists them by variable
`
	r := &report.Report{Input: "a.ll", Constructors: []report.Constructor{{State: report.Kept, Causes: causes}}}
	if diff := cmp.Diff(want, Style{}.Summary(r)); diff != "" {
		t.Errorf("(-want +got):\n%s", diff)
	}
}

func TestRepeatedCausesAreOneDiagnostic(t *testing.T) {
	var causes []report.Cause
	for line := 1; line <= 3; line++ {
		stack := []report.Frame{{Function: "init", IR: report.Position{File: "a.ll", Line: line, Column: 1}}}
		causes = append(causes, report.Cause{Reason: report.ExitHandler, Detail: "@atexit", Stack: stack},
			report.Cause{Reason: report.UndefinedBehavior, Detail: "division by zero", Stack: stack})
	}
	r := &report.Report{Input: "a.ll", Constructors: []report.Constructor{{State: report.Kept, Causes: causes}}}
	got := Style{}.Explanation(r, line(""))
	if !strings.Contains(got, "a.ll:1:1: remark: code runs at start-up here and in 2 more places: exit-handler") ||
		strings.Count(got, "remark:") != 1 || strings.Count(got, "warning:") != 3 {
		t.Errorf("got:\n%s", got)
	}
}

func TestDiffShowsALateDifference(t *testing.T) {
	zeros := strings.Repeat("i32 0, ", 1000)
	got := Style{}.Diff([]report.Change{{Name: "@t", Before: zeros + "i32 5, " + zeros, After: zeros + "i32 6, " + zeros}})
	if !strings.Contains(got, "i32 5") || !strings.Contains(got, "i32 6") || len(got) > 400 {
		t.Errorf("got:\n%s", got)
	}
}

func TestControlCharactersAreSpelledOut(t *testing.T) {
	r := sample(hostile)
	r.Input, r.Constructors[0].Causes[0].Detail = hostile, hostile
	var page strings.Builder
	if err := HTML(&page, r, line(hostile)); err != nil {
		t.Fatal(err)
	}
	var s Style
	for _, text := range []string{
		s.Summary(r), s.Explanation(r, line(hostile)), s.Diff([]report.Change{{Name: hostile, Before: hostile, After: hostile}}), s.Warning(hostile), page.String(),
	} {
		if strings.ContainsAny(text, "\x1b\u202e\ufffd") || !strings.Contains(text, `\1B[2J\E2\80\AE\FF`) {
			t.Errorf("got %q", text)
		}
	}
}

func TestPrintableLinesKeepsTheLayout(t *testing.T) {
	if got, want := PrintableLines("a\r\n\tb\rc\a\n"), "a\n\tb\\0Dc\\07\n"; got != want {
		t.Errorf("got %q, want %q", got, want)
	}
}

func TestPageSaysHowToAvoidRebuilding(t *testing.T) {
	for blocks, want := range []bool{false, true} {
		r := sample("route")
		r.Constructors[0].RebuiltBlocks = blocks
		var page strings.Builder
		if err := HTML(&page, r, line("")); err != nil || strings.Contains(page.String(), "--heap=static") != want {
			t.Errorf("with %d blocks: %v\n%s", blocks, err, &page)
		}
	}
}

func TestPageInABrowser(t *testing.T) {
	var page strings.Builder
	if err := HTML(&page, sample(hostile), line(hostile)); err != nil {
		t.Fatal(err)
	}
	if outside := regexp.MustCompile(`src=|href=|url\(|@import`).FindString(page.String()); outside != "" {
		t.Errorf("the page is not self-contained: it has %s", outside)
	}

	// The page forbids scripts, so a frame around it does the measuring.
	const probe = `<iframe src="page.html" width="1000" onload="
		const page = this.contentDocument, bars = page.querySelectorAll('.bar');
		document.title = 'scripts ' + page.scripts.length + ', bars ' + bars.length +
			', ratio ' + Math.round(bars[0].offsetWidth / bars[1].offsetWidth)"></iframe>`
	dir := t.TempDir()
	for name, text := range map[string]string{"page.html": page.String(), "probe.html": probe} {
		if err := os.WriteFile(filepath.Join(dir, name), []byte(text), 0o666); err != nil {
			t.Fatal(err)
		}
	}
	args := []string{
		"--headless", "--disable-gpu", "--disable-quic", "--no-first-run", "--disable-background-networking",
		"--disable-component-update", "--disable-sync", "--host-resolver-rules=MAP * ~NOTFOUND",
		"--allow-file-access-from-files", "--user-data-dir=" + filepath.Join(dir, "profile"), "--dump-dom",
	}
	if os.Geteuid() == 0 {
		args = append(args, "--no-sandbox") // Chromium does not start as root without it
	}
	dom := oracle.Run(t, "chromium", append(args, "file://"+filepath.Join(dir, "probe.html"))...)
	if want := "<title>scripts 0, bars 3, ratio 4</title>"; !strings.Contains(string(dom), want) {
		t.Errorf("want %s in:\n%s", want, dom)
	}
}
