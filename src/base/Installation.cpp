#include "base/Installation.h"

#include <filesystem>

namespace weft {

std::string installedPath(std::string_view part) {
  static const std::filesystem::path prefix =
      std::filesystem::read_symlink("/proc/self/exe").parent_path().parent_path();
  return prefix / part;
}

}  // namespace weft
