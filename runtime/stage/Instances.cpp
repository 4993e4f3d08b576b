// The program's compiler names an instantiation, and Clang named the bitcode. Their manglings agree but for
// lambdas and for the parameters of the functions around a local type, so names are compared without those.
#include "stage/Instances.h"

#include <llvm/ADT/StringExtras.h>
#include <llvm/Demangle/Demangle.h>

#include <algorithm>

#include "stage/Fragment.h"

namespace weft::stage {
namespace {

using llvm::StringRef;

/// What follows the bracketed group that `text` starts with, if it starts with `open`.
StringRef afterGroup(StringRef text, char open, char close) {
  if (!text.starts_with(open)) return text;
  int depth = 0;
  return text.drop_until([&](char one) { return (depth += (one == open) - (one == close)) == 0; }).substr(1);
}

std::string portableName(const char* key) {
  const std::string demangled = llvm::demangle(std::string("_ZTS") + key);
  std::string name;
  for (StringRef rest = demangled; !rest.empty();) {
    if (rest.consume_front("$_")) {
      rest = rest.drop_while(llvm::isDigit);
    } else if (rest.consume_front("'lambda") || rest.consume_front("'unnamed")) {
      rest = afterGroup(afterGroup(rest.split('\'').second, '<', '>'), '(', ')');
    } else if (rest.starts_with("[abi:")) {
      rest = rest.split(']').second;
    } else {
      StringRef scope = afterGroup(rest, '(', ')');
      scope.consume_front(" const");
      if (rest.starts_with('(') && scope.ltrim(" &").starts_with("::")) rest = scope.ltrim(" &");
      name += rest.front();
      rest = rest.drop_front();
    }
  }
  return name;
}

bool isSameCode(const Bitcode& one, const Bitcode& other) {
  return StringRef(one.bytes, one.size) == StringRef(other.bytes, other.size);
}

}  // namespace

const Bitcode& bitcodeOf(const Piece& piece) {
  std::vector<const Bitcode*> found;
  for (const Bitcode* bitcode = piece.unit->pieces; bitcode->key; ++bitcode)
    if (bitcode->quote == piece.quote) found.push_back(bitcode);
  const auto isDecided = [&] {
    return std::ranges::all_of(found, [&](const Bitcode* one) { return isSameCode(*one, *found.front()); });
  };
  if (piece.quote == 0 || !isDecided()) {
    const std::string wanted = portableName(piece.key);
    std::erase_if(found, [&](const Bitcode* one) { return portableName(one->key) != wanted; });
    if (!isDecided())
      throw Failure(piece.place,
                    "this quote has instantiations that differ only in the type of a lambda or in a macro's "
                    "argument; give each its own named type or function");
  }
  if (found.empty())
    throw Failure(piece.place, "this code wasn't compiled when the program was built: Clang saw no " +
                                   llvm::demangle(std::string("_ZTI") + piece.key));
  if (!found.front()->isLaidOutAlike)
    throw Failure(piece.place,
                  "this quote uses a type that Clang and the program's compiler lay out differently");
  return *found.front();
}

}  // namespace weft::stage
