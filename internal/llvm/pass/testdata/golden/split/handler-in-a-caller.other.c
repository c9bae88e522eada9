int *__cxa_allocate_exception(unsigned long);
void __cxa_throw(void *, void *, void *);
extern char _ZTIi[];

void unknown(void) { __cxa_throw(__cxa_allocate_exception(4), _ZTIi, 0); }
