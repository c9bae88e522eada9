// One table leaves RAM, one stays in it, and some code is left.
struct Table {
  unsigned t[256];
  explicit Table(unsigned x) {
    for (auto &entry : t) entry = x = x * 1664525 + 1013904223;
  }
};
unsigned sense();
void use(const Table *, Table *, unsigned);

static const Table fixed(1);
static Table changing(2);
static unsigned level = sense() + 1000;

void run() { use(&fixed, &changing, level); }
