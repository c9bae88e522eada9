package startup

import (
	"fmt"
	"os"
	"path/filepath"
	"testing"

	"github.com/globalopt/globalopt/internal/llvm/irtext"
	"github.com/globalopt/globalopt/internal/testutil/oracle"
)

func TestOrderIsTheLoaders(t *testing.T) {
	text := `@late = constant [2 x ptr] [ptr @a, ptr @b], section ".init_array", align 8
@early = constant ptr @c, section ".init_array.00200"
@llvm.global_ctors = appending global [4 x { i32, ptr, ptr }] [
  { i32, ptr, ptr } { i32 65535, ptr @d, ptr null }, { i32, ptr, ptr } { i32 300, ptr @e, ptr null },
  { i32, ptr, ptr } { i32 101, ptr @f, ptr null }, { i32, ptr, ptr } { i32 300, ptr @g, ptr null }]
@llvm.global_dtors = appending global [3 x { i32, ptr, ptr }] [
  { i32, ptr, ptr } { i32 101, ptr @a, ptr null }, { i32, ptr, ptr } { i32 300, ptr @b, ptr null },
  { i32, ptr, ptr } { i32 300, ptr @c, ptr null }]
declare i32 @putchar(i32)
define i32 @main() { ret i32 0 }
`
	for _, name := range "abcdefg" {
		text += fmt.Sprintf("define void @%c() {\ncall i32 @putchar(i32 %[1]d)\nret void\n}\n", name)
	}
	source, program := filepath.Join(t.TempDir(), "in.ll"), filepath.Join(t.TempDir(), "program")
	if err := os.WriteFile(source, []byte(text), 0o600); err != nil {
		t.Fatal(err)
	}
	oracle.Run(t, "clang", "-w", source, "-o", program)

	f, err := irtext.Parse("in.ll", []byte(text))
	if err != nil {
		t.Fatal(err)
	}
	constructors, err := Constructors(f.Module)
	if err != nil {
		t.Fatal(err)
	}
	destructors, err := Destructors(f.Module)
	if err != nil {
		t.Fatal(err)
	}
	got := ""
	for _, entry := range append(constructors, destructors...) {
		got += entry.Func.Name
	}
	if want := oracle.Observe(t, program).Stdout; got != want {
		t.Errorf("order = %s, the program ran %s", got, want)
	}
}
