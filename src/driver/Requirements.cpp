#include "driver/Requirements.h"

#include <fmt/core.h>
#include <llvm/ADT/StringExtras.h>
#include <llvm/Support/MemoryBuffer.h>

#include <algorithm>
#include <cstdlib>

#include "base/Diagnostic.h"
#include "base/Installation.h"
#include "base/Process.h"
#include "driver/Paths.h"
#include "transform/stage/EmbedQuotes.h"

namespace weft {
namespace {

constexpr std::string_view runtimeNeed = "-lweft";
/// Then the flags as a shell's words, in hexadecimal, and an underscore.
constexpr llvm::StringRef markerPrefix = "weft_link_needs_1_";

void addNeedsOfFile(const std::string& path, LinkNeeds& needs) {
  if (!modificationTime(path) || path.ends_with(".so") ||
      path.find(".so.", path.rfind('/') + 1) != std::string::npos)
    return;
  const auto file = llvm::MemoryBuffer::getFile(path, /*IsText=*/false, /*RequiresNullTerminator=*/false);
  if (!file) return;  // the linker will say so
  for (llvm::StringRef rest = (*file)->getBuffer(); !(rest = rest.split(markerPrefix).second).empty();) {
    const llvm::StringRef digits = rest.take_while(llvm::isHexDigit);
    if (!rest.substr(digits.size()).starts_with("_")) continue;
    const std::vector<std::string> flags = splitCommand(llvm::fromHex(digits));
    if (std::ranges::search(needs, flags).empty()) append(needs, flags);
  }
}

std::vector<std::string> staticLibrariesOf(const CompilerArguments& link) {
  std::vector<std::string> folders = link.valuesOf("-L"), archives;
  if (const char* list = std::getenv("LIBRARY_PATH"))
    for (llvm::StringRef folder : llvm::split(list, ":")) folders.push_back(folder.str());
  folders.emplace_back("/usr/local/lib");
  for (const std::string& name : link.valuesOf("-l"))
    for (const std::string& folder : folders)
      archives.push_back(name.starts_with(':') ? fmt::format("{}/{}", folder, name.substr(1))
                                               : fmt::format("{}/lib{}.a", folder, name));
  for (const char* flag : {"-Wl,", "-Xlinker"})
    for (const std::string& list : link.valuesOf(flag))
      for (llvm::StringRef word : llvm::split(list, ","))
        if (word.ends_with(".a") || word.ends_with(".o")) archives.push_back(word.str());
  return archives;
}

std::vector<std::string> libraryLinkFlags(const char* library, const CompilerArguments& link,
                                          Error whenStatic) {
  const std::string folder = installedPath("lib");
  if (link.has("-static") || link.has("--static") || link.has("-static-pie"))
    throw Error(std::move(whenStatic));
  // An archive may hold woven objects that the program doesn't use.
  return {"-Wl,--push-state,--as-needed,-Bdynamic",
          "-Xlinker",
          folder + '/' + library,
          "-Wl,--pop-state",
          "-Xlinker",
          "-rpath",
          "-Xlinker",
          folder};
}

}  // namespace

LinkNeeds linkNeedsOf(const Program& program) {
  LinkNeeds needs = program.linkFlags();
  if (program.needsRuntime()) needs.emplace_back(runtimeNeed);
  return needs;
}

std::string linkNeedsMarker(const LinkNeeds& needs) {
  if (needs.empty()) return {};
  return fmt::format(
      "\n\n#if __INCLUDE_LEVEL__ == 0\n"
      "extern const char {0}{1}_ __attribute__((__weak__, __visibility__(\"hidden\")));\n"
      "const char {0}{1}_ = 0;\n#endif\n",
      markerPrefix.str(), llvm::toHex(shellQuoted(needs)));
}

void addLinkNeedsOfInputs(const CompilerArguments& link, LinkNeeds& needs) {
  for (const std::string& input : link.wordsOf({ArgumentRole::LinkInput})) addNeedsOfFile(input, needs);
  for (const std::string& archive : staticLibrariesOf(link)) addNeedsOfFile(archive, needs);
}

std::vector<std::string> linkFlagsFor(const LinkNeeds& needs, const std::vector<std::string>& userFlags) {
  std::vector<std::string> flags = needs;
  const CompilerArguments link(userFlags);
  if (std::erase(flags, stageLinkFlag))
    append(flags,
           libraryLinkFlags(
               "libweft-stage.so", link,
               Error("can't link staged generators into a static program: they need LLVM's shared library",
                     "leave out -static")));
  if (std::erase(flags, runtimeNeed))
    append(
        flags,
        libraryLinkFlags(
            "libweft.so", link,
            Error(
                "can't link the tuner into a static program: it loads generated code while it runs",
                "leave out -static; to ship one, tune a dynamic build and then build with --freeze REPORT")));
  return flags;
}

}  // namespace weft
