#include <fmt/core.h>

#include "cli/WeaveOptions.h"

namespace weft {
namespace {

int executeQuery(const Invocation& invocation) {
  Invocation sources = invocation;
  if (sources.operands.empty() || sources.operands.front().starts_with('-'))
    throw UsageError("the chain to select comes first, such as 'function.loop'");
  const std::string chain = sources.operands.front();
  sources.operands.erase(sources.operands.begin());
  const std::unique_ptr<Program> program = parseProject(projectOf(sources));
  for (const script::Match& match : script::runQuery(*program, chain))
    fmt::print("{}: {}\n", toString(match.location), match.summary);
  return 0;
}

}  // namespace

Command queryCommand() {
  return {.name = "query",
          .usage = "CHAIN SOURCES... [FLAGS]",
          .summary = "Print the join points that a select finds",
          .details =
              "CHAIN is what stands between 'select' and 'end' in a strategy.\n"
              "Example: weft query 'function{\"main\"}.loop' app.c",
          .options = withProjectOptions({}),
          .operands = Command::Operands::CompilerArguments,
          .run = executeQuery};
}

}  // namespace weft
