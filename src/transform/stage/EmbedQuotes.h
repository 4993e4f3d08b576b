#pragma once

#include "program/Program.h"

namespace weft {

/// Stands for libweft-stage, wherever it is installed when the link runs.
inline constexpr std::string_view stageLinkFlag = "-lweft-stage";

/// When the strategy's edits are all made, compiles the quotes of each source that includes weft/stage.hpp,
/// and puts their bitcode at its end. Throws Error then, at the quote, for one that can't be joined at run
/// time.
void embedQuotesAtFinish(Program& program);

}  // namespace weft
