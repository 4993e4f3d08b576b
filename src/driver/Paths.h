#pragma once

#include <cstdint>
#include <optional>
#include <string>

namespace weft {

/// Absolute, with links resolved as far as it exists. A relative `path` starts at `directory`, if there is
/// one.
std::string realPath(const std::string& path, const std::string& directory = {});
std::string parentOf(const std::string& path);
/// The file's name without folders and extension.
std::string stemOf(const std::string& path);
/// With its dot; empty if there is none.
std::string extensionOf(const std::string& path);
/// Whether `path` is `folder` or lies below it. Both are real paths.
bool isWithin(const std::string& path, const std::string& folder);
bool isSameFile(const std::string& first, const std::string& second);
/// In the file clock's ticks; nothing unless it is a regular file.
std::optional<std::int64_t> modificationTime(const std::string& path);

/// Throw Error with the cause, and a near name where there is one.
void requireFile(const std::string& path);
void requireFolder(const std::string& path);

}  // namespace weft
