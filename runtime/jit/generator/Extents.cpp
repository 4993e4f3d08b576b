#include "jit/generator/Extents.h"

#include <llvm/Analysis/ScalarEvolutionExpressions.h>
#include <llvm/IR/IntrinsicInst.h>
#include <llvm/IR/PatternMatch.h>

namespace weft::jit {
using namespace llvm;

bool splitCondition(Value* condition, bool holds, Value*& left, Value*& right) {
  using namespace PatternMatch;
  return holds ? match(condition, m_LogicalAnd(m_Value(left), m_Value(right)))
               : match(condition, m_LogicalOr(m_Value(left), m_Value(right)));
}

Extents::Extents(Function& function, Passes& passes, EntryValues& entry)
    : entry_(entry),
      builder_(entry.builder()),
      evolution_(passes.get<ScalarEvolutionAnalysis>(function)),
      dominators_(passes.get<DominatorTreeAnalysis>(function)) {}

Span Extents::written(Instruction& write) {
  if (std::exchange(at_, write.getParent()) != at_) known_.clear();
  if (auto* store = dyn_cast<StoreInst>(&write); store && store->isUnordered()) {
    const std::int64_t size = write.getDataLayout().getTypeStoreSize(store->getValueOperand()->getType());
    return add(of(store->getPointerOperand()), {exactly(std::int64_t{0}).low, exactly(size - 1).high});
  }
  auto* fill = dyn_cast<MemIntrinsic>(&write);
  if (!fill) return {};
  const Span last = add(notNegative(of(fill->getLength())), exactly(-1));
  return add(of(fill->getRawDest()), {exactly(std::int64_t{0}).low, last.high});
}

Span Extents::region(Value* pointer, std::int64_t offset, std::uint64_t bytes) {
  return add(exactly(pointer),
             {exactly(offset).low, exactly(offset + static_cast<std::int64_t>(bytes) - 1).high});
}

Span Extents::of(Value* value) {
  if (!value->getType()->isIntOrPtrTy() || evolution_.getTypeSizeInBits(value->getType()) > 64) return {};
  // A value that is met again while it is being worked out is unknown.
  if (const auto [known, isNew] = known_.try_emplace(value); !isNew) return known->second;
  if (Value* onEntry = entry_.valueOf(value)) return known_[value] = exactly(onEntry);

  Span span = known_[value] = ofOperation(cast<Instruction>(*value));
  for (const DomTreeNode* node = dominators_.getNode(at_); (node = node->getIDom());) {
    auto* branch = dyn_cast<BranchInst>(node->getBlock()->getTerminator());
    if (!branch || !branch->isConditional()) continue;
    for (const unsigned side : {0, 1})
      if (dominators_.dominates(BasicBlockEdge(node->getBlock(), branch->getSuccessor(side)), at_))
        narrow(value, branch->getCondition(), side == 0, span);
  }
  return known_[value] = span;
}

void Extents::narrow(Value* value, Value* condition, bool holds, Span& span) {
  using namespace PatternMatch;
  Value *left = nullptr, *right = nullptr;
  if (splitCondition(condition, holds, left, right)) {
    narrow(value, left, holds, span);
    narrow(value, right, holds, span);
    return;
  }
  ICmpInst::Predicate relation{};
  if (!match(condition, m_c_ICmp(relation, m_Specific(value), m_Value(right)))) return;
  if (!holds) relation = ICmpInst::getInversePredicate(relation);
  const std::int64_t strict = ICmpInst::isStrictPredicate(relation) ? 1 : 0;
  const auto limit = [&](Value*& end, Intrinsic::ID operation, Value* other) {
    if (other) end = end ? builder_.CreateBinaryIntrinsic(operation, end, other) : other;
  };
  if (relation == ICmpInst::ICMP_SLT || relation == ICmpInst::ICMP_SLE)
    limit(span.high, Intrinsic::smin, add(of(right), exactly(-strict)).high);
  if (relation == ICmpInst::ICMP_SGT || relation == ICmpInst::ICMP_SGE)
    limit(span.low, Intrinsic::smax, add(of(right), exactly(strict)).low);
  if (!span && (relation == ICmpInst::ICMP_ULT || relation == ICmpInst::ICMP_ULE))
    span = {exactly(std::int64_t{0}).low, add(notNegative(of(right)), exactly(-strict)).high};
}

/// Follows the instructions as far as it can, since LLVM's own expressions lose the values that conditions
/// name.
Span Extents::ofOperation(Instruction& instruction) {
  const auto operand = [&](unsigned index) { return of(instruction.getOperand(index)); };
  Type* type = instruction.getType();
  switch (instruction.getOpcode()) {
    case Instruction::GetElementPtr: return fitting(ofAddress(cast<GEPOperator>(instruction)), type);
    case Instruction::SExt: return operand(0);
    case Instruction::ZExt: return notNegative(operand(0));
    case Instruction::Trunc: return fitting(operand(0), type);
    case Instruction::Add: return fitting(add(operand(0), operand(1)), type);
    case Instruction::Sub: return fitting(add(operand(0), multiply(operand(1), exactly(-1))), type);
    case Instruction::Mul: return fitting(multiply(operand(0), operand(1)), type);
    default: break;
  }
  const SCEV* expression = evolution_.getSCEV(&instruction);
  const auto* opaque = dyn_cast<SCEVUnknown>(expression);
  if ((opaque && opaque->getValue() == &instruction) ||
      is_contained({Instruction::And, Instruction::URem}, instruction.getOpcode()))
    return ofOpaque(instruction);
  return of(expression);
}

Span Extents::ofAddress(GEPOperator& address) {
  MapVector<Value*, APInt> indices;
  APInt offset(64, 0);
  if (!address.collectOffset(at_->getDataLayout(), 64, indices, offset)) return {};
  Span span = add(of(address.getPointerOperand()), exactly(offset.getSExtValue()));
  for (const auto& [index, scale] : indices)
    span = add(span, multiply(of(index), exactly(scale.getSExtValue())));
  return span;
}

Span Extents::ofOpaque(Instruction& instruction) {
  const auto operand = [&](unsigned index) { return of(instruction.getOperand(index)); };
  const auto* constant =
      instruction.isBinaryOp() ? dyn_cast<ConstantInt>(instruction.getOperand(1)) : nullptr;
  const bool byPositive = constant && constant->getValue().isStrictlyPositive();
  Value* zero = exactly(std::int64_t{0}).low;
  switch (instruction.getOpcode()) {
    case Instruction::Select: return hull(operand(1), operand(2));
    case Instruction::And: return {zero, notNegative(operand(1)).high};
    case Instruction::URem: return {zero, add(notNegative(operand(1)), exactly(-1)).high};
    case Instruction::SRem:
      return notNegative(operand(0)) ? Span{zero, add(notNegative(operand(1)), exactly(-1)).high} : Span{};
    case Instruction::SDiv:
    case Instruction::AShr: {
      const Span span = byPositive ? operand(0) : Span{};
      if (!span) return {};
      // In the instruction's own type, which the span fits, so as not to divide 128 bits.
      const auto apply = [&](Value* end) {
        return exactly(builder_.CreateBinOp(cast<BinaryOperator>(instruction).getOpcode(),
                                            builder_.CreateTrunc(end, instruction.getType()),
                                            instruction.getOperand(1)))
            .low;
      };
      return {apply(span.low), apply(span.high)};
    }
    default: return {};
  }
}

Span Extents::of(const SCEV* expression) {
  if (evolution_.getTypeSizeInBits(expression->getType()) > 64) return {};
  if (const auto* constant = dyn_cast<SCEVConstant>(expression)) return exactly(constant->getValue());
  if (const auto* unknown = dyn_cast<SCEVUnknown>(expression)) return of(unknown->getValue());
  if (const auto [known, isNew] = known_.try_emplace(expression); !isNew) return known->second;
  if (const auto* counter = dyn_cast<SCEVAddRecExpr>(expression)) {
    const Span span = ofCounter(*counter);
    return known_[expression] = span;
  }
  const ArrayRef<const SCEV*> operands = expression->operands();
  if (operands.empty()) return {};
  Span span = of(operands.front());
  for (const SCEV* operand : operands.drop_front()) {
    const Span next = of(operand);
    switch (expression->getSCEVType()) {
      case scAddExpr: span = add(span, next); break;
      case scMulExpr: span = fitting(multiply(span, next), expression->getType()); break;
      case scSMaxExpr: span = bothEnds(Intrinsic::smax, span, next); break;
      case scSMinExpr: span = bothEnds(Intrinsic::smin, span, next); break;
      case scUMaxExpr: span = bothEnds(Intrinsic::smax, notNegative(span), notNegative(next)); break;
      case scUMinExpr:
      case scSequentialUMinExpr:
        span = bothEnds(Intrinsic::smin, notNegative(span), notNegative(next));
        break;
      case scUDivExpr: {
        if (!notNegative(span) || !notNegative(next)) return {};
        const auto divide = [&](Value* a, Value* b) {
          b = builder_.CreateBinaryIntrinsic(Intrinsic::umax, builder_.CreateTrunc(b, builder_.getInt64Ty()),
                                             builder_.getInt64(1));
          return exactly(builder_.CreateUDiv(builder_.CreateTrunc(a, builder_.getInt64Ty()), b)).low;
        };
        span = {divide(span.low, next.high), divide(span.high, next.low)};
        break;
      }
      default: return {};
    }
  }
  span = fitting(isa<SCEVZeroExtendExpr>(expression) ? notNegative(span) : span, expression->getType());
  return known_[expression] = span;
}

Span Extents::ofCounter(const SCEVAddRecExpr& counter) {
  const Loop* loop = counter.getLoop();
  if (!counter.isAffine() || !loop->getLoopLatch()) return {};
  BasicBlock* test = loop->getHeader();
  if (!loop->isLoopExiting(test) || isa<SCEVCouldNotCompute>(evolution_.getExitCount(loop, test)))
    test = loop->getLoopLatch();
  const SCEV* count = loop->isLoopExiting(test) ? evolution_.getExitCount(loop, test) : nullptr;
  if (!count || isa<SCEVCouldNotCompute>(count)) return ofCounterByTests(counter);

  const SCEV* step = counter.getStepRecurrence(evolution_);
  const Span first = of(counter.getStart());
  // A counter that surely runs its course can't have overflowed; of any other, the guard must show it.
  if (!(counter.hasNoSignedWrap() && loop->getExitingBlock()) &&
      !fitting(add(first, multiply(of(step), notNegative(of(count)))), counter.getType()))
    return {};
  count = evolution_.getTruncateOrZeroExtend(count, step->getType());
  // Past the loop's test, the value that ends the loop is never seen.
  if (loop->contains(at_) && dominators_.properlyDominates(test, at_))
    count = evolution_.getMinusSCEV(count, evolution_.getOne(count->getType()));
  const Span last = of(evolution_.getAddExpr(counter.getStart(), evolution_.getMulExpr(step, count)));
  if (evolution_.isKnownNonNegative(step)) return {first.low, last.high};
  if (evolution_.isKnownNegative(step)) return {last.low, first.high};
  return hull(first, last);
}

/// For loops that LLVM can't count since their counter might wrap, as with `i + k <= n` in unsigned numbers.
Span Extents::ofCounterByTests(const SCEVAddRecExpr& counter) {
  const Loop& loop = *counter.getLoop();
  SmallVector<BasicBlock*> exiting;
  loop.getExitingBlocks(exiting);
  for (BasicBlock* test : exiting) {
    auto* branch = dyn_cast<BranchInst>(test->getTerminator());
    if (!branch || !dominators_.dominates(test, loop.getLoopLatch())) continue;
    const Span passes = mostPasses(branch->getCondition(), loop.contains(branch->getSuccessor(0)), loop);
    if (!passes) continue;
    const bool hasPassed = loop.contains(at_) && dominators_.properlyDominates(test, at_);
    const Span steps{passes.low, add(passes, exactly(hasPassed ? -1 : 0)).high};
    return fitting(add(of(counter.getStart()), multiply(of(counter.getOperand(1)), steps)),
                   counter.getType());
  }
  return {};
}

/// In how many iterations the condition can be as `holds` says.
Span Extents::mostPasses(Value* condition, bool holds, const Loop& loop) {
  using namespace PatternMatch;
  Value *left = nullptr, *right = nullptr;
  if (splitCondition(condition, holds, left, right)) {
    const Span passes = mostPasses(left, holds, loop);
    return passes ? passes : mostPasses(right, holds, loop);
  }
  ICmpInst::Predicate relation{};
  if (!match(condition, m_ICmp(relation, m_Value(left), m_Value(right)))) return {};
  if (!holds) relation = ICmpInst::getInversePredicate(relation);
  const auto* tested = dyn_cast<SCEVAddRecExpr>(evolution_.getSCEV(left));
  const auto* step =
      tested && tested->getLoop() == &loop ? dyn_cast<SCEVConstant>(tested->getOperand(1)) : nullptr;
  if (!step || !tested->isAffine() || !step->getAPInt().isStrictlyPositive() ||
      !(ICmpInst::isLT(relation) || ICmpInst::isLE(relation)) ||
      !evolution_.isLoopInvariant(evolution_.getSCEV(right), &loop))
    return {};
  const Span first = of(tested->getStart()), bound = of(right);
  if (!first || !fitting(add(bound, of(step)), tested->getType())) return {};
  if (ICmpInst::isUnsigned(relation)) notNegative(hull(first, bound));
  Value* zero = exactly(std::int64_t{0}).low;
  const Span room = add(add(bound, multiply(first, exactly(-1))),
                        add(of(step), exactly(ICmpInst::isLT(relation) ? -1 : 0)));
  Value* length = builder_.CreateBinaryIntrinsic(Intrinsic::smax, room.high, zero);
  fitting({zero, length}, builder_.getInt64Ty());
  return {zero, exactly(builder_.CreateUDiv(builder_.CreateTrunc(length, builder_.getInt64Ty()),
                                            builder_.getInt64(step->getAPInt().getZExtValue())))
                    .high};
}

Span Extents::exactly(Value* value) {
  if (value->getType()->isPointerTy()) value = builder_.CreatePtrToInt(value, builder_.getInt64Ty());
  if (isa<Instruction>(value)) value = builder_.CreateFreeze(value);
  value = builder_.CreateSExt(value, builder_.getInt128Ty());
  return {value, value};
}

Span Extents::exactly(std::int64_t value) { return exactly(builder_.getInt64(value)); }

Span Extents::add(Span a, Span b) {
  return a && b ? Span{builder_.CreateAdd(a.low, b.low), builder_.CreateAdd(a.high, b.high)} : Span{};
}

Span Extents::multiply(Span a, Span b) {
  if (!a || !b) return {};
  const auto scale = [&](Value* factor) -> Span {
    Value *one = builder_.CreateMul(a.low, factor), *other = builder_.CreateMul(a.high, factor);
    if (const auto* constant = dyn_cast<ConstantInt>(factor))
      return constant->isNegative() ? Span{other, one} : Span{one, other};
    return hull({one, one}, {other, other});
  };
  return b.low == b.high ? scale(b.low) : hull(scale(b.low), scale(b.high));
}

Span Extents::bothEnds(Intrinsic::ID operation, Span a, Span b) {
  if (!a || !b) return {};
  return {builder_.CreateBinaryIntrinsic(operation, a.low, b.low),
          builder_.CreateBinaryIntrinsic(operation, a.high, b.high)};
}

Span Extents::hull(Span a, Span b) {
  return {bothEnds(Intrinsic::smin, a, b).low, bothEnds(Intrinsic::smax, a, b).high};
}

Span Extents::fitting(Span span, Type* type) {
  if (!span) return {};
  const unsigned bits = evolution_.getTypeSizeInBits(type);
  entry_.require(builder_.CreateICmpSGE(span.low, builder_.getInt(APInt::getSignedMinValue(bits).sext(128))));
  entry_.require(
      builder_.CreateICmpSLE(span.high, builder_.getInt(APInt::getSignedMaxValue(bits).sext(128))));
  return span;
}

Span Extents::notNegative(Span span) {
  if (!span) return {};
  entry_.require(builder_.CreateIsNotNeg(span.low));
  return span;
}

}  // namespace weft::jit
