// Objects that outlive start-up, which the real library then changes and frees.
#include <condition_variable>
#include <cstdio>
#include <list>
#include <map>
#include <memory>
#include <mutex>
#include <sstream>
#include <stdexcept>
#include <string>
#include <unordered_map>

static std::string label(int n) {
  std::ostringstream out;
  out << "channel number " << n << " of the bus";
  return out.str();
}

struct Registry {
  std::mutex lock;
  std::map<std::string, int> ordered;
  std::unordered_map<std::string, int> hashed;
  std::list<std::string> recent;

  static Registry &instance() {
    static Registry registry;
    return registry;
  }
  void add(int n) {
    std::lock_guard<std::mutex> held(lock);
#ifdef __GLIBCXX__
    std::string name = label(n);
#else
    std::string name = "channel number " + std::to_string(n) + " of the bus";
#endif
    ordered[name] = hashed[name] = n;
    recent.push_front(name);
  }
};

std::condition_variable ready;
std::runtime_error failure("a message that is shared"), copy = failure;
std::shared_ptr<std::string> strong = std::make_shared<std::string>(40, 's');
std::weak_ptr<std::string> weak = strong;
static const bool filled = [] {
  for (int i = 0; i < 30; i++) Registry::instance().add(i);
  return true;
}();

int main() {
  Registry &r = Registry::instance();
  for (int i = 20; i < 90; i++) r.add(i), r.ordered.erase(r.ordered.begin()), r.recent.back() += '.';
  for (auto &[name, n] : r.ordered) puts(name.c_str());
  for (auto &[name, n] : r.hashed) printf("%d ", n);
  printf("%zu %s\n", r.hashed.bucket_count(), r.recent.back().c_str());
  failure = std::runtime_error("another");
  strong.reset();
  ready.notify_all();
  printf("%s %s %d\n", failure.what(), copy.what(), weak.expired());
}
