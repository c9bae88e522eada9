package cli

import (
	"fmt"
	"os"
	"slices"
	"sync"

	"github.com/globalopt/globalopt/internal/ir"
	"github.com/globalopt/globalopt/internal/llvm/pass"
)

// A keepCheck finds the --keep patterns that match nothing in any of a command's modules. Such a
// pattern is likely a typing mistake, which would let the code that it was meant for fold.
type keepCheck struct {
	mu        sync.Mutex
	unmatched []string
	unseen    int // modules
}

func (o *options) newKeepCheck(modules int) *keepCheck {
	return &keepCheck{unmatched: slices.Clone(o.pass.Keep), unseen: modules}
}

// see warns once it has seen every module. So it says nothing if one could not be read.
func (k *keepCheck) see(m *ir.Module) {
	k.mu.Lock()
	defer k.mu.Unlock()
	k.unmatched = slices.DeleteFunc(k.unmatched, func(pattern string) bool { return pass.Matches(pattern, m) })
	if k.unseen--; k.unseen > 0 {
		return
	}
	for _, pattern := range k.unmatched {
		note(styleFor(os.Stderr).Warning(fmt.Sprintf("--keep %q matches no function or writable variable that the input defines", pattern)))
	}
}
