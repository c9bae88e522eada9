// A package may give predeclared names other meanings.
package main

import (
	"fmt"
	"strings"
)

func any(list ...string) bool { return strings.Join(list, "") != "" }

var found = any("", "x")

func main() { fmt.Println(found) }
