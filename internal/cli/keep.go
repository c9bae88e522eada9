package cli

import (
	"fmt"
	"os"
	"slices"
	"sync"

	"github.com/globalopt/globalopt"
)

// A keepCheck finds the --keep patterns that match nothing in any of a command's modules. Such a
// pattern is likely a typing mistake, which would let the code that it was meant for fold.
type keepCheck struct {
	mu        sync.Mutex
	unmatched []string
	unseen    int // modules
}

func (o *options) newKeepCheck(modules int) *keepCheck {
	return &keepCheck{unmatched: slices.Clone(o.Keep), unseen: modules}
}

// see warns once it has seen every module. So it says nothing if one could not be folded.
func (k *keepCheck) see(result *globalopt.Result) {
	unmatched := result.UnmatchedKeep()
	k.mu.Lock()
	defer k.mu.Unlock()
	k.unmatched = slices.DeleteFunc(k.unmatched, func(pattern string) bool { return !slices.Contains(unmatched, pattern) })
	if k.unseen--; k.unseen > 0 {
		return
	}
	for _, pattern := range k.unmatched {
		note(styleFor(os.Stderr).Warning(fmt.Sprintf("--keep %q matches no function or writable variable that the input defines", pattern)))
	}
}
