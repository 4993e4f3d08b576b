#pragma once

#include <string>

namespace llvm {
class Module;
class TargetMachine;
}  // namespace llvm

namespace weft::jit {

/// The bytes of a shared library that exports the module's external functions and needs no other library.
std::string emitSharedLibrary(llvm::Module& module, llvm::TargetMachine& machine);

/// Writes the IR to `stem`.ll and the assembly to `stem`.s, as far as they can be written.
void writeListings(const llvm::Module& module, llvm::TargetMachine& machine, const std::string& stem);

}  // namespace weft::jit
