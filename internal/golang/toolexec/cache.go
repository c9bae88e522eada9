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
	"github.com/globalopt/globalopt/internal/golang/schedule"
	"github.com/globalopt/globalopt/internal/golang/source"
)

// cachedPlan remembers plans by all that they are made from, because the go command links anew for
// each run of a test and whenever the output is missing. A cache that cannot be used only costs time.
func cachedPlan(ctx context.Context, packages []link.Package, target source.Target, options schedule.Options) (*link.Result, error) {
	store, key, err := openCache(packages, target, options)
	if err != nil {
		return link.Plan(ctx, packages, target, options)
	}
	result := new(link.Result)
	if data, _, err := store.GetBytes(key); err == nil && gob.NewDecoder(bytes.NewReader(data)).Decode(result) == nil {
		return result, nil
	}
	if result, err = link.Plan(ctx, packages, target, options); err != nil {
		return nil, err
	}
	if data := new(bytes.Buffer); gob.NewEncoder(data).Encode(result) == nil && store.PutBytes(key, data.Bytes()) == nil {
		_ = store.Trim()
	}
	return result, nil
}

func openCache(packages []link.Package, target source.Target, options schedule.Options) (store *cache.Cache, key cache.ActionID, err error) {
	self, err := executableID()
	if err != nil {
		return nil, key, err
	}
	summary := fmt.Appendf(nil, "%x %#v %#v\n", self, target, options)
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
