#pragma once

#include <future>

#include "script/Engine.h"
#include "script/Strategy.h"

namespace weft::script {

/// What a strategy needs to try variants itself: `compile`, and `propose`, which is the runtime's searches.
void addTrialFunctions(Engine& engine, Js native, const std::shared_future<Program&>& program,
                       const StrategyOptions& options);

}  // namespace weft::script
