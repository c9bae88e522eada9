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
		c := cutter{from: pkg.unit.Text(i), comments: pkg.Comments[i], File: source.File{Name: unit.Files[i].Name, Text: buffer[:0]}}
		for ; len(nodes) > 0 && int(nodes[0].File) == i; nodes = nodes[1:] {
			c.cut(&nodes[0])
		}
		c.copyTo(int32(len(c.from)))
		buffer, c.Text = c.Text, bytes.Clone(bytes.TrimRight(c.Text, "\n"))
		unit.Files[i] = c.File
	}
	return &unit
}

// A cutter copies one file.
type cutter struct {
	source.File
	from     []byte
	comments []int32 // that are yet to come; see [Index.Comments]
	done     int32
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
	case n.pkg.unit.IsRuntime() && n.Body != span{}: // see [source.Unit.IsRuntime]
		c.replace(n.Body, ";")
	case n.CanWait:
		c.copyTo(n.NameAt)
		c.Postponed = append(c.Postponed, len(c.Text))
	default:
		for _, t := range n.Tables {
			c.copyTo(t.Elements.From)
			c.Tables = append(c.Tables, source.Table{Offset: len(c.Text) - len("{"), Bytes: t.Bytes})
			c.replace(t.Elements, t.StandIn)
		}
	}
}

// copyTo leaves out comments, which are a quarter of the text.
func (c *cutter) copyTo(end int32) {
	for ; len(c.comments) > 0 && c.comments[0] < end; c.comments = c.comments[2:] {
		if from := c.comments[0]; from >= c.done {
			c.Text, c.done = append(c.Text, c.from[c.done:from]...), from
			c.skipTo(c.comments[1])
		}
	}
	c.Text, c.done = append(c.Text, c.from[c.done:end]...), end
}

// skipTo keeps the lines that follow in their places.
func (c *cutter) skipTo(end int32) {
	for range bytes.Count(c.from[c.done:end], []byte("\n")) {
		c.Text = append(c.Text, '\n')
	}
	c.done = end
}

func (c *cutter) replace(s span, text string) {
	c.copyTo(s.From)
	c.Text = append(c.Text, text...)
	c.skipTo(s.End)
}
