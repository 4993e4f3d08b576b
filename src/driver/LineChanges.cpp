// No search for common lines is needed: the woven text knows where each of its bytes came from.
#include "driver/LineChanges.h"

#include <algorithm>

namespace weft {
namespace {

using Lines = std::vector<std::string_view>;

/// Only LF ends a line, as for `patch`.
Lines splitAfterLineFeeds(std::string_view text) {
  Lines lines;
  for (; !text.empty(); text.remove_prefix(lines.back().size()))
    lines.push_back(text.substr(0, std::min(text.find('\n'), text.size() - 1) + 1));
  return lines;
}

Offset lineHolding(const Lines& lines, Offset offset) {
  const auto startOf = [&](std::string_view line) {
    return static_cast<Offset>(line.data() - lines[0].data());
  };
  return std::ranges::upper_bound(lines, offset, {}, startOf) - lines.begin() - 1;
}

Range bytesOf(const Lines& lines, Offset line) {
  const Offset begin = lines[line].data() - lines[0].data();
  return {begin, static_cast<Offset>(begin + lines[line].size())};
}

struct KeptLine {
  Offset before;
  Offset after;
};

/// Woven lines that read the same as the user's line that they came from. Copies are among them.
std::vector<KeptLine> unchangedLines(const Text& woven, const Lines& before, const Lines& after) {
  std::vector<KeptLine> found;
  for (Offset line = 0; line < after.size() && !before.empty(); ++line) {
    bool isFound = false;
    woven.forEachPart(bytesOf(after, line), [&](std::string_view, Origin origin) {
      if (isFound || !origin.verbatim) return;
      const Offset source = lineHolding(before, origin.offset);
      isFound = before[source] == after[line];
      if (isFound) found.push_back({source, line});
    });
  }
  return found;
}

/// The longest run of `lines` that is in the user's order. Of a line and its copy, the user's own is
/// preferred.
std::vector<KeptLine> longestInOrder(const std::vector<KeptLine>& lines, const Text& woven,
                                     const Lines& after) {
  const auto isCopy = [&](size_t index) {
    return woven.originAt(bytesOf(after, lines[index].after).begin).cause;
  };
  std::vector<size_t> lastOfLength, previous(lines.size());
  for (size_t index = 0; index < lines.size(); ++index) {
    const auto place = std::ranges::lower_bound(lastOfLength, lines[index].before, {},
                                                [&](size_t last) { return lines[last].before; });
    if (place != lastOfLength.begin()) previous[index] = place[-1];
    if (place == lastOfLength.end())
      lastOfLength.push_back(index);
    else if (lines[*place].before != lines[index].before || isCopy(*place))
      *place = index;
  }
  std::vector<KeptLine> run(lastOfLength.size());
  for (size_t at = run.size(), index = run.empty() ? 0 : lastOfLength.back(); at-- > 0;
       index = previous[index])
    run[at] = lines[index];
  return run;
}

/// Adds the causes of replaced text, which leaves no bytes to ask.
void addReplacers(const SourceFile& file, LineChanges& lines) {
  if (lines.before.empty()) return;
  for (const SourceFile::Replacement& replacement : file.replacements()) {
    const Offset first = lineHolding(lines.before, replacement.first);
    const Offset last = lineHolding(lines.before, replacement.last);
    auto change =
        std::ranges::upper_bound(lines.changes, first, {}, [](auto& one) { return one.removed.end; });
    for (; change != lines.changes.end() && change->removed.begin <= last; ++change)
      if (!change->removed.empty() || change->causes.empty()) change->causes.insert(replacement.cause);
  }
}

}  // namespace

LineChanges::LineChanges(const SourceFile& file)
    : before(splitAfterLineFeeds(file.original())), after(splitAfterLineFeeds(file.text().str())) {
  const Text& woven = file.text();
  std::vector<KeptLine> kept = longestInOrder(unchangedLines(woven, before, after), woven, after);
  kept.push_back({static_cast<Offset>(before.size()), static_cast<Offset>(after.size())});
  KeptLine next{0, 0};
  for (const KeptLine& line : kept) {
    Change change{{next.before, line.before}, {next.after, line.after}};
    next = {line.before + 1, line.after + 1};
    for (Offset added = change.added.begin; added < change.added.end; ++added)
      woven.forEachPart(bytesOf(after, added), [&](std::string_view, Origin origin) {
        if (origin.cause) change.causes.insert(origin.cause);
      });
    // New text may repeat what it replaced.
    const auto isLeft = [&] { return !change.removed.empty() && !change.added.empty(); };
    while (isLeft() && before[change.removed.begin] == after[change.added.begin])
      ++change.removed.begin, ++change.added.begin;
    while (isLeft() && before[change.removed.end - 1] == after[change.added.end - 1])
      --change.removed.end, --change.added.end;
    if (!change.removed.empty() || !change.added.empty()) changes.push_back(std::move(change));
  }
  addReplacers(file, *this);
}

}  // namespace weft
