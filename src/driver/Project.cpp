#include "driver/Project.h"

#include <fmt/core.h>

#include <algorithm>
#include <cstdlib>
#include <set>

#include "base/Diagnostic.h"
#include "driver/CompilationDatabase.h"
#include "driver/JavaProject.h"
#include "driver/Paths.h"
#include "driver/PrecompiledHeaders.h"
#include "lara/Translate.h"
#include "tree/KernelSource.h"

namespace weft {
namespace {

const char* chosenCompiler(Language language) {
  const char* value = std::getenv(language == Language::Cpp ? "CXX" : "CC");
  return value && !splitCommand(value).empty() ? value : nullptr;
}

std::optional<Language> wovenLanguage(const BuildUnit& unit) {
  return unit.kind == BuildUnit::Kind::Woven ? std::optional(unit.command.language) : std::nullopt;
}

void useCompilerFromEnvironment(BuildUnit& unit) {
  const CompilerCall call = compilerFromEnvironment(unit.command.language);
  const std::vector<std::string> flags = call.arguments.compileFlags(wovenLanguage(unit));
  unit.command.compiler = call.compiler;
  unit.command.flags.insert(unit.command.flags.begin(), flags.begin(), flags.end());
}

void addNamedSource(Project& project, const CompilerArgument& source, const CompilerArguments& arguments) {
  requireFile(source.word());
  if (source.forcedLanguage.empty() && extensionOf(source.word()).starts_with(".h"))
    throw UsageError(fmt::format("'{}' is a header", source.word()),
                     "name the sources that include it: their headers are woven with them");
  CompilerCall call({});
  call.arguments = arguments;
  project.units.push_back(unitFor(source, call, realPath(".")));
  useCompilerFromEnvironment(project.units.back());
}

/// Flags such as -fopenmp and -m32 matter to the link too, for which the database has no command.
void addLinkFlagsOf(const BuildUnit& unit, std::vector<std::string>& linkFlags) {
  for (const std::string& flag : unit.command.flags) {
    const auto starts = [&](const char* prefix) { return flag.starts_with(prefix); };
    const std::initializer_list<const char*> prefixes{
        "-pthread",   "-fopenmp",   "-fsanitize=", "-flto",      "-m32",
        "--coverage", "-fprofile-", "-stdlib=",    "--sysroot=", "--target="};
    if (std::ranges::any_of(prefixes, starts) && !std::ranges::count(linkFlags, flag))
      linkFlags.push_back(flag);
  }
}

void addDatabaseUnits(Project& project, const std::string& database, const CompilerArguments& arguments) {
  const std::vector<std::string> chosen =
      arguments.wordsOf({ArgumentRole::Source, ArgumentRole::OtherSource});
  std::set<std::string> wanted, found;
  for (const std::string& file : chosen) {
    requireFile(file);
    wanted.insert(realPath(file));
  }
  for (BuildUnit& unit : readCompilationDatabase(database)) {
    const std::string path = realPath(unit.command.file, unit.command.directory);
    // A file that is built twice, as for a static and a shared library, is woven once.
    if ((!wanted.empty() && !wanted.contains(path)) || !found.insert(path).second) continue;
    requireFile(path);
    addLinkFlagsOf(unit, project.linkFlags);
    append(unit.command.flags, arguments.compileFlags(wovenLanguage(unit)));
    if (chosenCompiler(unit.command.language)) useCompilerFromEnvironment(unit);
    project.units.push_back(std::move(unit));
  }
  for (const std::string& file : chosen)
    if (!found.contains(realPath(file)))
      throw Error(fmt::format("'{}' is not in the compilation database '{}'", file, database));
}

void addOtherInput(Project& project, const std::string& file) {
  requireFile(file);
  if (isStrategyFile(file)) {
    project.setStrategy(file);
  } else if (extensionOf(file) == ".o") {
    project.units.push_back({.kind = BuildUnit::Kind::Object, .command = {.file = file}});
  } else {
    project.linkFlags.push_back(file);
  }
}

void chooseLinker(Project& project) {
  const BuildUnit* leading = nullptr;
  for (const BuildUnit& unit : project.units)
    if (wovenLanguage(unit) && (!leading || unit.command.language == Language::Cpp)) leading = &unit;
  if (!leading) throw UsageError("there is no C, C++ or Java source to read");
  project.linker = leading->command.compiler;
  append(project.linker, compilerFromEnvironment(leading->command.language)
                             .arguments.wordsOf({ArgumentRole::Flag, ArgumentRole::LinkFlag}));
}

void refuseSourceNamedTwice(const Project& project) {
  std::set<std::string> paths;
  for (const CompileCommand& command : project.wovenCommands())
    if (!paths.insert(realPath(command.file, command.directory)).second)
      throw UsageError(fmt::format("the source '{}' is named twice", command.file));
}

}  // namespace

std::vector<CompileCommand> Project::wovenCommands() const {
  std::vector<CompileCommand> commands;
  for (const BuildUnit& unit : units)
    if (unit.kind == BuildUnit::Kind::Woven) commands.push_back(unit.command);
  return commands;
}

void Project::setStrategy(const std::string& file) {
  if (!strategy.empty())
    throw UsageError(fmt::format("there are two strategies, '{}' and '{}'", strategy, file),
                     "name one, and import the other in it");
  strategy = file;
}

Project loadProject(const std::vector<std::string>& words, const std::string& database) {
  if (namesJavaSources(words)) {
    if (!database.empty())
      throw UsageError("-p names a compilation database, which is for C and C++",
                       "modules go in --module-path");
    Project project = loadJavaProject(words);
    if (!project.java.classFolder.empty())
      throw UsageError("'-d' has no meaning here", "name the output with -o");
    return project;
  }
  if (!words.empty() && takesSeparateValue(words.back()) &&
      (words.size() == 1 || !takesSeparateValue(words[words.size() - 2])))
    throw UsageError(fmt::format("{} lacks its value", words.back()));
  std::vector<std::string> forHost, kernels, kernelFlags;
  for (const std::string& word : words) {
    if (word.starts_with("-cl-"))
      kernelFlags.push_back(word);
    else
      (isKernelSource(word) && !word.starts_with('-') ? kernels : forHost).push_back(word);
  }
  const CompilerArguments arguments(forHost);
  Project project;
  if (!database.empty()) addDatabaseUnits(project, database, arguments);
  for (const CompilerArgument& argument : arguments.all()) {
    const bool isSource = argument.role == ArgumentRole::Source || argument.role == ArgumentRole::OtherSource;
    if (argument.role == ArgumentRole::LinkInput || (isSource && isStrategyFile(argument.word())))
      addOtherInput(project, argument.word());
    else if (isSource && database.empty())
      addNamedSource(project, argument, arguments);
    else if (argument.role == ArgumentRole::Flag || argument.role == ArgumentRole::LinkFlag)
      append(project.linkFlags, argument.words);
    else if (argument.role == ArgumentRole::Stage)
      throw UsageError(
          fmt::format("'{}' has no meaning here", argument.word()),
          fmt::format("to weave one step of a build, use 'weft cc STRATEGY cc {} ...'", argument.word()));
  }
  append(kernelFlags, arguments.compileFlags(Language::C));
  for (const std::string& file : kernels) {
    requireFile(file);
    project.units.push_back({.command = {.file = file, .directory = realPath("."), .flags = kernelFlags}});
  }
  refuseSourceNamedTwice(project);
  chooseLinker(project);
  return project;
}

BuildUnit unitFor(const CompilerArgument& source, const CompilerCall& call, const std::string& directory) {
  BuildUnit unit{
      .kind = source.role == ArgumentRole::Source ? BuildUnit::Kind::Woven : BuildUnit::Kind::Plain,
      .command = {.file = source.word(),
                  .directory = directory,
                  .language = source.language,
                  .compiler = call.compiler},
      .forcedLanguage = source.forcedLanguage};
  unit.command.flags = call.arguments.compileFlags(wovenLanguage(unit));
  unwrapPrecompiledHeader(unit.command.flags, directory);
  return unit;
}

CompilerCall compilerFromEnvironment(Language language) {
  const char* chosen = chosenCompiler(language);
  if (!chosen) return CompilerCall({language == Language::Cpp ? "c++" : "cc"});
  return CompilerCall(splitCommand(chosen));
}

bool isStrategyFile(const std::string& path) { return lara::dialectOf(path).has_value(); }

}  // namespace weft
