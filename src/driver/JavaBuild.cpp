#include "driver/JavaBuild.h"

#include <fmt/core.h>

#include <algorithm>
#include <cctype>
#include <filesystem>

#include "base/Interrupts.h"
#include "base/Process.h"
#include "driver/JavaProject.h"
#include "driver/Paths.h"
#include "frontend/java/JavaFrontend.h"
#include "transform/code/Tokens.h"

namespace weft {
namespace {

/// A class file knows only lines, so the woven text is broken where the user's code of two lines shares one.
JavaCompilation::WovenFile withUserLines(const SourceFile& file) {
  const Text& woven = file.text();
  if (file.isNew()) return {file.path(), woven.str()};
  JavaCompilation::WovenFile result{.path = file.path(), .lines = {0}};
  for (const Text::Segment& segment : woven.segments()) {
    // Only at a segment's start are we surely between tokens.
    bool mayBreak = segment.origin.verbatim;
    for (Offset at = segment.begin; at < woven.rangeOf(segment).end; ++at) {
      const char byte = woven.str()[at];
      if (!std::isspace(static_cast<unsigned char>(byte)) && (mayBreak || result.lines.back() == 0)) {
        const unsigned line = file.locationAt(woven.originAt(at).offset).line;
        if (result.lines.back() != 0 && result.lines.back() != line) {
          result.text += '\n';
          result.lines.push_back(0);
        }
        result.lines.back() = line;
        mayBreak = false;
      }
      result.text += byte;
      if (byte == '\n' || (byte == '\r' && woven.str()[at + 1] != '\n')) result.lines.push_back(0);
    }
  }
  return result;
}

Error compileFailure(const Program& program, const JavaCompilation& compilation, const ParseMessage& error) {
  const auto file = std::ranges::find(program.files(), error.path, &SourceFile::path);
  if (file == program.files().end()) return Error(Location{error.path}, error.text);
  const auto woven = std::ranges::find(compilation.files, error.path, &JavaCompilation::WovenFile::path);
  if (woven == compilation.files.end()) return Error((*file)->locationAt(error.offset), error.text);
  const unsigned line =
      woven->lines.empty() ? 0 : woven->lines[LineIndex(woven->text).lineOf(error.offset) - 1];
  return Error(Location{(*file)->name(), line}, "the woven code doesn't compile: " + error.text);
}

JavaClasses compileJava(const Project& project, const Program& program, const TemporaryPath& classes,
                        const std::string& jar) {
  JavaCompilation compilation{.classFolder = classes.path(),
                              .jar = jar,
                              .mainClass = project.java.mainClass,
                              .libraries = project.java.libraries};
  for (const SourceFile* file : program.files())
    if (file->isChanged()) compilation.files.push_back(withUserLines(*file));
  JavaClasses result = dynamic_cast<JavaFrontend&>(program.frontend()).compile(compilation);
  if (!result.errors.empty()) throw compileFailure(program, compilation, result.errors.front());
  return result;
}

std::string choiceOfMainClass(const JavaClasses& classes) {
  return "choose with --main-class: " + joinedWith(classes.classesWithMain, ", ");
}

}  // namespace

void buildJava(const Project& project, const Weaving& weaving, const std::string& output) {
  namespace fs = std::filesystem;
  const TemporaryPath classes = TemporaryPath::folder();
  if (fs::is_directory(output) || output.ends_with('/')) {
    compileJava(project, weaving.program(), classes, {});
    const InterruptsHeld held;
    std::error_code failure;
    fs::create_directories(output, failure);
    if (!failure)
      fs::copy(classes.path(), output, fs::copy_options::recursive | fs::copy_options::overwrite_existing,
               failure);
    if (failure) throw Error(fmt::format("can't write the classes to '{}': {}", output, failure.message()));
    return;
  }
  // Packed beside its place and then renamed, so that a failure keeps the old jar. A device stays one.
  const bool isDevice = fs::is_other(output);
  const TemporaryPath staging = TemporaryPath::folder(isDevice ? "" : realPath(".", parentOf(output)));
  const JavaClasses result =
      compileJava(project, weaving.program(), classes, isDevice ? output : staging / "jar");
  if (!isDevice) fs::rename(staging / "jar", output);
  if (result.mainClass.empty() && !result.classesWithMain.empty())
    print({.severity = Severity::Warning,
           .message = "several classes have a main method, so 'java -jar' can't run the jar",
           .help = choiceOfMainClass(result)});
}

std::vector<std::string> buildRunnableJava(const Project& project, const Weaving& weaving,
                                           const std::string& jar) {
  const JavaClasses result = compileJava(project, weaving.program(), TemporaryPath::folder(), jar);
  if (result.mainClass.empty())
    throw result.classesWithMain.empty()
        ? Error("no class has a main method, so there is nothing to run")
        : Error("several classes have a main method", choiceOfMainClass(result));
  std::vector<std::string> command{java::launcherPath()};
  if (std::ranges::count(project.units.front().command.flags, "--enable-preview"))
    command.emplace_back("--enable-preview");
  append(command, {"-jar", jar});
  return command;
}

int launchJavac(const std::vector<std::string>& words, WeaveSettings settings) {
  const std::vector<std::string> arguments = expandResponseFiles({words.begin() + 1, words.end()});
  if (std::ranges::none_of(arguments, [](const std::string& word) { return word.ends_with(".java"); }))
    replaceProcess(words);
  Project project = loadJavaProject(arguments);
  // A build tool that lets one name only the program can pass the strategy among its arguments.
  if (!settings.strategy.path.empty()) project.setStrategy(settings.strategy.path);
  settings.strategy.path = project.strategy;
  if (project.java.classFolder.empty())
    throw UsageError("javac's classes would go beside the sources", "give it a folder for them, with -d DIR");
  if (!settings.strategy.path.empty()) requireFile(settings.strategy.path);
  settings.strategy.warnAboutEmptySelects = false;
  const Weaving weaving(project, settings);
  buildJava(project, weaving, project.java.classFolder + '/');
  weaving.writeMetrics();
  return 0;
}

std::string javaRuntimeNeededBy(const Program& program) {
  for (const SourceFile* file : program.files()) {
    const std::vector<CodeToken> tokens =
        tokensOf(file->isChanged() ? file->text().str() : std::string_view());
    for (std::size_t at = 1; at < tokens.size(); ++at)
      if (tokens[at - 1].text == "weft" && tokens[at].text == ".") return java::runtimeJarPath();
  }
  return {};
}

}  // namespace weft
