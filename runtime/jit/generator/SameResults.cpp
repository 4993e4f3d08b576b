#include "jit/generator/SameResults.h"

#include <dlfcn.h>
#include <llvm/IR/IRBuilder.h>
#include <llvm/IR/InstIterator.h>
#include <llvm/IR/Module.h>
#include <cerrno>
#include <cmath>

namespace weft::jit {
using namespace llvm;
namespace {

constexpr StringRef inexactFunctions[] = {"sin",  "cos",   "tan",   "asin",  "acos",  "atan",  "atan2",
                                          "sinh", "cosh",  "tanh",  "asinh", "acosh", "atanh", "exp",
                                          "exp2", "exp10", "expm1", "log",   "log2",  "log10", "log1p",
                                          "pow",  "cbrt",  "hypot", "erf",   "erfc",  "tgamma"};

/// The name of the function's `double` form; an intrinsic's too.
StringRef mathNameOf(const CallBase& call) {
  const Function* callee = call.getCalledFunction();
  if (!callee || !callee->isDeclaration() || !call.getType()->isFloatingPointTy()) return "";
  StringRef name = callee->getName();
  if (name.consume_front("llvm.")) return name.split('.').first;
  return call.getType()->isDoubleTy() ? name : name.drop_back();
}

bool isInexact(const CallBase& call) { return is_contained(inexactFunctions, mathNameOf(call)); }

/// GCC and Clang both turn these into arithmetic.
bool isPlainPower(const CallBase& call) {
  const auto* exponent = mathNameOf(call) == "pow" ? dyn_cast<ConstantFP>(call.getArgOperand(1)) : nullptr;
  return exponent &&
         any_of(std::array{-1.0, 0.0, 1.0, 2.0}, [&](double v) { return exponent->isExactlyValue(v); });
}

template <class Real>
double callLibrary(void* function, ArrayRef<double> x) {
  if (x.size() == 1) return reinterpret_cast<Real (*)(Real)>(function)(x[0]);
  return reinterpret_cast<Real (*)(Real, Real)>(function)(x[0], x[1]);
}

/// Null unless the result is an ordinary number, and so raises no error.
Constant* evaluateMathCall(const CallBase& call) {
  const bool isFloat = call.getType()->isFloatTy();
  if (!isFloat && !call.getType()->isDoubleTy()) return nullptr;
  SmallVector<double, 2> arguments;
  for (const Value* argument : call.args()) {
    const auto* constant = dyn_cast<ConstantFP>(argument);
    if (!constant) return nullptr;
    arguments.push_back(constant->getValueAPF().convertToDouble());
  }
  void* function = dlsym(RTLD_DEFAULT, (mathNameOf(call) + (isFloat ? "f" : "")).str().c_str());
  if (!function || arguments.empty()) return nullptr;
  errno = 0;
  const double result =
      isFloat ? callLibrary<float>(function, arguments) : callLibrary<double>(function, arguments);
  return errno == 0 && std::isfinite(result) ? ConstantFP::get(call.getType(), result) : nullptr;
}

}  // namespace

void keepRunTimeResults(Module& module) {
  for (Function& function : module)
    for (Instruction& instruction : instructions(function)) {
      if (auto* call = dyn_cast<CallInst>(&instruction);
          call && isInexact(*call) && !call->hasApproxFunc() && !isPlainPower(*call))
        call->addFnAttr(Attribute::NoBuiltin);
      const Type* type = instruction.getType();
      if (instruction.isShift() && (type->isIntegerTy(32) || type->isIntegerTy(64)) &&
          !isa<Constant>(instruction.getOperand(1)))
        instruction.setOperand(
            1,
            IRBuilder<>(&instruction).CreateAnd(instruction.getOperand(1), type->getIntegerBitWidth() - 1));
    }
}

bool evaluateMathCalls(Function& function) {
  bool changed = false;
  for (Instruction& instruction : make_early_inc_range(instructions(function)))
    if (auto* call = dyn_cast<CallInst>(&instruction); call && isInexact(*call))
      if (Constant* result = evaluateMathCall(*call)) {
        call->replaceAllUsesWith(result);
        call->eraseFromParent();
        changed = true;
      }
  return changed;
}

bool isMathCall(const CallBase& call) {
  return isInexact(call) || is_contained({"sqrt", "fmod", "remainder", "ldexp"}, mathNameOf(call));
}

void relaxFloatingPoint(Module& module, bool fastMath) {
  for (Function& function : module)
    for (Instruction& instruction : instructions(function)) {
      if (!isa<FPMathOperator>(instruction)) continue;
      instruction.setHasAllowContract(true);
      if (fastMath) instruction.setFast(true);
    }
}

}  // namespace weft::jit
