// A whole program for QEMU's mps2-an385. One table is computed at start-up, and one word is read from a device.
typedef unsigned word;

static word table[64], processor;

__attribute__((constructor)) static void start(void) {
  for (word i = 0; i < 64; i++) table[i] = i * i * 2654435761u;
  processor = *(volatile word *)0xE000ED00;
}

int main(void);
extern word data_start[], data_end[], data_image[];
extern void (*constructors_start[])(void), (*constructors_end[])(void);

static void semihost(word operation, const void *argument) {
  __asm volatile("mov r0, %0; mov r1, %1; bkpt 0xab" : : "r"(operation), "r"(argument) : "r0", "r1", "memory");
}

static void show(word n) {
  enum { write_char = 3 };
  for (; n; n /= 16) semihost(write_char, &"0123456789abcdef"[n % 16]);
  semihost(write_char, "\n");
}

int main(void) {
  for (int i = 0; i < 64; i++) show(table[i]);
  show(processor);
}

void reset(void) {
  enum { stop = 0x18, finished = 0x20026 };
  for (volatile word *to = data_start, *from = data_image; to < data_end;) *to++ = *from++;
  for (void (**run)(void) = constructors_start; run < constructors_end; run++) (*run)();
  main();
  semihost(stop, (void *)finished);
}
