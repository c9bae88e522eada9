package source

import (
	"go/types"
	"slices"

	"github.com/globalopt/globalopt/internal/golang/gc"
)

// A Target is what a program is built for.
type Target struct {
	gc.Release
	Arch string // as GOARCH
	// Fuses says that the compiler may join a multiplication and an addition into one rounding.
	Fuses bool
	// LinkerSet lists the variables given to the linker's -X flag, as path.name.
	LinkerSet []string
}

// NewTarget returns the target for a release and values of GOARCH and GOAMD64.
func NewTarget(release gc.Release, goarch, goamd64 string) Target {
	separate := goarch == "386" || goarch == "wasm" || goarch == "amd64" && goamd64 < "v3"
	return Target{Release: release, Arch: goarch, Fuses: !separate}
}

// Sizes returns nil if the architecture is not known.
func (t Target) Sizes() types.Sizes { return types.SizesFor("gc", t.Arch) }

// BigEndian reports whether the target stores the most significant byte first.
func (t Target) BigEndian() bool {
	return slices.Contains([]string{"mips", "mips64", "ppc64", "s390x"}, t.Arch)
}

// PutUint fills b with the low bytes of n, in the target's order.
func (t Target) PutUint(b []byte, n uint64) {
	for i := range b {
		b[i] = byte(n >> (8 * i))
	}
	if t.BigEndian() {
		slices.Reverse(b)
	}
}
