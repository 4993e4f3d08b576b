#pragma once

#include <string>
#include <string_view>

namespace weft {

/// The absolute path of a part of weft, such as "share/weft/library", "include" or "lib".
/// Parts are found from the running program, so an installation can be moved.
std::string installedPath(std::string_view part);

}  // namespace weft
