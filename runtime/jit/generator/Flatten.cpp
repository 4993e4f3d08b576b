#include "jit/generator/Flatten.h"

#include <llvm/ADT/SCCIterator.h>
#include <llvm/Analysis/AssumptionCache.h>
#include <llvm/Analysis/CallGraph.h>
#include <llvm/Analysis/InlineCost.h>
#include <llvm/Analysis/LoopInfo.h>
#include <llvm/Analysis/OptimizationRemarkEmitter.h>
#include <llvm/Analysis/ScalarEvolution.h>
#include <llvm/Analysis/TargetTransformInfo.h>
#include <llvm/Analysis/ValueTracking.h>
#include <llvm/IR/Dominators.h>
#include <llvm/IR/InstIterator.h>
#include <llvm/Transforms/Utils/Cloning.h>
#include <llvm/Transforms/Utils/UnrollLoop.h>

namespace weft::jit {
using namespace llvm;
namespace {

// In instructions. A 9x9 sorting network fits.
constexpr unsigned maxInlinedSize = 8000;
constexpr unsigned maxUnrolledSize = 30000;
constexpr unsigned maxUnrolledLoopSize = 16000;
constexpr unsigned maxRecursiveInlines = 32;

/// 0 if unknown. Other exits may end the loop sooner.
unsigned knownTrips(const Loop& loop, ScalarEvolution& evolution) {
  SmallVector<BasicBlock*> exiting;
  loop.getExitingBlocks(exiting);
  unsigned least = 0;
  for (BasicBlock* block : exiting)
    if (const unsigned trips = evolution.getSmallConstantTripCount(&loop, block);
        trips && (!least || trips < least))
      least = trips;
  return least;
}

/// A loop that fills an array is better left to the vectorizer. One that adds up floating-point numbers can't
/// be vectorized, but once it is gone the loop around it can.
unsigned mostTripsWorthUnrolling(const Loop& loop) {
  bool sumsReals = false;
  for (const BasicBlock* block : loop.blocks())
    for (const Instruction& instruction : *block) {
      sumsReals |= instruction.getType()->isFloatingPointTy() && !isa<LoadInst>(instruction);
      const auto* store = dyn_cast<StoreInst>(&instruction);
      if (store && !isa<AllocaInst>(getUnderlyingObject(store->getPointerOperand())) &&
          !loop.isLoopInvariant(store->getPointerOperand()) && loop.isOutermost())
        return 32;
    }
  return sumsReals && loop.isInnermost() && !loop.isOutermost() ? 257 : 129;
}

/// Whether `value` becomes a constant when `loop` and the loops in it are unrolled.
bool followsFromCounters(const Value* value, const Loop& loop, SmallPtrSetImpl<const Value*>& seen) {
  if (isa<Constant>(value) || !seen.insert(value).second) return true;
  const auto* instruction = dyn_cast<Instruction>(value);
  if (!instruction || !loop.contains(instruction) || instruction->mayReadFromMemory()) return false;
  return all_of(instruction->operands(),
                [&](const Value* operand) { return followsFromCounters(operand, loop, seen); });
}

/// Copies of a loop that stays a loop would cost compile time and gain nothing.
bool innerLoopsWillVanish(const Loop& loop, ScalarEvolution& evolution) {
  return all_of(loop.getSubLoops(), [&](const Loop* inner) {
    SmallVector<BasicBlock*> exiting;
    inner->getExitingBlocks(exiting);
    return knownTrips(*inner, evolution) == 0 && any_of(exiting, [&](const BasicBlock* block) {
             SmallPtrSet<const Value*, 16> seen;
             const auto* branch = dyn_cast<BranchInst>(block->getTerminator());
             return branch && followsFromCounters(branch->getCondition(), loop, seen);
           });
  });
}

bool canBeInlined(Function& callee) {
  const InlineResult result = isInlineViable(callee);
  return result.isSuccess() || StringRef(result.getFailureReason()) == "recursive call";
}

bool startsRecursionOnConstant(const CallBase& call) {
  // Where only some counts are constants, as in a sort of a range, the recursion won't come to an end.
  const auto isInteger = [](const Value* argument) { return argument->getType()->isIntegerTy(); };
  return any_of(call.args(), isInteger) &&
         count_if(call.args(), [](const Value* argument) { return isa<ConstantInt>(argument); }) * 2 >
             count_if(call.args(), isInteger);
}

}  // namespace

Flattener::Flattener(Function& function, Passes& passes) : function_(function), passes_(passes) {
  CallGraph graph(*function.getParent());
  for (auto component = scc_begin(graph[&function]); !component.isAtEnd(); ++component)
    if (component.hasCycle())
      for (const CallGraphNode* node : *component) recursive_.insert(node->getFunction());
}

bool Flattener::inlineCalls() {
  std::vector<CallBase*> calls;
  for (Instruction& instruction : instructions(function_))
    if (auto* call = dyn_cast<CallBase>(&instruction)) calls.push_back(call);
  unsigned size = function_.getInstructionCount();
  bool changed = false;
  for (CallBase* call : calls) {
    Function* callee = call->getCalledFunction();
    if (!callee || callee->isDeclaration() || call->isNoInline() || call->doesNotReturn() ||
        size + callee->getInstructionCount() > maxInlinedSize || !canBeInlined(*callee))
      continue;
    if (recursive_.contains(callee) &&
        (!startsRecursionOnConstant(*call) || ++recursiveInlines_ > maxRecursiveInlines))
      continue;
    size += callee->getInstructionCount();
    InlineFunctionInfo info;
    changed |= InlineFunction(*call, info, true).isSuccess();
  }
  return changed;
}

bool Flattener::unrollLoops() {
  passes_.run(function_, "loop-simplify,lcssa");
  auto& loops = passes_.get<LoopAnalysis>(function_);
  auto& evolution = passes_.get<ScalarEvolutionAnalysis>(function_);
  OptimizationRemarkEmitter remarks(&function_);
  unsigned size = function_.getInstructionCount();
  // The sizes of the loops around an unrolled one mean little until it has been simplified.
  SmallPtrSet<const Loop*, 8> grown;
  bool changed = false;
  const auto outerFirst = loops.getLoopsInPreorder();
  for (Loop* loop : reverse(outerFirst)) {
    const unsigned trips = grown.contains(loop) ? 0 : knownTrips(*loop, evolution);
    if (trips == 0 || trips > mostTripsWorthUnrolling(*loop) || !innerLoopsWillVanish(*loop, evolution) ||
        getBooleanLoopAttribute(loop, "llvm.loop.unroll.disable"))
      continue;
    unsigned growth = 0;
    for (const BasicBlock* block : loop->blocks()) growth += block->size() * (trips - 1);
    if (growth > maxUnrolledLoopSize || size + growth > maxUnrolledSize) continue;
    const Loop* parent = loop->getParentLoop();
    const LoopUnrollResult result =
        UnrollLoop(loop, {.Count = trips}, &loops, &evolution, &passes_.get<DominatorTreeAnalysis>(function_),
                   &passes_.get<AssumptionAnalysis>(function_), &passes_.get<TargetIRAnalysis>(function_),
                   &remarks, true);
    if (result == LoopUnrollResult::Unmodified) continue;
    for (; parent; parent = parent->getParentLoop()) grown.insert(parent);
    size += growth;
    changed = true;
  }
  return changed;
}

}  // namespace weft::jit
