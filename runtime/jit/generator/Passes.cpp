#include "jit/generator/Passes.h"

#include <llvm/MC/TargetRegistry.h>
#include <llvm/Passes/PassBuilder.h>
#include <llvm/Support/CommandLine.h>
#include <llvm/Support/TargetSelect.h>
#include <llvm/Target/TargetMachine.h>
#include <llvm/TargetParser/Host.h>

#include "jit/generator/Failure.h"

namespace weft::jit {
using namespace llvm;
namespace {

std::unique_ptr<TargetMachine> makeHostMachine(const Options& options) {
  InitializeNativeTarget();
  InitializeNativeTargetAsmPrinter();
  InitializeNativeTargetAsmParser();
  // Otherwise a loop that asks for a vector width lets LLVM reorder its floating-point sums.
  const char* arguments[] = {"weft-jit", "-hints-allow-reordering=false"};
  cl::ParseCommandLineOptions(std::size(arguments), arguments);

  const std::string triple = sys::getProcessTriple();
  std::string problem, features;
  const Target* target = TargetRegistry::lookupTarget(triple, problem);
  if (!target) fail(problem);
  for (const auto& feature : sys::getHostCPUFeatures())
    features += (feature.second ? ",+" : ",-") + feature.first().str();
  features += options.removedFeatures;

  TargetOptions targetOptions;
  targetOptions.AllowFPOpFusion = options.fuses ? FPOpFusion::Fast : FPOpFusion::Standard;
  // Dividing by a bound zero must not run on into other code.
  targetOptions.TrapUnreachable = true;
  targetOptions.MCOptions.AsmVerbose = true;
  const auto level = CodeGenOpt::parseLevel(options.level.front()).value_or(CodeGenOptLevel::Default);
  return std::unique_ptr<TargetMachine>(target->createTargetMachine(
      triple, sys::getHostCPUName(), StringRef(features).ltrim(','), targetOptions, Reloc::PIC_, {}, level));
}

PipelineTuningOptions tuningFor(const Options& options) {
  PipelineTuningOptions tuning;
  tuning.LoopVectorization = options.vectorizesLoops;
  tuning.SLPVectorization = options.vectorizesBlocks;
  tuning.LoopUnrolling = tuning.LoopInterleaving = options.unrollsLoops;
  return tuning;
}

}  // namespace

struct Passes::Parts {
  explicit Parts(const Options& options)
      : machine(makeHostMachine(options)), builder(machine.get(), tuningFor(options)) {
    builder.registerModuleAnalyses(modules);
    builder.registerCGSCCAnalyses(components);
    builder.registerFunctionAnalyses(functions);
    builder.registerLoopAnalyses(loops);
    builder.crossRegisterProxies(loops, functions, components, modules);
  }

  template <class Manager>
  Manager parse(StringRef pipeline) {
    Manager manager;
    if (Error error = builder.parsePassPipeline(manager, pipeline)) fail(toString(std::move(error)));
    return manager;
  }

  std::unique_ptr<TargetMachine> machine;
  PassBuilder builder;
  LoopAnalysisManager loops;
  FunctionAnalysisManager functions;
  CGSCCAnalysisManager components;
  ModuleAnalysisManager modules;
};

Passes::Passes(Options options) : options_(std::move(options)), parts_(std::make_unique<Parts>(options_)) {}
Passes::~Passes() = default;

TargetMachine& Passes::machine() const { return *parts_->machine; }
FunctionAnalysisManager& Passes::functionAnalyses() { return parts_->functions; }

void Passes::retarget(Module& module) const {
  for (Function& function : module) {
    if (function.isIntrinsic()) continue;
    function.removeFnAttr("tune-cpu");
    function.addFnAttr("target-cpu", machine().getTargetCPU());
    function.addFnAttr("target-features", machine().getTargetFeatureString());
    if (!options_.preferredVectorBits.empty())
      function.addFnAttr("prefer-vector-width", options_.preferredVectorBits);
  }
}

void Passes::run(Module& module, StringRef pipeline) {
  parts_->functions.clear();
  parts_->modules.clear();
  parts_->parse<ModulePassManager>(pipeline).run(module, parts_->modules);
  parts_->functions.clear();
  parts_->modules.clear();
}

void Passes::run(Function& function, StringRef pipeline) {
  forget(function);
  parts_->parse<FunctionPassManager>(pipeline).run(function, parts_->functions);
}

void Passes::forget(Function& function) { parts_->functions.clear(function, function.getName()); }

}  // namespace weft::jit
