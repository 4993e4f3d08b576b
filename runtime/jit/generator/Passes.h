#pragma once

#include <llvm/IR/Module.h>
#include <llvm/IR/PassManager.h>

#include <memory>

#include "jit/generator/Options.h"

namespace llvm {
class TargetMachine;
}

namespace weft::jit {

/// LLVM's passes and analyses, set up for this processor. Pipelines are written as for `opt -passes=`.
class Passes {
public:
  explicit Passes(Options options);
  ~Passes();

  const Options& options() const { return options_; }
  llvm::TargetMachine& machine() const;
  /// Makes every function one for this processor, whatever the flags of the build were.
  void retarget(llvm::Module& module) const;

  /// Both begin by forgetting every analysis, so the code may have been changed by hand.
  void run(llvm::Module& module, llvm::StringRef pipeline);
  void run(llvm::Function& function, llvm::StringRef pipeline);

  template <class Analysis>
  Analysis::Result& get(llvm::Function& function) {
    return functionAnalyses().getResult<Analysis>(function);
  }
  /// For a function that was changed by hand, or is about to be erased.
  void forget(llvm::Function& function);

private:
  struct Parts;
  llvm::FunctionAnalysisManager& functionAnalyses();

  Options options_;
  std::unique_ptr<Parts> parts_;
};

}  // namespace weft::jit
