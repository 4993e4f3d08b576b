// From a generator's fragments to code that runs.
#include <llvm-c/Core.h>
#include <llvm-c/Transforms/PassBuilder.h>
#include <llvm/ADT/SmallString.h>
#include <llvm/ADT/StringExtras.h>
#include <llvm/IR/InstIterator.h>
#include <llvm/IR/InstrTypes.h>
#include <llvm/IR/LegacyPassManager.h>
#include <llvm/IR/Module.h>
#include <llvm/Pass.h>
#include <llvm/Target/TargetMachine.h>

#include <cerrno>
#include <mutex>

#include "stage/Image.h"

namespace weft::stage {
using namespace llvm;
namespace {

constexpr double mostFragments = 2e6;
/// A context never frees a constant, so a worker is replaced after about this many fragments.
constexpr double workerLifetime = 4e5;

std::string adopt(char* message) {
  std::string text = message;
  LLVMDisposeMessage(message);
  return text;
}

bool callsNothing(const Function& function) {
  return none_of(instructions(function), [](const Instruction& one) { return isa<CallBase>(one); });
}

/// Leaves out the passes for what no piece has, such as debug information and garbage collection, and for
/// what only calls bring. Even finding nothing to do costs time. One that LLVM renames merely runs again.
class NeededPasses : public legacy::PassManager {
public:
  explicit NeededPasses(bool isForCalls) : isForCalls_(isForCalls) {}

private:
  void add(Pass* pass) override {
    const auto isAbout = [&](std::initializer_list<const char*> subjects) {
      return any_of(subjects, [&](const char* subject) { return pass->getPassName().contains(subject); });
    };
    const bool isIdle =
        isAbout({"DEBUG_VALUE", "Garbage Collection", "Shadow Stack GC", "Statepoint", "StackMap", "Funclets",
                 "XRay", "fentry", "patchable-function", "mcount", "Sanitizer", "Pseudo Probe",
                 "Stack Frame Layout", "Discriminate Memory", "Cache Prefetches", "instruction bundles",
                 "indirectbr", "PIC Global Base"}) ||
        (!isForCalls_ && isAbout({"ntrinsic", "AMX", "Tile ", "callbr", "Exception handling", "KCFI"}));
    if (isIdle) return delete pass;
    PassManager::add(pass);
  }

  bool isForCalls_;
};

/// Code that calls nothing, not even an intrinsic, has a quicker way of its own.
enum class Route { QuickLeaf, Quick, Optimized };

/// A route's code generator. Setting up its passes takes longer than running them on a small function, so
/// they are kept.
class Backend {
public:
  explicit Backend(Route route) : route_(route), passes_(route != Route::QuickLeaf) {
    const bool optimizes = route == Route::Optimized;
    [[maybe_unused]] static const bool isReady = !LLVMInitializeNativeTarget() &&
                                                 !LLVMInitializeNativeAsmPrinter() &&
                                                 !LLVMInitializeNativeAsmParser();
    const std::string triple = adopt(LLVMGetDefaultTargetTriple());
    LLVMTargetRef target = nullptr;
    if (char* problem = nullptr; LLVMGetTargetFromTriple(triple.c_str(), &target, &problem))
      throw Failure(adopt(problem));
    machine_.reset(reinterpret_cast<TargetMachine*>(LLVMCreateTargetMachine(
        target, triple.c_str(), optimizes ? adopt(LLVMGetHostCPUName()).c_str() : "",
        optimizes ? adopt(LLVMGetHostCPUFeatures()).c_str() : "",
        optimizes ? LLVMCodeGenLevelAggressive : LLVMCodeGenLevelNone, LLVMRelocPIC, LLVMCodeModelSmall)));
    // Dividing by a spliced zero must not run on into other code.
    machine_->Options.TrapUnreachable = true;
    if (MCContext* unused = nullptr; machine_->addPassesToEmitMC(passes_, unused, stream_))
      throw Failure("LLVM can't emit code for this processor");
  }

  SmallString<0> emit(Module& module) {
    if (route_ == Route::Optimized) {
      optimize(module);
    } else if (route_ == Route::QuickLeaf) {
      // No exception can pass through code that calls nothing, and its unwind table is slow to make.
      module.begin()->setDoesNotThrow();
      module.begin()->removeFnAttr(Attribute::UWTable);
    }
    passes_.run(module);
    return std::exchange(object_, {});
  }

private:
  void optimize(Module& module) {
    for (Function& function : module) {
      if (function.isDeclaration()) continue;
      // Its own features stay, since it may run only after a test for them.
      const StringRef own = function.getFnAttribute("target-features").getValueAsString();
      std::string features = machine_->getTargetFeatureString().str();
      for (const StringRef feature : split(own, ','))
        if (feature.starts_with('+')) features += ',' + feature.str();
      function.addFnAttr("target-features", features);
      function.addFnAttr("target-cpu", machine_->getTargetCPU());
      function.removeFnAttr("tune-cpu");
    }
    LLVMPassBuilderOptionsRef options = LLVMCreatePassBuilderOptions();
    LLVMPassBuilderOptionsSetSLPVectorization(options, true);
    LLVMErrorRef error = LLVMRunPasses(wrap(&module), "always-inline,function(sroa),default<O3>",
                                       reinterpret_cast<LLVMTargetMachineRef>(machine_.get()), options);
    LLVMDisposePassBuilderOptions(options);
    cantFail(unwrap(error));
  }

  Route route_;
  std::unique_ptr<TargetMachine> machine_;
  SmallString<0> object_;
  raw_svector_ostream stream_{object_};
  NeededPasses passes_;
};

/// All that one thread needs to compile.
class Worker {
public:
  Worker() {
    context_.setDiscardValueNames(true);
    // LLVM's own handler would end the program, as for a mistake in inline assembly.
    const auto keepError = [](LLVMDiagnosticInfoRef diagnostic, void* error) {
      if (LLVMGetDiagInfoSeverity(diagnostic) == LLVMDSError)
        *static_cast<std::string*>(error) = adopt(LLVMGetDiagInfoDescription(diagnostic));
    };
    LLVMContextSetDiagnosticHandler(wrap(&context_), keepError, &error_);
  }

  Outcome compile(const Fragment& function, bool optimizes) {
    wear_ += function.weight + 200;
    Module module(entryName, context_);
    const Imports imports = joinPieces(function, pieces_, module);
    const bool isLeaf = module.size() == 1 && callsNothing(*module.begin());
    const Route route = optimizes ? Route::Optimized : isLeaf ? Route::QuickLeaf : Route::Quick;
    std::optional<Backend>& backend = backends_[static_cast<int>(route)];
    if (!backend) backend.emplace(route);
    const SmallString<0> object = backend->emit(module);
    if (!error_.empty()) throw Failure("can't compile the generated code: " + error_);
    return loadImage(object, imports);
  }

  bool isWornOut() const { return wear_ > workerLifetime; }

private:
  LLVMContext context_;
  Pieces pieces_{context_};
  std::optional<Backend> backends_[3];
  std::string error_;
  double wear_ = 0;
};

class IdleWorkers {
public:
  std::unique_ptr<Worker> take() {
    const std::lock_guard lock(mutex_);
    return workers_.empty() ? std::make_unique<Worker>() : workers_.pop_back_val();
  }

  void giveBack(std::unique_ptr<Worker> worker) {
    const std::lock_guard lock(mutex_);
    workers_.push_back(std::move(worker));
  }

private:
  std::mutex mutex_;
  SmallVector<std::unique_ptr<Worker>> workers_;
};

Outcome compileFunction(const Fragment& function, bool optimizes) {
  if (function.weight > mostFragments)
    throw Failure(
        "the generated function has more than 2 million fragments, each counted as often as it is spliced; "
        "keep "
        "a value that is used twice in a variable");
  // Never destroyed, since LLVM's own statics may go first.
  static auto& idle = *new IdleWorkers;
  std::unique_ptr<Worker> worker = idle.take();
  const Outcome outcome = worker->compile(function, optimizes);
  if (!worker->isWornOut()) idle.giveBack(std::move(worker));
  return outcome;
}

struct FailureText : Shared {
  std::string text;
};

}  // namespace

Outcome weft_stage_compile(Shared* function, bool optimizes) {
  const int programsErrno = errno;
  try {
    const Outcome outcome = compileFunction(static_cast<const Fragment&>(*function), optimizes);
    errno = programsErrno;
    return outcome;
  } catch (const Failure& failure) {
    auto* owner = new FailureText;
    owner->text = failure.what();
    return {owner, nullptr, owner->text.c_str()};
  }
}

}  // namespace weft::stage
