#include "driver/WovenTree.h"

#include <fmt/core.h>

#include <filesystem>

#include "base/Files.h"
#include "base/Interrupts.h"
#include "driver/Paths.h"

namespace weft {
namespace {

namespace fs = std::filesystem;

bool isFoundByIncludeFlag(const SourceFile& header, const std::string& root) {
  const CompilerArguments arguments(header.command().flags);
  for (const char* flag : {"-I", "-iquote"})
    for (const std::string& value : arguments.valuesOf(flag))
      if (const std::string folder = realPath(value, header.command().directory);
          isWithin(header.path(), folder) && !isWithin(root, folder))
        return true;
  return false;
}

UsageError ontoSources(const std::string& folder) {
  return UsageError(fmt::format("can't weave into '{}': the sources are there", folder),
                    "give -o another folder, or apply the patch that --diff prints");
}

/// Renames that are all taken back if one fails.
class Renames {
public:
  void run(const fs::path& from, const fs::path& to) {
    std::error_code error;
    fs::rename(from, to, error);
    if (!error) {
      done_.emplace_back(from, to);
      return;
    }
    const std::string reason = error.message();
    for (; !done_.empty(); done_.pop_back()) fs::rename(done_.back().second, done_.back().first, error);
    throw Error(fmt::format("can't move '{}' to '{}': {}", from.string(), to.string(), reason));
  }

private:
  std::vector<std::pair<fs::path, fs::path>> done_;
};

/// The files and whole new folders that take `staged` to `target`. Throws if one's place is taken.
void planMoves(const fs::path& staged, const fs::path& target,
               std::vector<std::pair<fs::path, fs::path>>& moves) {
  const bool isFolder = is_directory(staged);
  if (exists(target) && is_directory(target) != isFolder)
    throw Error(
        fmt::format("can't write '{}': a {} is in the way", target.string(), isFolder ? "file" : "folder"));
  if (isFolder && exists(target)) {
    for (const auto& entry : fs::directory_iterator(staged))
      planMoves(entry.path(), target / entry.path().filename(), moves);
  } else if (!is_regular_file(target) || readFile(target) != readFile(staged)) {
    moves.emplace_back(staged, target);
  }
}

}  // namespace

WovenTree layOutTree(const Program& program) {
  const std::vector<SourceFile*>& files = program.files();
  WovenTree tree{.root = parentOf(files.front()->path())};
  const auto widenRootFor = [&](const SourceFile& file) {
    while (!isWithin(file.path(), tree.root)) tree.root = parentOf(tree.root);
  };
  for (const SourceFile* file : files)
    if (!file->isHeader() || file->isChanged()) widenRootFor(*file);
  if (const std::string here = realPath("."); isWithin(tree.root, here)) tree.root = here;
  for (const SourceFile* file : files)
    if (!isWithin(file->path(), tree.root) && !isFoundByIncludeFlag(*file, tree.root)) widenRootFor(*file);
  for (const SourceFile* file : files)
    if (isWithin(file->path(), tree.root))
      tree.entries.push_back({file, fs::path(file->path()).lexically_relative(tree.root)});
  return tree;
}

void refuseOutputOntoSources(const Project& project, const std::string& folder) {
  for (const CompileCommand& command : project.wovenCommands())
    if (isSameFile(folder, parentOf(realPath(command.file, command.directory)))) throw ontoSources(folder);
}

void writeTree(const Weaving& weaving, const WovenTree& tree, const std::string& folder) {
  if (isSameFile(folder, tree.root)) throw ontoSources(folder);
  for (const WovenTree::Entry& entry : tree.entries) {
    if (isSameFile(folder, parentOf(entry.file->path()))) throw ontoSources(folder);
    weaving.refuseOverwritingInput(fs::path(folder) / entry.path);
  }

  // Staged on the same file system, so that all that can fail for lack of space fails before the first
  // rename.
  const fs::path target = realPath(folder);
  fs::path existing = target;
  while (!exists(existing)) existing = existing.parent_path();
  const TemporaryPath staging = TemporaryPath::folder(existing);
  const fs::path staged = (staging / "new" / target.lexically_relative(existing)).lexically_normal();
  for (const WovenTree::Entry& entry : tree.entries) writeFile(staged / entry.path, entry.file->text().str());

  std::vector<std::pair<fs::path, fs::path>> moves;
  planMoves(staging / "new", existing, moves);
  const InterruptsHeld held;
  Renames renames;
  size_t replaced = 0;
  for (const auto& [from, to] : moves) {
    if (exists(symlink_status(to))) renames.run(to, staging / std::to_string(replaced++));
    renames.run(from, to);
  }
}

}  // namespace weft
