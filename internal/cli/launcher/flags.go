package launcher

import (
	"slices"
	"strings"
)

// valueCount returns how many of the following arguments belong to a flag. The value of a flag that
// is missing here looks like a second input, and the command passes through.
func valueCount(flag string) int {
	switch flag {
	case "-o", "-x", "-D", "-U", "-I", "-F", "-B", "-L", "-l", "-T", "-u", "-z", "-G", "-MF", "-MT", "-MQ",
		"-include", "-include-pch", "-imacros", "-isystem", "-isystem-after", "-iquote", "-idirafter", "-isysroot",
		"-iframework", "-iprefix", "-iwithprefix", "-iwithprefixbefore", "-iwithsysroot", "-ivfsoverlay",
		"-cxx-isystem", "-stdlib++-isystem", "--sysroot", "--param", "--config", "-resource-dir", "-target", "-arch",
		"-Xclang", "-Xassembler", "-Xlinker", "-Xpreprocessor", "-mllvm", "-framework", "-mthread-model", "-MJ",
		"-fdebug-compilation-dir", "--serialize-diagnostics", "-serialize-diagnostics", "-index-store-path":
		return 1
	}
	return 0
}

// makesNoObject reports whether a flag asks for something other than an object from a named file.
func makesNoObject(flag string) bool {
	switch flag {
	case "-E", "-S", "-M", "-MM", "-fsyntax-only", "-emit-ast", "-emit-pch", "--analyze", "--precompile",
		"-", "-###", "--version", "--help", "-help", "-cc1", "-cc1as":
		return true
	}
	return hasAnyPrefix(flag, "-emit-llvm", "-print-", "--print-", "-dump")
}

// rulesOutFolding reports whether two stages would not do for a flag what one does.
func rulesOutFolding(flag string) bool {
	return flag == "-v" || flag == "--" || hasAnyPrefix(flag,
		// Counters must see start-up code run.
		"--coverage", "-coverage", "-ftest-coverage", "-fprofile-arcs", "-fcoverage-mapping",
		"-fprofile-generate", "-fprofile-instr-generate", "-fcs-profile-generate", "-fsanitize-coverage",
		// Nothing would relocate an address in an initializer.
		"-fropi", "-frwpi",
		// The command makes more than one module.
		"-fmodule-output", "-fopenmp-targets", "--offload", "-fsycl", "-Xarch_",
		// The output describes the command or its stages, and would describe ours.
		"-MJ", "-save-temps", "--save-temps", "-ftime-trace", "-ftime-report", "-fembed-bitcode", "-gen-cdb-fragment-path",
		"-frecord-command-line", "-frecord-gcc-switches", "-grecord-command-line", "-grecord-gcc-switches",
		// The other arguments would not mean what this package takes them to mean.
		"--driver-mode", "--output", "--language", "--write-", "-working-directory", "--rsp-quoting", "-ObjC",
	)
}

// namesFileAfterObject reports whether a flag makes the driver derive a name from the object's.
func namesFileAfterObject(flag string) bool {
	return hasAnyPrefix(flag, "-gsplit-dwarf", "-gcodeview", "-fstack-usage", "-fsave-optimization-record", "-foptimization-record")
}

// fusesAnywhere reports whether a flag lets the code generator fuse any multiplication with an addition.
func fusesAnywhere(flag string) bool {
	return flag == "-ffp-contract=fast" || flag == "-ffast-math" || flag == "-Ofast" || flag == "-ffp-model=fast"
}

// rulesOutRelinking reports whether a link of the merged module would not do for a flag of lld's
// what the plain link does.
func rulesOutRelinking(flag string) bool {
	name, isFlag := strings.CutPrefix(flag, "-")
	name = strings.TrimPrefix(name, "-")
	return isFlag && (slices.Contains([]string{"r", "i", "relocatable", "t", "v", "V", "version", "y", "plugin-opt"}, name) || hasAnyPrefix(name,
		// A name would not mean what the merged module takes it to mean.
		"wrap", "defsym", "remap-inputs", "chroot",
		// The output describes the inputs or the stages, and would describe ours.
		"trace", "why-", "cref", "print-archive-stats", "reproduce", "verbose", "time-trace", "save-temps", "plugin-opt=save-temps",
		// There is no program, or not the usual optimizer.
		"help", "lto-emit-", "plugin-opt=emit-", "lto=", "lto-newpm-passes", "thinlto-index-only", "plugin-opt=thinlto-index-only",
	))
}

// The rest of this file concerns the flags of "clang -cc1", which the driver derives from the user's.

// emitsCode reports whether a flag asks for an object, bitcode or assembly.
func emitsCode(flag string) bool {
	return flag == "-emit-obj" || flag == "-emit-llvm-bc" || flag == "-S"
}

// reachesBackEndAsLanguageOption reports whether the code generator learns of a flag from clang's
// language options. IR does not record those, and clang does not read them when its input is IR.
func reachesBackEndAsLanguageOption(flag string) bool {
	switch flag {
	case "-ffp-contract=fast", "-ffast-math", "-funsafe-math-optimizations", "-menable-unsafe-fp-math",
		"-ffinite-math-only", "-menable-no-infs", "-menable-no-nans", "-fapprox-func", "-fno-signed-zeros",
		"-mthread-model", "-mabi=vec-extabi", "-mignore-xcoff-visibility":
		return true
	}
	return hasAnyPrefix(flag, "-exception-model", "-falloc-token")
}

// showsInventedNames reports whether a flag fills the object with names that LLVM makes up. Those
// come out differently after a detour through IR, though the code is the same. Bitcode for -flto has
// them too, but its link discards them, whereas ThinLTO's names symbols after a hash of the bytes.
func showsInventedNames(flag string) bool {
	return hasAnyPrefix(flag, "-flto=thin", "-funified-lto", "-ffat-lto-objects", "-fsanitize=")
}

// watchesUnmarked reports whether a flag turns on a sanitizer that must see start-up code run, and
// that leaves no mark in the IR for the fold to go by.
func watchesUnmarked(flag string) bool {
	list, ok := strings.CutPrefix(flag, "-fsanitize=")
	return ok && slices.ContainsFunc(strings.Split(list, ","), func(name string) bool { return name == "leak" || name == "dataflow" })
}

// readsMoreSource reports whether a flag adds to the source file, and how many values follow it.
func readsMoreSource(flag string) (values int, ok bool) {
	switch flag {
	case "-include", "-include-pch", "-imacros":
		return 1, true
	}
	return 0, strings.HasPrefix(flag, "-fmodule-file=")
}

// The flags that name a file which one stage writes beside its output.
var (
	frontEndFiles = []string{"-dependency-file", "-serialize-diagnostic-file", "-header-include-file", "-index-store-path"}
	backEndFiles  = []string{"-opt-record-file"}
)
