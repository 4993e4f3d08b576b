#pragma once

#include <llvm/IR/Instructions.h>
#include <llvm/IR/Module.h>

#include <string>
#include <vector>

namespace weft::jit {

/// The calls that the macros of weft/jit.h leave at the top of a function, and the values that they stand
/// for.
class Marks {
public:
  Marks(llvm::Module& module, const std::vector<std::string>& values);

  /// The function that is to be specialized.
  llvm::Function& root() const { return *root_; }
  static bool isMark(const llvm::Instruction& instruction);
  static void erase(llvm::Function& function);

  /// Decides which marks are reached: those behind a null pointer are not.
  void resolveConditions(llvm::Function& function) const;
  /// Makes constants of the marked scalars that are parameters. The marks stay.
  void bindParameters(llvm::Function& function) const;
  /// Makes constants of all marked scalars and counts, as they are on entry.
  void bindScalars(llvm::Function& function) const;

  /// A marked array that isn't empty.
  struct Array {
    llvm::CallInst* mark;
    unsigned number;
    llvm::StringRef bytes;

    llvm::Value* pointer() const { return mark->getArgOperand(1); }
  };
  std::vector<Array> arrays(llvm::Function& function) const;
  /// Replaces the loads from fixed places of the marked arrays. Sound only for arrays that stay unchanged.
  bool foldArrayLoads(llvm::Function& function) const;

private:
  const std::string& valueOf(const llvm::CallInst& mark) const;
  std::uint64_t bitsOf(const llvm::CallInst& mark) const;
  void bindAll(llvm::Function& function, bool onlyParameters) const;

  const std::vector<std::string>& values_;
  llvm::Function* root_ = nullptr;
};

}  // namespace weft::jit
