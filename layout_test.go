package globalopt_test

import (
	"slices"
	"strings"
	"testing"

	"golang.org/x/tools/go/packages"
)

const modulePath = "github.com/globalopt/globalopt"

// layers lists the folders from the top down. A package may import its own folder and those of the
// layers below. The two languages share a layer, so neither may import the other.
var layers = [][]string{
	{"cmd", "examples"},
	{"internal/cli"},
	{"", "gopass"},
	{"evaluator"},
	{"internal/diag"},
	{"internal/llvm", "internal/golang"},
	{"internal/models"},
	{"internal/engine"},
	{"internal/ir", "fold", "memory", "report"},
	{"internal/relay", "internal/memlayout"},
}

// placeOf returns the folder that a package belongs to, and the index of its layer or -1.
func placeOf(importPath string) (folder string, layer int) {
	parts := strings.Split(strings.TrimPrefix(importPath, modulePath)+"/", "/")[1:]
	if folder = parts[0]; folder == "internal" {
		folder += "/" + parts[1]
	}
	return folder, slices.IndexFunc(layers, func(folders []string) bool { return slices.Contains(folders, folder) })
}

func TestImportsPointDown(t *testing.T) {
	all, err := packages.Load(&packages.Config{Mode: packages.NeedName | packages.NeedImports}, "./...")
	if err != nil || len(all) < len(layers) {
		t.Fatalf("%d packages: %v", len(all), err)
	}
	for _, p := range all {
		folder, layer := placeOf(p.PkgPath)
		if folder == "internal/testutil" { // only tests import it, and it may import anything
			continue
		}
		if layer < 0 {
			t.Errorf("%s is in no layer", p.PkgPath)
		}
		for imported := range p.Imports {
			if !strings.HasPrefix(imported, modulePath) {
				continue
			}
			if theirFolder, theirLayer := placeOf(imported); theirFolder != folder && theirLayer <= layer {
				t.Errorf("%s must not import %s", p.PkgPath, imported)
			}
		}
	}
}
