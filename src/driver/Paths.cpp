#include "driver/Paths.h"

#include <fmt/core.h>

#include <filesystem>
#include <vector>

#include "base/Diagnostic.h"
#include "base/Spelling.h"

namespace weft {
namespace {

void requireEntry(const std::filesystem::path& path, bool wantsFolder) {
  std::error_code error;
  const std::filesystem::file_status status = std::filesystem::status(path, error);
  if (!error && is_directory(status) == wantsFolder) return;
  if (!error) error = make_error_code(wantsFolder ? std::errc::not_a_directory : std::errc::is_a_directory);
  const std::string message = fmt::format("can't read '{}': {}", path.string(), error.message());

  std::vector<std::string> neighbours;
  for (const auto& entry : std::filesystem::directory_iterator(path.parent_path() / ".", error))
    if (entry.is_directory(error) == wantsFolder) neighbours.push_back(entry.path().filename());
  throw Error(message, didYouMean(path.filename().string(), neighbours));
}

}  // namespace

std::string realPath(const std::string& path, const std::string& directory) {
  const std::filesystem::path whole = std::filesystem::current_path() / directory / path;
  std::error_code error;
  std::filesystem::path real = std::filesystem::weakly_canonical(whole, error);
  if (error) real = whole.lexically_normal();
  return real.has_filename() ? real : real.parent_path();
}

std::string parentOf(const std::string& path) { return std::filesystem::path(path).parent_path(); }

std::string stemOf(const std::string& path) { return std::filesystem::path(path).stem(); }

std::string extensionOf(const std::string& path) { return std::filesystem::path(path).extension(); }

bool isWithin(const std::string& path, const std::string& folder) {
  return path == folder || folder == "/" || path.starts_with(folder + '/');
}

bool isSameFile(const std::string& first, const std::string& second) {
  std::error_code missing;
  return std::filesystem::equivalent(first, second, missing);
}

std::optional<std::int64_t> modificationTime(const std::string& path) {
  std::error_code error;
  if (!std::filesystem::is_regular_file(path, error)) return std::nullopt;
  return std::filesystem::last_write_time(path, error).time_since_epoch().count();
}

void requireFile(const std::string& path) { requireEntry(path, false); }

void requireFolder(const std::string& path) { requireEntry(path, true); }

}  // namespace weft
