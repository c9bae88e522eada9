package libcxx

import (
	"encoding/binary"
	"math/bits"
)

// The multipliers of CityHash 1.0.
const (
	city0    = 0xc3a5c85c97cb3127
	city1    = 0xb492b66fbe98f273
	city2    = 0x9ae16a3b2f90404f
	city3    = 0xc949d7c7509e6557
	cityPair = 0x9ddfea08eb382d69
)

// A cityKey is the input of the variant of CityHash64 that std::hash uses on 64-bit targets.
type cityKey []byte

func (k cityKey) head(offset int) uint64 { return binary.LittleEndian.Uint64(k[offset:]) }
func (k cityKey) tail(offset int) uint64 { return k.head(len(k) - offset) }

func right(v uint64, n int) uint64 { return bits.RotateLeft64(v, -n) }
func spread(v uint64) uint64       { return v ^ v>>47 }

func combine(u, v uint64) uint64 {
	return spread((v^spread((u^v)*cityPair))*cityPair) * cityPair
}

func (k cityKey) hash() uint64 {
	n := uint64(len(k))
	switch {
	case n == 0:
		return city2
	case n < 4:
		ends, rest := uint64(k[0])|uint64(k[n/2])<<8, n+uint64(k[n-1])<<2
		return spread(ends*city2^rest*city3) * city2
	case n <= 8:
		// The shift is of 32 bits, where the published function has 64.
		return combine(n+uint64(binary.LittleEndian.Uint32(k)<<3), uint64(binary.LittleEndian.Uint32(k[n-4:])))
	case n <= 16:
		return combine(k.head(0), right(k.tail(8)+n, len(k))) ^ k.tail(8)
	case n <= 32:
		first, last := k.head(0)*city1, k.tail(8)*city2
		return combine(right(first-k.head(8), 43)+right(last, 30)+k.tail(16)*city0,
			first+right(k.head(8)^city3, 20)-last+n)
	case n <= 64:
		sum1, mix1 := k.half(k.head(0)+(n+k.tail(16))*city0, k.head(24))
		sum2, mix2 := k[n-32:].half(k.head(16)+k.tail(32), k.head(24)+k.tail(8))
		return spread(spread((sum1+mix2)*city2+(sum2+mix1)*city0)*city0+mix1) * city2
	}
	return k.long()
}

// half digests the second and third words of k.
func (k cityKey) half(start, extra uint64) (sum, mix uint64) {
	middle := start + k.head(8)
	end := middle + k.head(16)
	return end + extra, right(start+extra, 52) + right(end, 31) + right(start, 37) + right(middle, 7)
}

// block digests the first four words of k.
func (k cityKey) block(seed1, seed2 uint64) [2]uint64 {
	start := seed1 + k.head(0)
	end := start + k.head(8) + k.head(16)
	return [2]uint64{end + k.head(24), right(seed2+start+k.head(24), 21) + right(end, 44) + start}
}

// long seeds its state from the last 64 bytes, then takes every block of 64 that is not the last.
func (k cityKey) long() uint64 {
	n := uint64(len(k))
	x, y, z := k.tail(40), k.tail(16)+k.tail(56), combine(k.tail(48)+n, k.tail(24))
	low, high := k[n-64:].block(n, z), k[n-32:].block(y+city1, x)
	x = x*city1 + k.head(0)
	for ; len(k) > 64; k = k[64:] {
		x, y, z = right(z+high[0], 33)*city1,
			right(y+low[1]+k.head(48), 42)*city1+low[0]+k.head(40),
			right(x+y+low[0]+k.head(8), 37)*city1^high[1]
		low, high = k.block(low[1]*city1, z+high[0]), k[32:].block(x+high[1], y+k.head(16))
	}
	return combine(combine(low[0], high[0])+spread(y)*city1+z, combine(low[1], high[1])+x)
}
