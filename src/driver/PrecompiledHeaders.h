#pragma once

#include <string>
#include <vector>

/// A precompiled header holds the text as it was before weaving, so woven code is compiled without it.
namespace weft {

/// Drops Clang's flag for one, in the form that CMake gives it, which names the header itself as well.
void dropPrecompiledHeader(std::vector<std::string>& words);

/// The same, and includes directly what CMake's generated header does. That one calls itself a system header,
/// which would keep the user's headers in it from being woven.
void unwrapPrecompiledHeader(std::vector<std::string>& flags, const std::string& directory);

}  // namespace weft
