#include "jit/generator/Options.h"

#include <llvm/ADT/StringExtras.h>

#include "jit/generator/Failure.h"

namespace weft::jit {
namespace {

void applyFlag(Options& options, llvm::StringRef flag) {
  if (flag == "-fno-vectorize")
    options.vectorizesLoops = false;
  else if (flag == "-fno-slp-vectorize")
    options.vectorizesBlocks = false;
  else if (flag == "-fno-unroll-loops")
    options.unrollsLoops = false;
  else if (flag == "-ffast-math")
    options.fastMath = options.fuses = true;
  else if (flag == "-ffp-contract=fast")
    options.fuses = true;
  else if (flag.consume_front("-mprefer-vector-width="))
    options.preferredVectorBits = flag;
  else if (flag.consume_front("-mno-"))
    options.removedFeatures += ",-" + flag.str();
  else
    fail("the generator has no flag '" + flag.str() + "'");
}

}  // namespace

Options Options::parse(const std::map<std::string, std::string>& named) {
  Options options;
  for (const auto& [name, value] : named) {
    if (name == "unroll") llvm::to_integer(value, options.unroll);
    if (name == "vectorWidth") llvm::to_integer(value, options.vectorWidth);
    if (name == "optimization") options.level = value;
    if (name == "passes") options.passes = value;
    if (name != "flags") continue;
    llvm::SmallVector<llvm::StringRef> flags;
    llvm::SplitString(value, flags);
    for (const llvm::StringRef flag : flags) applyFlag(options, flag);
  }
  return options;
}

}  // namespace weft::jit
