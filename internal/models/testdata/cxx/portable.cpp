// A little of each model, showing nothing that depends on the size of a pointer.
#include <list>
#include <map>
#include <stdexcept>
#include <string>
#include <unordered_set>

#include "log.h"

struct A { virtual ~A() {} };
struct B { virtual ~B() {} int b = 2; };
struct Left : virtual A {};
struct Both : Left, B {};

static int once() { static int n = below(100); return n; }

static void start() {
  std::string s = "a string that is stored on the heap";
  s.insert(2, "long ").replace(0, 1, "The").append(30, '!').erase(50);
  s += std::string(s, 4, 4) + s.substr(s.find("heap"), 4);
  note(s.c_str()), count(s.capacity()), count(s.rfind('z') == s.npos);

  std::map<std::string, int> m{{"two", 2}, {"one", 1}, {"three", 3}};
  m.erase("one");
  for (auto &[name, n] : m) note(name.c_str());
  count(m.rbegin()->second);
  std::list<int> l{1, 2, 3};
  l.reverse(), count(l.front());
  std::unordered_set<int> u;
  for (int i = 0; i < 40; i++) u.insert(i * 7);
  count(u.bucket_count()), count(*u.begin()), count(once()), count(once());

  Both both;
  A *a = &both;
  count(dynamic_cast<B *>(a)->b);
  try { throw both; } catch (B &b) { count(b.b); }
  try { throw "a pointer"; } catch (const char *const &text) { note(text); }
  try { s.at(1000); } catch (const std::exception &e) { note(e.what()); }
}
