// Library objects that meet a run-time value halfway, between tables that must still fold.
#include <cstdio>
#include <cstdlib>
#include <iomanip>
#include <iostream>
#include <map>
#include <sstream>
#include <stdexcept>
#include <string>

static const char *setting() {
  const char *value = getenv("A_VARIABLE_THAT_IS_NOT_SET");
  return value ? value : "17 from run time";
}

std::string prefix = "a prefix that is too long to be stored in place: ";
std::string line = prefix + setting() + "!";

std::string report = [] {
  std::ostringstream out;
  out << std::hex << 255 << std::setfill('*') << std::setw(20) << setting() << 256 << std::endl;
  return out.str();
}();

int limited = [] {
  try {
    if (atoi(setting()) > 10) throw std::out_of_range(std::string("too large: ") + setting());
    return 0;
  } catch (const std::exception &e) {
    std::cout << prefix << e.what() << '\n';
    return 10;
  }
}();

static std::map<std::string, int> &registry() {
  static std::map<std::string, int> entries{{"fixed", 1}, {setting(), 2}};
  return entries;
}
int registered = registry()["late"] = 3;

std::string folded = [] {
  std::ostringstream out;
  out << "build " << 42;
  return out.str();
}();

int main() {
  std::cout << line << line.capacity() << report << limited << folded << '\n';
  for (auto &[name, n] : registry()) std::cout << name << n << '\n';
}
