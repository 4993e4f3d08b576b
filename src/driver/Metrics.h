#pragma once

#include <string>

#include "program/Program.h"
#include "script/Strategy.h"

namespace weft {

/// What a weave did, as the JSON that docs/commands.md describes.
std::string metricsJson(const Program& program, const script::StrategyCounts& counts, double seconds);

}  // namespace weft
