// A module of several megabytes under -g, with one small constructor.
#include <iostream>
#include <regex>
unsigned cubes[256];
__attribute__((constructor)) static void start() {
  for (unsigned i = 0; i < 256; i++) cubes[i] = i * i * i;
}
int main(int, char **argv) {
  std::cout << std::regex_replace(argv[0], std::regex("[/.]+"), "-") << std::regex_search(L"x", std::wregex(L"x|y"));
}
