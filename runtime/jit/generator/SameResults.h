#pragma once

#include <llvm/ADT/StringRef.h>

namespace llvm {
class CallBase;
class Function;
class Module;
}  // namespace llvm

namespace weft::jit {

/// Keeps LLVM from computing with a bound value anything else than the processor would have with a variable.
///
/// LLVM evaluates sinf by way of sin, and makes pow(x, 0.5) a square root; the last bit can differ from the C
/// library's. And a shift by the type's width, as in a rotation by zero, is undefined yet works on a
/// variable.
void keepRunTimeResults(llvm::Module& module);

/// Replaces the calls of inexact mathematical functions on constants by what the C library returns for them.
bool evaluateMathCalls(llvm::Function& function);

/// Whether it calls a function of <math.h> that writes nothing but errno.
bool isMathCall(const llvm::CallBase& call);

/// For the flags that allow results to change: all of fast math, or only fused multiply-adds.
void relaxFloatingPoint(llvm::Module& module, bool fastMath);

}  // namespace weft::jit
