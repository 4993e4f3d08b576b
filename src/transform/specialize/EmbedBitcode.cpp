#include <fmt/core.h>

#include <algorithm>
#include <utility>

#include "base/Installation.h"
#include "transform/code/Lookup.h"
#include "transform/specialize/BitcodeRows.h"
#include "transform/specialize/Specialize.h"
#include "tree/Bitcode.h"

namespace weft {
namespace {

/// The tables of weft/jit.h for one source.
std::string unitTables(Program& program, const BitcodeRows& rows) {
  const std::string all = program.freshName("weft_all_bitcode");
  const std::string unit = fmt::format(R"(static const weft_unit {0} = {{{1}, {2}}};
__attribute__((__constructor__(101))) static void {3}(void) {{ weft_this_unit = &{0}; }}
)",
                                       program.freshName("weft_woven_unit"),
                                       bytesAsLiteral(installedPath("libexec/weft/weft-jit")), all,
                                       program.freshName("weft_announce_unit"));
  return "\n\n/* The bitcode of the functions that are specialized at run time, and what they share with "
         "this "
         "program. */\n" +
         rows.text("weft_bitcode", all, unit);
}

std::optional<ParseRequest> unitThatDefines(Program& program, const SourceFile& asking,
                                            const std::string& qualifiedName) {
  const std::string name = qualifiedName.substr(qualifiedName.rfind(':') + 1);
  std::vector<SourceFile*> defining;
  for (SourceFile* file : program.files())
    if (file != &asking && !file->isHeader() && file->original().find(name) != std::string::npos &&
        std::ranges::any_of(nodesNamed(program.tree(*file), name), [&](const Node* node) {
          return node->kind == Kind::Function && node->is(Flag::Definition) && node->symbol &&
                 node->symbol->isExternal && node->symbol->qualifiedName == qualifiedName;
        }))
      defining.push_back(file);
  return defining.size() == 1 ? std::optional(program.currentUnit(*defining.front())) : std::nullopt;
}

[[noreturn]] void refuseBitcode(const MarkedFunction& function, const std::string& reason,
                                std::vector<Note> notes, std::string help) {
  Refusal refusal("can't generate code for this function: " + reason, std::move(notes), std::move(help));
  refusal.diagnostic().location = function.asked;
  throw Refusal(refusal);
}

/// Empty if the source uses no marked function.
std::string tablesFor(Program& program, SourceFile& source, const std::vector<MarkedFunction>& functions) {
  const auto unitDefining = [&](const std::string& name) { return unitThatDefines(program, source, name); };
  BitcodeResult result = program.frontend().emitBitcode({program.currentUnit(source), unitDefining});
  if (!result.errors.empty()) {
    // A mistake in inserted code is blamed on the line that inserted it.
    for (const MarkedFunction& function : functions) program.freshTree(*function.file);
    program.freshTree(source);
    refuseBitcode(functions.front(),
                  fmt::format("Clang can't compile '{}': {}", source.name(), result.errors.front().text), {},
                  "generated code is Clang's, so the source must be one that Clang reads too");
  }
  BitcodeRows rows(program, "weft_symbol");
  for (FunctionBitcode& bitcode : result.functions) {
    if (!bitcode.obstacle.empty()) {
      const auto function = std::ranges::find(functions, bitcode.function, &MarkedFunction::mark);
      const std::string reason = std::exchange(bitcode.obstacle.front().message, "here");
      refuseBitcode(function == functions.end() ? functions.front() : *function, reason, bitcode.obstacle,
                    bitcode.help);
    }
    rows.add(bytesAsLiteral(bitcode.function), bitcode);
  }
  return result.functions.empty() ? "" : unitTables(program, rows);
}

void embedBitcode(Program& program, const std::vector<MarkedFunction>& functions) {
  // Each source must be read without the tables of the others.
  std::vector<std::pair<SourceFile*, std::string>> additions;
  const std::vector<SourceFile*> files = program.files();
  for (SourceFile* source : files) {
    const auto mayBeIn = [&](const MarkedFunction& function) {
      return function.file == source || function.file->isHeader();
    };
    if (!source->isHeader() && std::ranges::any_of(functions, mayBeIn))
      additions.emplace_back(source, tablesFor(program, *source, functions));
  }
  program.setCause("specialize", [asked = functions.front().asked] { return asked; });
  for (const auto& [source, text] : additions) {
    if (!text.empty()) appendHidden(program, *source, text);
    // Making the bitcode compiled all that the strategy wrote.
    program.noteCompiled(*source);
  }
}

}  // namespace

void embedBitcodeAtFinish(Program& program, std::vector<MarkedFunction> functions) {
  // Behind every step that is registered by then, since those still edit.
  program.atFinish([&program, functions = std::move(functions)] {
    program.atFinish([&program, functions] { embedBitcode(program, functions); });
  });
}

}  // namespace weft
