#include "record.h"

typedef __WCHAR_TYPE__ wchar;
char *texts[] = {"", "a", "abc", "abd", "cabcab", "\xff"};
wchar *wide[] = {L"", L"abc", L"abd", L"\x1234z"};
unsigned lengths[] = {0, 2, 9};

#define SIGN(x) INT(((x) > 0) - ((x) < 0))
#define PLACE(found, base) INT((found) ? (char *)(found) - (char *)(base) : -1)

static void narrow(char *s, char *t, unsigned n) {
	unsigned length = __builtin_strlen(s), both = length < __builtin_strlen(t) ? length : __builtin_strlen(t);
	__SIZE_TYPE__ strnlen(const char *, __SIZE_TYPE__);
	INT(length), INT(strnlen(s, n));
	SIGN(__builtin_strcmp(s, t)), SIGN(__builtin_strncmp(s, t, n));
	SIGN(__builtin_memcmp(s, t, both)), INT(!__builtin_bcmp(s, t, both));
	PLACE(__builtin_memchr(s, *t, length), s);
	PLACE(__builtin_strchr(s, *t), s), PLACE(__builtin_strrchr(s, *t), s), PLACE(__builtin_strstr(s, t), s);

	struct { char bytes[32]; } out = {};
	__builtin_strcat(__builtin_strcpy(out.bytes, s), t);
	BYTES(out, 16);
	__builtin_strncpy(out.bytes + 1, t, n);
	BYTES(out, 16);
	__builtin___strcat_chk(__builtin___strcpy_chk(out.bytes, t, 32), s, 32);
	__builtin___strncpy_chk(out.bytes + 2, s, n, 30);
	BYTES(out, 16);
	__builtin___memset_chk(out.bytes, 'x', n, 32);
	__builtin___memcpy_chk(out.bytes + 1, s, length, 31);
	__builtin___memmove_chk(out.bytes + 2, out.bytes, n, 30);
	BYTES(out, 16);
}

static void broad(wchar *s, wchar *t, unsigned n) {
	unsigned length = __builtin_wcslen(s), both = length < __builtin_wcslen(t) ? length : __builtin_wcslen(t);
	INT(length);
	SIGN(__builtin_wcscmp(s, t)), SIGN(__builtin_wcsncmp(s, t, n)), SIGN(__builtin_wmemcmp(s, t, both));
	PLACE(__builtin_wcschr(s, *t), s), PLACE(__builtin_wmemchr(s, *t, length), s);
	wchar out[8] = {};
	__builtin_wmemcpy(out, s, length);
	__builtin_wmemmove(out + 1, out, both);
	EACH(c, out) INT(c);
}

void compute(void) {
	EACH(n, lengths) {
		EACH(s, texts) EACH(t, texts) narrow(s, t, n);
		EACH(s, wide) EACH(t, wide) broad(s, t, n);
	}
}
