package toolchain

import (
	"os"
	"path/filepath"
	"strconv"
	"testing"

	"github.com/globalopt/globalopt/internal/testutil/oracle"
)

func TestRelease(t *testing.T) {
	source := filepath.Join(t.TempDir(), "a.c")
	if err := os.WriteFile(source, []byte("int x;"), 0o666); err != nil {
		t.Fatal(err)
	}
	for _, release := range []int{14, 16, 19, 22} {
		for _, flags := range [][]string{{"-S"}, {"-c"}, {"-c", "--target=arm64-apple-macos"}} {
			module := oracle.Run(t, "clang-"+strconv.Itoa(release), append(flags, "-emit-llvm", source, "-o", "-")...)
			if got := Release(module); got != release {
				t.Errorf("clang-%d %v: Release = %d", release, flags, got)
			}
			if !IsBitcode(module) {
				continue
			}
			for size := range 20 {
				if got := Release(module[:size]); got != 0 {
					t.Errorf("Release of the first %d bytes = %d", size, got)
				}
			}
		}
	}
}
