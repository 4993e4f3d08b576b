#include <fmt/core.h>

#include "cli/WeaveOptions.h"
#include "transform/loops/Explain.h"

namespace weft {
namespace {

int executeExplain(const Invocation& invocation) {
  const std::unique_ptr<Program> program = parseProject(projectOf(invocation));
  const std::string function = invocation.value("--function");
  bool foundAny = false;
  for (SourceFile* file : program->files()) {
    const std::string text = explainNests(*program, *file, function);
    fmt::print("{}{}", foundAny && !text.empty() ? "\n" : "", text);
    foundAny = foundAny || !text.empty();
  }
  if (!foundAny && !function.empty())
    throw Error("no function '" + function + "' has a loop", "'weft query function.loop' lists the loops");
  if (!foundAny) fmt::print("The sources have no loops.\n");
  return 0;
}

}  // namespace

Command explainCommand() {
  return {.name = "explain",
          .usage = "SOURCES... [FLAGS]",
          .summary = "Show each loop nest's dependences, and which recipes are legal for it",
          .details = "Example: weft explain heat.c --function sweep",
          .options = withProjectOptions({{"--function", "NAME", "Only the nests in this function"}}),
          .operands = Command::Operands::CompilerArguments,
          .run = executeExplain};
}

}  // namespace weft
