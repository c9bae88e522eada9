package explain

import (
	"os"
	"regexp"
	"strings"
	"testing"

	"github.com/globalopt/globalopt/internal/engine"
)

// reasonsIn returns the values of the Reason constants that a Go file declares.
func reasonsIn(t *testing.T, path string) (reasons []string) {
	source, err := os.ReadFile(path)
	if err != nil {
		t.Fatal(err)
	}
	for _, match := range regexp.MustCompile(`Reason = "(.*?)"`).FindAllSubmatch(source, -1) {
		reasons = append(reasons, string(match[1]))
	}
	if len(reasons) == 0 {
		t.Fatalf("%s declares no reasons", path)
	}
	return reasons
}

func TestEveryReasonIsDocumentedAndHasARemedy(t *testing.T) {
	page, err := os.ReadFile("../../../docs/report-format.md")
	if err != nil {
		t.Fatal(err)
	}
	for _, reason := range reasonsIn(t, "../../../report/reason.go") {
		if remedy(&engine.Refusal{Reason: engine.Reason(reason)}) == "" && goRemedy(engine.Reason(reason)) == "" {
			t.Errorf("%s has no remedy", reason)
		}
		if !strings.Contains(string(page), "| `"+reason+"` |") {
			t.Errorf("%s is not in docs/report-format.md", reason)
		}
	}
}

func TestOnlyAVariableIsAdvisedToBeStatic(t *testing.T) {
	for detail, want := range map[string]bool{"@table": true, "a local of 80 bytes": false, "a heap block of 8 bytes": false} {
		if got := remedy(&engine.Refusal{Reason: engine.SharedState, Detail: detail}); strings.Contains(got, "static") != want {
			t.Errorf("the remedy for %s is %q", detail, got)
		}
	}
}
