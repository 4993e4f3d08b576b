#pragma once

#include <llvm/ADT/SetVector.h>
#include <llvm/IR/Module.h>

#include "frontend/clang/bitcode/UnitIr.h"

namespace weft {

/// The functions and variables that a function's code, or a constant's value, names.
llvm::SetVector<const llvm::GlobalValue*> globalsUsedBy(const llvm::GlobalValue& global);

/// Decides what goes into a function's bitcode, and what it takes from the program instead.
class Frontier {
public:
  Frontier(const llvm::Function& root, const UnitIr& units);

  /// Fills in the bytes, the symbols and the layout checks, or else the obstacle.
  void cut(FunctionBitcode& bitcode) const;

private:
  struct Blame {
    std::optional<Hazard> hazard;
    /// Otherwise, what it uses that can't be had.
    const llvm::GlobalValue* missing = nullptr;
  };

  bool isCopied(const llvm::GlobalValue& global) const;
  bool canBeShared(const llvm::GlobalValue& global) const;
  bool needsIdentity(const llvm::GlobalValue& global) const;
  std::optional<Hazard> hazardOf(const llvm::GlobalValue& global) const;
  void explain(FunctionBitcode& bitcode) const;
  SharedSymbol share(const llvm::GlobalValue& original, llvm::GlobalValue& copy) const;

  const llvm::Function& root_;
  const UnitIr& units_;
  /// The definitions that can't be copied.
  llvm::DenseMap<const llvm::GlobalValue*, Blame> left_;
};

}  // namespace weft
