package irtext

import (
	"fmt"
	"slices"
	"strconv"

	"github.com/globalopt/globalopt/internal/ir"
)

// A debugWriter makes the metadata that puts copied instructions in a new function's scope, as an
// inliner would.
type debugWriter struct {
	file    *File
	nodes   []string
	inlined map[[2]string]string // a location and where it is inlined, to the copy that says so
}

func newDebugWriter(f *File) debugWriter {
	return debugWriter{file: f, inlined: map[[2]string]string{}}
}

func (d *debugWriter) add(format string, args ...any) string {
	ref := "!" + strconv.Itoa(d.file.metadata.limit+len(d.nodes))
	d.nodes = append(d.nodes, ref+" = "+fmt.Sprintf(format, args...)+"\n")
	return ref
}

// subprogram returns a new scope beside the one that like names, or "" if like names none.
func (d *debugWriter) subprogram(name, like string) string {
	fields := d.file.debugNode(like).fields
	if fields["unit"] == "" {
		return ""
	}
	shared := ""
	for _, field := range []string{"file", "type", "unit"} {
		if fields[field] != "" {
			shared += ", " + field + ": " + fields[field]
		}
	}
	return d.add("distinct !DISubprogram(name: %s%s, flags: DIFlagArtificial, spFlags: DISPFlagLocalToUnit | DISPFlagDefinition)",
		Quote(name), shared)
}

// locations returns a location in subprogram for each instruction ID, or nil if subprogram is "".
func (d *debugWriter) locations(body *ir.Body, subprogram string) []string {
	if subprogram == "" {
		return nil
	}
	root := d.add("!DILocation(line: 0, scope: %s)", subprogram)
	locations := make([]string, body.Values)
	for _, b := range body.Blocks {
		for _, in := range b.Insts {
			at := root
			for _, call := range slices.Backward(in.InlinedAt) {
				at = d.inline(debugRef(call), at, 0)
			}
			locations[in.ID] = d.inline(debugRef(in), at, 0)
		}
	}
	return locations
}

func debugRef(in *ir.Inst) string {
	if in.Source == nil {
		return ""
	}
	return in.Source.Debug
}

// inline returns a copy of a location whose chain of inlined calls goes on to at.
func (d *debugWriter) inline(location, at string, depth int) string {
	key := [2]string{location, at}
	if copied, ok := d.inlined[key]; ok {
		return copied
	}
	node := d.file.debugNode(location)
	if node.kind != "DILocation" || depth > MaxNesting {
		return at
	}
	outer := d.inline(node.fields["inlinedAt"], at, depth+1)
	d.inlined[key] = d.add("!DILocation(line: %d, column: %d, scope: %s, inlinedAt: %s)",
		node.number("line"), node.number("column"), node.fields["scope"], outer)
	return d.inlined[key]
}
