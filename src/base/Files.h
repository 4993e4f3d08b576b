#pragma once

#include <string>
#include <string_view>

namespace weft {

/// The file's bytes. Throws Error with the system's reason.
std::string readFile(const std::string& path);

/// Writes the bytes, making the folders on the way. Throws Error with the system's reason.
void writeFile(const std::string& path, std::string_view bytes);

}  // namespace weft
