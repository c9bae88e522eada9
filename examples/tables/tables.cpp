// Three globals that C++ fills in before main starts.
// tables.ll is this file after: clang++ -O1 -fno-exceptions -S -emit-llvm tables.cpp
extern "C" int printf(const char *, ...);

struct CrcTable {
  unsigned entry[256];
  CrcTable() {
    for (unsigned i = 0; i < 256; i++) {
      unsigned crc = i;
      for (int bit = 0; bit < 8; bit++) crc = crc & 1 ? 0xEDB88320 ^ (crc >> 1) : crc >> 1;
      entry[i] = crc;
    }
  }
} crc_table;

struct Primes {
  int nth[1000];
  Primes() {
    int count = 0;
    for (int n = 2; count < 1000; n++) {
      bool prime = true;
      for (int i = 0; prime && i < count && nth[i] * nth[i] <= n; i++) prime = n % nth[i] != 0;
      if (prime) nth[count++] = n;
    }
  }
} primes;

static unsigned crc32(const char *text) {
  unsigned crc = ~0u;
  while (*text) crc = crc_table.entry[(crc ^ *text++) & 0xFF] ^ (crc >> 8);
  return ~crc;
}

unsigned check_value = crc32("123456789");

int main() { printf("CRC-32 check value %08x, 1000th prime %d\n", check_value, primes.nth[999]); }
