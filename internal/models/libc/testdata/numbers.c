#include "transcript.h"
#include <arpa/inet.h>
#include <errno.h>
#include <inttypes.h>
#include <strings.h>

static const char *ints[] = {"0", "7", " \t+12z", "-12", "077", "0x1F", "-0X1f", "1g", "2147483647", "-2147483648", "0009"};
static const char *floats[] = {"0", "-0", "1.5", ".5e1", "5.e-1", "1e", "1e+", "1e+2x", " +0.1", "0x1.8p1", "0x.8", "0X1P", "inf",
  "-INFINITY", "infinit", "1.17549436e-38", "3.4028234e38", "16777217", "16777217.0000000000000000000001",
  "9007199254740993", "0.000000000000000000000000000001e30", "0e999999999999", "123456789012345678901234567890"};

static void parse_float(const char *text) {
  char *end;
  struct { double d; float f; } x = {strtod(text, &end), strtof(text, NULL)};
  long double l = strtold(text, NULL);
  note("%s %ld %d ", text, end - text, atof(text) == x.d);
  dump(&x, 12);
  dump(&l, 10);
}

static void work(void) {
  static const int bases[] = {0, 8, 10, 16, 36};
  EACH(i, ints) {
    const char *text = ints[i];
    char *end;
    EACH(b, bases) {
      note("%ld ", strtol(text, &end, bases[b]));
      note("%ld %lu %lld %llu ", end - text, strtoul(text, NULL, bases[b]), strtoll(text, NULL, bases[b]), strtoull(text, NULL, bases[b]));
      note("%jd %ju\n", strtoimax(text, NULL, bases[b]), strtoumax(text, NULL, bases[b]));
    }
    note("%d %ld %lld\n", atoi(text), atol(text), atoll(text));
  }
  SHOW(strtoll("-9223372036854775808", NULL, 10));
  SHOW(strtoull("18446744073709551615", NULL, 10));
  EACH(i, floats) parse_float(floats[i]);
  for (int i = 0; i < 200; i++) {
    char text[64];
    sprintf(text, "%llu.%llue%d", draw() % 1000, draw(), (int)(draw() % 60) - 30);
    parse_float(text);
  }
  // As std::stoi does it.
  int saved = errno;
  errno = 0;
  SHOW(strtol("42", NULL, 10));
  SHOW(errno);
  errno = saved;

  note("%d %ld %lld %jd\n", abs(-3), labs(-4), llabs(5), imaxabs(-6));
  div_t d = div(-7, 2);
  ldiv_t l = ldiv(7, -2);
  lldiv_t ll = lldiv(1LL << 40, 1000);
  note("%d %d %ld %ld %lld %lld\n", d.quot, d.rem, l.quot, l.rem, ll.quot, ll.rem);
  note("%x %x %x %x\n", (htonl)(0x01020304), (ntohl)(0xa0b0c0d0), (htons)(0x0102), (ntohs)(0xa0b0));
  note("%d %d %d %d\n", ffs(0), ffs(24), ffsl(1L << 20), ffsll(1LL << 63));
}
