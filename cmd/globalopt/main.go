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

	"github.com/globalopt/globalopt/internal/cli"
)

func main() { os.Exit(cli.Main(os.Args[1:])) }
