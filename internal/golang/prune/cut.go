package prune

import (
	"bytes"
	"slices"
	"strings"

	"github.com/globalopt/globalopt/internal/golang/source"
)

// Units returns the units of a whole program without what it does not need. Each has the index at
// its place. If any index is nil, what that package needs is not known, and nothing is cut.
func Units(units []*source.Unit, indices []*Index) []*source.Unit {
	if slices.Contains(indices, nil) {
		return units
	}
	packages := make([]*indexed, len(units))
	for i, unit := range units {
		packages[i] = &indexed{Index: indices[i], unit: unit}
	}
	reach(packages)
	pruned := make([]*source.Unit, len(units))
	for i, pkg := range packages {
		pruned[i] = pkg.cut()
	}
	return pruned
}

func (pkg *indexed) cut() *source.Unit {
	unit, nodes := *pkg.unit, pkg.nodes
	unit.Files = slices.Clone(unit.Files)
	var buffer []byte
	for i := range unit.Files {
		c := cutter{from: pkg.unit.Text(i), File: source.File{Name: unit.Files[i].Name, Text: buffer[:0]}}
		for ; len(nodes) > 0 && int(nodes[0].File) == i; nodes = nodes[1:] {
			c.cut(&nodes[0])
		}
		c.copyTo(int32(len(c.from)))
		buffer, c.Text = c.Text, bytes.Clone(c.Text)
		unit.Files[i] = c.File
	}
	return &unit
}

// A cutter copies one file.
type cutter struct {
	source.File
	from []byte
	done int32
}

func (c *cutter) cut(n *node) {
	// Local types are numbered through the package, so the later ones need as many before them.
	localTypes := ""
	if n.LocalTypes > 0 {
		localTypes = "func _() {" + strings.Repeat("type _ struct{};", int(n.LocalTypes)) + "}"
	}
	switch {
	case n.need == nothing:
		c.replace(n.Whole, localTypes)
	case n.Kind == method && n.need == declared && n.Body != span{}:
		c.copyTo(n.NameAt)
		c.Hollow = append(c.Hollow, len(c.Text))
		c.replace(n.Body, ";"+localTypes)
	default:
		for _, t := range n.Tables {
			c.copyTo(t.Elements.From)
			c.Tables = append(c.Tables, source.Table{Offset: len(c.Text) - len("{"), Bytes: t.Bytes})
			c.replace(t.Elements, t.StandIn)
		}
	}
}

func (c *cutter) copyTo(end int32) { c.Text, c.done = append(c.Text, c.from[c.done:end]...), end }

// replace keeps the lines that follow in their places.
func (c *cutter) replace(s span, text string) {
	c.copyTo(s.From)
	c.Text, c.done = append(c.Text, text...), s.End
	for range bytes.Count(c.from[s.From:s.End], []byte("\n")) {
		c.Text = append(c.Text, '\n')
	}
}
