#pragma once

#include <string_view>

namespace weft {

/// Whether the file is OpenCL C. It is woven as C is, but the running program compiles it.
inline bool isKernelSource(std::string_view path) { return path.ends_with(".cl"); }

}  // namespace weft
