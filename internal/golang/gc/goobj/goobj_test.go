package goobj_test

import (
	"os"
	"path/filepath"
	"strings"
	"testing"

	"github.com/globalopt/globalopt/internal/golang/gc/goobj"
	"github.com/globalopt/globalopt/internal/testutil/oracle"
)

func compile(t *testing.T) []byte {
	t.Helper()
	dir := t.TempDir()
	source, archive := filepath.Join(dir, "p.go"), filepath.Join(dir, "p.a")
	if err := os.WriteFile(source, []byte("package p\n\nvar Table = []int{1}\n\nfunc F() int { return Table[0] }\n"), 0o666); err != nil {
		t.Fatal(err)
	}
	oracle.Run(t, "go", "tool", "compile", "-p", "p", "-pack", "-o", archive, source)
	data, err := os.ReadFile(archive)
	if err != nil {
		t.Fatal(err)
	}
	return data
}

// TestEdit has the toolchain's own reader list an archive that was read, extended and written.
func TestEdit(t *testing.T) {
	archive, err := goobj.ParseArchive(compile(t))
	if err != nil {
		t.Fatal(err)
	}
	member := archive.Member(goobj.CompiledMember)
	object, err := goobj.ParseObject(member.Data)
	if err != nil {
		t.Fatal(err)
	}
	file, line := "", 0
	for ref, s := range object.Definitions() {
		if s.Name == "p.F" {
			file, line = object.Start(object.Resolve(ref))
		}
	}
	if filepath.Base(file) != "p.go" || line != 5 {
		t.Errorf("F starts at %s:%d, want p.go:5", file, line)
	}
	object.Define(&goobj.Symbol{
		Header: goobj.Header{Name: "p.added", Kind: goobj.PlainData}, Size: 24, Data: make([]byte, 9),
		Relocs: []goobj.Reloc{{Size: 8, Type: goobj.Address, Target: object.Refer(&goobj.Symbol{Header: goobj.Header{Name: "q.wanted"}})}},
	})
	member.Data = object.Bytes()
	edited := filepath.Join(t.TempDir(), "edited.a")
	if err := os.WriteFile(edited, archive.Bytes(), 0o666); err != nil {
		t.Fatal(err)
	}
	listing := strings.Join(strings.Fields(string(oracle.Run(t, "go", "tool", "nm", "-size", edited))), " ")
	for _, want := range []string{"24 D p.added", "U q.wanted", "T p.F", "D p.Table"} {
		if !strings.Contains(listing, want) {
			t.Errorf("nm does not list %q:\n%s", want, listing)
		}
	}
}

func TestTruncated(t *testing.T) {
	data := compile(t)
	archive, err := goobj.ParseArchive(data)
	if err != nil {
		t.Fatal(err)
	}
	if _, err := goobj.ParseArchive(data[:len(data)-2]); err == nil {
		t.Error("a truncated archive is accepted")
	}
	object := archive.Member(goobj.CompiledMember).Data
	for size := range len(object) {
		if _, err := goobj.ParseObject(object[:size]); err == nil {
			t.Fatalf("%d of %d bytes of an object are accepted", size, len(object))
		}
	}
}
