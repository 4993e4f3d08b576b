#include "frontend/clang/MacroSpelling.h"

#include <clang/Basic/CharInfo.h>
#include <clang/Lex/Preprocessor.h>

namespace weft {
namespace {

bool isWordCharacter(char c) {
  return clang::isAsciiIdentifierContinue(c, true) || !clang::isASCII(c) || c == '\\';
}

bool isQuote(char c) { return c == '"' || c == '\''; }

/// The characters that can follow `c` within one operator, digraph or comment's start.
llvm::StringRef continuationsOf(char c) {
  switch (c) {
    case '+': return "+=";
    case '-': return "-=>";
    case '*': return "=/";
    case '/': return "=/*";
    case '%': return "=>:";
    case '&': return "&=";
    case '|': return "|=";
    case '<': return "<=:%";
    case '>': return ">=*";
    case '=': return "=>";
    case '!':
    case '^': return "=";
    case ':': return ":>";
    case '.': return ".*0123456789";
    case '?': return "?";
    default: return "";
  }
}

}  // namespace

Spelling spell(const clang::Preprocessor& preprocessor, const MacroToken& token,
               llvm::SmallVectorImpl<char>& buffer) {
  if (token.pragma) return {*token.pragma};
  if (token.keptName) return {token.keptName->getName(), true};
  return {preprocessor.getSpelling(token.token, buffer)};
}

std::string portabilityHazard(const MacroToken& token) {
  if (token.pragma)
    return token.pragma->starts_with("_Pragma(\"clang") ? "it holds a pragma that only Clang knows" : "";
  const clang::IdentifierInfo* identifier = token.token.getIdentifierInfo();
  if (!identifier || !identifier->getName().starts_with("_")) return {};
  for (const char* prefix :
       {"__c11_", "__tg_", "__builtin_ia32_", "__builtin_neon_", "__builtin_elementwise_",
        "__builtin_shufflevector", "__builtin_nontemporal_", "__builtin_debugtrap", "__builtin_unpredictable",
        "__builtin_readcyclecounter", "__builtin_rotate", "__builtin_bitreverse", "_Nonnull", "_Nullable"})
    if (identifier->getName().starts_with(prefix) || identifier->isStr("__builtin_assume"))
      return "it leads to '" + identifier->getName().str() + "', which GCC may not know";
  return {};
}

bool wouldJoin(char last, bool isNumber, char next) {
  if (isWordCharacter(last) && (isWordCharacter(next) || isQuote(next))) return true;
  if (isQuote(last) && isWordCharacter(next)) return true;
  if (isNumber && last != ' ' && (next == '.' || isWordCharacter(next))) return true;
  if (isNumber && (next == '+' || next == '-') && llvm::StringRef("eEpP").contains(last)) return true;
  return continuationsOf(last).contains(next);
}

}  // namespace weft
