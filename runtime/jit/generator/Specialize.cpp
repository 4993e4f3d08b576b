#include "jit/generator/Specialize.h"

#include <llvm/Analysis/LoopInfo.h>
#include <llvm/IR/Verifier.h>
#include <llvm/Transforms/Utils/Cloning.h>
#include <llvm/Transforms/Utils/LoopUtils.h>

#include "jit/generator/ConstantMemory.h"
#include "jit/generator/Failure.h"
#include "jit/generator/Flatten.h"
#include "jit/generator/LoopVersions.h"
#include "jit/generator/SameResults.h"
#include "jit/generator/Windows.h"

namespace weft::jit {
using namespace llvm;
namespace {

/// Keeps loops and indices as they were written, which is how their extents are best found.
constexpr StringRef tidy = "sroa,early-cse,simplifycfg,sroa,early-cse";
/// Not O3 with a higher unroll threshold: its other passes would get in first and spoil the vectorizing.
constexpr StringRef propagate =
    "sroa,early-cse,instcombine<no-verify-fixpoint>,simplifycfg,"
    "loop-mssa(licm,loop-rotate,licm,simple-loop-unswitch),loop(indvars,loop-deletion)";
constexpr int maxRounds = 40;
constexpr int maxVersioningRounds = 5;

/// Everything outside the module is reached through the address table, wherever the loader puts it.
void makeRelocatable(Module& module) {
  for (GlobalValue& global : module.global_values())
    if (!global.hasLocalLinkage()) {
      global.setVisibility(GlobalValue::DefaultVisibility);
      global.setDSOLocal(false);
    }
}

/// The marked function itself stays as it is, for recursive calls and for those whose guard fails.
Function& copyAsEntry(Function& root) {
  ValueToValueMapTy map;
  Function& entry = *CloneFunction(&root, map);
  entry.setName(root.getName() + ".specialized");
  entry.setLinkage(GlobalValue::ExternalLinkage);
  entry.setDSOLocal(false);
  // An odd address would read as a virtual method.
  entry.setAlignment(Align(16));
  // Unlike Clang, GCC doesn't promise to widen a narrow argument.
  for (Argument& parameter : entry.args())
    for (const auto attribute : {Attribute::ZExt, Attribute::SExt, Attribute::NoUndef})
      parameter.removeAttr(attribute);
  root.setLinkage(GlobalValue::InternalLinkage);
  Marks::erase(root);
  return entry;
}

void hintInnermostLoops(Function& function, Passes& passes) {
  const Options& options = passes.options();
  passes.run(function, "loop-simplify");
  for (Loop* loop : passes.get<LoopAnalysis>(function).getLoopsInPreorder()) {
    if (!loop->isInnermost() || getBooleanLoopAttribute(loop, "llvm.loop.unroll.disable")) continue;
    if (options.vectorWidth) addStringMetadataToLoop(loop, "llvm.loop.vectorize.width", options.vectorWidth);
    // The vectorizer's own unrolling, which it also does to a loop that it leaves scalar.
    if (options.unroll) addStringMetadataToLoop(loop, "llvm.loop.interleave.count", options.unroll);
    if (options.unroll) addStringMetadataToLoop(loop, "llvm.loop.unroll.runtime.disable", 1);
  }
}

void verify(const Module& module) {
  std::string faults;
  raw_string_ostream stream(faults);
  if (verifyModule(module, &stream)) fail("the generator made invalid code: " + faults);
}

}  // namespace

void specialize(Module& module, const std::vector<std::string>& values, Passes& passes) {
  const Options& options = passes.options();
  const Marks marks(module, values);
  makeRelocatable(module);
  passes.retarget(module);
  if (options.fuses) relaxFloatingPoint(module, options.fastMath);
  // Small callees go first, from the leaves up: C++ has layers of them. The marks must stay in one function.
  const bool isKeptApart = marks.root().hasFnAttribute(Attribute::NoInline);
  marks.root().removeFnAttr(Attribute::AlwaysInline);
  marks.root().addFnAttr(Attribute::NoInline);
  passes.run(module, ("inferattrs,always-inline,function(lower-expect," + tidy + "),cgscc(inline,function(" +
                      tidy + "),function-attrs)")
                         .str());
  if (!isKeptApart) marks.root().removeFnAttr(Attribute::NoInline);
  keepRunTimeResults(module);

  Function& unguarded = copyAsEntry(marks.root());
  marks.resolveConditions(unguarded);
  Flattener inliner(unguarded, passes);
  for (int round = 0; round < maxRounds; ++round) {
    passes.run(unguarded, tidy);
    marks.bindParameters(unguarded);
    passes.run(unguarded, "early-cse,simplifycfg");
    if (!inliner.inlineCalls()) break;
  }

  Function& entry = fixMemory(unguarded, marks.root(), marks, passes);
  passes.run(entry, "early-cse,simplifycfg");
  countWindows(entry, passes);
  Flattener flattener(entry, passes);
  for (int round = 0, changes = 1; changes > 0 && round < maxRounds; ++round) {
    passes.run(entry, propagate);
    changes = flattener.unrollLoops();
    changes += flattener.inlineCalls();
    if (changes > 0) passes.run(entry, "early-cse,instcombine<no-verify-fixpoint>");
    changes += marks.foldArrayLoads(entry);
    changes += evaluateMathCalls(entry);
  }
  Marks::erase(entry);
  for (int round = 0; round < maxVersioningRounds && versionLoops(entry, passes); ++round)
    passes.run(entry, propagate);

  if (options.unroll || options.vectorWidth) hintInnermostLoops(entry, passes);
  verify(module);
  passes.run(module, "globaldce," +
                         (options.passes.empty() ? "default<O" + options.level + ">" : options.passes) +
                         ",elim-avail-extern");
}

}  // namespace weft::jit
