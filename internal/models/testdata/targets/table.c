// Needs no library, so that it links for any target. These types are laid out alike on all that it is linked for.
static struct {
  unsigned hashes[64];
  struct {
    signed char tag;
    short rank;
    float third;
    double root;
    long long wide;
  } rows[16];
  char text[40];
} table;

__attribute__((constructor)) static void start(void) {
  for (unsigned i = 0; i < 64; i++) table.hashes[i] = i * i * 2654435761u;
  for (int i = 0; i < 16; i++) {
    double root = 1;
    for (int step = 0; step < 20; step++) root = (root + (i + 1) / root) / 2;
    table.rows[i].tag = -i, table.rows[i].rank = i * -1000, table.rows[i].third = i / 3.0f;
    table.rows[i].root = root, table.rows[i].wide = (long long)table.hashes[i] << i;
  }
  for (int i = 0; i < 39; i++) table.text[i] = 'a' + i * 7 % 26;
}

#ifdef __linux__
#include <stdio.h>
int main(void) { return fwrite(&table, sizeof table, 1, stdout) != 1; }
#else
void __main(void) {} // MinGW's main calls it
int _fltused;        // MSVC's code with floats names it
int main(int count, char **arguments) { return table.hashes[count]; }
#endif
