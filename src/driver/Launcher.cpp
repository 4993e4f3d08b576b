#include "driver/Launcher.h"

#include <fmt/core.h>

#include <algorithm>

#include "driver/DependencyFile.h"
#include "driver/JavaBuild.h"
#include "driver/Overlay.h"
#include "driver/Paths.h"
#include "driver/Requirements.h"
#include "tree/KernelSource.h"

namespace weft {
namespace {

/// A probe asks about the compiler, often with code that is meant to fail. Woven, it would answer wrongly.
bool isProbe(const std::string& source) {
  const std::string path = realPath(source);
  for (const char* sign :
       {"/conftest.", "/conftest/", "/conftstm.", "/CMakeFiles/CMakeTmp/", "/CMakeFiles/CMakeScratch/",
        "/meson-private/", "/CMakeCCompiler", "/CMakeCXXCompiler"})
    if (path.find(sign) != std::string::npos) return true;
  return realPath(".").find("/CMakeFiles/") != std::string::npos;
}

bool makesCode(const CompilerArguments& arguments) {
  return std::ranges::all_of(arguments.wordsOf({ArgumentRole::Stage}),
                             [](const std::string& stage) { return stage == "-c" || stage == "-S"; }) &&
         !arguments.has("--version") && !arguments.has("--help");
}

/// A partial link keeps the objects' markers for the final one.
bool isFinalLink(const CompilerArguments& arguments) {
  return arguments.wordsOf({ArgumentRole::Stage}).empty() && !arguments.has("-r") && !arguments.has("-Wl,-r");
}

std::vector<std::string> outputsOf(const CompilerArguments& arguments) {
  if (const std::vector<std::string> named = arguments.valuesOf("-o"); !named.empty()) return {named.back()};
  if (arguments.wordsOf({ArgumentRole::Stage}).empty()) return {"a.out"};
  std::vector<std::string> outputs;
  for (const std::string& source : arguments.wordsOf({ArgumentRole::Source}))
    outputs.push_back(stemOf(source) + (arguments.has("-S") ? ".s" : ".o"));
  return outputs;
}

std::vector<std::string> flagsForLink(const CompilerArguments& arguments, LinkNeeds needs) {
  if (!isFinalLink(arguments)) return {};
  addLinkNeedsOfInputs(arguments, needs);
  return linkFlagsFor(needs, arguments.wordsOf({ArgumentRole::LinkFlag}));
}

void addNewSourcesTo(std::vector<std::string>& words, const CompilerArguments& arguments,
                     const Program& program) {
  for (const SourceFile* file : program.files()) {
    if (!file->isNew() || file->isHeader() || isKernelSource(file->path())) continue;
    if (!arguments.wordsOf({ArgumentRole::Stage}).empty())
      throw Error(fmt::format("can't add the source '{}': the build system doesn't know of it", file->name()),
                  "add a header or a function instead, or use 'weft build'");
    append(words, {"-x", file->command().language == Language::Cpp ? "c++" : "c", file->path()});
  }
}

}  // namespace

int launchCompiler(std::vector<std::string> words, WeaveSettings settings) {
  if (stemOf(words.front()) == "javac") return launchJavac(words, std::move(settings));
  const CompilerCall call(words);
  const CompilerArguments& arguments = call.arguments;
  Project project;
  for (const CompilerArgument& argument : arguments.all())
    if (argument.role == ArgumentRole::Source && makesCode(arguments) && !isProbe(argument.word()))
      project.units.push_back(unitFor(argument, call, realPath(".")));
  if (project.units.empty()) {
    append(words, flagsForLink(arguments, {}));
    replaceProcess(words);
  }

  if (!settings.strategy.path.empty()) requireFile(settings.strategy.path);
  for (const BuildUnit& unit : project.units) requireFile(unit.command.file);
  const std::vector<std::string> outputs = outputsOf(arguments);
  // What a select looks for is usually in one file of many.
  settings.strategy.warnAboutEmptySelects = false;
  if (outputs.front() == "-") settings.strategy.output = stderr;
  const Weaving weaving(project, settings);
  const Program& program = weaving.program();
  for (const std::string& output : outputs) weaving.refuseOverwritingInput(output);

  const LinkNeeds needs = linkNeedsOf(program);
  append(words, program.compileFlags());
  addNewSourcesTo(words, arguments, program);
  append(words, flagsForLink(arguments, needs));
  Overlay overlay(program, isFinalLink(arguments) ? "" : linkNeedsMarker(needs));
  const ProcessResult result = overlay.compile({.arguments = words}, outputs);
  if (!result.succeeded()) return result.status;
  addStrategyToDependencyFiles(arguments, weaving);
  weaving.writeMetrics();
  return 0;
}

}  // namespace weft
