// Package quantity reads the numbers that budgets are given as on the command line.
package quantity

import (
	"errors"
	"math"
	"strconv"
	"strings"
)

// Unlimited is a budget that cannot run out, with room left for the sums made from it.
const Unlimited = math.MaxInt64 / 2

// A Flag holds a positive number, such as 500000, 2G, 64MiB or unlimited.
type Flag struct {
	value *uint64
	base  uint64 // of the suffixes
}

// Count returns a flag whose suffixes are powers of 1000.
func Count(value *uint64) *Flag { return &Flag{value, 1000} }

// Bytes returns a flag whose suffixes are powers of 1024.
func Bytes(value *uint64) *Flag { return &Flag{value, 1024} }

const suffixes = "kMGT"

// Type names the value in a usage message.
func (q *Flag) Type() string { return "N" }

func (q *Flag) String() string {
	n, suffix := *q.value, ""
	if n == Unlimited {
		return "unlimited"
	}
	for i := 0; i < len(suffixes) && n > 0 && n%q.base == 0; i++ {
		n, suffix = n/q.base, suffixes[i:i+1]
	}
	return strconv.FormatUint(n, 10) + suffix
}

// Set parses a number with its suffix.
func (q *Flag) Set(text string) error {
	if text == "unlimited" {
		*q.value = Unlimited
		return nil
	}
	digits := strings.TrimRight(text, "kKmMgGtTiB")
	n, err := strconv.ParseUint(strings.ReplaceAll(digits, "_", ""), 10, 64)
	suffix := strings.ToUpper(text[len(digits):])
	if q.base == 1024 {
		suffix = strings.TrimSuffix(strings.TrimSuffix(suffix, "IB"), "B")
	}
	power := 0
	if suffix != "" {
		power = strings.Index(strings.ToUpper(suffixes), suffix) + 1
	}
	if err != nil || n == 0 || len(suffix) > 1 || suffix != "" && power == 0 {
		return errors.New("give a positive whole number, such as 500000 or 2G, or unlimited")
	}
	for range power {
		n = min(n, Unlimited/q.base+1) * q.base
	}
	*q.value = min(n, Unlimited)
	return nil
}
