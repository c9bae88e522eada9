package cli

import (
	"context"
	"crypto/sha256"
	"errors"
	"fmt"
	"io/fs"
	"os"
	"path/filepath"

	"github.com/globalopt/globalopt/report"
)

// A collection is a folder with a report for each output of a build, or "" for none. No two outputs
// share a file and each file appears whole, so the jobs of a build need no lock.
type collection string

// pathFor returns the file for an output. A rebuild replaces it.
func (c collection) pathFor(output string) (string, error) {
	whole, err := filepath.Abs(output)
	digest := sha256.Sum256([]byte(whole))
	return filepath.Join(string(c), fmt.Sprintf("%.100s-%x.json", filepath.Base(output), digest[:8])), err
}

func (c collection) add(ctx context.Context, r *report.Report) error {
	path, err := c.pathFor(r.Output)
	if err := errors.Join(err, os.MkdirAll(string(c), 0o777)); err != nil {
		return err
	}
	return writeFile(ctx, path, r.WriteJSON)
}

func (c collection) remove(output string) error {
	if c == "" {
		return nil
	}
	path, err := c.pathFor(output)
	if err == nil {
		err = os.Remove(path)
	}
	if errors.Is(err, fs.ErrNotExist) {
		return nil
	}
	return err
}
