package report_test

import (
	"bytes"
	"os"
	"strings"
	"testing"

	"github.com/google/go-cmp/cmp"

	"github.com/globalopt/globalopt/report"
)

// everyField sets each field of format 1.
func everyField() *report.Report {
	cause := report.Cause{
		Reason:      report.UndefinedBehavior,
		Detail:      "store past the end of table<int>",
		Remedy:      "fix it",
		Instruction: "store i32 1, ptr %p",
		Stack: []report.Frame{{
			Function: "fill",
			IR:       report.Position{File: "a.ll", Line: 20, Column: 3},
			Source:   report.Position{File: "a.cpp", Line: 7, Column: 12},
		}},
		Omitted: 4,
	}
	return &report.Report{
		Format: 1, Input: "a.ll", Target: "x86_64-pc-linux-gnu", Changed: true, Steps: 1200, BytesAdded: 1024,
		Constructors: []report.Constructor{{
			Symbol:   report.Symbol{Name: "setup", LinkageName: "_ZL5setupv"},
			Priority: 65535, State: report.Split, Steps: 1200, Written: []string{"_ZN2ns5tableE"},
			StaticBlocks: 1, RebuiltBlocks: 2, Causes: []report.Cause{cause},
		}},
		Variables: []report.Variable{{
			Symbol: report.Symbol{
				Name: "ns::table", LinkageName: "_ZN2ns5tableE", Declared: report.Position{File: "a.cpp", Line: 3, Column: 1},
			},
			State: report.Kept, Constructor: "_ZL5setupv", Steps: 1200, BytesAdded: 1024, Cause: &cause,
		}},
		Warnings: []report.Cause{cause},
	}
}

// Users' tools read testdata/format1.json's fields. They may be added to, and never changed.
func TestFormat1(t *testing.T) {
	golden, err := os.ReadFile("testdata/format1.json")
	if err != nil {
		t.Fatal(err)
	}
	var written bytes.Buffer
	if err := everyField().WriteJSON(&written); err != nil {
		t.Fatal(err)
	}
	if diff := cmp.Diff(string(golden), written.String()); diff != "" {
		t.Errorf("written (-want +got):\n%s", diff)
	}
	read, err := report.ReadJSON(bytes.NewReader(golden))
	if err != nil {
		t.Fatal(err)
	}
	if diff := cmp.Diff(everyField(), read); diff != "" {
		t.Errorf("read (-want +got):\n%s", diff)
	}
}

func TestReadJSONChecksTheFormat(t *testing.T) {
	for _, tt := range []struct{ text, wantError string }{
		{`{"format": 1, "addedLater": true}`, ""},
		{`{"format": 2}`, "has format 2"},
		{`{"steps": "many", "format": 2}`, "has format 2"},
		{`{"steps": "many", "format": 1}`, "not a globalopt report"},
		{`{"steps": 1}`, `no "format" field`},
		{`{"format": 1, "inp`, "not a globalopt report"},
		{``, "not a globalopt report"},
	} {
		_, err := report.ReadJSON(strings.NewReader(tt.text))
		if (err == nil) != (tt.wantError == "") || err != nil && !strings.Contains(err.Error(), tt.wantError) {
			t.Errorf("ReadJSON(%s) = %v, want error %q", tt.text, err, tt.wantError)
		}
	}
}

func TestComplete(t *testing.T) {
	for state, want := range map[report.State]bool{report.Folded: true, report.Rebuilt: false, report.Split: false, report.Kept: false} {
		r := report.Report{Constructors: []report.Constructor{{State: report.Folded}, {State: state}}}
		if got := r.Complete(); got != want {
			t.Errorf("Complete() with a %s constructor = %v", state, got)
		}
	}
}
