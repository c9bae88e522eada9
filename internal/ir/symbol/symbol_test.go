package symbol

import "testing"

func TestNames(t *testing.T) {
	for _, tt := range []struct{ linkage, name, short string }{
		{"plain", "plain", "plain"},
		{"_GLOBAL__sub_I_a.cpp", "_GLOBAL__sub_I_a.cpp", "_GLOBAL__sub_I_a.cpp"},
		{"_ZL5routeB5cxx11", "route", "route"},
		{"_ZN2ns5tableIiE4fillEv", "ns::table<int>::fill", "ns::table::fill"},
		{"_ZZ3getiE5cache", "get()::cache", "get()::cache"},
		{"_ZN5words5INDEX17h0123456789abcdefE", "words::INDEX", "words::INDEX"},
		{"_RNvCs1234_5words5INDEX", "words::INDEX", "words::INDEX"},
		{"\x01_start", "_start", "_start"},
		{"_Zbroken", "_Zbroken", "_Zbroken"},
	} {
		if name, short := Name(tt.linkage), Short(tt.linkage); name != tt.name || short != tt.short {
			t.Errorf("%q: got %q and %q, want %q and %q", tt.linkage, name, short, tt.name, tt.short)
		}
	}
}

func TestInText(t *testing.T) {
	for text, want := range map[string]string{
		"@getenv":                        "@getenv",
		"@__cxa_atexit and @_":           "@__cxa_atexit and @_",
		"@_ZN2ns1fEv reads @_ZN2ns1xE.":  "ns::f reads ns::x.",
		"4 bytes past @_ZL5table, at 16": "4 bytes past table, at 16",
	} {
		if got := InText(text); got != want {
			t.Errorf("InText(%q) = %q, want %q", text, got, want)
		}
	}
}
