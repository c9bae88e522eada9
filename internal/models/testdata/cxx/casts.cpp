// dynamic_cast and catch clauses over every pair of classes in some awkward hierarchies.
#include <typeinfo>
#include <type_traits>

#include "log.h"

struct A { virtual ~A() {} int a = 1; };
struct B { virtual ~B() {} int b = 2; };
struct Both : A, B {};
struct Left : A { int l = 3; };
struct Right : A { int r = 4; };
struct Twice : Left, Right, B {};
struct VLeft : virtual A { int l = 5; };
struct VRight : virtual A { int r = 6; };
struct Diamond : VLeft, VRight, B {};
struct Hidden : private A, B { A *base() { return this; } };
struct Shy : private virtual A {};
struct HalfOpen : Shy, VRight {};
struct Up1 : VLeft {};
struct Up2 : VLeft {};
struct Shared : Up1, Up2, B {};
struct Wrapped : private Left, B { A *base() { return this; } };

template <class To, class From> static void cast(From *from) {
  if constexpr (!std::is_base_of_v<To, From>) {
    To *to = dynamic_cast<To *>(from);
    count(to ? 1000 + ((char *)to - (char *)from) : 0);
  }
}

template <class To, class From> static void catchAs(From &object) {
  try { throw object; } catch (To &e) { count(1000 + ((char *)&e - (char *)dynamic_cast<void *>(&e))); } catch (...) { count(0); }
  try { throw &object; } catch (const To *p) { count(1000 + ((char *)p - (char *)&object)); } catch (...) { count(0); }
  try { throw (From *)nullptr; } catch (To *p) { count(p == nullptr); } catch (...) { count(0); }
  try { throw (const From *)&object; } catch (To *p) { count(1); } catch (...) { count(0); }
}

template <class... To> struct Targets {
  template <class From> static void casts(From *from) { (cast<To>(from), ...), note(typeid(*from).name()); }
  template <class From> static void catches(From &object) { (catchAs<To>(object), ...), note(""); }
};
using All = Targets<A, B, Both, Left, Right, Twice, VLeft, VRight, Diamond, Hidden, Shy, HalfOpen, Up1, Shared, Wrapped>;

struct Early : virtual A {
  Early() { All::casts<A>(this), cast<Early, A>(this); } // through a construction vtable
};
struct Late : B, Early {};

static void start() {
  Both both; Twice twice; Diamond diamond; Hidden hidden; HalfOpen half; Shared shared; Wrapped wrapped; Late late;
  All::casts<A>(&both), All::casts<B>(&both);
  All::casts<A>((Left *)&twice), All::casts<A>((Right *)&twice), All::casts<B>(&twice), All::casts<Left>(&twice);
  All::casts<A>(&diamond), All::casts<B>(&diamond), All::casts<VRight>(&diamond);
  All::casts(hidden.base()), All::casts<B>(&hidden);
  All::casts<A>((VRight *)&half), All::casts<Shy>(&half);
  All::casts<A>(&shared), All::casts<B>(&shared), All::casts<VLeft>((Up2 *)&shared);
  All::casts(wrapped.base()), All::casts<B>(&wrapped);
  All::catches(both), All::catches(twice), All::catches(diamond), All::catches(hidden), All::catches(half), All::catches(shared);
  count(typeid(both) == typeid(twice)), count(typeid(int) == typeid(int)), count(typeid(long) == typeid(Both));
  note(typeid(unsigned long).name()), note(typeid(const char *).name());
}
