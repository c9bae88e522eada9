// Pointers: the same kind of hash table, with each node a heap block of its own.
#include "kernel.h"
struct Node { Node *next; unsigned key, count; };
struct Result { unsigned histogram[256], check; };
EVAL void build(Result &r) {
  Node *buckets[251] = {};
  unsigned seed = 7;
  for (int i = 0; i < 150000; i++) {
    seed = seed * 22695477u + 1;
    unsigned key = seed >> 19;
    Node *&head = buckets[key % 251], *n = head;
    while (n && n->key != key) n = n->next;
    if (!n) head = n = new Node{head, key, 0};
    r.histogram[n->count++ & 255]++;
  }
  for (Node *n : buckets)
    while (Node *last = n) n = n->next, delete last;
  r.check = r.histogram[20];
}
PUBLISH
