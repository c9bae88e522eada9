// An embed.FS is read at build time, and what points into it goes on doing so.
package main

import (
	"embed"
	"errors"
	"fmt"
	"io"
	"io/fs"
)

//go:embed data
var visible embed.FS

//go:embed all:data/_hidden
//go:embed "data/sub/*.txt"
var some embed.FS

// Neither of these variables gets the file: the first directive is another's, and the second has a tab.
var (
	//go:embed data/a.txt
	_    string
	next string
	//go:embed	data/a.txt
	tabbed string
)

var lengths = fmt.Sprint(len(next), len(tabbed))

func must[T any](v T, err error) T {
	if err != nil {
		panic(err)
	}
	return v
}

func walk(files fs.FS) (list []string) {
	must(0, fs.WalkDir(files, ".", func(name string, entry fs.DirEntry, err error) error {
		if list = append(list, name); !entry.IsDir() {
			text := must(fs.ReadFile(files, name))
			list = append(list, string(text[:min(len(text), 3)]))
		}
		return err
	}))
	return list
}

func halfRead(name string) fs.File {
	f := must(visible.Open(name))
	must(io.ReadFull(f, make([]byte, 2)))
	return f
}

var (
	all, chosen = walk(visible), walk(some)
	matches     = must(fs.Glob(visible, "data/*/*.txt"))
	entries     = must(visible.ReadDir("data"))
	open        = halfRead("data/a.txt")
	hashes      = fmt.Sprintf("%#v %#v", entries[0], must(visible.ReadDir("data/sub"))[1])
	copied      = must(some, nil)
	_, missing  = visible.Open("data/none")
)

func main() {
	fmt.Println(all, chosen, matches, entries, errors.Is(missing, fs.ErrNotExist), missing)
	fmt.Printf("%q %v %v\n", must(io.ReadAll(open)), walk(copied), copied == some)
	fmt.Println(hashes, lengths)
	fmt.Println(entries[0] == must(visible.ReadDir("data"))[0])
}
