#include "jit/generator/LoopVersions.h"

#include <llvm/Analysis/AliasAnalysis.h>
#include <llvm/Analysis/LoopInfo.h>
#include <llvm/Analysis/ScalarEvolutionExpressions.h>
#include <llvm/Analysis/ValueTracking.h>
#include <llvm/IR/Dominators.h>
#include <llvm/IR/IRBuilder.h>
#include <llvm/IR/MDBuilder.h>
#include <llvm/IR/PatternMatch.h>
#include <llvm/Transforms/Utils/Cloning.h>
#include <llvm/Transforms/Utils/LoopUtils.h>
#include <llvm/Transforms/Utils/ScalarEvolutionExpander.h>

#include "jit/generator/Extents.h"

namespace weft::jit {
using namespace llvm;
namespace {

constexpr const char* slowVersionMark = "weft.loop.slow";
constexpr unsigned maxVersionedFunctionSize = 40000;
constexpr unsigned maxArrayPairs = 32;

/// The accesses of a loop that start from one pointer.
struct AccessGroup {
  std::vector<Instruction*> accesses;
  bool writes = false;
  /// The first byte and the one past the last.
  const SCEV* begin = nullptr;
  const SCEV* end = nullptr;
};

struct FastVersion {
  Loop* loop;
  Value* test = nullptr;
  /// The branches that will stay in the loop.
  std::vector<BranchInst*> checks;
  std::vector<AccessGroup> groups;
  std::vector<std::pair<unsigned, unsigned>> disjoint;
  /// Loads of the loop, each with the copy before the loop that takes its place.
  std::vector<std::pair<LoadInst*, Instruction*>> readOnce;
};

bool endsTheCall(const BasicBlock* block) {
  for (int steps = 0; block && steps < 8; ++steps) {
    if (isa<UnreachableInst>(block->getTerminator())) return true;
    const auto* invoke = dyn_cast<InvokeInst>(block->getTerminator());
    block = invoke ? invoke->getNormalDest() : block->getUniqueSuccessor();
  }
  return false;
}

/// Finds what can be tested before one loop, and emits the test in its preheader.
class VersionPlanner {
public:
  VersionPlanner(Loop& loop, Function& function, Passes& passes)
      : loop_(loop),
        evolution_(passes.get<ScalarEvolutionAnalysis>(function)),
        aliases_(passes.get<AAManager>(function)),
        predicated_(evolution_, loop),
        expander_(evolution_, function.getDataLayout(), "version"),
        builder_(loop.getLoopPreheader()->getTerminator()),
        plan_{.loop = &loop} {}

  /// A store of bytes may change any pointer, so `rows[y][x] = ...` reads `rows[y]` again each time. This
  /// plans as if it didn't, and keeps the plan if its test shows as much.
  FastVersion planWithPointersReadOnce() {
    const auto isWrite = [](const Instruction& each) { return each.mayWriteToMemory(); };
    BasicBlock& body = *loop_.getHeader();
    const auto store = find_if(body, isWrite);
    if (loop_.getNumBlocks() > 1 || count_if(body, isWrite) != 1 || !isa<StoreInst>(*store)) return plan();
    std::vector<std::pair<Use*, Value*>> uses;
    for (Instruction& each : make_range(body.begin(), store)) {
      if (!isGuaranteedToTransferExecutionToSuccessor(&each)) break;
      auto* load = dyn_cast<LoadInst>(&each);
      if (!load || !load->isSimple() || !load->getType()->isPointerTy() ||
          !loop_.isLoopInvariant(load->getPointerOperand()))
        continue;
      plan_.readOnce.emplace_back(load, builder_.Insert(load->clone()));
      evolution_.forgetValue(load);
      for (Use& use : load->uses())
        if (loop_.contains(cast<Instruction>(use.getUser()))) uses.emplace_back(&use, load);
    }
    for (const auto& [use, load] : uses)
      use->set(find_if(plan_.readOnce, [&](auto& pair) { return pair.first == load; })->second);
    plan();
    for (const auto& [use, load] : uses) {
      evolution_.forgetValue(use->getUser());
      use->set(load);
    }
    if (!all_of(plan_.readOnce, [&](const auto& pair) { return areShownApart(*pair.first, *store); }))
      plan_.test = nullptr;
    return plan_;
  }

private:
  bool areShownApart(Instruction& a, Instruction& b) const {
    const auto holds = [&](unsigned group, Instruction& access) {
      return is_contained(plan_.groups[group].accesses, &access);
    };
    return any_of(plan_.disjoint, [&](const auto& pair) {
      return (holds(pair.first, a) && holds(pair.second, b)) ||
             (holds(pair.first, b) && holds(pair.second, a));
    });
  }

  FastVersion plan() {
    const bool hasOneExit = loop_.getExitingBlock() != nullptr;
    lastTrip_ = hasOneExit ? predicated_.getBackedgeTakenCount()
                           : evolution_.getExitCount(&loop_, loop_.getLoopLatch());
    if (isa<SCEVCouldNotCompute>(lastTrip_) || !canExpand(lastTrip_)) return plan_;
    if (hasOneExit)
      planDisjointArrays();
    else
      planChecks();
    return plan_;
  }

  bool canExpand(const SCEV* value) { return expander_.isSafeToExpandAt(value, &*builder_.GetInsertPoint()); }
  Value* expand(const SCEV* value) {
    return expander_.expandCodeFor(value, value->getType(), builder_.GetInsertPoint());
  }
  void require(Value* condition) {
    plan_.test = plan_.test ? builder_.CreateAnd(plan_.test, condition) : condition;
  }

  /// Null unless `value` is a linear function of this loop's iteration.
  const SCEVAddRecExpr* asCounter(const SCEV* value) {
    const auto* counter = dyn_cast_or_null<SCEVAddRecExpr>(value);
    return counter && counter->getLoop() == &loop_ && counter->isAffine() && canExpand(counter->getStart()) &&
                   canExpand(counter->getOperand(1))
               ? counter
               : nullptr;
  }
  bool isSteady(const SCEV* value) { return evolution_.isLoopInvariant(value, &loop_) && canExpand(value); }

  struct Comparison {
    CmpInst::Predicate relation;
    Value *left, *right;
  };

  /// The comparisons that together make `condition` equal to `wanted`, if both ends of the loop decide them.
  bool collectComparisons(Value* condition, bool wanted, std::vector<Comparison>& found) {
    using namespace PatternMatch;
    Value *left = nullptr, *right = nullptr;
    if (splitCondition(condition, wanted, left, right))
      return collectComparisons(left, wanted, found) && collectComparisons(right, wanted, found);
    ICmpInst::Predicate relation = ICmpInst::ICMP_NE;
    if (loop_.isLoopInvariant(condition)) {
      left = condition;
      right = builder_.getFalse();
    } else if (!match(condition, m_ICmp(relation, m_Value(left), m_Value(right))) ||
               !left->getType()->isIntegerTy()) {
      return false;
    }
    found.push_back({wanted ? relation : ICmpInst::getInversePredicate(relation), left, right});
    return all_of(std::array{left, right}, [&](Value* side) {
      const SCEV* value = evolution_.getSCEV(side);
      return isSteady(value) || asCounter(value);
    });
  }

  /// The value in the first and in the last iteration, widened. Requires that it doesn't wrap in between.
  std::pair<Value*, Value*> endsOf(Value* side, bool isSigned) {
    Type* wide = builder_.getInt128Ty();
    const SCEV* value = evolution_.getSCEV(side);
    const SCEVAddRecExpr* counter = asCounter(value);
    Value* first = builder_.CreateIntCast(expand(counter ? counter->getStart() : value), wide, isSigned);
    if (!counter) return {first, first};
    Value* last = builder_.CreateAdd(
        first, builder_.CreateMul(builder_.CreateSExt(expand(counter->getOperand(1)), wide),
                                  builder_.CreateZExt(expand(lastTrip_), wide)));
    require(builder_.CreateICmpEQ(
        builder_.CreateIntCast(builder_.CreateTrunc(last, side->getType()), wide, isSigned), last));
    return {first, last};
  }

  void planChecks() {
    SmallVector<BasicBlock*> exiting;
    loop_.getExitingBlocks(exiting);
    for (BasicBlock* block : exiting) {
      auto* branch = dyn_cast<BranchInst>(block->getTerminator());
      if (!branch || block == loop_.getLoopLatch()) continue;
      const bool staysIfTrue = loop_.contains(branch->getSuccessor(0));
      std::vector<Comparison> comparisons;
      if (!endsTheCall(branch->getSuccessor(staysIfTrue ? 1 : 0)) ||
          !collectComparisons(branch->getCondition(), staysIfTrue, comparisons))
        continue;
      for (const auto& [relation, left, right] : comparisons) {
        const auto [firstLeft, lastLeft] = endsOf(left, CmpInst::isSigned(relation));
        const auto [firstRight, lastRight] = endsOf(right, CmpInst::isSigned(relation));
        require(builder_.CreateICmp(relation, firstLeft, firstRight));
        require(builder_.CreateICmp(relation, lastLeft, lastRight));
        // Two lines that differ at both ends must also not cross.
        if (relation == CmpInst::ICMP_NE)
          require(builder_.CreateICmpEQ(builder_.CreateICmpULT(firstLeft, firstRight),
                                        builder_.CreateICmpULT(lastLeft, lastRight)));
      }
      plan_.checks.push_back(branch);
    }
  }

  /// Adds the bytes that `access` covers to the lists. Those a constant away from one already there merge.
  bool addRange(Instruction& access, SmallVector<const SCEV*>& begins, SmallVector<const SCEV*>& ends) {
    Value* pointer = getLoadStorePointerOperand(&access);
    const SCEV *first = predicated_.getSCEV(pointer), *last = first;
    if (!isSteady(first)) {
      const SCEVAddRecExpr* counter = asCounter(predicated_.getAsAddRec(pointer));
      if (!counter) return false;
      first = counter->getStart();
      last = counter->evaluateAtIteration(lastTrip_, evolution_);
    }
    const auto keepExtreme = [&](SmallVector<const SCEV*>& list, const SCEV* address, bool least) {
      address = evolution_.getPtrToIntExpr(address, builder_.getInt64Ty());
      for (const SCEV*& other : list)
        if (const auto* distance = dyn_cast<SCEVConstant>(evolution_.getMinusSCEV(address, other))) {
          if (distance->getAPInt().isNegative() == least) other = address;
          return;
        }
      list.push_back(address);
    };
    const SCEV* size = evolution_.getStoreSizeOfExpr(builder_.getInt64Ty(), getLoadStoreType(&access));
    const auto* step = dyn_cast_or_null<SCEVConstant>(
        first == last ? nullptr : predicated_.getAsAddRec(pointer)->getOperand(1));
    if (step && step->getAPInt().isNegative()) std::swap(first, last);
    keepExtreme(begins, first, true);
    keepExtreme(ends, evolution_.getAddExpr(last, size), false);
    if (step) return true;
    keepExtreme(begins, last, true);
    keepExtreme(ends, evolution_.getAddExpr(first, size), false);
    return true;
  }

  /// Leaves out the accesses whose range is unknown.
  void measure(AccessGroup& group) {
    if (group.begin) return;
    SmallVector<const SCEV*> begins, ends;
    erase_if(group.accesses, [&](Instruction* access) { return !addRange(*access, begins, ends); });
    if (group.accesses.empty()) return;
    group.begin = evolution_.getUMinExpr(begins);
    group.end = evolution_.getUMaxExpr(ends);
  }

  /// False if the loop would gain nothing over the tests that the vectorizer makes itself.
  bool groupAccesses() {
    MapVector<const SCEV*, AccessGroup> groups;
    unsigned stores = 0;
    bool hasSteadyAddress = false;
    for (BasicBlock* block : loop_.blocks())
      for (Instruction& access : *block) {
        if (!access.mayReadOrWriteMemory() || isAssumeLikeIntrinsic(&access)) continue;
        Value* pointer = getLoadStorePointerOperand(&access);
        if (!pointer || access.isVolatile() || access.isAtomic()) return false;
        AccessGroup& group = groups[evolution_.getPointerBase(evolution_.getSCEV(pointer))];
        group.accesses.push_back(&access);
        group.writes |= isa<StoreInst>(access);
        stores += isa<StoreInst>(access);
        hasSteadyAddress |= loop_.isLoopInvariant(pointer);
      }
    for (auto& [base, group] : groups) plan_.groups.push_back(std::move(group));
    return stores > 1 || hasSteadyAddress;
  }

  bool mayConflict(const AccessGroup& a, const AccessGroup& b) {
    if (!a.writes && !b.writes) return false;
    const auto whole = [](const Instruction* access) {
      return MemoryLocation::getBeforeOrAfter(getLoadStorePointerOperand(access), access->getAAMetadata());
    };
    // The accesses of a group are much alike, and a miss only loses a fast version.
    return !a.accesses.empty() && !b.accesses.empty() &&
           (!aliases_.isNoAlias(whole(a.accesses.front()), whole(b.accesses.front())) ||
            !aliases_.isNoAlias(whole(a.accesses.back()), whole(b.accesses.back())));
  }

  void planDisjointArrays() {
    if (!groupAccesses()) return;
    std::vector<AccessGroup>& groups = plan_.groups;
    for (unsigned a = 0; a < groups.size(); ++a)
      for (unsigned b = 0; b < a; ++b) {
        if (!mayConflict(groups[a], groups[b])) continue;
        measure(groups[a]);
        measure(groups[b]);
        if (groups[a].begin && groups[b].begin) plan_.disjoint.emplace_back(a, b);
      }
    if (plan_.disjoint.empty() || plan_.disjoint.size() > maxArrayPairs) return;
    for (const auto& [a, b] : plan_.disjoint)
      require(builder_.CreateOr(builder_.CreateICmpULE(expand(groups[a].end), expand(groups[b].begin)),
                                builder_.CreateICmpULE(expand(groups[b].end), expand(groups[a].begin))));
    // The expansion is true where an index that was taken not to wrap does.
    require(builder_.CreateNot(
        expander_.expandCodeForPredicate(&predicated_.getPredicate(), &*builder_.GetInsertPoint())));
  }

  Loop& loop_;
  ScalarEvolution& evolution_;
  AAResults& aliases_;
  PredicatedScalarEvolution predicated_;
  SCEVExpander expander_;
  IRBuilder<> builder_;
  const SCEV* lastTrip_ = nullptr;
  FastVersion plan_;
};

/// Copies the loop as the slow version, and returns the new preheader of the fast one.
BasicBlock* splitOffSlowVersion(Loop& loop, Value* test) {
  BasicBlock* decision = loop.getLoopPreheader();
  Function& function = *decision->getParent();
  BasicBlock* fast = decision->splitBasicBlock(decision->getTerminator(), "fast");
  ValueToValueMapTy map;
  SmallVector<BasicBlock*> copies, originals{fast};
  append_range(originals, loop.blocks());
  unsigned size = 0;
  for (BasicBlock* block : originals) {
    map[block] = copies.emplace_back(CloneBasicBlock(block, map, ".slow", &function));
    size += block->size();
  }
  remapInstructionsInBlocks(copies, map);
  SmallVector<BasicBlock*> exits;
  loop.getUniqueExitBlocks(exits);
  for (BasicBlock* exit : exits)
    for (PHINode& phi : exit->phis())
      for (unsigned index = 0, count = phi.getNumIncomingValues(); index < count; ++index) {
        if (!loop.contains(phi.getIncomingBlock(index))) continue;
        Value* copy = map.lookup(phi.getIncomingValue(index));
        phi.addIncoming(copy ? copy : phi.getIncomingValue(index),
                        cast<BasicBlock>(map[phi.getIncomingBlock(index)]));
      }

  LLVMContext& context = function.getContext();
  IRBuilder<> builder(decision->getTerminator());
  builder.CreateCondBr(builder.CreateFreeze(test), fast, copies.front(),
                       MDBuilder(context).createLikelyBranchWeights());
  decision->back().eraseFromParent();

  SmallVector<MDNode*> properties{MDNode::get(context, MDString::get(context, slowVersionMark)),
                                  MDNode::get(context, MDString::get(context, "llvm.loop.unroll.disable"))};
  // Optimizing a large one a second time would double the wait for the code.
  if (size > 64)
    properties.push_back(MDNode::get(context, MDString::get(context, "llvm.loop.disable_nonforced")));
  cast<BasicBlock>(map[loop.getLoopLatch()])
      ->getTerminator()
      ->setMetadata(LLVMContext::MD_loop,
                    makePostTransformationMetadata(context, loop.getLoopID(), {}, properties));
  return fast;
}

void declareDisjoint(const FastVersion& version, BasicBlock& preheader) {
  LLVMContext& context = preheader.getContext();
  MDBuilder metadata(context);
  MDNode* domain = metadata.createAnonymousAliasScopeDomain();
  const auto add = [&](unsigned group, unsigned kind, MDNode* scopes) {
    for (Instruction* access : version.groups[group].accesses)
      access->setMetadata(kind, MDNode::concatenate(access->getMetadata(kind), scopes));
  };
  DenseMap<unsigned, MDNode*> scopes;
  for (const auto& [a, b] : version.disjoint) {
    if (!scopes.contains(a)) {
      scopes[a] = MDNode::get(context, metadata.createAnonymousAliasScope(domain));
      // It holds for one run of the loop only.
      IRBuilder<>(preheader.getTerminator()).CreateNoAliasScopeDeclaration(scopes[a]);
      add(a, LLVMContext::MD_alias_scope, scopes[a]);
    }
    add(b, LLVMContext::MD_noalias, scopes[a]);
  }
}

}  // namespace

bool versionLoops(Function& function, Passes& passes) {
  if (function.getInstructionCount() > maxVersionedFunctionSize) return false;
  passes.run(function, "loop-simplify,lcssa");
  std::vector<FastVersion> versions;
  for (Loop* loop : passes.get<LoopAnalysis>(function).getLoopsInPreorder()) {
    if (!loop->isInnermost() || !loop->isLoopSimplifyForm() || !loop->isRotatedForm() ||
        !loop->isSafeToClone() || getBooleanLoopAttribute(loop, slowVersionMark))
      continue;
    if (FastVersion version = VersionPlanner(*loop, function, passes).planWithPointersReadOnce();
        version.test)
      versions.push_back(std::move(version));
  }
  for (const FastVersion& version : versions) {
    declareDisjoint(version, *splitOffSlowVersion(*version.loop, version.test));
    for (const auto& [load, before] : version.readOnce) load->replaceAllUsesWith(before);
    for (BranchInst* check : version.checks)
      check->setCondition(
          ConstantInt::getBool(function.getContext(), version.loop->contains(check->getSuccessor(0))));
  }
  return !versions.empty();
}

}  // namespace weft::jit
