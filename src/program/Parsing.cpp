// The members of Program that ask the front end.
#include <fmt/core.h>
#include <utility>

#include <algorithm>
#include <filesystem>
#include <mutex>

#include "base/Files.h"
#include "base/Installation.h"
#include "program/ParseErrors.h"
#include "program/ProgramParts.h"
#include "program/Quotes.h"
#include "tree/KernelSource.h"

namespace weft {
namespace {

std::string resolvedPath(const std::string& directory, const std::string& file) {
  return std::filesystem::weakly_canonical(
      std::filesystem::absolute(std::filesystem::path(directory) / file));
}

/// The runtime's headers are no part of the user's program.
bool isRuntimeHeader(const std::string& path) {
  static const std::string folder = resolvedPath(installedPath("include"), "weft") + "/";
  return path.starts_with(folder);
}

std::shared_ptr<const Tree> treeAt(const ParseResult& result, const std::string& path) {
  const auto found = std::ranges::find(result.trees, path, [](const auto& tree) { return tree->path; });
  return found == result.trees.end() ? nullptr : *found;
}

std::vector<std::string> pathsOf(const std::vector<IncludedFile>& headers) {
  std::vector<std::string> paths;
  paths.reserve(headers.size());
  for (const IncludedFile& header : headers) paths.push_back(header.path);
  return paths;
}

CompileCommand withFlags(CompileCommand command, const std::vector<std::string>& flags) {
  command.flags.insert(command.flags.end(), flags.begin(), flags.end());
  return command;
}

bool isJavaCommand(const CompileCommand& command) { return command.language == Language::Java; }

bool wantsStageHeader(const ParseResult& result) {
  return std::ranges::any_of(result.headers,
                             [](const IncludedFile& one) { return one.path.ends_with(stageHeader); }) ||
         std::ranges::any_of(result.errors, [](const ParseMessage& error) {
           return error.text == fmt::format("'{}' file not found", stageHeader);
         });
}

}  // namespace

bool Program::Parts::stage(Program& program, SourceFile& source, const std::vector<IncludedFile>& headers) {
  const size_t flags = program.compileFlags_.size(), files = program.parts_->translated.size();
  program.requireCompileFlag("-I" + installedPath("include"));
  const auto translate = [&](SourceFile& file) {
    if (program.parts_->translated.contains(&file)) return;
    if (std::optional<Text> text = translateQuotes(file)) {
      file.revision_ = std::make_unique<Revision>(std::move(*text));
      program.parts_->translated.insert(&file);
    }
  };
  translate(source);
  for (const auto& [path, name] : headers)
    if (!isRuntimeHeader(path) && !program.parts_->byPath.contains(path))
      translate(program.addToFiles({name, path, source.command(), true}, readFile(path)));
  return program.compileFlags_.size() > flags || program.parts_->translated.size() > files;
}

Program::Program(std::vector<CompileCommand> commands, std::shared_ptr<Frontend> frontend)
    : frontend_(std::move(frontend)), parts_(std::make_unique<Parts>()) {
  // Each file's tree comes from the first unit that reads it, whichever parse happens to end first.
  std::unordered_map<std::string, size_t> firstReader;
  std::vector<SourceFile*> sources;
  for (size_t index = 0; index < commands.size(); ++index) {
    const CompileCommand& command = commands[index];
    const std::string path = resolvedPath(command.directory, command.file);
    if (firstReader.emplace(path, index).second) {
      std::string bytes = readFile(std::filesystem::exists(path) ? path : command.file);
      if (bytes.find("include <weft/") != std::string::npos) requireRuntime();
      addToFiles({command.file, path, command}, std::move(bytes));
    }
    sources.push_back(parts_->byPath.at(path));
  }
  for (SourceFile* source : sources)
    if (source->original().find(fmt::format("<{}>", stageHeader)) != std::string::npos)
      Parts::stage(*this, *source, {});
  std::vector<ParseResult> results(commands.size());
  std::mutex claiming;
  const auto claims = [&](size_t index, const std::string& path) {
    if (isRuntimeHeader(path)) return false;
    const std::lock_guard lock(claiming);
    size_t& reader = firstReader.emplace(path, index).first->second;
    const bool isOthersSource = parts_->byPath.contains(path) && !parts_->byPath.at(path)->isHeader();
    return (reader = isOthersSource ? reader : std::min(reader, index)) == index;
  };
  // Quotes in a header are found when a parse trips over them, and then it is repeated.
  for (bool isFirst = true, isStale = true; std::exchange(isStale, false); isFirst = false) {
    std::vector<size_t> pending;
    std::vector<ParseRequest> requests;
    for (size_t index = 0; index < commands.size(); ++index) {
      if (!isFirst && results[index].errors.empty()) continue;
      pending.push_back(index);
      requests.push_back({withFlags(commands[index], compileFlags_), {}, [&, index](const std::string& path) {
                            return claims(index, path);
                          }});
    }
    if (!requests.empty()) requests.front().overlays = requestFor({}).overlays;
    std::vector<ParseResult> parsed = frontend_->parseAll(requests);
    for (size_t at = 0; at < pending.size(); ++at) results[pending[at]] = std::move(parsed[at]);
    for (size_t index = 0; index < commands.size(); ++index)
      if (wantsStageHeader(results[index]))
        isStale |= Parts::stage(*this, *sources[index], results[index].headers);
  }
  for (size_t index = 0; index < commands.size(); ++index)
    if (!results[index].errors.empty()) throw explainParseErrors(*this, commands[index], results[index], 0);

  files_.clear();
  for (size_t index = 0; index < commands.size(); ++index) {
    SourceFile& source = *sources[index];
    if (!source.revision_->tree()) {
      files_.push_back(&source);
      adoptFirstTree(source, treeAt(results[index], source.path()));
    }
    parts_->units.push_back({commands[index], &source, pathsOf(results[index].headers)});
    addHeaders(commands[index], results[index]);
    results[index] = {};
  }
}

Program::~Program() = default;

SourceFile& Program::addToFiles(SourceFile::Identity identity, std::string bytes) {
  SourceFile& file =
      *parts_->owned.emplace_back(std::make_unique<SourceFile>(std::move(identity), std::move(bytes)));
  parts_->byPath.emplace(file.path(), &file);
  files_.push_back(&file);
  return file;
}

void Program::adoptFirstTree(SourceFile& file, std::shared_ptr<const Tree> tree) {
  if (!tree) throw std::logic_error("the front end gave no tree for " + file.path());
  file.ownLineMarks_ = tree->lineMarks;
  for (LineMark& mark : file.ownLineMarks_)
    if (mark.offset < file.text().size()) mark.offset = file.text().originAt(mark.offset).offset;
  file.revision_->adopt(std::move(tree));
}

void Program::addHeaders(const CompileCommand& command, const ParseResult& result) {
  for (const IncludedFile& header : result.headers) {
    auto tree = treeAt(result, header.path);
    const auto known = parts_->byPath.find(header.path);
    if (tree && known == parts_->byPath.end()) {
      adoptFirstTree(addToFiles({header.name, header.path, command, true}, readFile(header.path)),
                     std::move(tree));
    } else if (tree && known->second->isHeader() && !known->second->isNew() &&
               !known->second->revision_->tree()) {
      // It was searched for quotes before it had a tree.
      known->second->identity_.command = command;
      adoptFirstTree(*files_.emplace_back(known->second), std::move(tree));
    }
  }
}

SourceFile& Program::addFile(const std::string& path, std::string_view text) {
  CompileCommand command = parts_->units.empty() ? CompileCommand{} : parts_->units.front().command;
  const std::filesystem::path name =
      (std::filesystem::path(command.file).parent_path() / path).lexically_normal();
  const std::string resolved = resolvedPath(command.directory, name);
  if (parts_->byPath.contains(resolved) || std::filesystem::exists(resolved))
    throw Error(fmt::format("can't add the file '{}': there is one of that name", name.string()));
  const std::string extension = name.extension();
  const bool isCpp = extension == ".cpp" || extension == ".cc" || extension == ".cxx" || extension == ".C";
  if (isJavaCommand(command) != (extension == ".java"))
    throw Error(fmt::format("can't add the file '{}' to a program in {}", name.string(),
                            isJavaCommand(command) ? "Java" : "C or C++"));
  const bool isSource = isCpp || extension == ".c" || extension == ".java" || isKernelSource(path);
  if (const Language language = isCpp ? Language::Cpp : Language::C;
      isSource && !isJavaCommand(command) && language != command.language) {
    command.language = language;
    std::erase_if(command.flags, [](const std::string& flag) { return flag.starts_with("-std="); });
  }
  command.file = name;
  SourceFile& file = addToFiles({name, resolved, command, !isSource, true}, {});
  parts_->lastEditCause = currentCause();
  file.revision_ = std::make_unique<Revision>(Text(text, {.cause = currentCause(), .verbatim = false}));
  if (isSource) parts_->units.push_back({command, &file, {}, ~0U});
  return file;
}

ParseRequest Program::requestFor(CompileCommand command) {
  ParseRequest request{withFlags(std::move(command), compileFlags_)};
  for (SourceFile* file : files_)
    if (file->isNew() || file->revision_->editCount() > 0 || parts_->translated.contains(file))
      request.overlays.push_back(
          {file->path(), file->text().str(),
           isJavaCommand(file->command()) ? std::vector<LineMark>() : file->lineMarks()});
  return request;
}

ParseRequest Program::currentUnit(SourceFile& file) {
  printDeferred(file, std::nullopt);
  for (SourceFile* other : files_)
    if (other->isHeader()) printDeferred(*other, std::nullopt);
  return requestFor(file.command());
}

unsigned Program::editsInUnit(size_t unit) const {
  unsigned count = parts_->units[unit].source->revision_->editCount();
  // A Java source sees every other.
  if (isJavaCommand(parts_->units[unit].command))
    for (const SourceFile* file : files_) count += file->revision_->editCount();
  for (const std::string& header : parts_->units[unit].headers)
    if (const auto file = parts_->byPath.find(header); file != parts_->byPath.end())
      count += file->second->revision_->editCount();
  return count;
}

void Program::parseAgain(SourceFile& file) {
  printDeferred(file, std::nullopt);
  const auto early = parts_->earlyTrees.extract(&file);
  if (early && early.mapped().editCount == file.revision_->editCount())
    return file.revision_->adopt(early.mapped().tree);

  ParseRequest request = currentUnit(file);
  const auto isSameUnit = [&](const CompileCommand& command) {
    return command.file == file.command().file && command.directory == file.command().directory &&
           command.flags == file.command().flags;
  };
  // Its unit's other edited files will be asked for next, and one parse serves them all.
  request.wantsTree = [&](const std::string& path) {
    const auto known = parts_->byPath.find(path);
    if (known == parts_->byPath.end()) return !isRuntimeHeader(path);
    if (const SourceFile* other = known->second; other != &file && isJavaCommand(file.command())) {
      const auto waiting = parts_->earlyTrees.find(other);
      return other->revision_->hasEdits() && other->revision_->deferred.empty() &&
             (waiting == parts_->earlyTrees.end() ||
              waiting->second.editCount != other->revision_->editCount());
    }
    return known->second == &file ||
           (known->second->revision_->hasEdits() && isSameUnit(known->second->command()));
  };
  ParseResult result = frontend_->parse(request);
  if (result.errors.empty() && !treeAt(result, file.path())) {
    // A header that is no longer included is read by itself.
    request.command.file = file.path();
    result = frontend_->parse(request);
  }
  if (!result.errors.empty()) throw explainParseErrors(*this, request.command, result, parts_->lastEditCause);

  addHeaders(file.command(), result);
  for (const auto& tree : result.trees)
    if (const auto other = parts_->byPath.find(tree->path);
        other != parts_->byPath.end() && other->second != &file)
      parts_->earlyTrees[other->second] = {tree, other->second->revision_->editCount()};
  file.revision_->adopt(treeAt(result, file.path()));
  for (size_t index = 0; index < parts_->units.size(); ++index) {
    Parts::Unit& unit = parts_->units[index];
    if (!isSameUnit(unit.command) || unit.command.file != request.command.file) continue;
    unit.headers = pathsOf(result.headers);
    // A Java tree is also given for a class that still lacks its methods, so `finish` has to look again.
    if (!isJavaCommand(unit.command)) unit.editsWhenChecked = editsInUnit(index);
  }
}

void Program::noteCompiled(const SourceFile& source) {
  const auto isOfSource = [&](const Parts::Unit& unit) { return unit.source == &source; };
  // A source that is compiled with several sets of flags has been tried with only one.
  if (std::ranges::count_if(parts_->units, isOfSource) != 1) return;
  const auto unit = std::ranges::find_if(parts_->units, isOfSource);
  unit->editsWhenChecked = editsInUnit(unit - parts_->units.begin());
}

void Program::finish() {
  // A step may add another.
  // They are kept, since `restore` may undo their work.
  for (size_t done = 0; done < parts_->finishSteps.size();) std::function(parts_->finishSteps[done++])();
  for (SourceFile* file : files_) printDeferred(*file, std::nullopt);

  std::vector<const Parts::Unit*> unchecked;
  for (size_t index = 0; index < parts_->units.size(); ++index)
    if (parts_->units[index].editsWhenChecked != editsInUnit(index))
      unchecked.push_back(&parts_->units[index]);
  if (unchecked.empty()) return;
  std::vector<ParseRequest> requests;
  requests.reserve(unchecked.size());
  for (const Parts::Unit* unit : unchecked) requests.push_back({withFlags(unit->command, compileFlags_)});
  requests.front().overlays = requestFor({}).overlays;
  const std::vector<ParseResult> results = frontend_->parseAll(requests);
  for (size_t index = 0; index < unchecked.size(); ++index)
    if (!results[index].errors.empty())
      throw explainParseErrors(*this, unchecked[index]->command, results[index], parts_->lastEditCause);
}

}  // namespace weft
