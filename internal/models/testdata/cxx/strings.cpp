// Random edits and searches, with the size, capacity and contents after each.
#include <stdexcept>
#include <string>
#include <string_view>

#include "log.h"

template <class S> static void show(const S &s) {
  unsigned hash = 0;
  for (size_t i = 0; i <= s.size(); i++) hash = hash * 31 + s.c_str()[i];
  count(s.size()), count(s.capacity()), count(hash);
}

static void sign(int n) { count((n > 0) - (n < 0) + 1); }

template <class S> static void step(S &s, S &t, const typename S::value_type *pool) {
  using C = typename S::value_type;
  const S &k = s;
  const C *p = below(5) ? pool + below(48) : k.c_str() + below(s.size() + 1); // sometimes within s
  const S &u = below(5) ? t : s;
  size_t len = below(std::char_traits<C>::length(p) + 1), n = below(40);
  size_t pos = below(s.size() + 1 + past_end), from = below(u.size() + 1 + past_end), cut = below(4) ? below(12) : S::npos;
  size_t i = below(s.size() + 1), j = i + below(s.size() - i + 1);
  C c = pool[below(48)];
  switch (size_t op = below(86); count(op), op) {
  case 0: s.append(u); break;
  case 1: s.append(p); break;
  case 2: s.append(p, len); break;
  case 3: s.append(n, c); break;
  case 4: s.append(u, from, cut); break;
  case 5: s.append({c, c}); break;
  case 6: s += u; break;
  case 7: s += p; break;
  case 8: s += c; break;
  case 9: s.push_back(c); break;
  case 10: s.assign(u); break;
  case 11: s.assign(p); break;
  case 12: s.assign(p, len); break;
  case 13: s.assign(n, c); break;
  case 14: s.assign(u, from, cut); break;
  case 15: s = u; break;
  case 16: s = p; break;
  case 17: s = c; break;
  case 18: s = std::move(t); break;
  case 19: s.assign(std::move(t)); break;
  case 20: s.insert(pos, u); break;
  case 21: s.insert(pos, p); break;
  case 22: s.insert(pos, p, len); break;
  case 23: s.insert(pos, n, c); break;
  case 24: s.insert(pos, u, from, cut); break;
  case 25: { auto at = s.insert(s.begin() + i, c); count(at - s.begin()); break; }
  case 26: { auto at = s.insert(s.begin() + i, n, c); count(at - s.begin()); break; }
  case 27: s.replace(pos, cut, u); break;
  case 28: s.replace(pos, cut, p); break;
  case 29: s.replace(pos, cut, p, len); break;
  case 30: s.replace(pos, cut, n, c); break;
  case 31: s.replace(pos, cut, u, from, n); break;
  case 32: s.replace(s.begin() + i, s.begin() + j, u); break;
  case 33: s.replace(s.begin() + i, s.begin() + j, p); break;
  case 34: s.replace(s.begin() + i, s.begin() + j, n, c); break;
  case 35: s.replace(s.begin() + i, s.begin() + j, t.begin(), t.end()); break;
  case 36: s.erase(pos, cut); break;
  case 37: count(s.erase(s.begin() + i, s.begin() + j) - s.begin()); break;
  case 38: if (i < s.size()) count(s.erase(s.begin() + i) - s.begin()); break;
  case 39: if (!s.empty()) count(s.front()), count(k.back()), s.pop_back(); break;
  case 40: s.resize(n); break;
  case 41: s.resize(n * 2, c); break;
  case 42: s.reserve(n * 3); break;
  case 43: s.shrink_to_fit(); break;
  case 44: s.clear(); break;
  case 45: s.swap(t); break;
  case 46: if (past_end || pos < s.size()) count(k.at(pos)); break;
  case 47: if (past_end || pos < s.size()) s.at(pos) = c; break;
  case 48: show(S(u)); break;
  case 49: show(S(std::move(s))); break;
  case 50: show(S(p)); break;
  case 51: show(S(p, len)); break;
  case 52: show(S(n, c)); break;
  case 53: show(S(u, from)); break;
  case 54: show(S(u, from, cut)); break;
  case 55: show(S(k.begin() + i, k.begin() + j)); break;
  case 56: show(S{c, c, c}); break;
  case 57: show(k.substr(pos, cut)); break;
  case 58: show(k + u); break;
  case 59: show(p + k); break;
  case 60: show(c + k); break;
  case 61: show(k + p); break;
  case 62: count(k.find(u, pos)), count(k.find(p, pos)), count(k.find(p, pos, len % 3)), count(k.find(c, pos)); break;
  case 63: count(k.rfind(u, cut)), count(k.rfind(p)), count(k.rfind(p, pos, len % 3)), count(k.rfind(c, pos)); break;
  case 64: count(k.find_first_of(u, pos)), count(k.find_first_of(p, pos, len)), count(k.find_first_of(c)); break;
  case 65: count(k.find_last_of(u, pos)), count(k.find_last_of(p)), count(k.find_last_of(c, cut)); break;
  case 66: count(k.find_first_not_of(u)), count(k.find_first_not_of(p, pos)), count(k.find_first_not_of(c)); break;
  case 67: count(k.find_last_not_of(u)), count(k.find_last_not_of(p, pos, len)), count(k.find_last_not_of(c)); break;
  case 68: sign(k.compare(u)), sign(k.compare(p)); break;
  case 69: sign(k.compare(pos, cut, u)), sign(k.compare(pos, cut, p)); break;
  case 70: sign(k.compare(pos, cut, p, len)), sign(k.compare(pos, cut, u, from, n)); break;
  case 71: count(k.compare(k + S(n, c))); break; // the difference in length is visible
  case 72: { C out[41] = {}; count(k.copy(out, n, pos)), count(out[0]); break; }
  case 73: count(std::basic_string_view<C>(k).size()); break;
  case 74: show(S(std::basic_string_view<C>(p, len))); break;
  case 75: show(S(k.rbegin(), k.rend())); break;
  case 76: s.append(t.begin(), t.end()); break;
  case 77: s.assign(t.cbegin(), t.cend()); break;
  case 78: s.insert(s.begin() + i, t.begin(), t.end()); break;
  case 79: count(k == u), count(k < u), count(k == p); break;
  case 80: s = {c, c}; break;
  case 81: s = S(); break;
  case 82: S().swap(s); break;
  case 83: show(S(p, p + len)); break;
  case 84: show(S(u, from, s.get_allocator())); break;
  case 85: show(S(u, from, cut, s.get_allocator())); break;
  }
}

template <class S> static void exercise(const typename S::value_type *pool, int steps) {
  S a, b;
  while (steps--) {
#ifdef __cpp_exceptions
    try {
      below(2) ? step(a, b, pool) : step(b, a, pool);
    } catch (const std::out_of_range &e) {
      note(e.what());
    }
#else
    below(2) ? step(a, b, pool) : step(b, a, pool);
#endif
    show(a), show(b), note("");
    if (a.capacity() > 300) S().swap(a);
    if (b.capacity() > 300) S().swap(b);
  }
}

static void start() {
  if (sizeof(size_t) > 4) count(std::string("ab").compare(0, 2, "ab", (1ull << 32) + 2)); // the difference does not fit an int
  exercise<std::string>("abracadabra \xe9\xff banana bandana cabana abba cab ab aab", 2500);
  exercise<std::wstring>(L"abracadabra \x20ac\x100 banana bandana cabana abba cab ab aab", 1200);
}
