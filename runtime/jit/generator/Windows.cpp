#include "jit/generator/Windows.h"

#include <llvm/Analysis/LoopInfo.h>
#include <llvm/Analysis/ScalarEvolutionExpressions.h>
#include <llvm/IR/IRBuilder.h>
#include <llvm/IR/PatternMatch.h>

namespace weft::jit {
using namespace llvm;
namespace {

constexpr std::int64_t longestWindow = 1024;

struct Window {
  BasicBlock* preheader;
  BranchInst* test;
  CmpInst::Predicate relation;
  Value *start, *bound;
  std::int64_t trips;
};

/// What a value of the header is before the first iteration; null if that isn't plain.
Value* beforeLoop(Value* value, const Loop& loop) {
  if (loop.isLoopInvariant(value)) return value;
  const auto* phi = dyn_cast<PHINode>(value);
  return phi ? phi->getIncomingValueForBlock(loop.getLoopPreheader()) : nullptr;
}

std::optional<Window> windowOf(Loop& loop, ScalarEvolution& evolution) {
  using namespace PatternMatch;
  BasicBlock* header = loop.getHeader();
  auto* test = dyn_cast<BranchInst>(header->getTerminator());
  ICmpInst::Predicate relation{};
  Value *left = nullptr, *bound = nullptr;
  if (!loop.isLoopSimplifyForm() || !test || !test->isConditional() ||
      !loop.contains(test->getSuccessor(0)) || loop.contains(test->getSuccessor(1)) ||
      !match(test->getCondition(), m_ICmp(relation, m_Value(left), m_Value(bound))) ||
      ICmpInst::isEquality(relation) ||
      any_of(*header, [](const Instruction& each) { return each.mayHaveSideEffects(); }))
    return std::nullopt;
  auto* counter = dyn_cast<PHINode>(left);
  if (!counter || counter->getParent() != header || !counter->getType()->isIntegerTy()) return std::nullopt;
  const auto* next = dyn_cast<BinaryOperator>(counter->getIncomingValueForBlock(loop.getLoopLatch()));
  const APInt* added = nullptr;
  if (!next || !match(next, m_Add(m_Specific(counter), m_APInt(added))) || !added->isSignedIntN(16))
    return std::nullopt;

  const bool rises = ICmpInst::isLT(relation) || ICmpInst::isLE(relation),
             strict = ICmpInst::isStrictPredicate(relation);
  const std::int64_t step = rises ? added->getSExtValue() : -added->getSExtValue();
  // Any other counter might jump over its bound and wrap around.
  const bool meetsBound = (strict && step == 1) || (ICmpInst::isSigned(relation) && next->hasNoSignedWrap());
  if (step <= 0 || !meetsBound) return std::nullopt;
  Value* start = beforeLoop(counter, loop);
  const SCEV *first = evolution.getSCEV(start), *last = evolution.getSCEV(bound);
  const auto* length = dyn_cast<SCEVConstant>(rises ? evolution.getMinusSCEV(last, first)
                                                    : evolution.getMinusSCEV(first, last));
  if (!length || isa<Constant>(start) || length->getAPInt().ugt(longestWindow)) return std::nullopt;

  if (!all_of(test->getSuccessor(1)->phis(),
              [&](PHINode& phi) { return beforeLoop(phi.getIncomingValueForBlock(header), loop); }))
    return std::nullopt;
  bool moved = false;
  if (!loop.makeLoopInvariant(bound, moved)) return std::nullopt;
  const auto distance = static_cast<std::int64_t>(length->getAPInt().getZExtValue());
  return Window{
      loop.getLoopPreheader(), test, relation, start, bound, (distance + step - (strict ? 1 : 0)) / step};
}

void recount(const Window& window, const Loop& loop) {
  BasicBlock *header = window.test->getParent(), *exit = window.test->getSuccessor(1);
  IRBuilder<> builder(&header->front());
  PHINode* count = builder.CreatePHI(builder.getInt32Ty(), 2);
  builder.SetInsertPoint(window.test);
  window.test->setCondition(builder.CreateICmpULT(count, builder.getInt32(window.trips)));
  count->addIncoming(builder.getInt32(0), window.preheader);
  count->addIncoming(builder.CreateNUWAdd(count, builder.getInt32(1)), loop.getLoopLatch());

  for (PHINode& phi : exit->phis())
    phi.addIncoming(beforeLoop(phi.getIncomingValueForBlock(header), loop), window.preheader);
  builder.SetInsertPoint(window.preheader->getTerminator());
  builder.CreateCondBr(builder.CreateICmp(window.relation, window.start, window.bound), header, exit);
  window.preheader->back().eraseFromParent();
}

}  // namespace

void countWindows(Function& function, Passes& passes) {
  // Each one changes the control flow, so the analyses are made anew. Its new test is no window's.
  for (bool changed = true; std::exchange(changed, false);) {
    passes.run(function, "loop-simplify,lcssa");
    for (Loop* loop : passes.get<LoopAnalysis>(function).getLoopsInPreorder())
      if (const auto window = windowOf(*loop, passes.get<ScalarEvolutionAnalysis>(function))) {
        recount(*window, *loop);
        changed = true;
        break;
      }
  }
}

}  // namespace weft::jit
