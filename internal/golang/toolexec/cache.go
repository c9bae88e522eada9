package toolexec

import (
	"bytes"
	"context"
	"crypto/sha256"
	"encoding/gob"
	"fmt"
	"os"
	"path/filepath"

	"github.com/rogpeppe/go-internal/cache"

	"github.com/globalopt/globalopt/internal/golang/link"
	"github.com/globalopt/globalopt/internal/golang/source"
)

// cachedPlan remembers plans by all that they are made from, because the go command links anew for
// each run of a test and whenever the output is missing. A cache that cannot be used only costs time.
func cachedPlan(ctx context.Context, packages []link.Package, target source.Target) ([]link.Edit, error) {
	store, key, err := openCache(packages, target)
	if err != nil {
		return link.Plan(ctx, packages, target)
	}
	var edits []link.Edit
	if data, _, err := store.GetBytes(key); err == nil && gob.NewDecoder(bytes.NewReader(data)).Decode(&edits) == nil {
		return edits, nil
	}
	if edits, err = link.Plan(ctx, packages, target); err != nil {
		return nil, err
	}
	if data := new(bytes.Buffer); gob.NewEncoder(data).Encode(edits) == nil && store.PutBytes(key, data.Bytes()) == nil {
		_ = store.Trim()
	}
	return edits, nil
}

func openCache(packages []link.Package, target source.Target) (store *cache.Cache, key cache.ActionID, err error) {
	self, err := executableID()
	if err != nil {
		return nil, key, err
	}
	summary := fmt.Appendf(nil, "%x %#v\n", self, target)
	for _, pkg := range packages {
		for _, member := range pkg.Archive {
			summary = fmt.Appendf(summary, "%q %q %x\n", pkg.ID, member.Name, sha256.Sum256(member.Data))
		}
	}
	dir, err := os.UserCacheDir()
	if err != nil {
		return nil, key, err
	}
	dir = filepath.Join(dir, "globalopt", "go")
	if err := os.MkdirAll(dir, 0o777); err != nil {
		return nil, key, err
	}
	store, err = cache.Open(dir)
	return store, sha256.Sum256(summary), err
}
