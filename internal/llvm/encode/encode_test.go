package encode_test

import (
	"bytes"
	"debug/elf"
	"fmt"
	"math/rand/v2"
	"os"
	"path/filepath"
	"strings"
	"testing"

	"github.com/globalopt/globalopt/internal/ir"
	"github.com/globalopt/globalopt/internal/llvm/encode"
	"github.com/globalopt/globalopt/internal/llvm/irtext"
	"github.com/globalopt/globalopt/internal/llvm/plan"
	"github.com/globalopt/globalopt/internal/testutil/oracle"
)

func parse(t testing.TB, text string) *irtext.File {
	t.Helper()
	f, err := irtext.Parse("in.ll", []byte(text))
	if err != nil {
		t.Fatal(err)
	}
	return f
}

func TestConstant(t *testing.T) {
	const none = -1
	for _, tt := range []struct {
		typ     string
		at      uint64
		bytes   string
		pointer int // where a pointer to @t+2 lies
		want    string
	}{
		{"{ i8, i32 }", 0, "\x01\x00\x00\x00\x02", none, "{ i8, i32 } { i8 1, i32 2 }"},
		{"{ i8, i32 }", 1, "\x07", none, `[8 x i8] c"\00\07\00\00\00\00\00\00"`}, // data in padding
		{"i1", 0, "\x02", none, `[1 x i8] c"\02"`},
		{"{ [3 x i8], [9 x i16] }", 0, "hi", none, `{ [3 x i8], [9 x i16] } { [3 x i8] c"hi\00", [9 x i16] zeroinitializer }`},
		{"ptr", 0, "\x10", none, "ptr inttoptr (i64 16 to ptr)"},
		{"i64", 0, "", 0, "i64 ptrtoint (ptr getelementptr (i8, ptr @t, i64 2) to i64)"},
		{"double", 0, "", 0, "ptr getelementptr (i8, ptr @t, i64 2)"},
		{"[10 x i8]", 0, "a", 1, `<{ [1 x i8], ptr, [1 x i8] }> <{ [1 x i8] c"a", ptr getelementptr (i8, ptr @t, i64 2), [1 x i8] zeroinitializer }>`},
		{"[1073741824 x i8]", 1 << 29, "x", none,
			`<{ [536870912 x i8], [1 x i8], [536870911 x i8] }> <{ [536870912 x i8] zeroinitializer, [1 x i8] c"x", [536870911 x i8] zeroinitializer }>`},
	} {
		m := parse(t, "@t = global i32 0\n@g = global "+tt.typ+" undef").Module
		g := m.Lookup("g")
		image := &plan.Image{Size: m.Layout.Size(g.Content), Chunks: []plan.Chunk{{Offset: tt.at, Bytes: []byte(tt.bytes)}}}
		if tt.pointer != none {
			image.Relocs = []plan.Reloc{{Offset: uint64(tt.pointer), Size: 8, Target: m.Lookup("t"), Addend: 2}}
		}
		v := encode.Constant(m, g.Content, image)
		if got := v.Type().String() + " " + irtext.FormatConstant(m, v); got != tt.want {
			t.Errorf("%s:\n got %s\nwant %s", tt.typ, got, tt.want)
		}
	}
}

func randomType(random *rand.Rand, leaves []string, depth int) string {
	switch n := random.IntN(6); {
	case depth == 0 || n == 0:
		return leaves[random.IntN(len(leaves))]
	case n < 3:
		return fmt.Sprintf("[%d x %s]", 1+random.IntN(12), randomType(random, leaves, depth-1))
	default:
		body := "{" + randomType(random, leaves, depth-1) + ", " + randomType(random, leaves, depth-1) + "}"
		if n == 3 {
			return "<" + body + ">"
		}
		return body
	}
}

// randomImage scatters a few chunks, so that some images fit their types and some do not.
func randomImage(random *rand.Rand, size uint64) (*plan.Image, []byte) {
	image, flat := &plan.Image{Size: size}, make([]byte, size)
	for at := random.Uint64N(size); at < size; at += random.Uint64N(size) {
		chunk := flat[at:min(size, at+1+random.Uint64N(9))]
		for i := range chunk {
			chunk[i] = byte(random.Uint32() >> random.IntN(40))
		}
		image.Chunks = append(image.Chunks, plan.Chunk{Offset: at, Bytes: chunk})
		at += uint64(len(chunk))
	}
	return image, flat
}

// The code generator says what bytes a constant stands for.
func TestConstantsAssembleToTheirImages(t *testing.T) {
	for target, extra := range map[string]string{
		"x86_64-linux-gnu": "x86_fp80", "i686-linux-gnu": "x86_fp80", "aarch64-linux-gnu": "bfloat", "armv7-none-eabi": "half",
		"powerpc64-linux-gnu": "ppc_fp128", "powerpc64le-linux-gnu": "ppc_fp128", "mips-linux-gnu": "i128", "avr": "ptr addrspace(1)",
	} {
		t.Run(target, func(t *testing.T) {
			t.Parallel()
			random := rand.New(rand.NewPCG(3, 4))
			leaves := []string{"i1", "i8", "i16", "i24", "i32", "i64", "i77", "float", "double", "fp128", "ptr", "<3 x i16>", "<2 x float>", extra, extra}
			text := string(oracle.Run(t, "clang", "-w", "--target="+target, "-S", "-emit-llvm", "-xc", os.DevNull, "-o", "-"))
			for i := range 300 {
				text += fmt.Sprintf("@g%d = global %s zeroinitializer, section \"s%[1]d\"\n", i, randomType(random, leaves, i%4))
			}
			f := parse(t, text)
			edit, want := f.Edit(), map[string][]byte{}
			for _, g := range f.Module.Globals {
				image, flat := randomImage(random, f.Module.Layout.Size(g.Content))
				edit.SetInit(g, encode.Constant(f.Module, g.Content, image))
				want[g.Section] = flat
			}
			object := assemble(t, edit)
			for _, g := range f.Module.Globals {
				if got, err := object.Section(g.Section).Data(); err != nil || !bytes.Equal(got, want[g.Section]) {
					t.Errorf("%s %s:\n got %x\nwant %x", g.Content, irtext.FormatConstant(f.Module, edit.Init(g)), got, want[g.Section])
				}
			}
		})
	}
}

func assemble(t *testing.T, edit *irtext.Edit) *elf.File {
	var text strings.Builder
	if _, err := edit.WriteTo(&text); err != nil {
		t.Fatal(err)
	}
	path := filepath.Join(t.TempDir(), "out.ll")
	if err := os.WriteFile(path, []byte(text.String()), 0o600); err != nil {
		t.Fatal(err)
	}
	object, err := elf.NewFile(bytes.NewReader(oracle.Run(t, "llc", "-filetype=obj", path, "-o", "-")))
	if err != nil {
		t.Fatal(err)
	}
	return object
}

func TestTableTakesNoObjectPerElement(t *testing.T) {
	m := parse(t, "@g = global [1000000 x i32] undef").Module
	image := &plan.Image{Size: 4e6, Chunks: []plan.Chunk{{Bytes: bytes.Repeat([]byte{1}, 4e6)}}}
	if _, ok := encode.Constant(m, m.Globals[0].Content, image).(*ir.Data); !ok {
		t.Error("the table is not an ir.Data")
	}
}
