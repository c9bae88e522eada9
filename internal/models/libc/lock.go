package libc

import (
	"slices"

	"github.com/globalopt/globalopt/internal/engine"
	"github.com/globalopt/globalopt/internal/engine/arith"
	"github.com/globalopt/globalopt/internal/ir"
)

// A held lock records the thread that owns it, which is known only at run time. So a lock and
// its unlocking fold together or not at all, and kept code is given only the bytes of a free lock.
// Those are the real library's.

func lockFunctions() table {
	return table{
		"pthread_mutex_init":        {takes(writes, reads), onLock(mutexInit)},
		"pthread_mutex_destroy":     {takes(writes), onLock(mutexDestroy)},
		"pthread_mutex_lock":        {takes(writes), onLock(blocking(lockCall.lockMutex))},
		"pthread_mutex_trylock":     {takes(writes), onLock(trying(lockCall.lockMutex))},
		"pthread_mutex_unlock":      {takes(writes), onLock(mutexUnlock)},
		"pthread_mutexattr_init":    {takes(writes), onLock(func(c lockCall) { c.setMutexAttribute(normalMutex) })},
		"pthread_mutexattr_settype": {takes(writes, ignores), onLock(mutexattrSettype)},
		"pthread_mutexattr_destroy": {takes(reads), onLock(mutexattrDestroy)},

		"pthread_rwlock_init":      {takes(writes, reads), onLock(func(c lockCall) { c.initLock(c.needLockLayout(glibc | musl).rwlockSize) })},
		"pthread_rwlock_destroy":   {takes(writes), onLock(func(c lockCall) { c.rwlockState(); c.ReturnUint(0) })},
		"pthread_rwlock_rdlock":    {takes(writes), onLock(blocking(lockCall.lockForReading))},
		"pthread_rwlock_tryrdlock": {takes(writes), onLock(trying(lockCall.lockForReading))},
		"pthread_rwlock_wrlock":    {takes(writes), onLock(blocking(lockCall.lockForWriting))},
		"pthread_rwlock_trywrlock": {takes(writes), onLock(trying(lockCall.lockForWriting))},
		"pthread_rwlock_unlock":    {takes(writes), onLock(rwlockUnlock)},

		"pthread_cond_init":      {takes(escapes, reads), onLock(func(c lockCall) { c.initLock(conditionSize) })},
		"pthread_cond_signal":    {takes(escapes), onLock(wakeNobody)},
		"pthread_cond_broadcast": {takes(escapes), onLock(wakeNobody)},
		"pthread_once":           {takes(escapes, escapes), onLock(once)},
		"call_once":              {takes(escapes, escapes), onLock(once)},
	}
}

// A lockCall is a call whose first argument is a lock, or its attributes.
type lockCall struct{ call }

func onLock(eval func(lockCall)) func(call) { return func(c call) { eval(lockCall{c}) } }

// Where a mutex has its words. musl's has its kind first, then its lock word.
const (
	mutexLock, mutexDepth        = 0, 4
	muslMutexKind, muslMutexLock = 0, 4

	normalMutex, recursiveMutex, adaptiveMutex = 0, 1, 3
	noElision                                  = 0x200 // set when the normal kind is asked for by name

	conditionSize = 48
)

// A lockLayout is what differs between processors. The sizes are musl's too, and the offsets glibc's alone.
type lockLayout struct{ mutexSize, mutexKind, rwlockSize, rwlockKind uint64 }

// needLockLayout refuses the call unless the library is one of those given, on a processor that is known.
func (c lockCall) needLockLayout(known flavor) lockLayout {
	layout := lockLayout{mutexSize: 40, mutexKind: 16, rwlockSize: 56, rwlockKind: 48}
	switch wide := c.pointerSize == 8; {
	case wide && arith.IsAArch64(c.arch) && c.flavor == glibc:
		layout.mutexSize = 48
	case wide && (arith.IsX8664(c.arch) || arith.IsAArch64(c.arch) || c.arch == "s390x"):
	case arith.IsARM32(c.arch), arith.IsX86(c.arch) && !arith.IsX8664(c.arch):
		layout = lockLayout{mutexSize: 24, mutexKind: 12, rwlockSize: 32, rwlockKind: 24}
	case !wide && c.process != nil:
		c.Refuse(engine.Unsupported, "@%s on a target whose locks are not known", c.Func.Name)
	default:
		known = 0
	}
	c.need(known, "the layout of its locks")
	return layout
}

func (c lockCall) word(offset uint64) uint64 { return c.LoadUint(c.Arg(0).Add(offset), 4) }
func (c lockCall) setWord(offset, n uint64)  { c.StoreUint(c.Arg(0).Add(offset), 4, n) }

// hold and unhold bracket a stretch in which a lock is held.
func (c lockCall) hold() {
	if c.process == nil {
		c.Lock(c.Arg(0))
	}
}

func (c lockCall) unhold() {
	if c.process == nil {
		c.Unlock(c.Arg(0))
	}
	c.ReturnUint(0)
}

func blocking(acquire func(lockCall) bool) func(lockCall) {
	return func(c lockCall) {
		if !acquire(c) {
			c.Refuse(engine.ExternalCall, "@%s waits for a lock that is held", c.Func.Name)
		}
		c.hold()
		c.ReturnUint(0)
	}
}

func trying(acquire func(lockCall) bool) func(lockCall) {
	return func(c lockCall) {
		if c.ReturnUint(busy); acquire(c) {
			c.hold()
			c.ReturnUint(0)
		}
	}
}

func (c lockCall) initLock(size uint64) {
	c.needLockLayout(glibc | musl)
	if !c.IsNull(c.Arg(1)) {
		c.Refuse(engine.ExternalCall, "@%s with attributes", c.Func.Name)
	}
	c.Fill(c.Arg(0), 0, size)
	c.ReturnUint(0)
}

func (c lockCall) setMutexAttribute(kind uint64) {
	c.needLockLayout(glibc)
	c.setWord(0, kind)
	c.ReturnUint(0)
}

func mutexattrDestroy(c lockCall) {
	c.needLockLayout(glibc)
	c.ReturnUint(0)
}

func mutexattrSettype(c lockCall) {
	kind := c.Uint(1)
	if kind == normalMutex {
		kind = noElision
	}
	c.checkKind(c.word(0))
	c.setMutexAttribute(c.checkKind(kind))
}

// checkKind refuses robust, shared and priority mutexes, which involve the kernel, and destroyed ones.
func (c lockCall) checkKind(kind uint64) uint64 {
	if kind&^noElision > adaptiveMutex || c.flavor == musl && kind != normalMutex && c.process == nil {
		c.Refuse(engine.ExternalCall, "@%s on a mutex of the kind %#x", c.Func.Name, kind)
	}
	return kind
}

func mutexInit(c lockCall) {
	layout := c.needLockLayout(glibc | musl)
	if c.IsNull(c.Arg(1)) {
		c.initLock(layout.mutexSize)
		return
	}
	c.needLockLayout(glibc)
	kind := c.checkKind(c.LoadUint(c.Arg(1), 4))
	c.Fill(c.Arg(0), 0, layout.mutexSize)
	c.setWord(layout.mutexKind, kind)
	c.ReturnUint(0)
}

// mutex returns a mutex's kind, and where the word is that counts how often it is locked.
func (c lockCall) mutex() (kind, counter uint64) {
	layout := c.needLockLayout(glibc | musl)
	if c.flavor == musl && c.process == nil {
		return c.checkKind(c.word(muslMutexKind)), muslMutexLock
	}
	if kind = c.checkKind(c.word(layout.mutexKind)) &^ noElision; kind == recursiveMutex {
		return kind, mutexDepth
	}
	return kind, mutexLock
}

func (c lockCall) lockMutex() bool {
	kind, counter := c.mutex()
	depth := c.word(counter)
	if depth != 0 && kind != recursiveMutex {
		return false
	}
	c.setWord(counter, depth+1)
	return true
}

func mutexUnlock(c lockCall) {
	_, counter := c.mutex()
	depth := c.word(counter)
	if depth == 0 {
		c.Refuse(engine.ExternalCall, "@%s on a mutex that is not locked", c.Func.Name)
	}
	c.setWord(counter, depth-1)
	c.unhold()
}

func mutexDestroy(c lockCall) {
	if _, counter := c.mutex(); c.word(counter) != 0 {
		c.Refuse(engine.ExternalCall, "@%s on a mutex that is locked", c.Func.Name)
	}
	if c.flavor == glibc {
		c.setWord(c.needLockLayout(glibc).mutexKind, 1<<32-1)
	}
	c.ReturnUint(0)
}

// The first word of a read-write lock counts readers above three flags. A writer leaves the lock
// in its write phase, which the word at rwlockPhase repeats.
const (
	writePhase, writeLocked, oneReader = 1, 2, 8
	rwlockPhase                        = 8
)

func (c lockCall) rwlockState() uint64 {
	if c.word(c.needLockLayout(glibc).rwlockKind) != 0 {
		c.Refuse(engine.ExternalCall, "@%s on a lock that prefers writers", c.Func.Name)
	}
	return c.word(0)
}

func (c lockCall) setRWLock(state uint64) {
	c.setWord(0, state)
	c.setWord(rwlockPhase, state&writePhase)
}

func (c lockCall) lockForReading() bool {
	state := c.rwlockState()
	if state&writeLocked == 0 {
		c.setRWLock(state&^writePhase + oneReader)
	}
	return state&writeLocked == 0
}

func (c lockCall) lockForWriting() bool {
	free := c.rwlockState()&^writePhase == 0
	if free {
		c.setRWLock(writePhase | writeLocked)
	}
	return free
}

func rwlockUnlock(c lockCall) {
	switch state := c.rwlockState(); {
	case state&writeLocked != 0:
		c.setRWLock(writePhase)
	case state >= oneReader:
		c.setRWLock(state - oneReader)
	default:
		c.undefined("the lock is not held")
	}
	c.unhold()
}

// wakeNobody signals a condition. No thread can wait on one that kept code has not seen.
func wakeNobody(c lockCall) {
	c.needLockLayout(glibc | musl)
	c.setWord(0, c.word(0))
	c.ReturnUint(0)
}

func once(c lockCall) {
	const fresh, running, done = 0, 1, 2
	c.need(glibc|musl, "the layout of its locks")
	switch c.word(0) {
	case fresh:
		if c.mayMeetThreadSanitizer() {
			c.Refuse(engine.ExternalCall, "@%s, which a link with ThreadSanitizer replaces with one whose flag has other values", c.Func.Name)
		}
		c.setWord(0, running)
		c.Invoke(c.Arg(1))
		c.setWord(0, done)
	case done:
	default:
		c.Refuse(engine.ExternalCall, "@%s waits for its own function", c.Func.Name)
	}
	c.ReturnUint(0)
}

// mayMeetThreadSanitizer reports whether the program may be linked with it, as it can be whatever this file's flags.
func (c lockCall) mayMeetThreadSanitizer() bool {
	config := c.Machine.Config
	tracksThreads := func(g *ir.Global) bool { return g.Attrs.Sanitizers&ir.TracksThreads != 0 }
	return c.process == nil && (config.AnySanitizer || slices.ContainsFunc(c.Machine.Module.Globals, tracksThreads))
}
