// String streams in the classic locale.
#include <climits>
#include <cmath>
#include <iomanip>
#include <sstream>
#include <string>

#include "log.h"

// Other targets pass a position or a long double through memory, and then the call stays.
#if defined(__x86_64__) || defined(__aarch64__)
static const bool has_positions = true;
using widest = long double;
#else
static const bool has_positions = false;
using widest = double;
#endif

using std::ios;

static void show(const std::string &s) { count(s.capacity()), note(s.c_str()); }

static void manipulate(std::ostream &out) {
  switch (below(24)) {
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
  case 14: out << std::setiosflags(ios::showbase); break;
  case 15: out << std::showpos; break;
  case 16: out << std::uppercase; break;
  case 17: out << std::boolalpha; break;
  case 18: out << std::showpoint << std::flush; break;
  default: out << std::setw(below(14));
  }
}

static void insert(std::ostream &out) {
  long long n = below(4) ? (long long)below(5000) - 1000 : below(2) ? 0 : LLONG_MIN;
  switch (below(16)) {
  case 0: out << short(n); break;
  case 1: out << (unsigned short)n; break;
  case 2: out << int(n); break;
  case 3: out << unsigned(n); break;
  case 4: out << long(n); break;
  case 5: out << (unsigned long)n; break;
  case 6: out << n; break;
  case 7: out << (n > 0); break;
  case 8: out << n / 7.0; break;
  case 9: out << float(n) / 1024; break;
  case 10: out << 'c' << (unsigned char)'u'; break;
  case 11: out << "-text"; break;
  case 12: out << std::string("string"); break;
  case 13: out.put('p').write("written", 5); break;
  case 14: out << std::string_view("view"); break;
  case 15: out << widest(n * 1e-9L); break;
  }
}

static void writing() {
  std::ostringstream out;
  for (int i = 0; i < 1200; i++) {
    manipulate(out), insert(out), out << '|';
    if (below(150) == 0) show(out.str()), count(has_positions ? size_t(out.tellp()) : 0), out.str("");
  }
  show(out.str());
  std::ostringstream over("0123456789"), after("0123456789", ios::ate);
  over << "ab", after << "ab";
  show(over.str()), show(after.str());
}

template <class T> static void extract(std::istream &in) {
  T value = T(7);
  in >> value;
  count(std::is_integral_v<T> ? (long long)value : (long long)std::fmod(value * 64, 1e15));
}

static void reading() {
  const char *words[] = {"12", "-7", "+3", "0x1f", "017", "0", "1", "70000", "-70000", "99999999999999999999", "2.5", "1e3", ".5", "-",
                         "1e", "word", "a,b", "9", "0X", " ", " ", " ", " ", " ", "\n", "\t", ","};
  for (int round = 0; round < 300; round++) {
    std::string text, word = "old";
    for (int n = below(7); n--;) text += words[below(std::size(words))], text += below(4) ? " " : "";
    std::istringstream in(text);
    for (int n = 0; n < 5; n++) {
      switch (below(26)) {
      case 0: extract<short>(in); break;
      case 1: extract<unsigned short>(in); break;
      case 2: extract<int>(in); break;
      case 3: extract<unsigned>(in); break;
      case 4: extract<long>(in); break;
      case 5: extract<unsigned long long>(in); break;
      case 6: extract<char>(in); break;
      case 7: if (text.find('e') == text.npos) extract<double>(in); break;
      case 8: if (text.find('e') == text.npos) extract<float>(in); break;
      case 9: in >> word, show(word); break;
      case 10: std::getline(in, word), show(word); break;
      case 11: std::getline(in, word, ','), show(word); break;
      case 12: in >> std::hex; break;
      case 13: in >> std::setbase(below(2) * 8); break;
      case 14: count(in.peek()); break;
      case 15: count(in.get()); break;
      case 16: if (in.good()) in >> std::ws; break;
      case 17: in.ignore(); break;
      case 18: in >> std::setw(2) >> word, show(word); break;
      case 19: extract<bool>(in); break;
      case 20: in.ignore(1000, ','); break;
      case 21: in.unget(); break;
      case 22: { char block[5] = {}; in.read(block, below(5)), note(block); break; }
      case 23: if (has_positions) in.seekg(below(12)); break;
      case 24: if (has_positions) count(in.tellg()); break;
      case 25: { std::ostringstream copy; copy << in.rdbuf(), count(copy.rdstate()), show(copy.str()); break; }
      }
      count(in.rdstate()), count(in.gcount()), count(in.eof()), count(in.good()), count(!in), count(bool(in));
      if (below(3)) in.clear();
    }
    note("");
  }
}

static void both() {
  std::stringstream stream;
  for (int i = 0; i < 300; i++) stream << i * 37 << ' ';
  for (int n; stream >> n;) count(n);
  stream.clear(), stream.str("1e3 2.5e-1 k=v");
  extract<double>(stream), extract<double>(stream);
  std::string key;
  std::getline(stream, key, '='), show(key), show(stream.str());
  std::stringstream seeded("a b");
  seeded >> key, seeded << "overwritten and extended", seeded >> key;
  show(key), show(seeded.str());
  show(std::move(seeded).str()), seeded.clear(), seeded << "again", show(seeded.str());
}

struct Areas : std::streambuf {
  static void show(std::streambuf *b) {
#ifdef __OPTIMIZE__ // only then are the accessors inline
    const char *get = (b->*&Areas::eback)(), *put = (b->*&Areas::pbase)();
    count((b->*&Areas::gptr)() - get), count((b->*&Areas::egptr)() - get), count(get - put);
    count((b->*&Areas::pptr)() - put), count((b->*&Areas::epptr)() - put);
#endif
  }
};

// The library goes on from the areas, and shows them through in_avail and readsome.
static void interleaving() {
  const char *words[] = {"12", "-7", "1.5", "word", "a,b", " ", " ", "\n", ",", "0", "a much longer piece of text"};
  const ios::openmode modes[] = {ios::in | ios::out, ios::in | ios::out | ios::ate, ios::out};
  for (int round = 0; round < 150; round++) {
    std::stringstream s(words[below(std::size(words))], modes[round % 3]);
    std::string word;
    char block[4];
    for (int i = 0; i < 14; i++, s.clear()) {
      size_t op = below(26);
      if (round % 3 == 2 && (op == 11 || op == 12)) continue; // not folded
      switch (count(op), op) {
      case 0: extract<int>(s); break;
      case 1: s >> word; break;
      case 2: s >> std::setw(2) >> word; break;
      case 3: std::getline(s, word); break;
      case 4: extract<char>(s); break;
      case 5: s.get(); break;
      case 6: s.peek(); break;
      case 7: s.ignore(); break;
      case 8: s.ignore(1000, ','); break;
      case 9: s.read(block, int(below(5)) - 1); break;
      case 10: s.unget(); break;
      case 11: if (has_positions) s.seekg(below(5)); break;
      case 12: if (has_positions) count(s.tellg()); break;
      case 13: if (has_positions) count(s.tellp()); break;
      case 14: s >> std::ws; break;
      case 15: extract<double>(s); break;
      case 16: std::getline(s, word, ','); break;
      case 17: s.str(std::move(word)); break;
#if __cplusplus >= 202002L
      case 18: word = std::move(s).str(); break;
      case 19: word = s.view(); break;
#endif
      default: s << words[below(std::size(words))];
      }
      count(s.rdstate()), count(s.gcount()), Areas::show(s.rdbuf()), show(word);
    }
  }
}

static void start() { writing(), reading(), both(), interleaving(); }
