package cli

import (
	"bytes"
	"errors"
	"os"
	"runtime"
	"testing"
)

func piped(t *testing.T, data []byte) *os.File {
	t.Helper()
	r, w, err := os.Pipe()
	if err != nil {
		t.Fatal(err)
	}
	t.Cleanup(func() { _ = r.Close() })
	go func() {
		_, _ = w.Write(data) // the reader may refuse the rest
		_ = w.Close()
	}()
	return r
}

func TestReadingAPipe(t *testing.T) {
	const limit = 8 << 20
	text := bytes.Repeat([]byte("; 0123456789\n"), limit/10)
	for _, size := range []int{0, limit / 128, limit/128 + 1, limit/128 + 2, limit} {
		if got, err := readAll(piped(t, text[:size]), limit); err != nil || !bytes.Equal(got, text[:size]) {
			t.Errorf("%d bytes came out as %d: %v", size, len(got), err)
		}
	}
	var before, after runtime.MemStats
	runtime.ReadMemStats(&before)
	_, err := readAll(piped(t, text[:limit+1]), limit)
	runtime.ReadMemStats(&after)
	if allocated := after.TotalAlloc - before.TotalAlloc; !errors.Is(err, errTooLarge) || allocated > limit/4 {
		t.Errorf("past the limit, %d bytes were allocated: %v", allocated, err)
	}
}
