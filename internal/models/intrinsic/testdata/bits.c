#include "record.h"

typedef unsigned __int128 u128;
typedef int v4i __attribute__((ext_vector_type(4)));
typedef unsigned v4u __attribute__((ext_vector_type(4)));
typedef _Bool v4b __attribute__((ext_vector_type(4)));

u64 numbers[] = {0, 1, 37, -1, 0x80, 0x7fffffff, 0x80000000, 1ull << 63, 0x0123456789abcdef};
v4i vectors[] = {{1, -2, 3, 4}, {0x7fffffff, -0x7fffffff, 0, 77}};
int cells[4] = {10, 20, 30, 40};

#define WIDTHS(f, x) INT(f(x)), INT(f##l(x)), INT(f##ll(x))
#define SIZES(f, ...) INT(f##8(__VA_ARGS__)), INT(f##16(__VA_ARGS__)), INT(f##32(__VA_ARGS__)), INT(f##64(__VA_ARGS__))
#define CHECKED(T) do { \
	T r; \
	INT(__builtin_add_overflow((T)x, (T)y, &r)), INT(r); \
	INT(__builtin_sub_overflow((T)x, (T)y, &r)), INT(r); \
	INT(__builtin_mul_overflow((T)x, (T)y, &r)), INT(r); \
} while (0)

static void unary(u64 x) {
	WIDTHS(__builtin_popcount, x);
	WIDTHS(__builtin_parity, x);
	WIDTHS(__builtin_clrsb, x);
	WIDTHS(__builtin_ffs, x);
	if ((unsigned)x) {
		WIDTHS(__builtin_clz, x);
		WIDTHS(__builtin_ctz, x);
	}
	INT(__builtin_clzg((u128)x << 9, -1)), INT(__builtin_ctzg((unsigned _BitInt(200))x << 99, -1));
	INT(__builtin_popcountg((u128)x * x));
	SIZES(__builtin_bitreverse, x);
	INT(__builtin_bswap16(x)), INT(__builtin_bswap32(x)), INT(__builtin_bswap64(x));
	INT(__builtin_abs((short)x)), INT(__builtin_labs((int)x)), INT(__builtin_llabs((int)x));
}

static void binary(u64 x, u64 y) {
	SIZES(__builtin_rotateleft, x, y);
	SIZES(__builtin_rotateright, x, y);
	INT(__builtin_elementwise_fshl(x, y, x ^ y)), INT(__builtin_elementwise_fshr(x, y, x ^ y));
	INT(__builtin_elementwise_min(x, y)), INT(__builtin_elementwise_max((int)x, (int)y));
	INT((x > y) - (x < y)), INT(((int)x > (int)y) - ((int)x < (int)y));
	INT(__builtin_elementwise_add_sat(x, y)), INT(__builtin_elementwise_sub_sat((int)x, (int)y));
	CHECKED(signed char);
	CHECKED(int);
	CHECKED(u64);
	CHECKED(__int128);
	u64 carry;
	INT(__builtin_addcll(x, y, 1, &carry)), INT(carry);
	INT(__builtin_subcll(x, y, 1, &carry)), INT(carry);
	if (y) BITS((((u128)x << 64) + 5) / y);
}

static void vector(v4i v, v4i w) {
	INT(__builtin_reduce_add((v4u)v)), INT(__builtin_reduce_mul((v4u)v));
	INT(__builtin_reduce_and(v)), INT(__builtin_reduce_or(v)), INT(__builtin_reduce_xor(v));
	INT(__builtin_reduce_min(v)), INT(__builtin_reduce_max((v4u)v));
	BITS(__builtin_elementwise_abs(v));
	BITS(__builtin_elementwise_add_sat(v, w));
	BITS(__builtin_elementwise_popcount(v));
	v4b mask = __builtin_convertvector(v > 0, v4b);
	v4i index = {3, 0, 2, 1};
	BITS(__builtin_masked_load(mask, cells, w));
	BITS(__builtin_masked_expand_load(mask, cells, w));
	BITS(__builtin_masked_gather(mask, index, cells, w));
	__builtin_masked_store(mask, w, cells);
	EACH(cell, cells) INT(cell);
	__builtin_masked_compress_store(mask, v, cells);
	EACH(cell, cells) INT(cell);
	__builtin_masked_scatter(mask, index, w, cells);
	EACH(cell, cells) INT(cell);
}

static void hints(u64 x) {
	struct { _Alignas(16) char bytes[40]; int tagged __attribute__((annotate("field"))); } s;
	int noted __attribute__((annotate("variable"))) = x;
	s.tagged = noted;
	INT(__builtin_annotation(s.tagged, "value"));
	INT(__builtin_expect(x, 1)), INT(__builtin_expect_with_probability(x, 1, 0.9)), INT(__builtin_unpredictable(x));
	INT(__builtin_constant_p(x));
	INT(__builtin_object_size(s.bytes + 4, 0)), INT(__builtin_dynamic_object_size(s.bytes + 8, 0));
	INT(__builtin_align_down(s.bytes + (x & 31), 8) - s.bytes);
	INT(__builtin_align_up(s.bytes + (x & 31), 16) - s.bytes);
	INT((char *)__builtin_assume_aligned(s.bytes, 16) - s.bytes);
	INT(__builtin_classify_type(x)), INT(*__builtin_addressof(x));
	__builtin_prefetch(&s);
	__builtin_assume(x != 5);
	for (int i = 1; i < 3; i++) {
		char scratch[(x & 7) + i]; // stacksave and stackrestore
		__builtin_memset(scratch, i, sizeof scratch);
		INT(scratch[x & 7]);
	}
	__builtin_memset_inline(s.bytes, x, 40);
	__builtin_memcpy_inline(s.bytes + 1, &x, 8);
	__builtin_memmove(s.bytes + 3, s.bytes, x & 15);
	BYTES(s, 24);
}

// Too large for one instruction, so these are calls of the atomic library.
struct triple { u64 a, b, c; } shared;

static void atomics(u64 x) {
#ifndef NATIVE
#define LOAD(p, out) __atomic_load(p, out, __ATOMIC_SEQ_CST)
#define STORE(p, in) __atomic_store(p, in, __ATOMIC_SEQ_CST)
#define EXCHANGE(p, in, out) __atomic_exchange(p, in, out, __ATOMIC_SEQ_CST)
#define CAS(p, old, in) __atomic_compare_exchange(p, old, in, 0, __ATOMIC_SEQ_CST, __ATOMIC_SEQ_CST)
#else
#define LOAD(p, out) (*(out) = *(p))
#define STORE(p, in) (*(p) = *(in))
#define EXCHANGE(p, in, out) (*(out) = *(p), *(p) = *(in))
#define CAS(p, old, in) (__builtin_memcmp(p, old, sizeof *(p)) ? (*(old) = *(p), 0) : (*(p) = *(in), 1))
#endif
	struct triple first = {x, 2, 3}, second = {4, 5, x}, seen;
	STORE(&shared, &first);
	EXCHANGE(&shared, &second, &seen);
	BITS(seen);
	INT(CAS(&shared, &seen, &first)), INT(seen.a);
	INT(CAS(&shared, &seen, &first));
	LOAD(&shared, &seen);
	BITS(seen);
}

void compute(void) {
	EACH(x, numbers) {
		unary(x), hints(x), atomics(x);
		EACH(y, numbers) binary(x, y);
	}
	EACH(v, vectors) EACH(w, vectors) vector(v, w);
}
