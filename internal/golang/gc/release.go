// Package gc holds what globalopt knows of the Go toolchain: how its compiler names, lays out and
// inlines things, how its runtime allocates, and the private names in its standard library. Package
// goobj, below it, has the format of its object files.
//
// The language leaves all of this open, so each file must be checked against the toolchain's source
// before a [Release] is added. No other package tells one release from another.
package gc

import (
	"fmt"
	"go/version"
	"slices"
	"strings"
)

// A Release is a version of the toolchain, such as "go1.26".
type Release string

// The releases that this package describes.
const (
	go126 Release = "go1.26"
	go127 Release = "go1.27"
)

// ParseRelease returns the release that a value of GOVERSION belongs to, if this package describes it.
func ParseRelease(goversion string) (Release, error) {
	if r := releaseOf(goversion); r == go126 || r == go127 {
		return r, nil
	}
	return "", fmt.Errorf("globalopt is tested with %s and %s, and this is %s", go126, go127, goversion)
}

func releaseOf(goversion string) Release {
	name, _, _ := strings.Cut(goversion, " ")
	return Release(version.Lang(name))
}

// IsLinkname reports whether a directive gives a declaration another symbol, or lets others use its own.
func IsLinkname(directive string) bool {
	return directive == "//go:linkname" || directive == "//go:linknamestd"
}

// MayAlterCode reports whether the values of the compiler's -d flag, or GOEXPERIMENT, may change what a
// program computes, as loopvar does. The go command itself sets only the two that add checks.
func MayAlterCode(debug []string, experiments string) bool {
	for setting := range strings.SplitSeq(strings.Join(debug, ","), ",") {
		if name, _, _ := strings.Cut(setting, "="); name != "" && name != "checkptr" && name != "libfuzzer" {
			return true
		}
	}
	return slices.Contains(strings.Split(experiments, ","), "loopvar")
}
