// Dispatch: a small stack machine, whose operations are a table of functions beside a switch.
#include "kernel.h"
struct Result { unsigned check; };
struct Machine { unsigned stack[16], top; };
EVAL void add(Machine &m, unsigned k) { m.stack[m.top & 15] += k; }
EVAL void mix(Machine &m, unsigned k) { m.stack[m.top & 15] ^= m.stack[(m.top + k) & 15] >> 3; }
EVAL void push(Machine &m, unsigned k) { m.stack[++m.top & 15] = k * 2654435761u; }
EVAL void drop(Machine &m, unsigned) { m.top--; }
constexpr void (*handlers[])(Machine &, unsigned) = {add, mix, push, drop};
EVAL void build(Result &r) {
  unsigned char program[200] = {};
  unsigned seed = 7;
  for (unsigned char &op : program) op = (seed = seed * 22695477u + 1) >> 24;
  Machine m{};
  for (int round = 0; round < 4000; round++)
    for (unsigned char op : program) {
      switch (op >> 2 & 7) {
      case 0: r.check += m.top; break;
      case 1: r.check ^= m.stack[3]; break;
      case 2: r.check *= 31; break;
      case 3: r.check -= op; break;
      case 5: r.check += m.stack[op & 15] / 7; break;
      }
      handlers[op & 3](m, op);
    }
}
PUBLISH
