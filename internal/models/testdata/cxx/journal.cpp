// A stream that outlives start-up. The real library goes on with the facets that the model chose.
#include <cstdio>
#include <iomanip>
#include <sstream>

std::stringstream journal;
const bool begun = bool(journal << std::hex << std::setfill('.') << 255 << ' ');

int main() {
  int n = 0;
  journal << std::setw(20) << 4096 << ' ' << 1.5L << std::endl;
  journal >> n;
  printf("%d %s", n, journal.str().c_str());
}
