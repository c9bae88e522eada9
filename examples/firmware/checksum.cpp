// Prints the CRC-32 of a message. A constructor fills the table, so a plain build needs RAM for it.
void print(char);

struct CrcTable {
  unsigned entries[256];

  CrcTable() {
    for (unsigned byte = 0; byte < 256; byte++) {
      unsigned crc = byte;
      for (int bit = 0; bit < 8; bit++) crc = crc & 1 ? crc >> 1 ^ 0xedb88320 : crc >> 1;
      entries[byte] = crc;
    }
  }
};

static const CrcTable table;
const char *message = "123456789";

void run() {
  unsigned crc = ~0u;
  for (const char *c = message; *c; c++) crc = table.entries[(crc ^ *c) & 0xff] ^ crc >> 8;
  for (int shift = 28; shift >= 0; shift -= 4) print("0123456789abcdef"[~crc >> shift & 0xf]);
  print('\n');
}
