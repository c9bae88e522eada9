package explain

import (
	"strings"

	"github.com/globalopt/globalopt/internal/engine"
	"github.com/globalopt/globalopt/internal/ir"
	"github.com/globalopt/globalopt/internal/llvm/plan"
)

// remedy says what would let the refused code fold.
func remedy(refusal *engine.Refusal) string {
	if inFunclets(refusal) {
		return "MSVC exception handling is not evaluated, so the function around this stays too; move this call out of it"
	}
	if seedsRustHasher(refusal) {
		return "use a BTreeMap, or a hasher with fixed keys: HashMap<K, V, BuildHasherDefault<DefaultHasher>>, made with HashMap::default()"
	}
	switch refusal.Reason {
	case engine.ExternalCall:
		return callRemedy(refusal.Detail)
	case engine.ExternalVariable:
		return "define the variable in this module, or join the modules with llvm-link and pass --whole-program"
	case engine.Interposable:
		return "make the definition static or non-weak, or pass --whole-program if this module is the whole program"
	case engine.ThreadLocal:
		return "each thread has its own copy; keep the result in an ordinary global"
	case engine.SpecialSection:
		return "move the variable to a section whose contents are loaded from the file"
	case engine.Volatile:
		return "a volatile access must happen at run time; drop volatile if this is ordinary memory"
	case engine.InlineAsm:
		return "use a builtin or plain code in place of the assembly"
	case engine.RuntimeValue:
		return "it depends on code that is kept; separate what needs that value from what does not"
	case engine.SharedState:
		if strings.HasPrefix(refusal.Detail, "a local") || strings.HasPrefix(refusal.Detail, "a heap block") {
			return "code that is kept can reach this memory; separate what needs that code from what does not"
		}
		return "code that is kept can reach this memory; make the variable static, or initialize it before that code"
	case engine.Order:
		return "make the variable const, or static and out of other files' reach; pass --runs-first if no other file's constructor can run before this one's"
	case engine.FirstUse:
		return "compute it from constants alone"
	case engine.NeedsAddress:
		return "only the linker knows addresses; hash, order or store an index instead"
	case engine.Libm:
		return "pass --math=rounded to fold it to the correctly rounded result, which may differ from libm's in the last bit"
	case engine.Locale:
		return "initialize this before any code that may call setlocale; pass --runs-first if no other file's can run first"
	case engine.Rounding:
		return "initialize this before any code that may call fesetround; pass --runs-first if no other file's can run first"
	case engine.Errno:
		return "the call reports an error through errno; check its arguments"
	case engine.ExitHandler:
		return "pass --no-exit if the program never exits, as in firmware"
	case engine.Exception:
		return "catch the exception within the initializer, before any code that is kept"
	case engine.NoReturn:
		return "the program ends during start-up; check the condition that leads here"
	case engine.UndefinedBehavior:
		return "this is a bug in the program; fix it, and the code can fold"
	case engine.Unsupported:
		return "globalopt does not evaluate this construct; move it out of the initializer"
	case engine.StepLimit:
		return "raise --max-steps, unless the loop is endless; --profile FILE shows where the steps go"
	case engine.MemoryLimit:
		return "raise --max-memory"
	case engine.DepthLimit:
		return "raise --max-memory, unless the recursion is endless"
	case engine.Growth:
		return "raise --max-growth to accept the larger file"
	case engine.RebuildCost:
		return "pass --heap=static to make the heap blocks data"
	case engine.Requested:
		if strings.HasPrefix(refusal.Detail, "@"+plan.GeneratedPrefix) {
			return "this module has been folded before; to try other flags, fold the original"
		}
		return "remove the --keep pattern or the globalopt.keep annotation"
	case engine.InternalError:
		return "this is a bug in globalopt, and the code is kept as it was; please report it to the project's " +
			"issue tracker with the input file and the output of globalopt --version"
	}
	return ""
}

func callRemedy(callee string) string {
	switch callee {
	case "@_ZNSt8ios_base4InitC1Ev":
		return "<iostream> sets up the standard streams in each file that includes it; include <ostream> or <iosfwd> if that is enough"
	case "@getenv", "@secure_getenv", "@time", "@clock", "@clock_gettime", "@gettimeofday", "@getpid", "@sysconf", "@fopen":
		return "only the running program knows the result; ask for it on first use to take the call out of start-up"
	case "@printf", "@fprintf", "@puts", "@fputs", "@putchar", "@fwrite", "@write":
		return "output must happen at run time; print after start-up"
	}
	return "if the function only computes, supply its body with --with FILE; otherwise call it after start-up"
}

// seedsRustHasher reports whether the refused code asks for the random keys of a HashMap or a HashSet.
func seedsRustHasher(refusal *engine.Refusal) bool {
	return (refusal.Reason == engine.ThreadLocal || refusal.Reason == engine.ExternalVariable) &&
		strings.Contains(refusal.Detail, "RandomState") && strings.Contains(refusal.Detail, "KEYS")
}

// inFunclets reports whether MSVC's exception handling is why the refused code, or the code around it, stays.
func inFunclets(refusal *engine.Refusal) (found bool) {
	if refusal.Reason != engine.ExternalCall && refusal.Reason != engine.Unsupported {
		return false
	}
	for _, frame := range refusal.Stack {
		ir.VisitGlobals(frame.Func.Personality, func(personality *ir.Global) {
			found = found || strings.HasPrefix(personality.Name, "__CxxFrameHandler") || personality.Name == "__C_specific_handler"
		})
	}
	return found || refusal.Detail == "@_CxxThrowException"
}
