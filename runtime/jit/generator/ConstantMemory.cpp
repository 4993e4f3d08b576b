#include "jit/generator/ConstantMemory.h"

#include <llvm/ADT/PostOrderIterator.h>
#include <llvm/Analysis/ValueTracking.h>
#include <llvm/IR/InstIterator.h>
#include <llvm/IR/IntrinsicInst.h>
#include <llvm/IR/MDBuilder.h>
#include <llvm/Transforms/Utils/Cloning.h>
#include <set>

#include "jit/Request.h"
#include "jit/generator/Extents.h"

namespace weft::jit {
using namespace llvm;
namespace {

/// More would make the guard cost more than it saves.
constexpr unsigned maxGuardedWrites = 48;

/// What earlier attempts failed to show constant: loads by their position, arrays by their mark.
struct GivenUp {
  std::set<unsigned> loads;
  std::set<unsigned> arrays;
  /// How many of these the user asked for.
  unsigned marked = 0;
};

/// The values that addresses and loop tests are computed from.
SmallPtrSet<const Value*, 32> steeringValues(Function& function, const LoopInfo& loops) {
  SmallVector<const Value*> pending;
  for (Instruction& instruction : instructions(function)) {
    const Loop* loop = loops.getLoopFor(instruction.getParent());
    if (const Value* address = getLoadStorePointerOperand(&instruction);
        address && (loop || isa<StoreInst>(instruction)))
      pending.push_back(address);
    if (const auto* fill = dyn_cast<MemIntrinsic>(&instruction))
      pending.append({fill->getRawDest(), fill->getLength()});
    if (loop && instruction.isTerminator() && loop->isLoopExiting(instruction.getParent()))
      pending.push_back(instruction.getOperand(0));
  }
  SmallPtrSet<const Value*, 32> found;
  while (!pending.empty())
    if (const auto* instruction = dyn_cast<Instruction>(pending.pop_back_val());
        instruction && found.insert(instruction).second)
      append_range(pending, instruction->operands());
  return found;
}

/// One try at it, on a copy of the function. It assumes all that hasn't been given up; each assumption holds
/// by induction if every write, up to the first that would break one, lies within its extent.
class Attempt {
public:
  Attempt(Function& function, const Marks& marks, Passes& passes, GivenUp& givenUp)
      : function_(function), marks_(marks), passes_(passes), givenUp_(givenUp), entry_(function, passes) {}

  /// False if something more had to be given up, which spoils the copy.
  bool run(EntryValues::Pinning pinning) {
    pinLoads(pinning);
    for (Instruction& instruction : instructions(function_))
      if (writesProgramMemory(instruction)) writes_.push_back(&instruction);
    extents_.emplace(function_, passes_, entry_);

    bool succeeded = true;
    for (const EntryValues::Pinned& place : entry_.pinned()) {
      const Place bytes{place.base, place.offset,
                        function_.getDataLayout().getTypeStoreSize(place.value->getType())};
      const std::vector<Instruction*> unguarded =
          protect(bytes, {place.readers.begin(), place.readers.end()});
      if (unguarded.empty()) continue;
      const Value* pointer = place.readers.front()->getPointerOperand();
      std::vector<LoadInst*> threatened;
      copy_if(place.readers, std::back_inserter(threatened), [&](LoadInst* reader) {
        return any_of(threatsTo({reader}, pointer, bytes.size),
                      [&](Instruction* write) { return is_contained(unguarded, write); });
      });
      for (LoadInst* reader : threatened.empty() ? place.readers : threatened)
        givenUp_.loads.insert(positions_[reader]);
      givenUp_.marked += place.isMarked;
      succeeded = false;
    }
    for (const Marks::Array& array : marks_.arrays(function_)) {
      if (givenUp_.arrays.contains(array.number) || protectArray(array)) continue;
      givenUp_.arrays.insert(array.number);
      ++givenUp_.marked;
      succeeded = false;
    }
    return succeeded;
  }

  Value* condition() const { return entry_.condition(); }

private:
  struct Place {
    Value* base;
    std::int64_t offset;
    std::uint64_t size;
  };

  void pinLoads(EntryValues::Pinning pinning) {
    const auto steering = steeringValues(function_, passes_.get<LoopAnalysis>(function_));
    std::vector<LoadInst*> loads;
    for (BasicBlock* block : ReversePostOrderTraversal(&function_))
      for (Instruction& instruction : *block)
        if (auto* load = dyn_cast<LoadInst>(&instruction)) loads.push_back(load);
    for (const auto [position, load] : enumerate(loads)) {
      positions_[load] = position;
      if (!givenUp_.loads.contains(position))
        entry_.pin(*load, steering.contains(load) ? pinning : EntryValues::Pinning::Known);
    }
  }

  bool protectArray(const Marks::Array& array) {
    Place place{.size = array.bytes.size()};
    place.base = GetPointerBaseWithConstantOffset(array.pointer(), place.offset, function_.getDataLayout());
    const Value* object = getUnderlyingObject(place.base, 0);
    // Any read may turn out to be of the array, unless it is plainly of something else.
    const auto mayRead = [&](const Value* address) {
      SmallVector<const Value*> objects;
      getUnderlyingObjects(address, objects, nullptr, 0);
      return any_of(objects, [&](const Value* other) {
        return other == object || !isa<Argument, GlobalValue, AllocaInst>(other);
      });
    };
    std::vector<Instruction*> readers;
    for (Instruction& instruction : instructions(function_)) {
      const auto* load = dyn_cast<LoadInst>(&instruction);
      if (load ? mayRead(load->getPointerOperand())
               : instruction.mayReadFromMemory() && mayBecomeLoads(instruction))
        readers.push_back(&instruction);
    }
    return protect(place, readers, array.pointer()).empty();
  }

  /// A copy, or a call that may yet be inlined.
  static bool mayBecomeLoads(const Instruction& instruction) {
    const auto* call = dyn_cast<CallBase>(&instruction);
    if (!call || Marks::isMark(instruction)) return false;
    const Function* callee = call->getCalledFunction();
    return !callee || !callee->isDeclaration() || isa<MemTransferInst>(call) ||
           is_contained({"memcmp", "bcmp", "strcmp", "strncmp"}, callee->getName());
  }

  /// The writes that can run before one of the readers and change what it reads.
  std::vector<Instruction*> threatsTo(const std::vector<Instruction*>& readers, const Value* pointer,
                                      std::uint64_t size) {
    SmallPtrSet<const BasicBlock*, 32> earlier;
    SmallVector<const BasicBlock*> pending;
    SmallPtrSet<MDNode*, 4> types;
    for (Instruction* reader : readers) {
      append_range(pending, predecessors(reader->getParent()));
      types.insert(isa<LoadInst>(reader) ? reader->getMetadata(LLVMContext::MD_tbaa) : nullptr);
    }
    while (!pending.empty())
      if (const BasicBlock* block = pending.pop_back_val(); earlier.insert(block).second)
        append_range(pending, predecessors(block));

    AAResults& aliases = passes_.get<AAManager>(function_);
    std::vector<Instruction*> threats;
    copy_if(writes_, std::back_inserter(threats), [&](Instruction* write) {
      const auto follows = [&](const Instruction* reader) {
        return reader->getParent() == write->getParent() && !reader->comesBefore(write);
      };
      return (earlier.contains(write->getParent()) || any_of(readers, follows)) &&
             any_of(types, [&](MDNode* type) {
               const MemoryLocation location(pointer, LocationSize::precise(size),
                                             AAMDNodes(type, nullptr, nullptr, nullptr));
               return isModSet(aliases.getModRefInfo(write, location));
             });
    });
    return threats;
  }

  bool isSurelyOverwritten(const Place& place, Instruction& write) {
    auto* store = dyn_cast<StoreInst>(&write);
    Value* address = store ? entry_.valueOf(store->getPointerOperand()) : nullptr;
    std::int64_t offset = 0;
    return address &&
           GetPointerBaseWithConstantOffset(address, offset, write.getDataLayout()) == place.base &&
           offset >= place.offset && offset < place.offset + static_cast<std::int64_t>(place.size);
  }

  /// Adds to the guard, and returns the writes that it can't rule out.
  std::vector<Instruction*> protect(const Place& place, const std::vector<Instruction*>& readers,
                                    const Value* pointer = nullptr) {
    if (!pointer) pointer = getLoadStorePointerOperand(readers.front());
    IRBuilder<>& builder = entry_.builder();
    std::vector<Instruction*> unguarded;
    for (Instruction* write : threatsTo(readers, pointer, place.size)) {
      if (!written_.contains(write))
        written_[write] = written_.size() < maxGuardedWrites ? extents_->written(*write) : Span{};
      const Span written = written_[write];
      if (!written || isSurelyOverwritten(place, *write)) {
        unguarded.push_back(write);
        continue;
      }
      const Span kept = extents_->region(place.base, place.offset, place.size);
      entry_.require(builder.CreateOr({builder.CreateICmpSLT(written.high, kept.low),
                                       builder.CreateICmpSLT(kept.high, written.low),
                                       builder.CreateICmpSLT(written.high, written.low)}));
    }
    return unguarded;
  }

  Function& function_;
  const Marks& marks_;
  Passes& passes_;
  GivenUp& givenUp_;
  EntryValues entry_;
  std::optional<Extents> extents_;
  DenseMap<const LoadInst*, unsigned> positions_;
  std::vector<Instruction*> writes_;
  DenseMap<const Instruction*, Span> written_;
};

/// Leaves only the marks, and what they read, in the entry block. Those that come after anything else that
/// has an effect are dropped: a call whose guard fails starts again.
void isolateMarks(Function& function) {
  BasicBlock& entry = function.getEntryBlock();
  Instruction* body = &*entry.getFirstNonPHIOrDbgOrAlloca();
  for (Instruction& instruction : entry) {
    if (Marks::isMark(instruction))
      body = instruction.getNextNode();
    else if (instruction.mayHaveSideEffects() && !isAssumeLikeIntrinsic(&instruction) &&
             !(isa<StoreInst>(instruction) &&
               isa<AllocaInst>(getUnderlyingObject(instruction.getOperand(1)))))
      break;
  }
  entry.splitBasicBlock(body);
  for (Instruction& instruction : make_early_inc_range(instructions(function)))
    if (instruction.getParent() != &entry && Marks::isMark(instruction)) instruction.eraseFromParent();
}

void branchOnGuard(Function& function, Value* condition, Function& fallback) {
  BasicBlock& entry = function.getEntryBlock();
  Module& module = *function.getParent();
  BasicBlock* failed = BasicBlock::Create(function.getContext(), "guard.failed", &function);
  IRBuilder<> builder(entry.getTerminator());
  builder.CreateCondBr(builder.CreateFreeze(condition), entry.getSingleSuccessor(), failed,
                       MDBuilder(function.getContext()).createLikelyBranchWeights());
  entry.back().eraseFromParent();

  builder.SetInsertPoint(failed);
  if (DISubprogram* scope = function.getSubprogram())
    builder.SetCurrentDebugLocation(DILocation::get(function.getContext(), scope->getLine(), 0, scope));
  builder.CreateCall(module.getOrInsertFunction(guardFailedSymbol, builder.getVoidTy(), builder.getPtrTy()),
                     module.getOrInsertGlobal(siteSymbol, builder.getInt8Ty()));
  CallInst* result = builder.CreateCall(&fallback, SmallVector<Value*>(make_pointer_range(function.args())));
  result->setCallingConv(fallback.getCallingConv());
  result->setAttributes(fallback.getAttributes().removeFnAttributes(function.getContext()));
  result->setIsNoInline();
  builder.CreateRet(result->getType()->isVoidTy() ? nullptr : result);
}

void discard(Function& function, Passes& passes) {
  passes.forget(function);
  function.eraseFromParent();
}

struct Fixed {
  Function* function;
  Value* condition;
  GivenUp givenUp;
};

/// Each failure gives up something more, so this comes to an end.
Fixed attemptUntilSound(Function& function, const Marks& marks, Passes& passes,
                        EntryValues::Pinning pinning) {
  for (GivenUp givenUp;;) {
    ValueToValueMapTy map;
    Function& copy = *CloneFunction(&function, map);
    if (Attempt attempt(copy, marks, passes, givenUp); attempt.run(pinning))
      return {&copy, attempt.condition(), givenUp};
    discard(copy, passes);
  }
}

}  // namespace

Function& fixMemory(Function& function, Function& fallback, const Marks& marks, Passes& passes) {
  isolateMarks(function);
  passes.run(function, "loop-simplify");
  // Testing that a load is reached can fail where all is well, so it must earn its place.
  Fixed fixed = attemptUntilSound(function, marks, passes, EntryValues::Pinning::Safe);
  if (fixed.givenUp.marked > 0) {
    Fixed other = attemptUntilSound(function, marks, passes, EntryValues::Pinning::Tested);
    if (other.givenUp.marked < fixed.givenUp.marked) std::swap(fixed, other);
    discard(*other.function, passes);
  }
  fixed.function->takeName(&function);
  discard(function, passes);

  if (fixed.condition) branchOnGuard(*fixed.function, fixed.condition, fallback);
  passes.run(*fixed.function, "early-cse");
  marks.bindScalars(*fixed.function);
  for (const Marks::Array& array : marks.arrays(*fixed.function))
    if (fixed.givenUp.arrays.contains(array.number)) array.mark->eraseFromParent();
  return *fixed.function;
}

}  // namespace weft::jit
