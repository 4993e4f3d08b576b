#include "transform/loops/Fallback.h"

#include <algorithm>

#include "analysis/CountedLoop.h"
#include "analysis/Liveness.h"
#include "program/Program.h"

namespace weft {
namespace {

/// The outermost loop that holds `node` and lies in `limit`.
const Node* outermostLoopIn(const Node& node, const Node* limit) {
  const Node* found = nullptr;
  for (const Node* around = &node; around && around != limit; around = around->parent)
    if (around->isLoop()) found = around;
  return found;
}

class TwinFinder {
public:
  TwinFinder(const Program& program, const Node& guard)
      : planned(*guard.child(Role::Then)), fallback(*guard.child(Role::Else)), program_(program) {}

  const Node* twinOf(const Node& node) const {
    if (const Node* copy = copyOf(node); copy || !node.isLoop()) return copy;
    // A planned loop is new text, so its statements lead the way.
    const Symbol* counter = controlVariableOf(node);
    for (const Node& part : node.child(Role::Body)->subtree()) {
      const Node* inside = part.isExpression() ? copyOf(part) : nullptr;
      if (!inside) continue;
      if (outermostLoopIn(node, &planned) == &node) return outermostLoopIn(*inside, &fallback);
      for (; inside != &fallback && counter; inside = inside->parent)
        if (const Symbol* own = inside->isLoop() ? controlVariableOf(*inside) : nullptr)
          if (counter->name == own->name || counter->name.starts_with(own->name + "_jam") ||
              counter->name.starts_with(own->name + "_step"))
            return inside;
    }
    return nullptr;
  }

  /// Whether each variable of the planned loops that `code` names is also declared before `twin`.
  bool canHold(const Node& twin, std::string_view code) const {
    return std::ranges::all_of(planned.descendants(), [&](const Node& declared) {
      if (declared.kind != Kind::Variable || !hasWord(code, declared.text)) return true;
      const auto isOuter = [&](const Node& use) {
        return use.kind == Kind::Name && use.text == declared.text && use.symbol &&
               !declares(fallback, *use.symbol);
      };
      const auto isInScope = [&](const Node& other) {
        return other.kind == Kind::Variable && other.text == declared.text && &other < &twin &&
               other.parent->parent->contains(twin);
      };
      return std::ranges::any_of(fallback.descendants(), isOuter) ||
             std::ranges::any_of(fallback.descendants(), isInScope);
    });
  }

  const Node& planned;
  const Node& fallback;

private:
  /// The node of the fallback that comes from the same bytes of the source.
  const Node* copyOf(const Node& node) const {
    const Origin origin = program_.originOf(node);
    if (!origin.verbatim) return nullptr;
    const Node* found = nullptr;
    for (const Node& other : fallback.descendants()) {
      if (other.kind != node.kind || other.text != node.text) continue;
      const Origin own = program_.originOf(other);
      if (own.verbatim && own.offset == origin.offset &&
          (!found || other.descendantCount == node.descendantCount))
        found = &other;
      if (found && found->descendantCount == node.descendantCount) break;
    }
    return found;
  }

  const Program& program_;
};

}  // namespace

bool mayHaveUnparsedFallback(const Program& program, const Node& node) {
  const Node* nest = outermostLoopIn(node, nullptr);
  const auto opensFallback = [](std::string_view text) {
    return text.find(" else {\n") != std::string_view::npos && hasWord(text, "for");
  };
  return nest && program.writes(*node.tree, nest->parent->range, opensFallback);
}

const Node* twinInFallback(const Program& program, const Node& node, bool asBody, std::string_view code) {
  const bool isLoopBody = asBody && node.role == Role::Body && node.parent->isLoop();
  const Node& sought = isLoopBody ? *node.parent : node;
  for (const Node* branch = node.parent; branch; branch = branch->parent) {
    if (branch->role != Role::Then || branch->parent->kind != Kind::If ||
        !branch->parent->child(Role::Else) || !program.originOf(*branch->parent).hidden ||
        program.originOf(node).hidden)
      continue;
    const TwinFinder finder(program, *branch->parent);
    const Node* twin = finder.twinOf(sought);
    const auto hasSameTwin = [&](const Node& other) {
      return &other < &sought && other.kind == sought.kind && !program.originOf(other).hidden &&
             finder.twinOf(other) == twin;
    };
    if (!twin || !program.originOf(*twin).hidden ||
        std::ranges::any_of(finder.planned.descendants(), hasSameTwin))
      continue;
    if (isLoopBody) twin = twin->child(Role::Body);
    if (finder.canHold(*twin, code)) return twin;
  }
  return nullptr;
}

}  // namespace weft
