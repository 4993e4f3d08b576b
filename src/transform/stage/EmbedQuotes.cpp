#include "transform/stage/EmbedQuotes.h"

#include <fmt/core.h>

#include "transform/specialize/BitcodeRows.h"

namespace weft {
namespace {

bool isStagedSource(Program& program, SourceFile& file) {
  return !file.isHeader() && !file.isNew() && program.tree(file).universe->macros.contains("WEFT_STAGE_HPP");
}

std::string quoteTablesFor(Program& program, SourceFile& source) {
  const BitcodeResult result =
      program.frontend().emitBitcode({.unit = program.currentUnit(source), .wantsQuotes = true});
  if (!result.errors.empty()) {
    // A mistake in inserted code is blamed on the line that inserted it.
    for (SourceFile* file : std::vector(program.files())) program.freshTree(*file);
    throw Error({source.name()}, "Clang can't compile this file's quotes: " + result.errors.front().text);
  }
  BitcodeRows rows(program, "::weft::stage::Symbol");
  for (const FunctionBitcode& piece : result.functions) {
    if (!piece.obstacle.empty())
      throw Error(Diagnostic{.location = piece.obstacle.front().location,
                             .message = "can't compile this quote: " + piece.obstacle.front().message,
                             .notes = {piece.obstacle.begin() + 1, piece.obstacle.end()},
                             .help = piece.help});
    rows.add(piece.function + 'u', piece);
  }
  const std::string all = program.freshName("weft_all_pieces");
  const std::string unit = fmt::format(
      "namespace weft::stage {{\nstatic Unit* thisUnit() {{ static Unit unit = {{::{}, 0}}; return &unit; "
      "}}\n}}\n",
      all);
  return "\n\n/* The bitcode of the quotes, and what they share with this program. */\n" +
         rows.text("::weft::stage::Bitcode", all, unit);
}

}  // namespace

void embedQuotesAtFinish(Program& program) {
  program.atFinish([&program] {
    for (SourceFile* source : std::vector(program.files())) {
      if (!isStagedSource(program, *source)) continue;
      const std::string tables = quoteTablesFor(program, *source);
      program.setCause("quotes", [source] { return Location{source->name()}; });
      appendHidden(program, *source, tables);
      program.requireLinkFlag(std::string(stageLinkFlag));
    }
  });
}

}  // namespace weft
