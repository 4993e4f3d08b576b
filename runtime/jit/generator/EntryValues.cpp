#include "jit/generator/EntryValues.h"

#include <llvm/Analysis/Loads.h>
#include <llvm/Analysis/ValueTracking.h>
#include <llvm/IR/IntrinsicInst.h>

#include "jit/generator/Marks.h"
#include "jit/generator/SameResults.h"

namespace weft::jit {
using namespace llvm;
namespace {

/// The struct that a field is read from, as type-based alias information names it; null for other loads.
const Metadata* structOf(const LoadInst& load) {
  const MDNode* tag = load.getMetadata(LLVMContext::MD_tbaa);
  return tag && tag->getOperand(0) != tag->getOperand(1) ? tag->getOperand(0).get() : nullptr;
}

/// Whether the value can be computed anywhere that its operands can.
bool isMovable(const Instruction& instruction) {
  return !isa<PHINode, AllocaInst>(instruction) && !instruction.mayReadOrWriteMemory() &&
         isSafeToSpeculativelyExecute(&instruction);
}

}  // namespace

bool writesProgramMemory(const Instruction& instruction) {
  if (!instruction.mayWriteToMemory() || Marks::isMark(instruction) || isAssumeLikeIntrinsic(&instruction))
    return false;
  const auto* call = dyn_cast<CallBase>(&instruction);
  const Function* callee = call ? call->getCalledFunction() : nullptr;
  if (!callee || !callee->isDeclaration()) return true;
  if (callee->getIntrinsicID() == Intrinsic::stacksave || callee->getIntrinsicID() == Intrinsic::stackrestore)
    return false;
  // What new and delete give out or take back can't be in use. Printing writes only to the stream.
  static constexpr StringRef harmless[] = {"free",    "_Znwm", "_Znam", "_ZdlPv",  "_ZdaPv", "_ZdlPvm",
                                           "_ZdaPvm", "puts",  "fputs", "putchar", "fputc",  "fwrite"};
  return !isMathCall(*call) && !is_contained(harmless, callee->getName());
}

EntryValues::EntryValues(Function& function, Passes& passes)
    : entry_(function.getEntryBlock()),
      builder_(entry_.getTerminator()),
      dominators_(passes.get<DominatorTreeAnalysis>(function)),
      postDominators_(passes.get<PostDominatorTreeAnalysis>(function)),
      loops_(passes.get<LoopAnalysis>(function)),
      aliases_(passes.get<AAManager>(function)) {}

void EntryValues::require(Value* condition) {
  if (condition != builder_.getTrue())
    condition_ = condition_ ? builder_.CreateAnd(condition_, condition) : condition;
}

Value* EntryValues::compute(Value* value, const BasicBlock* inFirstIterationOf) {
  auto* instruction = dyn_cast<Instruction>(value);
  if (!instruction) return value;
  if (instruction->getParent() == &entry_) return isa<AllocaInst>(instruction) ? nullptr : value;
  if (auto* phi = dyn_cast<PHINode>(instruction)) {
    const Loop* loop = loops_.getLoopFor(phi->getParent());
    if (!inFirstIterationOf || !loop || loop->getHeader() != phi->getParent() ||
        !loop->contains(inFirstIterationOf) || !loop->getLoopPreheader())
      return nullptr;
    return compute(phi->getIncomingValueForBlock(loop->getLoopPreheader()), inFirstIterationOf);
  }
  if (!isMovable(*instruction)) return nullptr;
  const std::pair key(value, inFirstIterationOf);
  if (const auto known = computed_.find(key); known != computed_.end()) return known->second;
  SmallVector<Value*> operands;
  for (Value* operand : instruction->operands()) {
    operands.push_back(compute(operand, inFirstIterationOf));
    if (!operands.back()) return computed_[key] = nullptr;
  }
  Instruction* copy = builder_.Insert(instruction->clone());
  for (const auto [index, operand] : enumerate(operands)) copy->setOperand(index, operand);
  copy->dropPoisonGeneratingAnnotations();
  copy->dropUBImplyingAttrsAndMetadata();
  return computed_[key] = copy;
}

bool EntryValues::isSurelyReadable(const LoadInst& load, const Value* base, Value* address) const {
  return isDereferenceablePointer(address, load.getType(), load.getDataLayout()) ||
         (structOf(load) && any_of(pinned_, [&](const Pinned& other) {
            return other.base == base && structOf(*other.readers.front()) == structOf(load) &&
                   !isa<SelectInst>(other.value->getPointerOperand());
          }));
}

/// Whether the pinned values among `values` still hold, and nothing has stopped the function, when `until`
/// runs in the first iteration of its loops. The guard relies on them before it has shown that they never
/// change.
bool EntryValues::staysAsOnEntry(SmallVector<Value*> values, LoadInst& until) {
  SmallPtrSet<Value*, 16> seen;
  std::vector<MemoryLocation> read;
  while (!values.empty()) {
    auto* instruction = dyn_cast<Instruction>(values.pop_back_val());
    if (!instruction || !seen.insert(instruction).second) continue;
    if (auto* load = dyn_cast<LoadInst>(instruction)) read.push_back(MemoryLocation::get(load));
    append_range(values, instruction->operands());
  }
  const auto isHarmless = [&](Instruction& instruction) {
    if (!instruction.isTerminator() && !isGuaranteedToTransferExecutionToSuccessor(&instruction))
      return false;
    return !isa<InvokeInst>(instruction) &&
           (!writesProgramMemory(instruction) || none_of(read, [&](const MemoryLocation& location) {
             return isModSet(aliases_.getModRefInfo(&instruction, location));
           }));
  };
  SmallVector<BasicBlock*> blocks{until.getParent()};
  for (seen.insert(until.getParent()); !blocks.empty();) {
    BasicBlock* block = blocks.pop_back_val();
    if (!std::all_of(block->begin(), block == until.getParent() ? until.getIterator() : block->end(),
                     isHarmless))
      return false;
    const Loop* loop = loops_.isLoopHeader(block) ? loops_.getLoopFor(block) : nullptr;
    for (BasicBlock* before : predecessors(block))
      if (!(loop && loop->contains(before) && loop->contains(&until)) && seen.insert(before).second)
        blocks.push_back(before);
  }
  return true;
}

/// A condition under which the function is sure to run the load, in the first iteration of its loops.
Value* EntryValues::conditionToReach(LoadInst& load, Value* address, bool mayTest) {
  for (const Loop* loop = loops_.getLoopFor(load.getParent()); loop; loop = loop->getParentLoop())
    if (!loop->isLoopExiting(loop->getHeader())) return nullptr;
  SmallVector<Value*> conditions;
  for (BasicBlock* block = load.getParent(); block != &entry_;) {
    BasicBlock* above = dominators_.getNode(block)->getIDom()->getBlock();
    if (!postDominators_.dominates(block, above)) {
      auto* branch = dyn_cast<BranchInst>(above->getTerminator());
      Value* taken =
          mayTest && branch && branch->isConditional() ? compute(branch->getCondition(), block) : nullptr;
      if (!taken) return nullptr;
      // A loop that has ended before the load says nothing about its first iteration.
      const Loop* loop = loops_.getLoopFor(above);
      if (loop && !loop->contains(block)) return nullptr;
      if (postDominators_.dominates(block, branch->getSuccessor(0)))
        conditions.push_back(builder_.CreateFreeze(taken));
      else if (postDominators_.dominates(block, branch->getSuccessor(1)))
        conditions.push_back(builder_.CreateNot(builder_.CreateFreeze(taken)));
      else
        return nullptr;
    }
    block = above;
  }
  Value* all = conditions.empty() ? builder_.getTrue() : builder_.CreateAnd(conditions);
  return staysAsOnEntry({all, address}, load) ? all : nullptr;
}

void EntryValues::pin(LoadInst& load, Pinning how) {
  Value* address = load.isSimple() ? valueOf(load.getPointerOperand()) : nullptr;
  if (!address) return;
  std::int64_t offset = 0;
  Value* base = GetPointerBaseWithConstantOffset(address, offset, load.getDataLayout());
  auto place = find_if(pinned_, [&](const Pinned& other) {
    return other.base == base && other.offset == offset && other.value->getType() == load.getType();
  });
  if (place == pinned_.end()) {
    if (load.getParent() == &entry_) return pinned_.push_back({&load, base, offset, {&load}, true});
    if (how == Pinning::Known) return;
    Value* reached = isSurelyReadable(load, base, address)
                         ? builder_.getTrue()
                         : conditionToReach(load, address, how == Pinning::Tested);
    if (!reached) return;
    if (reached != builder_.getTrue() || condition_) {
      // Once a test has failed the guard has, and what it goes on to read doesn't matter.
      require(reached);
      address = builder_.CreateSelect(condition_, address, builder_.CreateAlloca(load.getType()));
    }
    LoadInst* value = builder_.CreateAlignedLoad(load.getType(), address, Align(1));
    value->setMetadata(LLVMContext::MD_tbaa, load.getMetadata(LLVMContext::MD_tbaa));
    place = pinned_.insert(pinned_.end(), {value, base, offset, {}, false});
  }
  place->readers.push_back(&load);
  load.replaceAllUsesWith(place->value);
  // What couldn't be computed may be now.
  for (auto known = computed_.begin(); known != computed_.end(); ++known)
    if (!known->second) computed_.erase(known);
}

}  // namespace weft::jit
