#include "transform/code/Reindent.h"

#include <algorithm>

#include "transform/code/Tokens.h"

namespace weft {
namespace {

bool isInsideExpansion(const Tree& tree, Offset offset) {
  const std::vector<Expansion>& all = tree.expanded->expansions;
  const auto after = std::ranges::upper_bound(all, offset, {}, [](auto& one) { return one.expanded.begin; });
  // Expansions nest only a few deep, so the holder is among the last few to begin.
  constexpr std::ptrdiff_t lookBack = 64;
  return std::any_of(after - std::min(lookBack, after - all.begin()), after,
                     [&](const Expansion& one) { return one.expanded.contains({offset, offset + 1}); });
}

}  // namespace

void planReindent(EditPlan& plan, const Tree& tree, Range range, const std::string& from,
                  const std::string& to) {
  if (from == to) return;
  const std::string_view text = tree.expanded->text;
  for (const CodeToken& token : allTokensOf(tree.textOf(range), range.begin)) {
    if (token.kind == CodeToken::Kind::Directive || token.range.begin == range.begin) continue;
    const auto lineStart = static_cast<Offset>(text.find_last_not_of(" \t", token.range.begin - 1) + 1);
    if (lineStart <= range.begin || text[lineStart - 1] != '\n' || isInsideExpansion(tree, lineStart - 1))
      continue;
    if (!text.substr(lineStart, token.range.begin - lineStart).starts_with(from)) continue;
    if (to.starts_with(from))
      plan.insert({lineStart, lineStart}, Side::Before, to.substr(from.size()));
    else
      plan.replace({lineStart, static_cast<Offset>(lineStart + from.size())}, to);
  }
}

}  // namespace weft
