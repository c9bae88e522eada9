// The part of string streams that is modelled for libc++.
#include <climits>
#include <iomanip>
#include <sstream>
#include <string>

#include "log.h"

using std::ios;

static void show(const std::string &s) { count(s.capacity()), note(s.c_str()); }

static void manipulate(std::ostream &out) {
  switch (below(22)) {
  case 0: out << std::hex; break;
  case 1: out << std::oct; break;
  case 2: out << std::dec; break;
  case 3: out << std::left; break;
  case 4: out << std::right; break;
  case 5: out << std::internal; break;
  case 6: out << std::fixed; break;
  case 7: out << std::scientific; break;
  case 8: out << std::defaultfloat; break;
  case 9: out << std::setfill("0*_ "[below(4)]); break;
  case 10: out << std::setprecision(int(below(12)) - 1); break;
  case 11: out << std::setbase(below(3) * 8); break;
  case 12: out << std::endl; break;
  case 13: out << std::resetiosflags(ios::showbase | ios::showpos | ios::uppercase | ios::boolalpha | ios::showpoint); break;
  case 14: out << std::showbase; break;
  case 15: out << std::showpos; break;
  case 16: out << std::uppercase; break;
  case 17: out << std::boolalpha; break;
  case 18: out << std::showpoint << std::flush; break;
  default: out << std::setw(below(14));
  }
}

static void insert(std::ostream &out) {
  long long n = below(4) ? (long long)below(5000) - 1000 : below(2) ? 0 : LLONG_MIN;
  switch (below(14)) {
  case 0: out << short(n); break;
  case 1: out << (unsigned short)n; break;
  case 2: out << int(n); break;
  case 3: out << unsigned(n); break;
  case 4: out << long(n); break;
  case 5: out << (unsigned long long)n; break;
  case 6: out << n; break;
  case 7: out << std::setw(0) << std::noshowpos << (n > 0); break;
  case 8: out << n / 7.0; break;
  case 9: out << float(n) / 1024; break;
  case 10: out << 'c' << (unsigned char)'u'; break;
  case 11: out << "-text"; break;
  case 12: out << std::string("string"); break;
  case 13: out.put('p').write("written", 5); break;
  }
}

struct Areas : std::streambuf {
  static void show(std::streambuf *b) {
    count((b->*&Areas::gptr)() - (b->*&Areas::eback)()), count((b->*&Areas::egptr)() - (b->*&Areas::eback)());
    count((b->*&Areas::pptr)() - (b->*&Areas::pbase)()), count((b->*&Areas::epptr)() - (b->*&Areas::pbase)());
  }
};

static void writing() {
  std::ostringstream out;
  for (int i = 0; i < 1200; i++) {
    manipulate(out), insert(out), out << '|';
    if (below(150) == 0) show(out.str()), Areas::show(out.rdbuf()), out.str("");
  }
  show(out.str());
  std::ostringstream over("0123456789"), after("0123456789", ios::ate);
  over << "ab", after << "ab";
  show(over.str()), show(after.str());
}

template <class T> static void extract(std::istream &in) {
  T value = 7;
  in >> value;
  count((long long)(value * 4));
}

static void interleaving() {
  for (int round = 0; round < 60; round++) {
    std::stringstream s(below(2) ? "" : " 5", round % 2 ? ios::in | ios::out | ios::ate : ios::in | ios::out);
    std::string word;
    for (int i = 0; i < 16; i++, s.clear()) {
      switch (below(12)) {
      case 0: extract<int>(s); break;
      case 1: extract<short>(s); break;
      case 2: extract<unsigned long long>(s); break;
      case 3: extract<double>(s); break;
      case 4: extract<float>(s); break;
      case 5: s >> word; break;
      case 6: std::getline(s, word); break;
      default: s << (below(2) ? " +" : "\n") << below(30000) << (below(2) ? " " : "");
      }
      count(s.rdstate()), Areas::show(s.rdbuf()), show(word);
    }
    show(s.str());
  }
  std::istringstream in("-12 2.5e1,-.25;x");
  char mark;
  extract<long>(in), extract<double>(in), in >> mark, extract<float>(in), count(in.rdstate());
}

static void start() { writing(), interleaving(); }
