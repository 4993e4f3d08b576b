#include "transform/specialize/BitcodeRows.h"

#include <fmt/core.h>

#include "transform/code/Tokens.h"

namespace weft {

// A question mark could start a trigraph.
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

void BitcodeRows::add(const std::string& first, const FunctionBitcode& bitcode) {
  std::string rows;
  for (const SharedSymbol& symbol : bitcode.symbols)
    rows += fmt::format("    {{{}, (const volatile void*){}}},\n", bytesAsLiteral(symbol.name),
                        addressOf(symbol));
  const std::string symbols = program_.freshName("weft_symbols");
  declarations_ += fmt::format("static const {} {}[] = {{\n{}    {{0, 0}}}};\n", symbolType_, symbols, rows);
  rows_ +=
      fmt::format("    {{{}, {},\n     {},\n     {}, {}, {}}},\n", first, bytesAsLiteral(bitcode.instance),
                  bytesAsLiteral(bitcode.bytes), bitcode.bytes.size(), symbols,
                  bitcode.layoutChecks.empty() ? "1" : joinedWith(bitcode.layoutChecks, " &&\n         "));
}

std::string BitcodeRows::text(const std::string& rowType, const std::string& name,
                              const std::string& uses) const {
  std::string quiet;
  for (const char* warning :
       {"pragmas", "unknown-warning-option", "pedantic", "overlength-strings", "old-style-cast",
        "useless-cast", "cast-qual", "zero-as-null-pointer-constant", "attribute-alias", "missing-attributes",
        "deprecated-declarations", "global-constructors", "conditionally-supported"})
    quiet += fmt::format("#pragma GCC diagnostic ignored \"-W{}\"\n", warning);
  return fmt::format(R"(#pragma GCC diagnostic push
{}{}static const {} {}[] = {{
{}    {{0, 0, 0, 0, 0, 0}}}};
{}#pragma GCC diagnostic pop
)",
                     quiet, declarations_, rowType, name, rows_, uses);
}

std::string BitcodeRows::addressOf(const SharedSymbol& symbol) {
  if (!symbol.address.empty() && symbol.kind != SharedSymbol::Kind::ThreadVariable) return symbol.address;
  const auto [alias, isNew] = aliases_.try_emplace(symbol.name);
  if (!isNew) return "&" + alias->second;
  alias->second = program_.freshName("weft_shared");
  if (symbol.kind == SharedSymbol::Kind::ThreadVariable) {
    declarations_ +=
        fmt::format("static const volatile void* {}(void) {{ return {}; }}\n", alias->second, symbol.address);
  } else {
    // A weak reference names anything that the linker knows, private or overloaded, and can't break the
    // link.
    const bool isFunction = symbol.kind == SharedSymbol::Kind::Function;
    const auto referenceTo = [&](const char* prefix) {
      return fmt::format("static {} {}{} __attribute__((__weakref__({})));\n", isFunction ? "void" : "char",
                         alias->second, isFunction ? "(void)" : "", prefix + bytesAsLiteral(symbol.name));
    };
    // Clang would rename a function's static variable, or its guard, if the name were already taken. With \1
    // it is another name in the IR and the same one in the object.
    const bool isLocalStatic =
        !isFunction && (symbol.name.starts_with("_ZZ") || symbol.name.starts_with("_ZGVZ"));
    declarations_ += isLocalStatic ? fmt::format("#ifdef __clang__\n{}#else\n{}#endif\n",
                                                 referenceTo("\"\1\" "), referenceTo(""))
                                   : referenceTo("");
  }
  return "&" + alias->second;
}

void appendHidden(Program& program, SourceFile& source, const std::string& text) {
  const Tree& tree = program.tree(source);
  const auto end = static_cast<Offset>(tree.expanded->text.size());
  program.apply(tree, EditPlan().insert({0, end}, Side::After, Snippet::hidden(text)));
}

}  // namespace weft
