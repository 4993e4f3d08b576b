#pragma once

#include <string>
#include <vector>

#include "cli/Command.h"
#include "driver/Project.h"
#include "driver/Weaving.h"

/// What the commands that read sources or run a strategy have in common.
namespace weft {

/// `own`, followed by -p.
std::vector<CommandOption> withProjectOptions(std::vector<CommandOption> own);
/// `own`, followed by --arg, --aspect, --import-dir, --freeze and --metrics.
std::vector<CommandOption> withStrategyOptions(std::vector<CommandOption> own);

/// The project that the operands and -p describe.
Project projectOf(const Invocation& invocation);
WeaveSettings weaveSettingsOf(const Invocation& invocation, const std::string& strategy);

}  // namespace weft
