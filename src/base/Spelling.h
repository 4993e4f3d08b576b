#pragma once

#include <string>
#include <string_view>
#include <vector>

namespace weft {

/// "did you mean 'x'?" for the known name nearest to `typed`, or nothing if none is near.
std::string didYouMean(std::string_view typed, const std::vector<std::string>& known);

}  // namespace weft
