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
	"runtime/debug"

	"github.com/globalopt/globalopt/internal/cli"
)

// gcPercent suits a short run in which nearly all that is allocated stays live. On large modules
// it takes a quarter off the time, and adds an eighth to the memory.
const gcPercent = 400

func main() {
	if os.Getenv("GOGC") == "" {
		debug.SetGCPercent(gcPercent)
	}
	os.Exit(cli.Main(os.Args[1:]))
}
