// Package irtext reads and edits LLVM's textual IR.
//
// [Parse] indexes a file's top-level entities in one scan. A body or an initializer is parsed and
// type-checked when it is first asked for, so the cost of a module grows with the part of it that
// start-up code reaches.
//
// An [Edit] writes by splicing: every byte that it does not change comes out as it went in. Debug
// information, attributes and syntax newer than this package therefore survive.
package irtext
