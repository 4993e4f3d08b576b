#include <fmt/core.h>

#include <map>
#include <set>

#include "base/Installation.h"
#include "transform/code/Lookup.h"
#include "transform/code/Tokens.h"
#include "transform/specialize/Specialize.h"
#include "tree/Bitcode.h"

namespace weft {
namespace {

/// As string literals of one line each. A question mark could start a trigraph.
std::string bytesAsLiteral(std::string_view bytes) {
  std::string text = "\"";
  size_t lineStart = 0;
  for (size_t at = 0; at < bytes.size(); ++at) {
    const auto byte = static_cast<unsigned char>(bytes[at]);
    const bool beforeDigit = at + 1 < bytes.size() && bytes[at + 1] >= '0' && bytes[at + 1] <= '9';
    if (byte >= ' ' && byte <= '~' && byte != '"' && byte != '\\' && byte != '?')
      text += bytes[at];
    else
      text += beforeDigit ? fmt::format("\\{:03o}", byte) : fmt::format("\\{:o}", byte);
    if (text.size() - lineStart > 2000) lineStart = (text += "\"\n     \"").size();
  }
  return text + '"';
}

/// The tables of weft/jit.h for one source.
class UnitTables {
public:
  explicit UnitTables(Program& program) : program_(program) {}

  void add(const FunctionBitcode& bitcode) {
    std::string rows;
    for (const SharedSymbol& symbol : bitcode.symbols)
      rows += fmt::format("    {{{}, (const volatile void*){}}},\n", bytesAsLiteral(symbol.name),
                          addressOf(symbol));
    const std::string symbols = program_.freshName("weft_symbols");
    declarations_ += fmt::format("static const weft_symbol {}[] = {{\n{}    {{0, 0}}}};\n", symbols, rows);
    rows_ += fmt::format(
        "    {{{}, {},\n     {},\n     {}, {}, {}}},\n", bytesAsLiteral(bitcode.function),
        bytesAsLiteral(bitcode.instance), bytesAsLiteral(bitcode.bytes), bitcode.bytes.size(), symbols,
        bitcode.layoutChecks.empty() ? "1" : joinedWith(bitcode.layoutChecks, " &&\n         "));
  }

  std::string text() {
    std::string quiet;
    for (const char* warning :
         {"pragmas", "unknown-warning-option", "pedantic", "overlength-strings", "old-style-cast",
          "useless-cast", "cast-qual", "zero-as-null-pointer-constant", "attribute-alias",
          "missing-attributes", "deprecated-declarations", "global-constructors", "conditionally-supported"})
      quiet += fmt::format("#pragma GCC diagnostic ignored \"-W{}\"\n", warning);
    return fmt::format(R"(

/* The bitcode of the functions that are specialized at run time, and what they share with this program. */
#pragma GCC diagnostic push
{0}{1}static const weft_bitcode {2}[] = {{
{3}    {{0, 0, 0, 0, 0, 0}}}};
static const weft_unit {4} = {{{5}, {2}}};
__attribute__((__constructor__(101))) static void {6}(void) {{ weft_this_unit = &{4}; }}
#pragma GCC diagnostic pop
)",
                       quiet, declarations_, program_.freshName("weft_all_bitcode"), rows_,
                       program_.freshName("weft_woven_unit"),
                       bytesAsLiteral(installedPath("libexec/weft/weft-jit")),
                       program_.freshName("weft_announce_unit"));
  }

private:
  std::string addressOf(const SharedSymbol& symbol) {
    if (!symbol.address.empty() && symbol.kind != SharedSymbol::Kind::ThreadVariable) return symbol.address;
    const auto [alias, isNew] = aliases_.try_emplace(symbol.name);
    if (!isNew) return "&" + alias->second;
    alias->second = program_.freshName("weft_shared");
    if (symbol.kind == SharedSymbol::Kind::ThreadVariable) {
      declarations_ += fmt::format("static const volatile void* {}(void) {{ return {}; }}\n", alias->second,
                                   symbol.address);
    } else {
      // A weak reference names anything that the linker knows, private or overloaded, and can't break the
      // link.
      const bool isFunction = symbol.kind == SharedSymbol::Kind::Function;
      declarations_ +=
          fmt::format("static {} {}{} __attribute__((__weakref__({})));\n", isFunction ? "void" : "char",
                      alias->second, isFunction ? "(void)" : "", bytesAsLiteral(symbol.name));
    }
    return "&" + alias->second;
  }

  Program& program_;
  std::map<std::string, std::string> aliases_;
  std::string declarations_;
  std::string rows_;
};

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
  UnitTables tables(program);
  for (FunctionBitcode& bitcode : result.functions) {
    if (!bitcode.obstacle.empty()) {
      const auto function = std::ranges::find(functions, bitcode.function, &MarkedFunction::mark);
      const std::string reason = std::exchange(bitcode.obstacle.front().message, "here");
      refuseBitcode(function == functions.end() ? functions.front() : *function, reason, bitcode.obstacle,
                    bitcode.help);
    }
    tables.add(bitcode);
  }
  return result.functions.empty() ? "" : tables.text();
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
    const Tree& tree = program.tree(*source);
    const auto end = static_cast<Offset>(tree.expanded->text.size());
    if (!text.empty()) program.apply(tree, EditPlan().insert({0, end}, Side::After, Snippet::hidden(text)));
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
