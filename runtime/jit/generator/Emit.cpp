#include "jit/generator/Emit.h"

#include <lld/Common/Driver.h>
#include <llvm/ADT/SmallString.h>
#include <llvm/IR/LegacyPassManager.h>
#include <llvm/IR/Module.h>
#include <llvm/Target/TargetMachine.h>
#include <llvm/Transforms/Utils/Cloning.h>
#include <sys/mman.h>
#include <unistd.h>

#include "jit/generator/Failure.h"
#include "tune/CacheFolder.h"

LLD_HAS_DRIVER(elf)

namespace weft::jit {
using namespace llvm;
namespace {

std::string emitFile(Module& module, TargetMachine& machine, CodeGenFileType type) {
  SmallString<0> bytes;
  raw_svector_ostream stream(bytes);
  legacy::PassManager passes;
  if (machine.addPassesToEmitFile(passes, stream, nullptr, type))
    fail("LLVM can't emit code for this processor");
  passes.run(module);
  return std::string(bytes);
}

}  // namespace

std::string emitSharedLibrary(Module& module, TargetMachine& machine) {
  // lld works on files. These two are in memory, so that a killed generator leaves none behind.
  const int object = memfd_create("object", 0), library = memfd_create("library", 0);
  if (object < 0 || library < 0 || dup2(library, STDOUT_FILENO) < 0) fail("the generator can't open a file");
  raw_fd_ostream(object, false) << emitFile(module, machine, CodeGenFileType::ObjectFile);

  const std::string input = "/proc/self/fd/" + std::to_string(object);
  const std::vector<const char*> arguments = {"ld.lld",      "-shared",    "-Bsymbolic", "--eh-frame-hdr",
                                              "--threads=1", "--build-id", "-znow",      input.c_str(),
                                              "-o",          "-"};
  std::string messages;
  raw_string_ostream errors(messages);
  if (!lld::elf::link(arguments, outs(), errors, false, false)) fail("the linker failed: " + messages);
  outs().flush();
  return runtime::readWholeFile("/proc/self/fd/" + std::to_string(library)).value_or("");
}

void writeListings(const Module& module, TargetMachine& machine, const std::string& stem) {
  std::string text;
  raw_string_ostream stream(text);
  module.print(stream, nullptr);
  runtime::replaceFile(stem + ".ll", text, 0600);
  runtime::replaceFile(stem + ".s", emitFile(*CloneModule(module), machine, CodeGenFileType::AssemblyFile),
                       0600);
}

}  // namespace weft::jit
