// Regular expressions that outlive start-up, and all that they ask of the classic locale.
#include <cstdio>
#include <locale>
#include <regex>
#include <string>

std::regex route("/devices/([0-9]{1,4})/([[:alpha:]_]+)", std::regex::icase);
const std::regex version(R"(^v?(\d+)\.(\d+)(?:-(\w+))?\s*.\x21$)");
const bool matched = std::regex_match("/Devices/42/Fan_speed", route);

struct Answers {
  unsigned long masks[128], named[2][17];
  char upper[256], lower[256], narrow[256], range[6] = "aB1\xe9z";
  Answers() {
    std::locale classic;
    auto &ctype = std::use_facet<std::ctype<char>>(classic);
    for (int c = 0; c < 256; c++) {
      if (c < 128) masks[c] = ctype.table()[c];
      upper[c] = ctype.toupper(c), lower[c] = ctype.tolower(ctype.widen(c)), narrow[c] = ctype.narrow(c, '?');
    }
    ctype.toupper(range, range + 5);
    int i = 0;
    for (std::string name : {"alnum", "alpha", "blank", "cntrl", "d", "digit", "graph", "LOWER", "print", "punct", "s", "space",
                             "upper", "w", "xdigit", "word", ""}) {
      for (int icase : {0, 1}) named[icase][i] = std::regex_traits<char>().lookup_classname(name.begin(), name.end(), icase);
      i++;
    }
  }
} answers;

int main() {
  for (unsigned long mask : answers.masks) printf("%lx\n", mask);
  for (int i = 0; i < 17; i++) printf("%lx %lx\n", answers.named[0][i], answers.named[1][i]);
  for (int c = 0; c < 256; c++) printf("%d %d %d\n", answers.upper[c], answers.lower[c], answers.narrow[c]);
  std::cmatch m;
  printf("%s %d %d\n", answers.range, matched, std::regex_match("/devices/12345/x", route));
  if (std::regex_search("GET /DEVICES/7/pump now", m, route)) puts(m.str(2).c_str());
  if (std::regex_match("v1.22-rc_1 x!", m, version)) puts(m.str(3).c_str());
  route.assign("[a-c]+");
  printf("%d\n", std::regex_match("cab", route));
}
