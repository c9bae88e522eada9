// Objects that hold the classic locale after start-up, which the real library then uses.
#include <cstdio>
#include <cstdlib>
#include <iomanip>
#include <iterator>
#include <regex>
#include <sstream>
#include <string>

std::regex route("/devices/([0-9]{1,4})/([[:alpha:]_]+)", std::regex::icase);
const bool matched = std::regex_match("/Devices/42/Fan_speed", route);

static std::string slurp() {
  std::istringstream in("all of it");
  in.imbue(std::locale::classic());
  return std::string(std::istreambuf_iterator<char>(in), {}) + std::toupper(in.getloc() == std::locale() ? 'q' : 'r', in.getloc());
}

std::string slurped = slurp();
std::stringstream journal;
const bool begun = bool(journal << std::hex << std::setfill('.') << 255 << ' ' << 1.5 << std::endl);

int main() {
  std::cmatch m;
  printf("%d %d %s\n", matched, std::regex_match("/devices/12345/x", route), slurped.c_str());
  if (std::regex_search("GET /DEVICES/7/pump now", m, route)) puts(m.str(2).c_str());
  route.assign("[a-c]+");
  int n = 0;
  journal << std::setw(600) << 4096 << std::endl;
  journal >> n;
  printf("%d %d %s", std::regex_match("cab", route), n, journal.str().c_str());
}
