package cformat_test

import (
	"testing"

	"github.com/globalopt/globalopt/fold"
	"github.com/globalopt/globalopt/internal/models/cformat"
)

// The conversions themselves are compared with the real library in internal/models/libc.

func TestFormatsOutsideTheStandardAreRejected(t *testing.T) {
	for _, format := range []string{"%", "%5", "%m", "%Ld", "%hf", "%5%", "%lp", "%1$d %d", "%900$d", "%I64d"} {
		if _, err := cformat.ParseFormat([]byte(format)); err == nil {
			t.Errorf("ParseFormat(%q) succeeded", format)
		}
	}
}

func FuzzNumbersStayWithinTheirText(f *testing.F) {
	for _, seed := range []string{"", "-", "0x", "0x.p", "nan(", "1e+", "1e99999999999", "0x1p-99999999999", "infinit"} {
		f.Add([]byte(seed))
	}
	f.Fuzz(func(t *testing.T, text []byte) {
		if end := cformat.ParseFloat(text, fold.Double).End; end > len(text) {
			t.Errorf("ParseFloat(%q) took %d bytes", text, end)
		}
		if end := cformat.ParseInt(text, 0, true).End; end > len(text) {
			t.Errorf("ParseInt(%q) took %d bytes", text, end)
		}
	})
}
