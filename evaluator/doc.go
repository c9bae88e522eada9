// Package evaluator runs LLVM IR: functions on values, as a compiler does for constant expressions,
// or a whole program.
//
// It is the engine that folds start-up code, so results are bit for bit those of the module's
// target, whatever the host, and undefined behaviour is reported and never guessed at.
//
// An [Instance] is a module with a [Memory] that lasts from call to call. [Open] makes one of an
// llir module, which may be unfinished and go on growing. An instance calls functions on Go values
// and [Value] results, runs a [HostFunc] for what the module only declares, goes back to a
// [Snapshot], and commits its memory to the module. A [Stepper] goes through a call an instruction
// at a time.
//
// A [Program] is a module that never changes, from [Parse] or [FromModule]. [Program.Open] makes an
// instance of it. [Program.Call] evaluates one function and lists what changed, and [Program.Run]
// runs main with arguments and three streams; each starts from the module's initializers.
//
// # Errors
//
// Valid code that cannot be evaluated gives an [*Error], and invalid IR or unfit arguments an
// [*InputError]. The end of a context gives its own error. An operation of an instance that fails
// leaves the instance as it was.
//
// # Goroutines
//
// A Program and a Value may be shared. Different instances of a Program share nothing. An Instance,
// with its snapshots, its stepper and any llir module that it was opened on, serves one goroutine
// at a time; a call that overlaps another gets [ErrBusy].
package evaluator
