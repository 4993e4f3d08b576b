#include "analysis/Obstacle.h"

#include <cctype>

#include "program/Program.h"

namespace weft {

void refuse(const Program& program, const std::string& action, const Obstacle& obstacle,
            const std::string& help) {
  std::vector<Note> notes;
  for (const auto& [node, remark] : obstacle.places)
    if (node) notes.push_back({program.locationOf(*node), remark});
  throw Refusal("can't " + action + ": " + obstacle.reason, std::move(notes), help);
}

std::string excerptOf(const Node& node) {
  constexpr std::size_t longest = 72;
  constexpr std::string_view noSpaceAfter = "([.", noSpaceBefore = ")[].,;";
  std::string excerpt;
  bool spaced = false;
  // Macros expand with a space between all tokens.
  for (const char c : node.tree->textOf(node.range)) {
    if (std::isspace(static_cast<unsigned char>(c))) {
      spaced = true;
      continue;
    }
    if (spaced && !excerpt.empty() && noSpaceAfter.find(excerpt.back()) == std::string_view::npos &&
        noSpaceBefore.find(c) == std::string_view::npos)
      excerpt += ' ';
    spaced = false;
    excerpt += c;
  }
  for (std::size_t at = 0; (at = excerpt.find(" -> ", at)) != std::string::npos;)
    excerpt.replace(at, 4, "->");
  if (excerpt.size() > longest) excerpt = excerpt.substr(0, excerpt.rfind(' ', longest)) + " ...";
  return excerpt;
}

}  // namespace weft
