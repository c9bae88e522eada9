// Each constructor looks at the size of a comparison's result in another way.
#include <stdio.h>
#include <string.h>

static char low[] = "a long text that ends in a", high[] = "a long text that ends in z";
static int stored, returned, passed, bounded, escaped;

static int compare(void) { return strcmp(low, high); }
static int twice(int n) { return 2 * n; }

__attribute__((constructor)) static void store(void) { stored = strcmp(low, high); }
__attribute__((constructor)) static void give_back(void) { returned = compare() == -1; }
__attribute__((constructor)) static void pass(void) { passed = twice(strncmp(high, low, 99)); }
__attribute__((constructor)) static void bound(void) { bounded = strcmp(high, low) > 1; }
__attribute__((constructor)) static void escape(void) {
  int order = memcmp(low, high, sizeof low), *p = &order;
  escaped = *p;
}

int main(void) { printf("%d %d %d %d %d\n", stored, returned, passed, bounded, escaped); }
