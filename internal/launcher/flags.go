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
		"-Xclang", "-Xassembler", "-Xlinker", "-Xpreprocessor", "-mllvm", "-framework", "-mthread-model",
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

// passesThrough reports whether a flag rules out folding.
func passesThrough(flag string) bool {
	switch flag {
	// The command makes no object, or reads standard input, or talks about itself.
	case "-E", "-S", "-M", "-MM", "-fsyntax-only", "-emit-ast", "-emit-pch", "--analyze", "--precompile",
		"-", "--", "-v", "-###", "--version", "--help", "-help", "-cc1", "-cc1as":
		return true
	// Counters must see start-up code run.
	case "--coverage", "-coverage", "-ftest-coverage", "-fprofile-arcs", "-fcoverage-mapping":
		return true
	}
	return hasAnyPrefix(flag, "-fprofile-generate", "-fprofile-instr-generate", "-fcs-profile-generate") ||
		// The command makes more than one object or module.
		hasAnyPrefix(flag, "-fmodule-output", "-fopenmp-targets", "--offload", "-fsycl", "-Xarch_", "-emit-llvm") ||
		// The output describes the command or its stages, and would describe ours.
		hasAnyPrefix(flag, "-MJ", "-save-temps", "--save-temps", "-ftime-trace", "-ftime-report", "-fembed-bitcode",
			"-frecord-command-line", "-frecord-gcc-switches", "-grecord-command-line", "-grecord-gcc-switches",
			"-gen-cdb-fragment-path", "-print-", "--print-", "-dump") ||
		// The other flags would not mean what this package takes them to mean.
		hasAnyPrefix(flag, "--driver-mode", "--output", "--language", "--write-", "-working-directory", "--rsp-quoting", "-ObjC")
}
