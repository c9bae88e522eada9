package launcher

import (
	"os"
	"os/exec"
	"slices"
	"testing"

	"github.com/globalopt/globalopt/internal/testutil/oracle"
)

// llvm-ar writes each form, and reads the copy back.
func TestArchiveWithout(t *testing.T) {
	tool := oracle.Tool(t, "llvm-ar")
	t.Chdir(t.TempDir())
	ar := func(args ...string) string {
		out, err := exec.Command(tool, args...).CombinedOutput()
		if err != nil {
			t.Fatalf("llvm-ar %v: %v\n%s", args, err, out)
		}
		return string(out)
	}
	names := []string{"odd.o", "dropped.o", "a name that needs the table.o"}
	for _, name := range names {
		if err := os.WriteFile(name, []byte("<"+name+">"), 0o666); err != nil {
			t.Fatal(err)
		}
	}
	for _, form := range []string{"--format=gnu", "--format=bsd", "--thin"} {
		path := "lib" + form + ".a"
		ar(slices.Concat([]string{form, "rc", path}, names)...)
		data, err := os.ReadFile(path)
		if err != nil {
			t.Fatal(err)
		}
		members, err := readArchive(data)
		if err != nil || len(members) != len(names) {
			t.Fatalf("%s: %d members: %v", form, len(members), err)
		}
		without, err := archiveWithout(path, []int{members[1].offset})
		if err == nil {
			err = os.WriteFile("copy.a", without, 0o666)
		}
		if err != nil {
			t.Fatal(err)
		}
		const want = "odd.o\na name that needs the table.o\n<odd.o><a name that needs the table.o>"
		if got := ar("t", "copy.a") + ar("p", "copy.a"); got != want {
			t.Errorf("%s: the copy holds %q, want %q", form, got, want)
		}
		for end := range data { // an archive that is cut short must not cause a panic
			_, _ = readArchive(data[:end])
		}
	}
}
