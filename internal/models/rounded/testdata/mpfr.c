// Reads lines of "function precision max-exponent x y" and prints what MPFR makes of each:
// the result in hexadecimal, and 1 if it is inexact.
//
// The library comes with gcc but its header does not, so this declares what it uses.
#include <dlfcn.h>
#include <stdio.h>
#include <string.h>

typedef struct { long opaque[4]; } number[1];
void mpfr_init2(number, long), mpfr_clear(number);
int mpfr_set_emin(long), mpfr_set_emax(long), mpfr_set_str(number, const char *, int, int);
int mpfr_subnormalize(number, int, int), mpfr_printf(const char *, ...);
int mpfr_lgamma(number, int *, number, int);

int main(void) {
	char name[32] = "mpfr_", left[80], right[80];
	long precision, max;
	while (scanf("%20s %ld %ld %79s %79s", name + 5, &precision, &max, left, right) == 5) {
		number x, y, z;
		mpfr_set_emin(3 - max - precision);
		mpfr_set_emax(max + 1);
		mpfr_init2(x, precision), mpfr_init2(y, precision), mpfr_init2(z, precision);
		mpfr_set_str(x, left, 0, 0);
		void *function = dlsym(RTLD_DEFAULT, strcmp(name, "mpfr_tgamma") ? name : "mpfr_gamma");
		int error, sign;
		if (!strcmp(name, "mpfr_lgamma"))
			error = mpfr_lgamma(z, &sign, x, 0);
		else if (mpfr_set_str(y, right, 0, 0) == 0)
			error = ((int (*)(number, number, number, int))function)(z, x, y, 0);
		else
			error = ((int (*)(number, number, int))function)(z, x, 0);
		error = mpfr_subnormalize(z, error, 0);
		mpfr_printf("%Ra %d\n", z, error != 0);
		mpfr_clear(x), mpfr_clear(y), mpfr_clear(z);
	}
}
