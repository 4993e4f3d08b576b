#pragma once

#include <llvm/Analysis/ScalarEvolution.h>

#include <optional>

#include "jit/generator/EntryValues.h"

namespace weft::jit {

/// Whether `condition` is as `holds` says only if two others both are, which are then set.
bool splitCondition(llvm::Value* condition, bool holds, llvm::Value*& left, llvm::Value*& right);

/// The least and greatest that a value can be, as 128-bit integers that the guard computes.
struct Span {
  llvm::Value* low = nullptr;
  llvm::Value* high = nullptr;

  explicit operator bool() const { return low && high; }
};

/// Finds, by interval arithmetic on entry, every byte that an instruction can write during a call.
///
/// Values are taken as signed. Wherever a result might not fit its type, the guard tests that it does, so
/// nothing here relies on overflow being undefined.
class Extents {
public:
  Extents(llvm::Function& function, Passes& passes, EntryValues& entry);

  /// The first and the last byte; false if they can't be known on entry.
  Span written(llvm::Instruction& write);
  /// `bytes` bytes from a pointer that is known on entry.
  Span region(llvm::Value* pointer, std::int64_t offset, std::uint64_t bytes);

private:
  Span of(llvm::Value* value);
  Span ofOperation(llvm::Instruction& instruction);
  Span ofAddress(llvm::GEPOperator& address);
  Span ofOpaque(llvm::Instruction& instruction);
  Span of(const llvm::SCEV* expression);
  Span ofCounter(const llvm::SCEVAddRecExpr& counter);
  Span ofCounterByTests(const llvm::SCEVAddRecExpr& counter);
  Span mostPasses(llvm::Value* condition, bool holds, const llvm::Loop& loop);
  void narrow(llvm::Value* value, llvm::Value* condition, bool holds, Span& span);

  Span exactly(llvm::Value* value);
  Span exactly(std::int64_t value);
  Span add(Span a, Span b);
  Span multiply(Span a, Span b);
  Span bothEnds(llvm::Intrinsic::ID operation, Span a, Span b);
  Span hull(Span a, Span b);
  Span fitting(Span span, llvm::Type* type);
  Span notNegative(Span span);

  EntryValues& entry_;
  llvm::IRBuilder<>& builder_;
  llvm::ScalarEvolution& evolution_;
  llvm::DominatorTree& dominators_;
  /// The block of the write in question. Spans hold whenever it runs.
  llvm::BasicBlock* at_ = nullptr;
  llvm::DenseMap<const void*, Span> known_;
};

}  // namespace weft::jit
