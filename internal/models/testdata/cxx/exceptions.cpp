// Throwing, catching, rethrowing and the standard exception classes.
#include <any>
#include <array>
#include <bitset>
#include <exception>
#include <functional>
#include <map>
#include <optional>
#include <stdexcept>
#include <string>
#include <typeinfo>
#include <variant>
#include <vector>

#include "log.h"

struct Noisy {
  int id;
  Noisy(int id) : id(id) {}
  Noisy(const Noisy &other) : id(other.id + 100) { note("copied"); }
  ~Noisy() { count(id), count(std::uncaught_exceptions()), note("destroyed"); }
};
struct Custom : std::out_of_range { using out_of_range::out_of_range; };
struct Plain : std::exception {};
struct Base { virtual ~Base() {} };
struct Derived : Base {};
enum Code { failed = 7 };

template <class Work> static void attempt(Work work) {
  try {
    Noisy scope(0);
    work();
  } catch (const std::logic_error &e) {
    note("logic"), note(e.what()), note(typeid(e).name());
  } catch (std::runtime_error e) {
    note("runtime"), note(e.what());
  } catch (const std::exception &e) {
    note(e.what()), count(dynamic_cast<const std::bad_cast *>(&e) != nullptr);
  } catch (Noisy copy) {
    count(copy.id);
  } catch (int n) {
    count(n);
  } catch (Code code) {
    count(code);
  } catch (const char *text) {
    note(text ? text : "null");
  } catch (void *p) {
    count(*(long *)p);
  } catch (const std::string &s) {
    note(s.c_str());
  } catch (...) {
    note("other");
  }
}

static long target = 9;
static int first() { static int n = below(100); return n; }
static int retried(bool fail) { static int n = fail ? throw 5 : 6; return n; }

static void start() {
  attempt([] { throw 1; });
  attempt([] { throw 1.5; });
  attempt([] { throw failed; });
  attempt([] { throw "text"; });
  attempt([] { throw nullptr; });
  attempt([] { throw &target; });
  attempt([] { throw std::string("a string that is too long to be stored in place"); });
  attempt([] { try { throw "by reference"; } catch (const char *const &text) { note(text); } });
  attempt([] { try { throw &target; } catch (long *&p) { static long other = 3; count(*p), p = &other; throw; } });
  attempt([] { throw Noisy(1); });
  attempt([] { throw Custom("custom"); });
  attempt([] { throw Plain(); });
  attempt([] { throw std::domain_error(std::string("from a string")); });
  attempt([] { throw std::overflow_error("overflow"); });
  attempt([] { throw std::bad_alloc(); });
  attempt([] { std::range_error a("first"), b("second"), c(a); a = b; note(c.what()); b = std::move(c); note(c.what()); throw a; });
  attempt([] { try { throw Noisy(2); } catch (Noisy &n) { n.id++; throw; } });
  attempt([] { try { throw Noisy(4); } catch (...) { throw Noisy(5); } });
  attempt([] { try { throw Noisy(6); } catch (...) { try { throw; } catch (Noisy &) { note("inner"); } note("outer"); } });
  attempt([] { try { throw Noisy(7); } catch (...) { try { throw 8; } catch (int) {} throw; } });
  attempt([] { count(std::vector<int>(3).at(5)); });
  attempt([] { std::vector<int>().reserve(size_t(-1)); });
  attempt([] { count(std::array<int, 2>().at(below(1) + 2)); });
  attempt([] { count(std::map<int, int>().at(1)); });
  attempt([] { count(std::bitset<8>(std::string("012")).count()); });
#ifdef __GLIBCXX__ // libc++ has changed this message between releases
  attempt([] { std::function<void()>()(); });
#endif
  attempt([] { count(std::optional<int>().value()); });
  attempt([] { count(std::get<int>(std::variant<int, char>('c'))); });
  attempt([] { count(std::any_cast<int>(std::any(1))), count(std::any_cast<int>(std::any(1.5))); });
  attempt([] { Base b, &r = b; (void)dynamic_cast<Derived &>(r); });
  attempt([] { Base *p = nullptr; note(typeid(*p).name()); });
  attempt([] { count(first()), count(first()), count(retried(true)); });
  count(retried(false)), count(retried(true)), count(std::uncaught_exceptions());
}
