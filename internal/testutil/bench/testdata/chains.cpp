// Pointers: a hash table with chains through a pool of nodes.
#include "kernel.h"
struct Node { Node *next; unsigned key, count; };
struct Pool { Node nodes[8192]; Node *buckets[251]; unsigned used; };
struct Result { unsigned histogram[256], check; };
EVAL void tally(Pool &pool, Result &r) {
  unsigned seed = 7;
  for (int i = 0; i < 150000; i++) {
    seed = seed * 22695477u + 1;
    unsigned key = seed >> 19;
    Node *&head = pool.buckets[key % 251], *n = head;
    while (n && n->key != key) n = n->next;
    if (!n) {
      n = &pool.nodes[pool.used++];
      n->next = head, n->key = key, n->count = 0;
      head = n;
    }
    r.histogram[n->count++ & 255]++;
  }
  r.check = r.histogram[20];
}
EVAL void build(Result &r) {
  Pool pool{};
  tally(pool, r);
}
PUBLISH
