package libc

import (
	"fmt"
	"maps"
	"os"
	"path/filepath"
	"reflect"
	"runtime"
	"slices"
	"strings"
	"testing"

	"github.com/globalopt/globalopt/internal/ir"
	"github.com/globalopt/globalopt/internal/llvm/irtext"
	"github.com/globalopt/globalopt/internal/testutil/oracle"
)

// TestParametersMatchTheHeaders checks each entry that glibc's headers declare: it has as many
// uses as parameters, and no pointer is ignored.
func TestParametersMatchTheHeaders(t *testing.T) {
	if runtime.GOOS != "linux" {
		t.Skip("the headers are glibc's")
	}
	signatures := maps.Clone(systemCalls())
	maps.Copy(signatures, selfContained())
	for name, f := range merge(foldable(), processOnly()) {
		if other, ok := signatures[name]; ok && !reflect.DeepEqual(other, f.params) {
			t.Errorf("%s is listed as %v and as %v", name, other, f.params)
		}
		signatures[name] = f.params
	}
	checked := 0
	for _, g := range declarations(t, slices.Sorted(maps.Keys(signatures))) {
		params, listed := signatures[g.Name]
		if !listed {
			continue
		}
		checked++
		if !params.fits(g.Content) {
			t.Errorf("%s has the type %s and the signature %v", g.Name, g.Content, params)
			continue
		}
		for i, param := range g.Content.Fields {
			if param.Kind == ir.PointerKind && params.fixed[i] == ignores {
				t.Errorf("parameter %d of %s is a pointer, and is listed as ignored", i+1, g.Name)
			}
		}
	}
	if checked < len(signatures)*3/4 {
		t.Errorf("the headers declare only %d of %d functions", checked, len(signatures))
	}
}

// declarations returns those of the named functions that the headers declare.
func declarations(t *testing.T, names []string) []*ir.Global {
	source := "#define _GNU_SOURCE\n"
	for header := range strings.FieldsSeq(`arpa/inet assert ctype dirent errno fcntl inttypes langinfo locale malloc pthread sched
		semaphore signal stdio stdlib string strings sys/auxv sys/random sys/resource sys/stat sys/sysinfo sys/time sys/utsname
		syslog threads time unistd wchar wctype`) {
		source += "#include <" + header + ".h>\n"
	}
	path := filepath.Join(t.TempDir(), "names.c")
	run := func(args ...string) []byte {
		if err := os.WriteFile(path, []byte(source), 0o600); err != nil {
			t.Fatal(err)
		}
		return oracle.Run(t, "clang", append(args, "-w", "-fno-builtin", "-o", "-", path)...)
	}
	headers := string(run("-E"))
	for _, name := range names {
		if strings.Contains(headers, " "+name+" (") || strings.Contains(headers, "*"+name+" (") {
			source += fmt.Sprintf("void *use_%s = %[1]s;\n", name)
		}
	}
	f, err := irtext.Parse("names.ll", run("-S", "-emit-llvm"))
	if err != nil {
		t.Fatal(err)
	}
	return f.Module.Globals
}
