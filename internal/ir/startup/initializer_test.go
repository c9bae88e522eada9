package startup_test

import (
	"strings"
	"testing"

	"github.com/globalopt/globalopt/internal/ir/startup"
	"github.com/globalopt/globalopt/internal/llvm/irtext"
)

func TestInitialized(t *testing.T) {
	const (
		prelude = `@count = global i32 0
@object = global { i32, i32 } zeroinitializer
declare void @_ZN1TC1Ei(ptr, i32) unnamed_addr
declare void @_ZNSt4pairIiiEC2IiiQcl16_S_constructibleITL0__TL0_0_EEEEOT_OT0_(ptr, i32) unnamed_addr
declare void @_ZN1T3addEi(ptr, i32)
declare void @make(ptr sret({ i32, i32 }))
`
		sideEffect = "store i32 1, ptr @count\n"
	)
	for name, tt := range map[string]struct{ body, want string }{
		"a store":                     {sideEffect, "count"},
		"a store after a method":      {"call void @_ZN1T3addEi(ptr @object, i32 1)\n" + sideEffect, "count"},
		"a constructor":               {sideEffect + "call void @_ZN1TC1Ei(ptr @object, i32 1)", "object"},
		"a constrained constructor":   {sideEffect + "call void @_ZNSt4pairIiiEC2IiiQcl16_S_constructibleITL0__TL0_0_EEEEOT_OT0_(ptr @object, i32 1)", "object"},
		"a returned object":           {sideEffect + "call void @make(ptr sret({ i32, i32 }) @object)", "object"},
		"an unknown call comes last":  {sideEffect + "call void @_ZN1T3addEi(ptr @object, i32 1)", ""},
		"two variables are stored to": {"store i32 1, ptr @object\n" + sideEffect, ""},
		"beside an empty object":      {sideEffect + "ret void }\n@empty = global { i8 } zeroinitializer\ndefine void @f() {", ""},
	} {
		text := prelude + "define internal void @__cxx_global_var_init() {\n" + strings.TrimSpace(tt.body) + "\nret void\n}"
		f, err := irtext.Parse(name, []byte(text))
		if err != nil {
			t.Fatal(err)
		}
		got := ""
		if g := startup.Initialized(f.Module)[f.Module.Lookup("__cxx_global_var_init")]; g != nil {
			got = g.Name
		}
		if got != tt.want {
			t.Errorf("%s: the variable is %q, want %q", name, got, tt.want)
		}
	}
}
