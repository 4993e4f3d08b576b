// Milliseconds for Clang's front end, in this process, to turn x^100 into LLVM IR. It is given every
// advantage: C in memory, no header, no driver, no pass, and no machine code to make.
#include <clang/CodeGen/CodeGenAction.h>
#include <clang/Frontend/CompilerInstance.h>
#include <clang/Lex/PreprocessorOptions.h>

#include "timing.h"

int main() {
  const std::string source = powerSource(100);
  const double milliseconds = medianMilliseconds(101, [&] {
    clang::CompilerInstance compiler;
    compiler.createDiagnostics();
    clang::CompilerInvocation::CreateFromArgs(compiler.getInvocation(), {"-disable-llvm-passes", "power.c"},
                                              compiler.getDiagnostics());
    compiler.getPreprocessorOpts().addRemappedFile("power.c",
                                                   llvm::MemoryBuffer::getMemBuffer(source).release());
    clang::EmitLLVMOnlyAction action;
    if (!compiler.ExecuteAction(action)) std::exit(1);
  });
  std::printf("front_end %f\n", milliseconds);
}
