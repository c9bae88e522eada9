// Globalopt runs a program's start-up code at build time and writes the results into the
// initializers of its globals.
//
// Usage:
//
//	globalopt IN.ll -o OUT.ll
//
// Run globalopt --help for the flags and the other commands.
package main

import (
	"os"
	"runtime"

	"github.com/globalopt/globalopt/internal/cli"
)

func main() {
	// The collector waits until the heap doubles. Untouched, this takes no memory, and it spares
	// most runs every collection, which is a tenth of the time to fold a table of pointers.
	headroom := make([]byte, 16<<20)
	code := cli.Main(os.Args[1:])
	runtime.KeepAlive(headroom)
	os.Exit(code)
}
