#pragma once

#include <cstddef>
#include <functional>

namespace weft {

/// Runs `job` for each index below `count`, one for each core at a time. Rethrows the first job's exception.
void inParallel(size_t count, const std::function<void(size_t)>& job);

}  // namespace weft
