package globalopt_test

import (
	"slices"
	"testing"

	"github.com/globalopt/globalopt"
)

func TestAResultNamesWhatADriverCanActOn(t *testing.T) {
	result, err := globalopt.Evaluate(t.Context(), usesSensor, globalopt.Options{Keep: []string{"typo"}})
	if err != nil {
		t.Fatal(err)
	}
	if got := result.MissingFunctions(); !slices.Equal(got, []string{"sensor"}) {
		t.Errorf("missing functions: %q", got)
	}
	if got := result.UnmatchedKeep(); !slices.Equal(got, []string{"typo"}) {
		t.Errorf("unmatched patterns: %q", got)
	}
}

func TestOnlySharedEntriesMayBeAbsent(t *testing.T) {
	for _, shared := range []bool{false, true} {
		options := globalopt.Options{Entries: []string{"elsewhere"}, Build: globalopt.Build{SharedEntries: shared}}
		if _, err := globalopt.Evaluate(t.Context(), sensor, options); (err == nil) != shared {
			t.Errorf("with SharedEntries %v, the error is %v", shared, err)
		}
	}
}
