#include "driver/Overlay.h"

#include <fmt/core.h>
#include <unistd.h>

#include <algorithm>
#include <cstdlib>

#include "base/Files.h"
#include "base/Installation.h"
#include "driver/Paths.h"
#include "driver/PrecompiledHeaders.h"
#include "overlay/Protocol.h"

namespace weft {
namespace {

void prependToList(Process& process, const char* variable, const std::string& entry) {
  const char* list = std::getenv(variable);
  process.environment[variable] = list && *list ? entry + ':' + list : entry;
}

}  // namespace

Overlay::Overlay(const Program& program, const std::string& sourceEnding) {
  isEmpty_ = sourceEnding.empty() && std::ranges::none_of(program.files(), &SourceFile::isChanged);
  if (isEmpty_) return;
  // Every source is there, changed or not, so that every compile proves that it saw the overlay.
  for (const SourceFile* file : program.files()) {
    if (file->isHeader() && !file->isChanged()) continue;
    // With no name in the directives, the compiler's own name for the file stays in force.
    const std::string text = file->textWithLineDirectives("");
    writeFile(folder_ / ("woven" + file->path()), file->isHeader() ? text : text + sourceEnding);
  }
}

ProcessResult Overlay::compile(Process compiler, const std::vector<std::string>& outputs) {
  compiler.environment["TMPDIR"] = folder_.path();
  if (isEmpty_) return runProcess(compiler);

  const std::string receipt = folder_ / fmt::format("receipt-{}", compiles_++);
  compiler.environment[overlay::rootVariable] = folder_ / "woven";
  compiler.environment[overlay::receiptVariable] = receipt;
  // LD_PRELOAD can't hold a path with a space in it.
  requireFile(installedPath("libexec/weft/libweft-overlay.so"));
  prependToList(compiler, "LD_LIBRARY_PATH", installedPath("libexec/weft"));
  prependToList(compiler, "LD_PRELOAD", "libweft-overlay.so");
  // It could take the woven object for that of the user's file.
  compiler.environment["CCACHE_DISABLE"] = "1";
  dropPrecompiledHeader(compiler.arguments);

  ProcessResult result = runProcess(compiler);
  if (!result.succeeded() || modificationTime(receipt)) return result;
  for (const std::string& output : outputs)
    if (modificationTime(output)) unlink(output.c_str());
  throw Error(
      fmt::format("'{}' didn't read the woven sources: it is linked statically, or compiles elsewhere",
                  compiler.arguments.front()),
      "use a local compiler that is linked dynamically, or compile what 'weft weave -o DIR' writes");
}

}  // namespace weft
