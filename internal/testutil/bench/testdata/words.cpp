// Strings: words are spelled, measured, compared and copied into short-lived blocks with bit-fields.
#include "kernel.h"
struct Result { unsigned check; };
struct Word { Word *next; char *text; unsigned length : 8, uses : 24; };
EVAL void spell(char *text, unsigned n) {
  for (*text++ = 'w'; n; n /= 5) *text++ = 'a' + n % 5;
  *text = 0;
}
EVAL void count(Result &r, unsigned &seed) {
  Word *buckets[128] = {};
  for (int i = 0; i < 1000; i++) {
    char text[16];
    spell(text, (seed = seed * 22695477u + 1) >> 23);
    unsigned length = __builtin_strlen(text), hash = 0;
    for (unsigned k = 0; k < length; k++) hash = hash * 33 + text[k];
    Word *&head = buckets[hash & 127], *w = head;
    while (w && (w->length != length || __builtin_memcmp(w->text, text, length))) w = w->next;
    if (!w) {
      head = w = new Word{head, new char[length + 1], length, 0};
      __builtin_memcpy(w->text, text, length + 1);
    }
    r.check += ++w->uses;
  }
  for (Word *w : buckets)
    while (Word *last = w) {
      w = w->next, r.check += w && __builtin_strcmp(w->text, last->text) < 0;
      delete[] last->text, delete last;
    }
}
EVAL void build(Result &r) {
  unsigned seed = 7;
  for (int round = 0; round < 120; round++) count(r, seed);
}
PUBLISH
