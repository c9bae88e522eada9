// Package atomicfile replaces files so that a reader sees the old contents or the new, never a part.
//
// It does not sync: like a compiler's output, the file can be made again after a power cut.
package atomicfile

import (
	"bufio"
	"context"
	"errors"
	"fmt"
	"io"
	"io/fs"
	"math/rand/v2"
	"os"
	"path/filepath"
)

const (
	bufferSize  = 64 << 10
	maxSymlinks = 40
)

// Write gives path the contents that write produces. If write fails or ctx ends first, the file is
// untouched. A symbolic link stays a link, an existing file keeps its permissions, and a device or
// a pipe is written in place.
func Write(ctx context.Context, path string, write func(io.Writer) error) error {
	err := replace(ctx, path, write)
	if pathErr, ok := errors.AsType[*fs.PathError](err); ok {
		// Its path may be that of the temporary file, which means nothing to the user.
		return fmt.Errorf("cannot write %s: %w", path, pathErr.Err)
	}
	return err
}

func replace(ctx context.Context, path string, write func(io.Writer) error) error {
	// Renaming needs no permission on the old file, so ask for it here.
	old, err := os.OpenFile(path, os.O_WRONLY, 0)
	if errors.Is(err, fs.ErrNotExist) {
		return writeAndRename(ctx, followLinks(path), nil, write)
	} else if err != nil {
		return err
	}
	info, err := old.Stat()
	if err == nil && !info.Mode().IsRegular() {
		return fill(old, write)
	}
	if err := errors.Join(err, old.Close()); err != nil {
		return err
	}
	return writeAndRename(ctx, followLinks(path), info, write)
}

func writeAndRename(ctx context.Context, path string, old fs.FileInfo, write func(io.Writer) error) error {
	dir, _ := filepath.Split(path)
	name := fmt.Sprintf("%s.globalopt-%016x.tmp", dir, rand.Uint64())
	temp, err := os.OpenFile(name, os.O_WRONLY|os.O_CREATE|os.O_EXCL, 0o666)
	if err != nil {
		return err
	}
	err = fill(temp, write)
	if err == nil && old != nil {
		err = os.Chmod(name, old.Mode().Perm())
	}
	if err == nil {
		err = ctx.Err()
	}
	if err == nil {
		err = os.Rename(name, path)
	}
	if err != nil {
		_ = os.Remove(name) // err says more
	}
	return err
}

// fill writes and closes f.
func fill(f *os.File, write func(io.Writer) error) error {
	return errors.Join(Buffered(f, write), f.Close())
}

// Buffered calls write with a buffer in front of w.
func Buffered(w io.Writer, write func(io.Writer) error) error {
	buffer := bufio.NewWriterSize(w, bufferSize)
	if err := write(buffer); err != nil {
		return err
	}
	return buffer.Flush()
}

// followLinks is like [filepath.EvalSymlinks], but the last target need not exist.
func followLinks(path string) string {
	for range maxSymlinks {
		target, err := os.Readlink(path)
		if err != nil {
			break
		}
		if !filepath.IsAbs(target) {
			// Join would clean away a ".." that follows a linked directory.
			dir, _ := filepath.Split(path)
			target = dir + target
		}
		path = target
	}
	return path
}
