#include "driver/Patch.h"

#include <fmt/core.h>

#include <algorithm>
#include <span>

#include "driver/LineChanges.h"
#include "driver/Paths.h"

namespace weft {
namespace {

constexpr Offset contextLines = 3;

using Hunk = std::span<const LineChanges::Change>;

/// In C's quotes if it must be, and ended by a tab if it holds a space: both `patch` and Git read it so.
std::string nameInPatch(const std::string& path) {
  std::string escaped;
  for (unsigned char byte : path)
    escaped +=
        byte < ' ' || byte == '"' || byte == '\\' ? fmt::format("\\{:03o}", byte) : std::string(1, byte);
  if (escaped != path) return '"' + escaped + '"';
  return path.find(' ') == std::string::npos ? path : path + '\t';
}

std::string hunkRange(Range lines) {
  return fmt::format("{},{}", lines.begin + (lines.empty() ? 0 : 1), lines.size());
}

/// "tune.lara:5 insert at 12, 15-17; tune.lara:9 tile at 20-31"
std::string authorsOf(const Program& program, Hunk hunk) {
  std::vector<std::pair<std::string, std::string>> placesByAuthor;
  for (const LineChanges::Change& change : hunk) {
    std::string place = std::to_string(change.added.begin + 1);
    if (change.added.size() > 1) place += fmt::format("-{}", change.added.end);
    std::set<std::string> named;
    for (CauseId id : change.causes) {
      const Cause& cause = program.cause(id);
      const std::string author =
          fmt::format("{} {}", toString({cause.location.file, cause.location.line}), cause.action);
      if (!named.insert(author).second) continue;
      const auto known = std::ranges::find(placesByAuthor, author, [](auto& entry) { return entry.first; });
      if (known == placesByAuthor.end())
        placesByAuthor.emplace_back(author, place);
      else
        known->second += ", " + place;
    }
  }
  std::string text;
  for (const auto& [author, places] : placesByAuthor)
    text += fmt::format("{}{} at {}", text.empty() ? " " : "; ", author, places);
  std::ranges::replace(text, '\n', ' ');
  return text;
}

void writeLines(std::string& patch, char sign, const std::vector<std::string_view>& lines, Range range) {
  for (Offset line = range.begin; line < range.end; ++line) {
    patch.append(1, sign).append(lines[line]);
    if (!lines[line].ends_with('\n')) patch += "\n\\ No newline at end of file\n";
  }
}

void writeHunk(std::string& patch, const Program& program, const LineChanges& lines, Hunk hunk) {
  const Offset above = std::min(contextLines, hunk.front().removed.begin);
  const Offset below = std::min<Offset>(contextLines, lines.before.size() - hunk.back().removed.end);
  const Range before{hunk.front().removed.begin - above, hunk.back().removed.end + below};
  const Range after{hunk.front().added.begin - above, hunk.back().added.end + below};
  patch += fmt::format("@@ -{} +{} @@{}\n", hunkRange(before), hunkRange(after), authorsOf(program, hunk));
  Offset next = before.begin;
  for (const LineChanges::Change& change : hunk) {
    writeLines(patch, ' ', lines.before, {next, change.removed.begin});
    writeLines(patch, '-', lines.before, change.removed);
    writeLines(patch, '+', lines.after, change.added);
    next = change.removed.end;
  }
  writeLines(patch, ' ', lines.before, {next, before.end});
}

}  // namespace

std::string patchOf(const Program& program, const WovenTree& tree) {
  std::string patch;
  for (const auto& [file, path] : tree.entries) {
    if (!file->isChanged()) continue;
    const LineChanges lines(*file);
    if (lines.changes.empty()) continue;
    if (patch.empty() && !isSameFile(tree.root, "."))
      patch = fmt::format("Apply in {}\n", nameInPatch(tree.root));
    patch += fmt::format("--- {}\n+++ {}\n", file->isNew() ? "/dev/null" : nameInPatch("a/" + path),
                         nameInPatch("b/" + path));
    for (Hunk rest = lines.changes; !rest.empty();) {
      size_t count = 1;
      while (count < rest.size() &&
             rest[count].removed.begin - rest[count - 1].removed.end <= 2 * contextLines)
        ++count;
      writeHunk(patch, program, lines, rest.first(count));
      rest = rest.subspan(count);
    }
  }
  return patch;
}

}  // namespace weft
