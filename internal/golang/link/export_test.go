package link

import (
	"slices"

	"github.com/globalopt/globalopt/internal/golang/gc/goobj"
)

// WithoutIndex returns an archive that keeps any program which it is in from being pruned.
func WithoutIndex(archive goobj.Archive) (goobj.Archive, error) {
	s, _, err := attachedTo(archive)
	if err != nil {
		return nil, err
	}
	return Attach(slices.DeleteFunc(slices.Clone(archive), isAttached), Source{Unit: s.Unit})
}
