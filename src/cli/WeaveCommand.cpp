#include <fmt/core.h>

#include "base/Process.h"
#include "cli/WeaveOptions.h"
#include "driver/JavaBuild.h"
#include "driver/Patch.h"
#include "driver/Requirements.h"
#include "driver/WovenTree.h"

namespace weft {
namespace {

void sayRequiredFlags(const Program& program) {
  if (program.files().front()->command().language == Language::Java) {
    if (const std::string jar = javaRuntimeNeededBy(program); !jar.empty())
      fmt::print(stderr, "weft: compile and run the woven code with: -cp {}\n", shellQuoted(jar));
    return;
  }
  const std::vector<std::string>& compile = program.compileFlags();
  const std::vector<std::string> link = linkFlagsFor(linkNeedsOf(program), {});
  if (!compile.empty()) fmt::print(stderr, "weft: compile the woven code with: {}\n", shellQuoted(compile));
  if (!link.empty()) fmt::print(stderr, "weft: link it with: {}\n", shellQuoted(link));
}

int executeWeave(const Invocation& invocation) {
  const bool wantsPatch = invocation.has("--diff");
  if (wantsPatch == invocation.has("-o"))
    throw UsageError(wantsPatch ? "--diff prints a patch instead of writing to -o: give one of them"
                                : "say where the result goes: -o DIR, or --diff for a patch");
  const Project project = projectOf(invocation);
  WeaveSettings settings = weaveSettingsOf(invocation, project.strategy);
  settings.strategy.outputFolder = invocation.value("-o");
  settings.strategy.settings["writesSources"] = "true";
  if (wantsPatch)
    settings.strategy.output = stderr;
  else
    refuseOutputOntoSources(project, invocation.value("-o"));

  Weaving weaving(project, settings);
  const WovenTree tree = layOutTree(weaving.program());
  if (wantsPatch)
    fmt::print("{}", patchOf(weaving.program(), tree));
  else
    writeTree(weaving, tree, invocation.value("-o"));
  weaving.writeMetrics();
  sayRequiredFlags(weaving.program());
  return 0;
}

}  // namespace

Command weaveCommand() {
  return {.name = "weave",
          .usage = "[STRATEGY] SOURCES... [FLAGS] (-o DIR | --diff)",
          .summary = "Write the woven sources to a folder, or print them as a patch",
          .details =
              "FLAGS are the compiler's. The sources are never written.\n"
              "Example: weft weave tune.lara src/*.c -Iinclude -o woven",
          .options = withProjectOptions(withStrategyOptions(
              {{"-o", "DIR", "Write the sources and their headers here, all or nothing"},
               {"--diff", "", "Print a patch that names the strategy line behind each change"}})),
          .operands = Command::Operands::CompilerArguments,
          .run = executeWeave};
}

}  // namespace weft
