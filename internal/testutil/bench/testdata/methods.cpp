// Calls: recursion through virtual functions of heap nodes, with a different target almost every time.
#include "kernel.h"
struct Result { unsigned check; };
struct Term {
  constexpr virtual unsigned at(unsigned x) const { return x; }
  constexpr virtual ~Term() {}
};
struct Pair : Term {
  Term *left = nullptr, *right = nullptr;
  constexpr ~Pair() override { delete left, delete right; }
};
struct Sum : Pair {
  constexpr unsigned at(unsigned x) const override { return left->at(x) + right->at(x + 1); }
  constexpr ~Sum() override {}
};
struct Product : Pair {
  constexpr unsigned at(unsigned x) const override { return left->at(x) * right->at(x) + 1; }
  constexpr ~Product() override {}
};
EVAL Term *grow(unsigned &seed, int depth) {
  if (depth == 0) return new Term;
  seed = seed * 22695477u + 1;
  Pair *pair = seed >> 31 ? static_cast<Pair *>(new Sum) : new Product;
  pair->left = grow(seed, depth - 1), pair->right = grow(seed, depth - 1);
  return pair;
}
EVAL void build(Result &r) {
  unsigned seed = 7;
  Term *tree = grow(seed, 9);
  for (unsigned x = 0; x < 1200; x++) r.check = r.check * 31 + tree->at(x);
  delete tree;
}
PUBLISH
