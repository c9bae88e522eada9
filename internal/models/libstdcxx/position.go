package libstdcxx

import (
	"github.com/globalopt/globalopt/internal/engine"
	"github.com/globalopt/globalopt/internal/models/iosbase"
	"github.com/globalopt/globalopt/memory"
)

// positioner returns the members of istream that move through the text without parsing it.
func positioner(member string) func(*engine.Call, reader) {
	switch member {
	case "ignore(long, int)", "ignore(int, int)":
		return func(c *engine.Call, r reader) { r.counted(func() uint64 { return r.ignore(c.Int(1), c.Int(2)) }) }
	case "read(char*, long)", "read(char*, int)":
		return func(c *engine.Call, r reader) { r.counted(func() uint64 { return r.read(c.Arg(1), c.Int(2)) }) }
	case "unget()":
		return func(_ *engine.Call, r reader) {
			r.setState(r.state() &^ iosbase.EOFBit)
			r.counted(func() uint64 {
				get := r.in.area(getField)
				r.seek(get, get.pos-1, iosbase.BadBit)
				return 0
			})
		}
	case "seekg(std::fpos<__mbstate_t>)":
		return func(c *engine.Call, r reader) {
			if r.setState(r.state() &^ iosbase.EOFBit); r.ready(false) {
				r.seek(r.wholeArea(), c.Plain(c.Words(1)[0]), iosbase.FailBit)
			}
		}
	case "tellg()":
		return func(c *engine.Call, r reader) {
			pos := ^uint64(0)
			if r.ready(false) {
				pos = r.wholeArea().pos
			}
			c.Return(memory.Bits(pos), engine.Value{})
		}
	}
	return nil
}

// counted runs an operation if the stream is ready, and records its result for gcount.
func (r reader) counted(run func() uint64) {
	var n uint64
	if r.ready(false) {
		n = run()
	}
	r.c.StoreUint(r.count, r.c.PointerSize(), n)
}

func (r reader) ignore(limit, delimiter int64) uint64 {
	n := r.runs(unlimited, func(char byte) bool { return int64(char) != delimiter }, func([]byte) {})
	if int64(n) >= limit || delimiter < endOfFile {
		refuseByRelease(r.c, "up to its limit")
	}
	return n + bit(r.next() != endOfFile)
}

func (r reader) read(target engine.Value, wanted int64) uint64 {
	n := r.runs(uint64(max(wanted, 0)), anyChar, func(run []byte) {
		r.c.Write(target, run)
		target = target.Add(uint64(len(run)))
	})
	if int64(n) != wanted {
		r.addState(iosbase.EOFBit | iosbase.FailBit)
	}
	return n
}

// wholeArea returns the get area, extended over all that has been written.
func (r reader) wholeArea() area {
	r.in.needMode(modeIn, "reading")
	r.in.catchUp()
	return r.in.area(getField)
}

// seek moves to a position, or adds failure to the state if there is none such.
func (r reader) seek(get area, pos, failure uint64) {
	if pos > get.end {
		r.addState(failure)
	} else {
		get.pos = pos
		r.in.setArea(getField, get)
	}
}
