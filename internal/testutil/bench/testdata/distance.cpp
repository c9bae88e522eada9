// Byte loads and stores: edit distances between generated words.
#include "kernel.h"
struct Result { unsigned char words[64][24], distance[64][64]; unsigned check; };
EVAL unsigned char between(const unsigned char *a, const unsigned char *b) {
  unsigned char row[25] = {};
  for (int j = 0; j <= 24; j++) row[j] = j;
  for (int i = 1; i <= 24; i++) {
    int diagonal = row[0];
    row[0] = i;
    for (int j = 1; j <= 24; j++) {
      int best = diagonal + (a[i - 1] != b[j - 1]);
      diagonal = row[j];
      if (diagonal + 1 < best) best = diagonal + 1;
      if (row[j - 1] + 1 < best) best = row[j - 1] + 1;
      row[j] = best;
    }
  }
  return row[24];
}
EVAL void build(Result &r) {
  for (int i = 0; i < 64; i++)
    for (int j = 0; j < 24; j++) r.words[i][j] = 'a' + (i * j + j * j) % 7;
  for (int i = 0; i < 64; i++)
    for (int j = 0; j < i; j++) r.check += r.distance[i][j] = between(r.words[i], r.words[j]);
}
PUBLISH
