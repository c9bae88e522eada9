package launcher

import "strings"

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

// writesSideFile reports whether a flag concerns a file that only the front end should write.
func writesSideFile(flag string) bool {
	return hasAnyPrefix(flag, "-MD", "-MMD", "-MF", "-MT", "-MQ", "-MP", "-MV", "-Wp,-M", "-index-store-path") ||
		strings.HasSuffix(flag, "-serialize-diagnostics")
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
		// Clang's back end ignores these when its input is IR.
		"-fsjlj-exceptions", "-fseh-exceptions", "-fdwarf-exceptions", "-mthread-model",
		// The other arguments would not mean what this package takes them to mean.
		"--driver-mode", "--output", "--language", "--write-", "-working-directory", "--rsp-quoting", "-ObjC",
	)
}
