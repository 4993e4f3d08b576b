#pragma once

#include <llvm/Analysis/AliasAnalysis.h>
#include <llvm/Analysis/LoopInfo.h>
#include <llvm/Analysis/PostDominators.h>
#include <llvm/IR/Dominators.h>
#include <llvm/IR/IRBuilder.h>

#include <deque>

#include "jit/generator/Passes.h"

namespace weft::jit {

/// Whether the instruction may write memory that the program can read back.
bool writesProgramMemory(const llvm::Instruction& instruction);

/// Builds a function's guard at the end of its entry block, out of values that can be known on entry. The
/// guard is straight-line code that can't fault, so the function's analyses stay valid meanwhile.
class EntryValues {
public:
  EntryValues(llvm::Function& function, Passes& passes);

  llvm::IRBuilder<>& builder() { return builder_; }
  /// Adds to what the guard tests.
  void require(llvm::Value* condition);
  /// Null if there is nothing to test.
  llvm::Value* condition() const { return condition_; }

  /// `value` computed on entry; null if it depends on a loop, a branch or a load that isn't pinned.
  llvm::Value* valueOf(llvm::Value* value) { return compute(value, nullptr); }

  /// Memory that is read once, on entry. The guard's builder must show that nothing changes it.
  struct Pinned {
    llvm::LoadInst* value;
    llvm::Value* base;
    std::int64_t offset;
    /// The loads that it replaces. They stay in place, unused, to say where it is read.
    std::vector<llvm::LoadInst*> readers;
    /// A mark reads it.
    bool isMarked;
  };
  const std::deque<Pinned>& pinned() const { return pinned_; }

  enum class Pinning {
    /// Only if the place is pinned already.
    Known,
    /// Also if reading it on entry is sure not to fault.
    Safe,
    /// Also if the guard can test that the function would get as far as the load.
    Tested,
  };
  /// Replaces the load by the value on entry, if that can be had. Loads must come in the order of the code.
  void pin(llvm::LoadInst& load, Pinning how);

private:
  llvm::Value* compute(llvm::Value* value, const llvm::BasicBlock* inFirstIterationOf);
  bool isSurelyReadable(const llvm::LoadInst& load, const llvm::Value* base, llvm::Value* address) const;
  llvm::Value* conditionToReach(llvm::LoadInst& load, llvm::Value* address, bool mayTest);
  bool staysAsOnEntry(llvm::SmallVector<llvm::Value*> values, llvm::LoadInst& until);

  llvm::BasicBlock& entry_;
  llvm::IRBuilder<> builder_;
  llvm::DominatorTree& dominators_;
  llvm::PostDominatorTree& postDominators_;
  llvm::LoopInfo& loops_;
  llvm::AAResults& aliases_;
  llvm::Value* condition_ = nullptr;
  llvm::DenseMap<std::pair<const llvm::Value*, const llvm::BasicBlock*>, llvm::Value*> computed_;
  std::deque<Pinned> pinned_;
};

}  // namespace weft::jit
