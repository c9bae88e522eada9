#include "record.h"

char *payloads[] = {"", "7", "0x2a", "017"};
double ordinary[] = {0.5, -2.5, 3, 0.1, -1e9, 123456.789};
double edges[] = {0, -0.0, 1, -7.5, 1e-40, 1e-310, 1e300, __builtin_inf(), -__builtin_inf(), __builtin_nan("9")};

#define FAMILY(T, f) \
static void classify_##f(T x) { \
	INT(__builtin_isnan(x)), INT(__builtin_issignaling(x)), INT(__builtin_isinf(x)), INT(__builtin_isinf_sign(x)); \
	INT(__builtin_isfinite(x)), INT(__builtin_isnormal(x)), INT(__builtin_issubnormal(x)), INT(__builtin_iszero(x)); \
	INT(__builtin_isfpclass(x, 0x2a5)), INT(__builtin_fpclassify(1, 2, 3, 4, 5, x)), INT(__builtin_signbit(x)); \
	BITS(__builtin_fabs##f(x)); \
} \
static void unary_##f(T x) { \
	BITS(__builtin_sqrt##f(__builtin_fabs##f(x))); \
	BITS(__builtin_floor##f(x)); BITS(__builtin_ceil##f(x)); BITS(__builtin_trunc##f(x)); BITS(__builtin_round##f(x)); \
	BITS(__builtin_rint##f(x)); BITS(__builtin_nearbyint##f(x)); BITS(__builtin_roundeven##f(x)); \
	INT(__builtin_lround##f(x)), INT(__builtin_llround##f(x)), INT(__builtin_lrint##f(x)), INT(__builtin_llrint##f(x)); \
	int exp; \
	T whole; \
	BITS(__builtin_frexp##f(x, &exp)); INT(exp); \
	BITS(__builtin_modf##f(x, &whole)); BITS(whole); \
	BITS(__builtin_ldexp##f(x, exp)); BITS(__builtin_scalbn##f(x, -exp)); \
	BITS(__builtin_logb##f(x)); INT(__builtin_ilogb##f(x)); \
	BITS(__builtin_powi##f(x, 0)); BITS(__builtin_canonicalize##f(x)); \
	BITS(__builtin_pow##f(x, x - x)); BITS(__builtin_cos##f(x - x)); \
} \
static void binary_##f(T x, T y) { \
	int quo; \
	BITS(__builtin_fmod##f(x, y)); BITS(__builtin_remainder##f(x, y)); \
	if (x < 7 * y && -x < 7 * y) { BITS(__builtin_remquo##f(x, y, &quo)); INT(quo); } \
	BITS(__builtin_fma##f(x, y, 0.3)); BITS(x * y + (T)0.3); \
	BITS(__builtin_fdim##f(x, y)); BITS(__builtin_nextafter##f(x, y)); BITS(__builtin_nexttoward##f(x, y)); \
	_Complex T product = __builtin_complex(x, y) * __builtin_complex(y, (T)1); \
	BITS(__real__ product); BITS(__imag__ product); \
} \
static void compare_##f(T x, T y) { \
	BITS(__builtin_copysign##f(x, y)); \
	INT(__builtin_isless(x, y)), INT(__builtin_isgreaterequal(x, y)), INT(__builtin_isunordered(x, y)); \
	if (x != 0 || y != 0) { BITS(__builtin_fmin##f(x, y)); BITS(__builtin_fmax##f(x, y)); } \
} \
static void all_##f(void) { \
	EACH(text, payloads) BITS(__builtin_nan##f(text)); \
	BITS(__builtin_nans##f("5")); BITS(__builtin_inf##f()); BITS(__builtin_huge_val##f()); \
	static T signaling = __builtin_nans##f("5"); \
	classify_##f(signaling), signaling = -signaling; \
	EACH(x, edges) { classify_##f(x); EACH(y, edges) compare_##f(x, y); } \
	EACH(x, ordinary) { unary_##f(x); EACH(y, ordinary) binary_##f(x, y); } \
}

FAMILY(float, f)
FAMILY(double, )
FAMILY(long double, l)

typedef float v4f __attribute__((ext_vector_type(4)));
v4f vectors[] = {{1.5f, -2, 0, 4}, {-0.0f, 9, -0.0f, 0.1f}};

void compute(void) {
	all_f(), all_(), all_l();
	EACH(x, edges) EACH(y, edges) if (x == x && y == y) {
		BITS(__builtin_elementwise_minimum(x, y));
		BITS(__builtin_elementwise_maximum(x, y));
		BITS(__builtin_elementwise_minimumnum(x, y));
	}
	EACH(v, vectors) {
		BITS(__builtin_reduce_max(v));
		BITS(__builtin_reduce_minimum(v));
		BITS(__builtin_elementwise_floor(v));
		BITS(__builtin_elementwise_sqrt(v * v));
	}
	EACH(x, ordinary) {
		BITS((_Float16)x * (_Float16)0.3);
		BITS((__float128)x / 3);
		BITS((__int128)x);
	}
}
