package gopass

import (
	"context"
	"fmt"
	"go/token"
	"path/filepath"
	"reflect"
	"strings"

	"golang.org/x/tools/go/analysis"
)

// Analyzer reports each initializer of a package that must run at start-up, with the reason as the
// diagnostic's category. Its result is the package's []Initializer, those that fold included.
//
// Running an initializer takes the code of every package that it calls, which a pass is not given,
// so the analyzer loads the package again from disk. It does not look at test files.
var Analyzer = &analysis.Analyzer{
	Name:       "globalopt",
	Doc:        "report package initializers that globalopt cannot run at build time",
	Run:        runAnalyzer,
	ResultType: reflect.TypeFor[[]Initializer](),
}

func runAnalyzer(pass *analysis.Pass) (any, error) {
	files, dir := map[string]*token.File{}, ""
	for _, file := range pass.Files {
		if name := pass.Fset.Position(file.Package).Filename; strings.HasSuffix(name, ".go") && !strings.HasSuffix(name, "_test.go") {
			files[name] = pass.Fset.File(file.Package)
			if !strings.HasPrefix(filepath.Base(name), "_cgo_") {
				dir = filepath.Dir(name)
			}
		}
	}
	if dir == "" {
		return []Initializer(nil), nil
	}
	list, err := Analyze(context.Background(), Options{Dir: dir}, ".")
	for _, in := range list {
		if file := files[in.Position.Filename]; in.Kept != nil && file != nil && in.Position.Offset < file.Size() {
			pass.Report(analysis.Diagnostic{
				Pos: file.Pos(in.Position.Offset), Category: in.Kept.Reason,
				Message: fmt.Sprintf("%s runs at start-up: %s", in.Name, in.Kept),
			})
		}
	}
	return list, err
}
