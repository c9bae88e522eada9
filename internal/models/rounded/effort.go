package rounded

import "github.com/globalopt/globalopt/fold"

// A Meter is told the price of work before it is done, in the engine's units of effort.
// It may panic to stop the work.
type Meter func(effort uint64)

// exactEffort is the price of looking for a rational result.
const exactEffort = 300

// effort returns the price of one approximation of fn at x.
func (c calc) effort(fn Func, x fold.Float) uint64 {
	var series uint64 // about how many are summed
	switch fn {
	case Tgamma, Lgamma:
		series = 24
	case Erf, Erfc:
		series = 12
	case Tan, Pow, Cbrt, Asin, Acos, Atan, Atan2, Asinh, Acosh, Atanh:
		series = 2
	default:
		series = 1
	}
	// The number of terms and the length of each grow with the precision.
	effort := series * uint64(c) * uint64(c+1024) / 160
	if _, exp := x.Frexp(); exp > 0 && (fn == Sin || fn == Cos || fn == Tan) {
		effort += series * uint64(exp) * uint64(exp) / (1 << 14) // to take whole turns off
	}
	return effort
}
