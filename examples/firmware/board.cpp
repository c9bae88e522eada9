// The start-up code and the console of QEMU's mps2-an385 board.
extern unsigned data_start[], data_end[], data_image[];
extern void (*constructors_start[])(), (*constructors_end[])();
void run();

// The emulator serves this breakpoint, as a debugger would.
static void semihost(unsigned operation, const void *argument) {
  asm volatile("mov r0, %0; mov r1, %1; bkpt 0xab" : : "r"(operation), "r"(argument) : "r0", "r1", "memory");
}

void print(char c) {
  const unsigned write_char = 3;
  semihost(write_char, &c);
}

extern "C" void reset() {
  const unsigned stop = 0x18, finished = 0x20026;
  for (volatile unsigned *to = data_start, *from = data_image; to < data_end;) *to++ = *from++;
  for (auto constructor = constructors_start; constructor < constructors_end; constructor++) (*constructor)();
  run();
  semihost(stop, reinterpret_cast<void *>(finished));
}
