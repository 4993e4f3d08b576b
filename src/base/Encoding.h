#pragma once

#include <string_view>

namespace weft {

/// Some editors start a UTF-8 file with it. It is kept, but is no part of the first line.
inline constexpr std::string_view byteOrderMark = "\xEF\xBB\xBF";

}  // namespace weft
