// An allocator that aborts on a block that is not its own, and whose delete does not call free.
#include <cstdlib>
#include <cstring>
#include <new>

alignas(16) static char pool[16 << 20];
static size_t used;

static void check(void *p) {
    if (p && (p < pool || p >= pool + used)) abort();
}

extern "C" void *malloc(size_t size) {
    void *p = pool + used;
    used += size / 16 * 16 + 16;
    return p;
}
extern "C" void *calloc(size_t count, size_t size) { return malloc(count * size); }
extern "C" void free(void *p) { check(p); }
extern "C" void *realloc(void *p, size_t size) {
    check(p);
    return p ? memmove(malloc(size), p, size) : malloc(size);
}
void operator delete(void *p) noexcept { check(p); }
void operator delete(void *p, size_t) noexcept { check(p); }
void operator delete[](void *p) noexcept { check(p); }
void operator delete(void *p, std::align_val_t) noexcept { check(p); }
