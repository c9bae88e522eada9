// Needs no library, so that it links for any target.
static unsigned table[64];

__attribute__((constructor)) static void start(void) {
  for (unsigned i = 0; i < 64; i++) table[i] = i * i * 2654435761u;
}

void __main(void) {} // MinGW's main calls it

int main(int count, char **arguments) { return table[count]; }
