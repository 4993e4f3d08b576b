#include <fmt/core.h>

#include "base/Diagnostic.h"
#include "cli/Command.h"
#include "model/Reference.h"

namespace weft {
namespace {

int executeReference(const Invocation& invocation) {
  if (!invocation.operands.empty()) throw UsageError("'reference' takes no operands");
  fmt::print("{}", invocation.has("--typescript") ? model::typeDeclarations() : model::referencePage());
  return 0;
}

}  // namespace

Command referenceCommand() {
  return {
      .name = "reference",
      .usage = "[--typescript]",
      .summary = "Print every join point with its attributes and actions",
      .details = "Example: weft reference --typescript > joinpoints.d.ts",
      .options = {{.name = "--typescript", .help = "Print declarations for an editor instead of Markdown"}},
      .run = executeReference};
}

}  // namespace weft
