#include "base/Files.h"

#include <fmt/core.h>

#include <array>
#include <cerrno>
#include <cstdio>
#include <cstring>
#include <filesystem>
#include <memory>

#include "base/Diagnostic.h"

namespace weft {
namespace {

using OpenFile = std::unique_ptr<std::FILE, int (*)(std::FILE*)>;

Error fileFailure(std::string_view verb, const std::string& path) {
  return Error(fmt::format("can't {} '{}': {}", verb, path, std::strerror(errno)));
}

}  // namespace

std::string readFile(const std::string& path) {
  const OpenFile file(std::fopen(path.c_str(), "rbe"), std::fclose);
  if (!file) throw fileFailure("read", path);
  std::string bytes;
  std::array<char, 1 << 16> block;
  while (const size_t count = std::fread(block.data(), 1, block.size(), file.get()))
    bytes.append(block.data(), count);
  if (std::ferror(file.get())) throw fileFailure("read", path);
  return bytes;
}

void writeFile(const std::string& path, std::string_view bytes) {
  std::error_code reportedByOpen;
  std::filesystem::create_directories(std::filesystem::path(path).parent_path(), reportedByOpen);
  const OpenFile file(std::fopen(path.c_str(), "wbe"), std::fclose);
  if (!file || std::fwrite(bytes.data(), 1, bytes.size(), file.get()) != bytes.size() ||
      std::fflush(file.get()) != 0)
    throw fileFailure("write", path);
}

}  // namespace weft
