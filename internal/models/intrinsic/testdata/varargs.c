// Records the same values on every target.
#include "record.h"

typedef __builtin_va_list va_list;
#define NEXT(T) __builtin_va_arg(list, T)

struct tiny { char a, b, c; };
struct mixed { double a; long long b; };
struct floats { float a, b, c; };
struct large { long long a[5]; };
struct aligned { _Alignas(16) long long a; long long b; };
#ifdef __SIZEOF_INT128__
typedef __int128 widest;
#else
typedef long long widest;
#endif

__attribute__((noinline)) static void walk(const char *kinds, va_list list) {
	for (; *kinds; kinds++) switch (*kinds) {
	case 'i': INT(NEXT(int)); break;
	case 'l': INT(NEXT(long long)); break;
	case 'w': INT(NEXT(widest)); break;
	case 'p': INT(*NEXT(char *)); break;
	case 'd': INT(NEXT(double) * 4); break;
	case 'L': INT(NEXT(long double) * 4); break;
	case 't': { struct tiny s = NEXT(struct tiny); INT(s.a), INT(s.c); break; }
	case 'm': { struct mixed s = NEXT(struct mixed); INT(s.a), INT(s.b); break; }
	case 'f': { struct floats s = NEXT(struct floats); INT(s.a), INT(s.c); break; }
	case 'b': { struct large s = NEXT(struct large); INT(s.a[0]), INT(s.a[4]); break; }
	case 'a': { struct aligned s = NEXT(struct aligned); INT(s.a), INT(s.b); break; }
	}
}

void twice(const char *kinds, double fixed, ...) {
	va_list list, copy;
	__builtin_va_start(list, fixed);
	INT(NEXT(int));
	__builtin_va_copy(copy, list);
	walk(kinds, list);
	walk(kinds, copy);
	__builtin_va_end(copy);
	__builtin_va_end(list);
}

struct tiny t = {1, 2, 3};
struct mixed m = {4, 5};
struct floats f = {6, 7, 8};
struct large b = {{9, 10, 11, 12, 13}};
struct aligned a = {14, 15};
void (*call)(const char *, double, ...) = twice;

void compute(void) {
	call("", 0, 1);
	call("ilpdil", 0, 1, -2, 3LL << 40, "x", 4.5, 5, -6LL);
	call("ididididididididid", 0, 0, 1, 1.5, 2, 2.5, 3, 3.5, 4, 4.5, 5, 5.5, 6, 6.5, 7, 7.5, 8, 8.5, 9, 9.5);
#ifndef SCALARS
	call("tmfbimfmfmt", 0, 1, t, m, f, b, 2, m, f, m, f, m, t);
	call("iwiwiLiw", 0, 1, 2, (widest)3, 4, (widest)-5, 6, 7.0L, 8, (widest)9);
	call("aiaiia", 0, 1, a, 2, a, 3, 4, a);
#endif
}
