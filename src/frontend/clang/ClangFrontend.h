#pragma once

#include <memory>

#include "tree/Frontend.h"

namespace weft {

/// The front end for C and C++.
std::shared_ptr<Frontend> makeClangFrontend();

}  // namespace weft
