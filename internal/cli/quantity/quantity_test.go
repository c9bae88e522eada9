package quantity

import "testing"

func TestQuantity(t *testing.T) {
	for _, tt := range []struct {
		text       string
		base, want uint64 // a want of 0 is an error
	}{
		{"100000000000", 1000, 100_000_000_000},
		{"1_000", 1000, 1000},
		{"2G", 1000, 2_000_000_000},
		{"64k", 1024, 64 << 10},
		{"64MiB", 1024, 64 << 20},
		{"3GB", 1024, 3 << 30},
		{"12B", 1024, 12},
		{"unlimited", 1000, Unlimited},
		{"18446744073709551615T", 1024, Unlimited},
		{"12B", 1000, 0},
		{"1kM", 1000, 0},
		{"1i", 1024, 0},
		{"1.5G", 1000, 0},
		{"-1", 1000, 0},
		{"0", 1000, 0},
		{"", 1000, 0},
	} {
		var got, again uint64
		q := Flag{&got, tt.base}
		if err := q.Set(tt.text); got != tt.want || (err != nil) != (tt.want == 0) {
			t.Errorf("%q in base %d = %d, %v; want %d", tt.text, tt.base, got, err, tt.want)
		}
		if err := (&Flag{&again, tt.base}).Set(q.String()); got != 0 && (err != nil || again != got) {
			t.Errorf("%d prints as %s, which reads as %d, %v", got, q.String(), again, err)
		}
	}
}
