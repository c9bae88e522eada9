int counter;
extern "C" void bump() {
    counter += 2;
}
extern "C" void twice() {
    bump();
    bump();
}

struct Shape {
    virtual ~Shape();
    virtual long double area(float scale) const { return scale * 1.1L; }
};
struct Big { long words[9]; };
Big transform(Big, signed char, ...);
template <class T> struct Once { static T value; };
template <class T> T Once<T>::value = T();
extern const char *const names[] = {"plain", "tab\t\"quote\"\\ \xff"};
short primes[20] = {2, 3, 5, 7, 11, 13, 17, 19, 23, 29, 31, 37, 41, 43, 47, 53, 59, 61, 67, -71};
#ifdef __AVR__ // clang writes an ill-typed constructor list for a template variable there
Shape shape;
#else
Shape &shape = Once<Shape>::value;
#endif

int mix(int *values, int n, Big big) {
    static Big first = transform(big, 1, 2.5, n);
    int sum = 0;
    for (int i = 0; i < n; i++) sum += values[i] * values[i];
    switch (sum) {
    case 1: return (int)shape.area(0.1f);
    case 7: throw n;
    }
    try {
        Shape local;
        transform(first, -1);
    } catch (int thrown) {
        return thrown;
    }
    return sum;
}
