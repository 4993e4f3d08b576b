#pragma once

#include <optional>

#include "base/Diagnostic.h"
#include "tree/Frontend.h"

namespace weft {

/// Asks for the bitcode of the functions that WEFT_SPECIALIZED marks in one translation unit.
struct BitcodeRequest {
  ParseRequest unit;
  /// The other unit that defines the external function of this qualified name, if just one does.
  std::function<std::optional<ParseRequest>(const std::string& qualifiedName)> unitDefining;
  /// Asks for its quotes instead. Their `function` is the quote's number, and their `instance` its key.
  bool wantsQuotes = false;
};

/// Something of the program that generated code uses in place of a copy of its own.
struct SharedSymbol {
  enum class Kind : std::uint8_t { Function, Variable, ThreadVariable };
  Kind kind;
  /// As the bitcode names it. For a thread's variable, a function that returns its address.
  std::string name;
  /// An expression for its address, valid at the end of the unit. Empty if the linker knows it by `name`.
  std::string address;
};

/// A marked function, or one instantiation of it, with the callees that can go with it.
struct FunctionBitcode {
  /// As in the mark.
  std::string function;
  /// The mangled name of its WEFT_INSTANTIATION; empty if there is no other instantiation.
  std::string instance;
  std::string bytes;
  std::vector<SharedSymbol> symbols;
  /// Constant expressions, valid at the end of the unit, that hold if the types are laid out as Clang did.
  std::vector<std::string> layoutChecks;
  /// If not empty, why there is no bitcode: a chain from the function to the cause.
  std::vector<Note> obstacle;
  std::string help;
};

struct BitcodeResult {
  std::vector<FunctionBitcode> functions;
  std::vector<ParseMessage> errors;
};

}  // namespace weft
