#include <fmt/core.h>

#include "cli/WeaveOptions.h"
#include "driver/Launcher.h"

namespace weft {
namespace {

int executeCc(const Invocation& invocation) {
  const std::vector<std::string>& operands = invocation.operands;
  if (!operands.empty() && !isStrategyFile(operands.front()))
    throw UsageError(
        fmt::format("'{}' is not a strategy: a .lara or .js file comes first", operands.front()));
  if (operands.size() < 2) throw UsageError("name a strategy and a compiler");
  return launchCompiler({operands.begin() + 1, operands.end()},
                        weaveSettingsOf(invocation, operands.front()));
}

}  // namespace

Command ccCommand() {
  return {.name = "cc",
          .usage = "[OPTIONS] STRATEGY COMPILER ARGS...",
          .summary = "Weave inside another build system, as a compiler launcher",
          .details =
              "Use it for linking too. What neither compiles C or C++ nor links is passed through.\n"
              "Example: make CC=\"weft cc $PWD/tune.lara gcc\"",
          .options = withStrategyOptions({}),
          .operands = Command::Operands::Launcher,
          .run = executeCc};
}

}  // namespace weft
