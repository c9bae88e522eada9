// The standard library: 20,000 strings as the keys of a map, which is then walked and freed.
#include <map>
#include <string>
static unsigned check;
__attribute__((constructor)) static void start() {
  std::map<std::string, unsigned> map;
  unsigned seed = 7;
  for (unsigned i = 0; i < 20000; i++) {
    seed = seed * 22695477u + 1;
    map["key" + std::to_string(seed)] = i;
  }
  for (const auto &[key, value] : map) check = check * 31 + value + key.size();
}
int main() { return check % 100; }
