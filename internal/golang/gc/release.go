// Package gc holds what globalopt knows of one release of the Go toolchain: how its compiler names,
// lays out and inlines things, how its runtime allocates, and the private names in its standard
// library. Package goobj, below it, has the format of its object files.
//
// The language leaves all of this open, so each file must be checked against the toolchain's source
// before [Release] changes.
package gc

import (
	"fmt"
	"go/version"
	"strings"
)

// Release is the release that this package describes.
const Release = "go1.26"

// CheckRelease returns an error unless a value of GOVERSION belongs to [Release].
func CheckRelease(goversion string) error {
	if name, _, _ := strings.Cut(goversion, " "); version.Lang(name) != Release {
		return fmt.Errorf("globalopt is tested with %s, and this is %s", Release, goversion)
	}
	return nil
}
