// Results on which the releases of libstdc++ agree, and ones on which they do not.
#include <string>

#define FIVE 'a', 'b', 'c', 'd', 'e'

size_t fits = std::string().assign({FIVE, FIVE, FIVE}).capacity();
size_t doubles = std::string().assign({FIVE, FIVE, FIVE, FIVE, FIVE, FIVE}).capacity();
size_t grows = std::string().assign({FIVE, FIVE, FIVE, FIVE}).capacity();
size_t longest = std::string().max_size();

static bool allows(size_t n) { return n < std::string().max_size(); }
bool small = allows(1000);
bool huge = allows(size_t(-1) / 3);
