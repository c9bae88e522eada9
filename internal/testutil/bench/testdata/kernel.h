// Each kernel defines a Result and a build function, and ends with PUBLISH.
// With -DCONSTEXPR the compiler evaluates it; otherwise a constructor does.
#ifdef CONSTEXPR
#define EVAL constexpr
#define START constexpr Result result = [] { Result r{}; build(r); return r; }();
#else
#define EVAL static
#define START Result result; __attribute__((constructor)) static void start() { build(result); }
#endif

#define PUBLISH START int main() { return result.check % 100; }
