// Templates that define others. Maps that they have are filled at start-up.
package main

import (
	"fmt"
	html "html/template"
	"os"
	"slices"
	text "text/template"
)

const (
	layout = `{{define "title"}}none{{end}}{{define "empty"}}kept{{end}}<h1>{{template "title" .}}</h1>{{block "body" .}}{{template "empty"}}{{end}}` + "\n"
	page   = `{{define "title"}}{{.}}{{end}}{{define "empty"}}{{end}}{{define "extra"}}!{{end}}`
)

var (
	plain   = text.Must(text.Must(text.New("layout").Parse(layout)).Parse(page))
	escaped = html.Must(html.Must(html.New("layout").Parse(layout)).New("page").Parse(page))
)

var pages = func() map[string]*html.Template {
	out := map[string]*html.Template{}
	for name, source := range map[string]string{"a": page, "b": `{{define "body"}}b{{end}}`} {
		out[name] = html.Must(html.Must(html.New(name).Parse(layout)).Parse(source))
	}
	return out
}()

// Each turn replaces what the other has defined.
var rivals = func() *text.Template { // kept: map-order
	t := text.New("rivals")
	for source := range map[string]bool{`{{define "x"}}1{{end}}{{define "y"}}1{{end}}`: true, `{{define "x"}}2{{end}}{{define "z"}}2{{end}}`: true} {
		text.Must(t.Parse(source))
	}
	return t
}()

var listed = text.Must(text.New("layout").Parse(layout)).Templates() // kept: map-order

func main() {
	fmt.Println(plain.Execute(os.Stdout, "<a>"), escaped.ExecuteTemplate(os.Stdout, "layout", "<b>"))
	fmt.Println(pages["a"].Execute(os.Stdout, "<c>"), pages["b"].Execute(os.Stdout, "<d>"))
	var names []string
	for _, t := range escaped.Templates() {
		names = append(names, t.Name())
	}
	slices.Sort(names)
	fmt.Println(names, len(rivals.Templates()), len(listed))
}
