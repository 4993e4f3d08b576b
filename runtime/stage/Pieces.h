#pragma once

#include <llvm/ADT/DenseMap.h>

#include <memory>
#include <vector>

#include "weft/stage/abi.hpp"

namespace llvm {
class Function;
class GlobalValue;
class LLVMContext;
class Module;
}  // namespace llvm

namespace weft::stage {

/// The pieces that one LLVM context has met so far, each read once.
class Pieces {
public:
  explicit Pieces(llvm::LLVMContext& context);
  ~Pieces();

  /// Throws Failure.
  const llvm::Function& functionOf(const Piece& piece);
  /// Where the program has something that a piece declares; null if it didn't say.
  const volatile void* addressOf(const llvm::GlobalValue& global) const { return addresses_.lookup(&global); }

private:
  const llvm::Function& read(const Piece& piece);

  llvm::LLVMContext& context_;
  std::vector<std::unique_ptr<llvm::Module>> modules_;
  llvm::DenseMap<std::tuple<Word, Word, const char*>, const llvm::Function*> functions_;
  llvm::DenseMap<const llvm::GlobalValue*, const volatile void*> addresses_;
};

}  // namespace weft::stage
