#pragma once

#include "report/profile/Trace.h"

namespace weft {

namespace trace {
struct Buffer;
}

/// Copies what the closed lanes hold, and the marked sources. The program could write anywhere in the
/// buffer, so every number that leads somewhere is checked.
report::Trace collectTrace(const trace::Buffer& buffer);

}  // namespace weft
