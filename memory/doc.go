// Package memory models the storage that start-up code can reach.
//
// An [Object] is a run of bytes, a record of which are initialized, and the pointers stored
// among them. Objects have no addresses, because the linker has not chosen any: a pointer is a
// [Value] whose [Tag] names an object and whose bits are an offset. A tag survives any trip
// through memory, even a byte at a time.
//
// Every change after [Memory.Begin] is undone by [Memory.Rollback]. Objects are made of
// copy-on-write pages, so a large object costs only what is touched, and a rollback or a
// [Snapshot] costs only what was written. A small stack or heap object needs no page at first,
// and takes about 64 bytes and twice its size.
//
// A Memory is not safe for concurrent use.
package memory
