package atomicfile

import (
	"context"
	"errors"
	"io"
	"os"
	"path/filepath"
	"strings"
	"testing"
)

func TestFailureLeavesNoTrace(t *testing.T) {
	errFull := errors.New("disk full")
	for _, want := range []error{errFull, context.Canceled} {
		dir := t.TempDir()
		path := filepath.Join(dir, "out")
		if err := os.WriteFile(path, []byte("old"), 0o666); err != nil {
			t.Fatal(err)
		}
		ctx, cancel := context.WithCancel(t.Context())
		err := Write(ctx, path, func(w io.Writer) error {
			if _, err := io.WriteString(w, strings.Repeat("new", bufferSize)); err != nil || want == errFull {
				return errFull
			}
			cancel()
			return nil
		})
		cancel()
		if !errors.Is(err, want) {
			t.Errorf("got error %v, want %v", err, want)
		}
		text, _ := os.ReadFile(path)
		entries, _ := os.ReadDir(dir)
		if string(text) != "old" || len(entries) != 1 {
			t.Errorf("after %v: %d bytes in the file, %d files in the folder", want, len(text), len(entries))
		}
	}
}
