package fold

// An FPU is a family of floating-point units. All agree on numbers; they differ in the sign and
// payload of a NaN result.
//
// That result is [Unknown] where the family does not settle it: when the code generator may swap
// two different NaN operands, and where the work is done by a run-time library, which may be any.
type FPU uint8

// The families.
const (
	AnyFPU FPU = iota // every NaN result is unknown
	X86               // SSE, and the x87 for its own format
	ARM               // AArch64 and VFP, outside default-NaN mode
	RISCV
)

// An origin is what computes an operation, as far as NaNs can tell.
type origin uint8

const (
	ordered   origin = iota // an instruction whose operands stay in order
	swappable               // an instruction whose operands may be swapped
	library
)

// invalid returns the NaN that an operation with no numeric result makes.
func (u FPU) invalid(f Format, by origin) (Float, Status) {
	return f.NaN(0).withSign(u == X86), Invalid | Unknown.when(u == AnyFPU || by == library || f == Quad)
}

// propagate returns the result of an operation on x and y, at least one of which is a NaN.
// An operation on one operand passes it twice.
func (u FPU) propagate(x, y Float, by origin) (Float, Status) {
	status := Invalid.when(classesOf(x, y)&SignalingNaN != 0) |
		Unknown.when(u == AnyFPU || !x.Canonical() || !y.Canonical())
	if !x.Is(NaN) {
		x = y
	} else if y.Is(NaN) && x.quiet() != y.quiet() {
		var known bool
		x, known = u.choose(x, y, by)
		status |= Unknown.when(!known)
	}
	if canonical := x.format.NaN(0); u == RISCV {
		// The hardware drops payloads, but the libraries that stand in for it may not.
		return canonical, status | Unknown.when(x.quiet() != canonical)
	}
	return x.quiet(), status
}

// choose picks between two different NaNs.
func (u FPU) choose(x, y Float, by origin) (_ Float, known bool) {
	switch {
	case by == library || x.format == Quad || u == RISCV:
		return x, false
	case x.format == X87:
		if larger := x.fraction().cmp(y.fraction()); larger < 0 || larger == 0 && x.Negative() {
			return y, true
		}
		return x, true
	case u == ARM && x.Class() != y.Class():
		// Narrow formats may be widened first, which makes both quiet.
		known = x.format.Width() > 16
		if y.Is(SignalingNaN) {
			return y, known
		}
		return x, known
	}
	return x, by == ordered
}
