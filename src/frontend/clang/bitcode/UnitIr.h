#pragma once

#include <deque>
#include <memory>
#include <optional>

#include "tree/Bitcode.h"

namespace llvm {
class GlobalValue;
class LLVMContext;
class Module;
}  // namespace llvm

namespace weft {

/// Code that Clang may compile to something else than the user's compiler does.
struct Hazard {
  Note note;
  std::string help;
  /// It is none if Clang builds the program too.
  bool needsGcc = false;
  /// If not empty, it is none should these functions of other files, by their symbols, all have no effects.
  std::vector<std::string> unlessPure;
};

/// What the source says of a function or variable of the IR.
struct GlobalFacts {
  std::string qualifiedName;
  Location location;
  bool isSystem = false;
  /// A function that is no template or method, so that programs compare its address.
  bool isPlainFunction = false;
  /// An expression for its address that is valid at the end of its unit; empty if there is none.
  std::string address;
  std::vector<Hazard> hazards;
  /// One only where the program passes the arguments.
  std::optional<Hazard> closureHazard;
  std::vector<std::string> layoutChecks;
};

/// Compiles translation units to unoptimized IR, and keeps the facts about their globals.
class UnitIr {
public:
  explicit UnitIr(llvm::LLVMContext& context) : context_(context) {}

  /// Null if there are errors. Only the first unit gives addresses and layout checks, which are its own text.
  std::unique_ptr<llvm::Module> compile(const ParseRequest& request, std::vector<ParseMessage>& errors);

  /// They survive cloning and linking. Those of something that the compiler made up are empty.
  const GlobalFacts& factsOf(const llvm::GlobalValue& global) const;
  /// Takes them off again.
  static void dropFacts(llvm::Module& module);

private:
  llvm::LLVMContext& context_;
  std::deque<GlobalFacts> facts_;
  bool isFirst_ = true;
};

}  // namespace weft
