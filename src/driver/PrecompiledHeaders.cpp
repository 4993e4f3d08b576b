#include "driver/PrecompiledHeaders.h"

#include <algorithm>
#include <sstream>

#include "base/Files.h"
#include "driver/Paths.h"

namespace weft {
namespace {

std::vector<std::string> includeFlagsFor(const std::string& generatedHeader) {
  constexpr std::string_view directive = "#include ";
  std::vector<std::string> flags;
  std::istringstream lines(readFile(generatedHeader));
  for (std::string line; std::getline(lines, line);)
    if (line.starts_with(directive) && line.size() > directive.size() + 2)
      flags.insert(flags.end(),
                   {"-include", line.substr(directive.size() + 1, line.size() - directive.size() - 2)});
  return flags;
}

}  // namespace

void dropPrecompiledHeader(std::vector<std::string>& words) {
  const std::vector<std::string> flag{"-Xclang", "-include-pch", "-Xclang"};
  if (const auto found = std::ranges::search(words, flag); !found.empty() && found.end() != words.end())
    words.erase(found.begin(), found.end() + 1);
}

void unwrapPrecompiledHeader(std::vector<std::string>& flags, const std::string& directory) {
  dropPrecompiledHeader(flags);
  for (const std::vector<std::string>& flag :
       {std::vector<std::string>{"-include"}, std::vector<std::string>{"-Xclang", "-include", "-Xclang"}}) {
    for (auto at = flags.begin();
         (at = std::search(at, flags.end(), flag.begin(), flag.end())) != flags.end(); ++at) {
      const auto header = at + flag.size();
      if (header == flags.end() || stemOf(*header) != "cmake_pch") continue;
      const std::vector<std::string> includes = includeFlagsFor(realPath(*header, directory));
      flags.insert(flags.erase(at, header + 1), includes.begin(), includes.end());
      return;
    }
  }
}

}  // namespace weft
