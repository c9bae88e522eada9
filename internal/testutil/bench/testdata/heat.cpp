// Floating point on arrays: heat spreading along a rod.
#include "kernel.h"
struct Result { double now[1024], next[1024]; unsigned check; };
EVAL void build(Result &r) {
  for (int i = 0; i < 1024; i++) r.now[i] = i % 37 * 2.5;
  for (int tick = 0; tick < 900; tick++) {
    for (int i = 1; i < 1023; i++) r.next[i] = r.now[i] + (r.now[i - 1] + r.now[i + 1] - 2 * r.now[i]) / (3 + tick % 2);
    for (int i = 1; i < 1023; i++) r.now[i] = r.next[i] * 0.9999;
  }
  r.check = (unsigned)(r.now[500] * 1000);
}
PUBLISH
