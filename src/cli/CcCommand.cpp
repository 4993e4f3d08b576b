#include "cli/WeaveOptions.h"
#include "driver/Launcher.h"

namespace weft {
namespace {

int executeCc(const Invocation& invocation) {
  const std::vector<std::string>& operands = invocation.operands;
  const bool hasStrategy = !operands.empty() && isStrategyFile(operands.front());
  if (operands.size() <= size_t{hasStrategy})
    throw UsageError("name a compiler, after the strategy if there is one");
  return launchCompiler({operands.begin() + hasStrategy, operands.end()},
                        weaveSettingsOf(invocation, hasStrategy ? operands.front() : ""));
}

}  // namespace

Command ccCommand() {
  return {.name = "cc",
          .usage = "[OPTIONS] [STRATEGY] COMPILER ARGS...",
          .summary = "Weave inside another build system, as a compiler launcher",
          .details =
              "Use it for linking too. What neither compiles nor links is passed through. COMPILER may be "
              "javac.\n"
              "Example: make CC=\"weft cc $PWD/tune.lara gcc\"",
          .options = withStrategyOptions({}),
          .operands = Command::Operands::Launcher,
          .run = executeCc};
}

}  // namespace weft
