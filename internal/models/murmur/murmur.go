// Package murmur computes MurmurHash2, which is behind std::hash of text in both C++ libraries.
package murmur

import (
	"encoding/binary"
	"slices"
)

// Sum32 returns the 32-bit hash of a key, as a target of the given byte order computes it.
func Sum32(key []byte, seed uint32, bigEndian bool) uint32 {
	const multiplier = 0x5bd1e995
	hash := seed ^ uint32(len(key))
	for chunk := range slices.Chunk(key, 4) {
		if word := uint32(read(chunk, 4, bigEndian)); len(chunk) == 4 {
			word *= multiplier
			hash = hash*multiplier ^ (word^word>>24)*multiplier
		} else {
			hash = (hash ^ word) * multiplier
		}
	}
	hash = (hash ^ hash>>13) * multiplier
	return hash ^ hash>>15
}

// Sum64 is [Sum32] at 64 bits.
func Sum64(key []byte, seed uint64, bigEndian bool) uint64 {
	const multiplier = 0xc6a4a7935bd1e995
	hash := seed ^ uint64(len(key))*multiplier
	for chunk := range slices.Chunk(key, 8) {
		word := read(chunk, 8, bigEndian)
		if len(chunk) == 8 {
			word *= multiplier
			word = (word ^ word>>47) * multiplier
		}
		hash = (hash ^ word) * multiplier
	}
	hash = (hash ^ hash>>47) * multiplier
	return hash ^ hash>>47
}

// read returns a chunk as a number. A whole word is loaded in the target's order, and the few bytes
// at the end of a key are little-endian everywhere.
func read(chunk []byte, width int, bigEndian bool) uint64 {
	var padded [8]byte
	copy(padded[:], chunk)
	if bigEndian && len(chunk) == width {
		slices.Reverse(padded[:width])
	}
	return binary.LittleEndian.Uint64(padded[:])
}
