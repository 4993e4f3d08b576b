#include "program/HeaderReadings.h"

#include <algorithm>

#include "base/Parallel.h"
#include "text/MacroGate.h"

namespace weft {
namespace {

std::vector<const Expansion*> expansionsMetBy(const EditPlan& plan, const MacroMap& macros) {
  std::vector<const Expansion*> met;
  for (const Edit& edit : plan.edits()) {
    std::ranges::copy(expansionsOpenedBy(edit, macros), std::back_inserter(met));
    if (!edit.replacement) continue;
    const auto all = macros.expansions();
    auto inside =
        std::ranges::lower_bound(all, edit.anchor.begin, {}, [](auto& one) { return one.expanded.begin; });
    for (; inside != all.end() && inside->expanded.begin < edit.anchor.end; ++inside) met.push_back(&*inside);
  }
  return met;
}

bool isSkippedAt(const Tree& tree, const MacroMap& macros, Offset written) {
  return std::ranges::any_of(tree.trivia, [&](const Trivia& trivia) {
    return trivia.kind == Trivia::Kind::Skipped && macros.writtenOffset(trivia.range.begin) <= written &&
           written < macros.writtenEnd(trivia.range.end);
  });
}

std::vector<Offset> disputedIn(Frontend& frontend, const SourceFile& header,
                               const std::vector<const CompileCommand*>& readers) {
  std::vector<std::shared_ptr<const Tree>> trees(readers.size());
  inParallel(readers.size(), [&](size_t index) {
    const ParseResult result =
        frontend.parse({*readers[index], {}, [&](const std::string& path) { return path == header.path(); }});
    if (!result.trees.empty()) trees[index] = result.trees.front();
  });
  std::erase(trees, nullptr);
  std::map<Offset, std::string_view> readings;
  for (const auto& tree : trees)
    for (const Expansion& one : tree->expanded->expansions)
      readings.emplace(one.written.begin, tree->textOf(one.expanded));

  std::vector<Offset> disputed;
  for (const auto& tree : trees) {
    const MacroMap macros(tree->expanded);
    std::map<Offset, std::string_view> own;
    for (const Expansion& one : macros.expansions())
      own.emplace(one.written.begin, tree->textOf(one.expanded));
    for (const auto& [written, text] : readings)
      if (own.contains(written) ? own[written] != text : !isSkippedAt(*tree, macros, written))
        disputed.push_back(written);
  }
  return disputed;
}

}  // namespace

const Expansion* HeaderReadings::findDisputed(Frontend& frontend, const SourceFile& header,
                                              const Revision& revision,
                                              const std::vector<const CompileCommand*>& readers,
                                              const EditPlan& plan) {
  if (readers.size() < 2 || header.isNew()) return nullptr;
  for (const Expansion* expansion : expansionsMetBy(plan, revision.macros())) {
    if (!disputed_.contains(&header)) disputed_[&header] = disputedIn(frontend, header, readers);
    const Origin origin = revision.written().originAt(expansion->written.begin);
    if (origin.verbatim && std::ranges::count(disputed_[&header], origin.offset) > 0) return expansion;
  }
  return nullptr;
}

}  // namespace weft
