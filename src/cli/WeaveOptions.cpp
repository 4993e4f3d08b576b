#include "cli/WeaveOptions.h"

#include <fmt/core.h>

#include "driver/Paths.h"
#include "report/Report.h"

namespace weft {

std::vector<CommandOption> withProjectOptions(std::vector<CommandOption> own) {
  own.push_back({"-p", "DIR", "Take the sources and their flags from DIR/compile_commands.json"});
  return own;
}

std::vector<CommandOption> withStrategyOptions(std::vector<CommandOption> own) {
  own.insert(own.end(), {{"--arg", "NAME=VALUE", "Set an input of the entry aspect", true},
                         {"--aspect", "NAME", "Start at this aspect instead of the first"},
                         {"--import-dir", "DIR", "Look here too for what the strategy imports", true},
                         {"--freeze", "REPORT", "Weave the report's winners as plain code with no runtime"},
                         {"--metrics", "FILE", "Write what the weave did, as JSON"}});
  return own;
}

Project projectOf(const Invocation& invocation) {
  return loadProject(invocation.operands, invocation.value("-p"));
}

WeaveSettings weaveSettingsOf(const Invocation& invocation, const std::string& strategy) {
  for (const char* option : {"--arg", "--aspect", "--freeze"})
    if (strategy.empty() && invocation.has(option))
      throw UsageError(fmt::format("{} needs a strategy: a .lara or .js file", option));

  WeaveSettings settings{.strategy = {.path = strategy,
                                      .includeFolders = invocation.values("--import-dir"),
                                      .entryAspect = invocation.value("--aspect")},
                         .metricsFile = invocation.value("--metrics")};
  for (const std::string& folder : settings.strategy.includeFolders) requireFolder(folder);
  for (const std::string& argument : invocation.values("--arg")) {
    const size_t equals = argument.find('=');
    if (equals == 0 || equals == std::string::npos)
      throw UsageError(fmt::format("--arg takes NAME=VALUE, not '{}'", argument));
    settings.strategy.arguments.emplace_back(argument.substr(0, equals), argument.substr(equals + 1));
  }
  if (invocation.has("--freeze")) {
    const std::string path = settings.strategy.settings["freeze"] = invocation.value("--freeze");
    if (report::readReport(path).isConverted)
      throw Error("'" + path + "' holds operating points, not a report",
                  "convert it with 'weft report FILE --json OUT'");
  }
  return settings;
}

}  // namespace weft
