// Conversions between strings and numbers.
#include <climits>
#include <stdexcept>
#include <string>

#include "log.h"

static void show(const std::string &s) { count(s.capacity()), note(s.c_str()); }

template <class Parse> static void attempt(Parse parse) {
  size_t end = 99;
  try {
    count((long long)parse(&end));
  } catch (const std::invalid_argument &e) {
    note(e.what());
  } catch (const std::out_of_range &e) {
    note(e.what());
  }
  count(end);
}

static void start() {
  for (long long n : {0LL, -1LL, 42LL, (long long)INT_MIN, LLONG_MIN, LLONG_MAX}) {
    show(std::to_string(int(n))), show(std::to_string(unsigned(n))), show(std::to_string(long(n)));
    show(std::to_string(n)), show(std::to_string((unsigned long long)n));
  }
  for (double x : {0.0, -1.5, 1e15, 3.14159265, 1e22, 1e40}) show(std::to_string(x));
  show(std::to_string(0.1f));
  for (std::string s : {"0", " 42 volts", "-17", "0x1f", "4294967296", "", "volts", "2.5e3"}) {
    attempt([&](size_t *end) { return std::stoi(s, end); });
    attempt([&](size_t *end) { return std::stol(s, end, 0); });
    attempt([&](size_t *end) { return std::stoul(s, end, 16); });
    attempt([&](size_t *end) { return std::stoll(s); });
    attempt([&](size_t *end) { return std::stoull(s, end); });
    attempt([&](size_t *end) { return std::stod(s, end) * 8; });
    attempt([&](size_t *end) { return std::stof(s, end) * 8; });
  }
}
