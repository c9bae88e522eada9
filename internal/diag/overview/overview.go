// Package overview merges the reports of a build, to say what start-up still does and what causes
// most of it.
//
// What kept code costs is not known at build time, so it is counted in items: a place where code
// stays, a variable that start-up sets, or a heap block that it builds.
package overview

import (
	"bytes"
	"cmp"
	"encoding/json"
	"io"
	"maps"
	"path/filepath"
	"slices"

	"github.com/globalopt/globalopt/report"
)

// An Overview is what is left of a build's start-up.
type Overview struct {
	Format       int              `json:"format"`
	Causes       []*RootCause     `json:"causes"`       // those that keep the most first
	Constructors []Constructor    `json:"constructors"` // those that still run, with the most left first
	Reports      []*report.Report `json:"reports"`      // by input
}

// A RootCause is one thing, such as a call of getenv, with all that it keeps at run time.
type RootCause struct {
	report.Root
	Remedy    string `json:"remedy,omitempty"`
	Places    []Item `json:"places,omitempty"`    // where code stays, those that are the cause itself first
	Variables []Item `json:"variables,omitempty"` // those that it keeps
}

// Items returns how much the cause keeps.
func (c *RootCause) Items() int { return len(c.Places) + len(c.Variables) }

// An Item is a place in a constructor, or a variable.
type Item struct {
	Input string          `json:"input"`
	Name  string          `json:"name"` // of the constructor or the variable
	At    report.Position `json:"at"`
}

// A Constructor is one that still runs.
type Constructor struct {
	Input         string       `json:"input"`
	Name          string       `json:"name"`
	State         report.State `json:"state"`
	Places        int          `json:"places"`
	Variables     int          `json:"variables"`
	RebuiltBlocks int          `json:"rebuiltBlocks"`
}

// Items returns how much is left of the constructor.
func (c Constructor) Items() int { return c.Places + c.Variables + c.RebuiltBlocks }

// Merge returns the overview of some reports, whatever their order.
func Merge(reports []*report.Report) *Overview {
	o := &Overview{Format: report.Format, Causes: []*RootCause{}, Constructors: []Constructor{}, Reports: withoutMerged(reports)}
	slices.SortStableFunc(o.Reports, func(a, b *report.Report) int {
		return cmp.Or(cmp.Compare(a.Input, b.Input), cmp.Compare(a.Output, b.Output))
	})
	roots := rootCauses{}
	for _, r := range o.Reports {
		o.addConstructors(r)
		roots.addPlaces(r, true)
	}
	for _, r := range o.Reports {
		roots.addPlaces(r, false)
		roots.addVariables(r)
	}
	o.Causes = slices.AppendSeq(o.Causes, maps.Values(roots))
	slices.SortFunc(o.Causes, func(a, b *RootCause) int {
		return cmp.Or(b.Items()-a.Items(), cmp.Compare(a.Reason, b.Reason), cmp.Compare(a.Detail, b.Detail))
	})
	slices.SortStableFunc(o.Constructors, func(a, b Constructor) int { return b.Items() - a.Items() })
	return o
}

// withoutMerged leaves out the files that a link has folded further, since its report has the last word.
func withoutMerged(reports []*report.Report) []*report.Report {
	isMerged := map[string]bool{}
	for _, r := range reports {
		for _, name := range r.Merged {
			isMerged[name] = true
		}
	}
	return slices.DeleteFunc(slices.Clone(reports), func(r *report.Report) bool {
		return r.Bitcode && isMerged[filepath.Base(r.Output)]
	})
}

func (o *Overview) addConstructors(r *report.Report) {
	variables := map[string]int{}
	for _, v := range r.Variables {
		if v.State != report.Folded {
			variables[v.Constructor]++
		}
	}
	for _, c := range r.Constructors {
		if c.State != report.Folded {
			o.Constructors = append(o.Constructors, Constructor{
				Input: r.Input, Name: c.Name, State: c.State,
				Places: len(c.Causes), Variables: variables[c.LinkageName], RebuiltBlocks: c.RebuiltBlocks,
			})
		}
	}
}

type rootCauses map[report.Root]*RootCause

func (roots rootCauses) of(cause *report.Cause) *RootCause {
	root := cmp.Or(cause.Root, report.Root{Reason: cause.Reason, Detail: cause.Detail})
	if roots[root] == nil {
		roots[root] = &RootCause{Root: root, Remedy: cause.Remedy}
	}
	return roots[root]
}

// addPlaces adds either the places that are a root cause themselves, or those that follow from one.
func (roots rootCauses) addPlaces(r *report.Report, areRoots bool) {
	for _, c := range r.Constructors {
		for i := range c.Causes {
			if cause := &c.Causes[i]; (cause.Root == report.Root{}) == areRoots {
				root := roots.of(cause)
				root.Places = append(root.Places, Item{r.Input, c.Name, Blame(r, cause)})
			}
		}
	}
}

func (roots rootCauses) addVariables(r *report.Report) {
	for _, v := range r.Variables {
		if v.Cause != nil {
			root := roots.of(v.Cause)
			root.Variables = append(root.Variables, Item{r.Input, v.Name, cmp.Or(v.Declared, Blame(r, v.Cause))})
		}
	}
}

// WriteJSON writes the overview as indented JSON.
func (o *Overview) WriteJSON(w io.Writer) error {
	encoder := json.NewEncoder(w)
	encoder.SetEscapeHTML(false)
	encoder.SetIndent("", "  ")
	return encoder.Encode(o)
}

// Read returns the reports in some JSON, which is one report or an overview.
func Read(text []byte) ([]*report.Report, error) {
	var saved struct{ Reports []json.RawMessage }
	if err := json.Unmarshal(text, &saved); err != nil || saved.Reports == nil {
		saved.Reports = []json.RawMessage{text} // the reader of reports has words for any fault
	}
	reports := make([]*report.Report, len(saved.Reports))
	for i, one := range saved.Reports {
		var err error
		if reports[i], err = report.ReadJSON(bytes.NewReader(one)); err != nil {
			return nil, err
		}
	}
	return reports, nil
}
