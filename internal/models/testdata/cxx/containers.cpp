// Containers whose shape, bucket count or order comes from the library's compiled code.
#include <algorithm>
#include <deque>
#include <functional>
#include <list>
#include <map>
#include <memory>
#include <set>
#include <string>
#include <unordered_map>
#include <unordered_set>
#include <vector>

#include "log.h"

template <class Range> static void digest(const Range &range) {
  unsigned hash = 0;
  for (auto x : range) hash = hash * 31 + x;
  count(hash);
}

#ifdef __GLIBCXX__
static unsigned shape(const std::_Rb_tree_node_base *n) {
  return n ? shape(n->_M_left) * 31 + shape(n->_M_right) * 17 + n->_M_color + 1 : 0;
}
#endif

static void trees() {
  std::multiset<int> s;
  for (int i = 0; i < 1500; i++) {
    int key = below(64);
    if (below(100) < (i / 250 % 2 ? 25 : 70)) s.insert(key);
    else if (auto at = s.lower_bound(key); at != s.end()) s.erase(at);
    else if (!s.empty()) s.erase(s.begin());
    if (!s.empty()) count(*s.begin()), count(*s.rbegin());
#ifdef __GLIBCXX__
    count(shape(s.end()._M_node->_M_parent));
#endif
    if (i % 50 == 0) digest(s), digest(std::vector<int>(s.rbegin(), s.rend())), note("");
  }
}

static void lists() {
  std::list<int> a, b;
  for (int i = 0; i < 400; i++) {
    auto at = std::next(a.begin(), below(a.size() + 1));
    switch (below(9)) {
    case 0: a.swap(b); break;
    case 1: a.reverse(); break;
    case 2: a.splice(at, b, std::next(b.begin(), below(b.size() + 1)), b.end()); break;
    case 3: a.erase(at, a.end()); break;
    case 4: a.sort(); break;
    default: a.insert(at, below(100));
    }
    digest(a), digest(std::vector<int>(b.rbegin(), b.rend()));
  }
}

static void hashes() {
  std::string key;
  for (int i = 0; i < 200; i++, key += char(below(256))) count(std::hash<std::string>()(key));
  count(std::hash<double>()(2.5));
  for (float load : {1.0f, 0.3f, 0.75f, 2.5f}) {
    std::unordered_set<int> s;
    s.max_load_factor(load);
    for (int i = 0; i < 400; i++) s.insert(below(1000)), count(s.bucket_count());
    digest(s);
    s.clear(), s.rehash(0), count(s.bucket_count());
    s.insert({1, 2, 3}), count(s.bucket_count());
  }
  for (size_t n = 0; n < 3000; n += 1 + n / 16) count(std::unordered_set<int>(n).bucket_count());
  std::unordered_map<std::string, int> m{{"red", 1}, {"green", 2}, {"a colour with a long name", 3}};
  for (auto &[name, value] : m) note(name.c_str());
}

template <class T> static void sorted() {
  std::vector<T> v;
  for (int i = 0; i < 60; i++) v.push_back(T(int(below(2000)) - 1000));
  std::sort(v.begin(), v.end());
  for (T x : v) count((long long)x);
}

struct Noisy : std::enable_shared_from_this<Noisy> {
  ~Noisy() { note("destroyed"); }
};

static void ownership() {
  auto strong = std::make_shared<Noisy>();
  std::weak_ptr<Noisy> weak = strong;
  count(weak.lock().use_count()), count(strong->shared_from_this().use_count());
  strong.reset(new Noisy);
  count(weak.expired()), count(bool(weak.lock()));
#ifdef __cpp_exceptions
  try {
    std::shared_ptr<Noisy> late(weak);
  } catch (const std::exception &e) {
    note(e.what());
  }
#endif
}

static void start() {
  trees(), lists(), hashes(), ownership();
  sorted<int>(), sorted<unsigned>(), sorted<signed char>(), sorted<char>(), sorted<unsigned short>();
  sorted<long>(), sorted<unsigned long long>(), sorted<float>(), sorted<double>();
}
