// Prints a checksum of each list that the test's modules hold, and then frees it as FREE says.
#include <cstdint>
#include <cstdio>
#include <cstdlib>
#include <cstring>
#include <new>

struct Node {
    Node *next;
    uint32_t *own_size; // points into this node
    const char *name;   // points into a constant
    uint32_t size, family;
};
extern "C" Node *first __attribute__((weak)), *second __attribute__((weak));

static void release(Node *node) {
    switch (node->family) {
    case 0: {
        Node before = *node;
        void *moved = realloc(node, node->size + 100);
        if (memcmp(moved, &before, sizeof before)) abort();
        return free(realloc(moved, 8));
    }
    case 1: return operator delete(node, node->size);
    case 2: return operator delete[](node);
    case 3: return (uintptr_t)node % 64 ? abort() : operator delete(node, std::align_val_t(64));
    case 4: return (uintptr_t)node % 64 ? abort() : free(node);
    }
}

static void walk(Node *node) {
    uint32_t sum = 0;
    for (Node *next; node; node = next) {
        if (node->own_size != &node->size || strcmp(node->name, "ame")) abort();
        for (uint32_t i = 24; i < node->size; i++) sum = sum * 31 + ((uint8_t *)node)[i];
        next = node->next;
        if (FREE) release(node);
    }
    printf("%u\n", sum);
}

int main() {
    if (&first) walk(first);
    if (&second) walk(second);
}
