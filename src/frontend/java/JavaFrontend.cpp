#include "frontend/java/JavaFrontend.h"

#include <algorithm>
#include <charconv>
#include <filesystem>
#include <regex>

#include "base/Files.h"
#include "frontend/java/TreeReader.h"

namespace weft {
namespace {

std::string pathOfSource(const CompileCommand& command) {
  return std::filesystem::weakly_canonical(
      std::filesystem::absolute(std::filesystem::path(command.directory) / command.file));
}

std::vector<ParseMessage> readJavacErrors(java::MessageReader& answer) {
  std::vector<ParseMessage> errors(answer.number());
  for (ParseMessage& error : errors) {
    error = {answer.text(), answer.number(), answer.text()};
    // javac sets the details out in columns.
    static const std::regex lineBreak("[;:]?\n *"), column(": +");
    error.text = std::regex_replace(std::regex_replace(error.text, lineBreak, "; "), column, ": ");
  }
  return errors;
}

/// The version of the language that the flags ask for, or else the JDK's own.
unsigned releaseIn(const std::vector<std::string>& flags, unsigned release) {
  for (std::size_t at = 0; at + 1 < flags.size(); ++at) {
    if (flags[at] != "--release" && flags[at] != "-source") continue;
    const std::string number = flags[at + 1].substr(flags[at + 1].starts_with("1.") ? 2 : 0);
    std::from_chars(number.data(), number.data() + number.size(), release);
  }
  return release;
}

}  // namespace

JavaFrontend::JavaFrontend(const std::vector<CompileCommand>& commands) : flags_(commands.front().flags) {
  for (const CompileCommand& command : commands)
    originals_.emplace_back(pathOfSource(command), readFile(pathOfSource(command)));
}

java::MessageWriter JavaFrontend::startRequest(const char* verb, const std::vector<FileOverlay>& overlays) {
  std::map<std::string, std::string_view> current(originals_.begin(), originals_.end());
  for (const FileOverlay& overlay : overlays) current[overlay.path] = overlay.text;
  std::erase_if(sent_, [&](const auto& file) { return !current.contains(file.first); });
  java::MessageWriter request;
  request.text(verb).texts(flags_).number(current.size());
  for (const auto& [path, text] : current) {
    const auto [known, isNew] = sent_.try_emplace(path);
    const bool isChanged = isNew || known->second != text;
    request.text(path).number(isChanged);
    if (isChanged) request.text(known->second = text);
  }
  return request;
}

ParseResult JavaFrontend::check(const std::vector<FileOverlay>& overlays,
                                const std::vector<std::string>& checked,
                                const std::vector<std::string>& wanted) {
  const std::lock_guard lock(asking_);
  java::MessageReader answer = jvm_.ask(startRequest("parse", overlays)
                                            .texts(checked)
                                            .texts(wanted)
                                            .number(!overlays.empty() && !wanted.empty()));
  ParseResult result{.errors = readJavacErrors(answer)};
  if (!result.errors.empty() || wanted.empty()) return result;
  const unsigned release = releaseIn(flags_, answer.number());
  result.trees = java::readTrees(
      answer, release, [&](const std::string& path) -> const std::string& { return sent_.at(path); });
  return result;
}

ParseResult JavaFrontend::parse(const ParseRequest& request) {
  const std::string own = pathOfSource(request.command);
  std::vector<std::string> checked{own}, wanted;
  if (request.wantsTree && request.wantsTree(own)) wanted.push_back(own);
  for (const FileOverlay& overlay : request.overlays) {
    if (overlay.path == own || !request.wantsTree || !request.wantsTree(overlay.path)) continue;
    checked.push_back(overlay.path);
    wanted.push_back(overlay.path);
  }
  return check(request.overlays, checked, wanted);
}

std::vector<ParseResult> JavaFrontend::parseAll(const std::vector<ParseRequest>& requests) {
  if (requests.empty()) return {};
  std::vector<std::string> checked, wanted;
  for (const ParseRequest& request : requests) {
    checked.push_back(pathOfSource(request.command));
    if (request.wantsTree && request.wantsTree(checked.back())) wanted.push_back(checked.back());
  }
  ParseResult all = check(requests.front().overlays, checked, wanted);
  std::vector<ParseResult> results(requests.size());
  results.front().errors = std::move(all.errors);
  for (const auto& tree : all.trees)
    results[std::ranges::find(checked, tree->path) - checked.begin()].trees.push_back(tree);
  return results;
}

JavaClasses JavaFrontend::compile(const JavaCompilation& compilation) {
  std::vector<FileOverlay> overlays;
  overlays.reserve(compilation.files.size());
  for (const JavaCompilation::WovenFile& file : compilation.files) overlays.push_back({file.path, file.text});
  const std::lock_guard lock(asking_);
  java::MessageWriter request = startRequest("build", overlays);
  request.number(
      std::ranges::count_if(compilation.files, [](const auto& file) { return !file.lines.empty(); }));
  for (const JavaCompilation::WovenFile& file : compilation.files) {
    if (!file.lines.empty()) request.text(file.path).number(file.lines.size());
    for (const unsigned line : file.lines) request.number(line);
  }
  request.text(compilation.classFolder).text(java::runtimeJarPath()).text(compilation.jar);
  java::MessageReader answer = jvm_.ask(request.text(compilation.mainClass).texts(compilation.libraries));
  JavaClasses classes{.errors = readJavacErrors(answer)};
  if (!classes.errors.empty()) return classes;
  classes.mainClass = answer.text();
  classes.classesWithMain = answer.texts();
  return classes;
}

}  // namespace weft
