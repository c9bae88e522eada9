package ir_test

import (
	"fmt"
	"os"
	"path/filepath"
	"regexp"
	"strings"
	"testing"

	"github.com/globalopt/globalopt/internal/ir"
	"github.com/globalopt/globalopt/internal/testutil/oracle"
)

// LLVM's constant folder gives each size, and each alignment as the offset after one byte.
func TestLayoutMatchesLLVM(t *testing.T) {
	vector := func(n uint64, elem *ir.Type) *ir.Type { return &ir.Type{Kind: ir.VectorKind, Len: n, Elem: elem} }
	types := []*ir.Type{
		ir.I1, ir.Int(24), ir.I64, ir.Int(65), ir.Int(128), ir.Int(256), ir.Half, ir.Double, ir.FP80, ir.FP128, ir.Ptr,
		vector(3, ir.Float), vector(9, ir.I1), vector(2, ir.Ptr), vector(8, ir.I64), ir.ArrayOf(3, ir.Int(24)), ir.StructOf(),
		ir.StructOf(ir.I8, ir.I64, ir.I16), ir.StructOf(ir.I8, ir.StructOf(ir.Double), ir.I8),
		{Kind: ir.StructKind, Packed: true, Fields: []*ir.Type{ir.I8, ir.Int(24), ir.Ptr}},
	}
	for _, target := range []string{"x86_64-linux", "i686-linux", "aarch64-linux", "armv7-none-eabi", "wasm32", "avr", "s390x-linux"} {
		header := oracle.Run(t, "clang", "-w", "--target="+target, "-S", "-emit-llvm", "-o", "-", "-x", "c", os.DevNull)
		spec := regexp.MustCompile(`datalayout = "(.*)"`).FindSubmatch(header)
		layout, err := ir.ParseLayout(string(spec[1]))
		if err != nil {
			t.Fatal(err)
		}
		text := "target " + string(spec[0]) + "\n"
		for i, typ := range types {
			text += fmt.Sprintf("@size%d = global i16 ptrtoint (ptr getelementptr (%s, ptr null, i32 1) to i16)\n", i, typ)
			text += fmt.Sprintf("@align%d = global i16 ptrtoint (ptr getelementptr ({ i8, %s }, ptr null, i32 0, i32 1) to i16)\n", i, typ)
		}
		path := filepath.Join(t.TempDir(), "in.ll")
		if err := os.WriteFile(path, []byte(text), 0o600); err != nil {
			t.Fatal(err)
		}
		folded := strings.ReplaceAll(string(oracle.Run(t, "opt", "-S", "-passes=globalopt", path)), "local_unnamed_addr ", "")
		for i, typ := range types {
			want := fmt.Sprintf("@size%d = global i16 %d\n@align%[1]d = global i16 %[3]d\n", i, layout.Size(typ), layout.Align(typ))
			if !strings.Contains(folded, want) {
				t.Errorf("%s: LLVM does not give %s size %d and alignment %d", target, typ, layout.Size(typ), layout.Align(typ))
			}
		}
	}
}
