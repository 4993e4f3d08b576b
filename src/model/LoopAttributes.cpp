#include <algorithm>
#include <array>

#include "analysis/CountedLoop.h"
#include "analysis/Liveness.h"
#include "model/Entry.h"
#include "model/Families.h"
#include "transform/loops/PendingNest.h"

namespace weft::model {
namespace {

bool mayWriteLoop(std::string_view text) {
  return text.find("for") != std::string_view::npos || text.find("while") != std::string_view::npos;
}

/// The loop, in a tree that shows every loop of its function.
const Node& loopAmongLoops(Call& c) {
  if (const Node* function = c.node().ancestor(Kind::Function))
    freshNodeOf(c.program, pointOf(c.program, *function), mayWriteLoop);
  return c.node();
}

/// The loop, in a tree that shows its header as it is now.
const Node& loopWithHeader(Call& c) {
  const Node& loop = c.node();
  const Node& body = *loop.child(Role::Body);
  const Range header = loop.kind == Kind::DoWhile ? Range{body.range.end + 1, loop.range.end}
                                                  : Range{loop.range.begin, body.range.begin - 1};
  if (c.program.isEdited(*loop.tree, header)) return c.freshNode();
  const Node* condition = loop.child(Role::Condition);
  if (loop.kind == Kind::For || !condition) return loop;
  // The counter of a `while` is what its body changes of its condition.
  return freshNodeOf(c.program, c.self, [&](std::string_view text) {
    return std::ranges::any_of(condition->subtree(), [&](const Node& node) {
      return node.symbol && hasWord(text, node.symbol->name);
    });
  });
}

const Node* loopAround(const Node& node) {
  const Node *outer = node.parent, *function = node.enclosingCallable();
  while (outer != function && !outer->isLoop()) outer = outer->parent;
  return outer == function ? nullptr : outer;
}

bool isShownLoop(const Program& program, const Node& node) {
  return node.isLoop() && !program.originOf(node).hidden;
}

std::vector<int> rankOf(Call& c) {
  std::vector<int> rank;
  for (const Node* loop = &loopAmongLoops(c); loop; loop = loopAround(*loop)) {
    const Node *outer = loopAround(*loop), *function = loop->enclosingCallable();
    int position = 1;
    for (const Node* other = (outer ? outer : function) + 1; other != loop; ++other)
      position += isShownLoop(c.program, *other) && loopAround(*other) == outer &&
                  other->enclosingCallable() == function;
    rank.insert(rank.begin(), position);
  }
  return rank;
}

int nestedLevelOf(Call& c) {
  const std::optional<PlannedLoop> planned = plannedLoop(c.program, c.handle());
  int level = planned ? planned->depth : 0;
  for (const Node* loop = planned ? planned->nestBegin : &loopAmongLoops(c); (loop = loopAround(*loop));)
    ++level;
  return level;
}

std::optional<CountedLoop> headerOf(Call& c) {
  try {
    return countedHeader(loopWithHeader(c));
  } catch (const Obstacle&) {
    return std::nullopt;
  }
}

std::optional<std::uint64_t> tripCountOf(Call& c) {
  const std::optional<CountedLoop> header = headerOf(c);
  if (!header || !header->tripCount) return std::nullopt;
  const std::string counter = header->counter->name;
  const auto mayChangeCount = [&](std::string_view text) {
    return std::ranges::any_of(std::array<std::string_view, 4>{counter, "break", "return", "goto"},
                               [&](std::string_view word) { return hasWord(text, word); });
  };
  const Node& loop = freshNodeOf(c.program, c.self, mayChangeCount);
  const auto isContinue = [&](const Node* jump) { return jump->kind == Kind::Continue; };
  try {
    const CountedLoop counted = countedLoop(c.program, loop);
    return std::ranges::all_of(jumpsOutOf(*counted.body), isContinue) ? counted.tripCount : std::nullopt;
  } catch (const Obstacle&) {
    return std::nullopt;
  }
}

template <const Node* CountedLoop::* part>
std::optional<std::string> headerPart(Call& c) {
  const std::optional<CountedLoop> header = headerOf(c);
  return header && (*header).*part ? std::optional(c.program.textOf(*((*header).*part))) : std::nullopt;
}

}  // namespace

void addLoopAttributes(Table& table) {
  table.add(
      "loop",
      {
          attribute("controlVar", "string | undefined", "The name of its counter.",
                    [](Call& c) {
                      const std::optional<PlannedLoop> planned = plannedLoop(c.program, c.handle());
                      const Symbol* counter =
                          controlVariableOf(planned ? *planned->source : loopWithHeader(c));
                      return counter
                                 ? std::optional(counter->name + (planned && planned->isTiles ? "_tile" : ""))
                                 : std::nullopt;
                    }),
          attribute("tripCount", "number | undefined", "How often its body runs, if that is a constant.",
                    tripCountOf)
              .alias("iterations"),
          attribute("initValue", "string | undefined", "The code of its counter's first value.",
                    headerPart<&CountedLoop::start>),
          attribute("endValue", "string | undefined",
                    "The code of the bound that its counter is compared with.",
                    headerPart<&CountedLoop::bound>),
          attribute("stepValue", "string | undefined", "What each iteration adds to its counter.",
                    [](Call& c) {
                      const std::optional<CountedLoop> header = headerOf(c);
                      return header ? std::optional(std::to_string(header->step)) : std::nullopt;
                    }),
          attribute("condRelation", "string | undefined",
                    "How its counter is compared with the bound: lt, le, gt, ge or ne.",
                    [](Call& c) -> std::optional<std::string> {
                      static const std::map<std::string, std::string> names = {
                          {"<", "lt"}, {"<=", "le"}, {">", "gt"}, {">=", "ge"}, {"!=", "ne"}};
                      const std::optional<CountedLoop> header = headerOf(c);
                      return header ? std::optional(names.at(header->comparison)) : std::nullopt;
                    }),
          attribute(
              "rank", "number[]",
              "Its position, from 1, at each level of nesting: [2, 1] is the first loop in the function's "
              "second.",
              rankOf),
          attribute("nestedLevel", "number", "How many loops enclose it.", nestedLevelOf),
          attribute("isOutermost", "boolean", "Whether no loop encloses it.",
                    [](Call& c) { return nestedLevelOf(c) == 0; }),
          attribute("isInnermost", "boolean", "Whether it holds no loop.",
                    [](Call& c) {
                      if (const std::optional<PlannedLoop> planned = plannedLoop(c.program, c.handle()))
                        return planned->isInnermost;
                      return std::ranges::none_of(
                          freshNodeOf(c.program, c.self, mayWriteLoop).descendants(),
                          [&](const Node& node) { return isShownLoop(c.program, node); });
                    }),
      });
}

}  // namespace weft::model
