#include "transform/loops/Kernel.h"

#include <fmt/core.h>

#include <algorithm>
#include <list>

#include "analysis/Areas.h"
#include "analysis/Dependences.h"
#include "transform/loops/Independence.h"
#include "transform/loops/LaneStatement.h"
#include "transform/loops/Legality.h"
#include "transform/loops/LoopPrinter.h"
#include "tree/Tree.h"

namespace weft {
namespace {

class KernelWriter {
public:
  KernelWriter(Printing& printing, const Surroundings& around)
      : printing_(printing), nest_(printing.nest), around_(around) {}

  /// Whether `top` has the shape of a kernel.
  bool read(const PlanNode& top) {
    for (const PlanNode* node = &top;; node = &node->body.front()) {
      const LoopHeader& header = node->header;
      if (!header.origin || header.strip || header.block || header.jam > 1 || header.isParallel ||
          !header.packs.empty() || (!header.lanes && !laneLoops_.empty()))
        return false;
      (header.lanes ? laneLoops_ : loops_).push_back(node);
      if (node->isInnermost()) return header.lanes && readStatements(*node);
      if (node->body.size() != 1 || !node->storage.empty() || header.lanesPerVector > 1) return false;
    }
  }

  Statements write() {
    tryOut();
    // The loops inside this one are then a kernel that can keep more in variables.
    const auto movesWithOutermost = [&](const Use& use) {
      return use.access->isWrite && use.place &&
             use.place->path.variables().contains(loops_.front()->header.variable);
    };
    if (loops_.size() > 1 && std::ranges::any_of(uses(), movesWithOutermost)) throw NoVectorForm();
    const std::vector<LanePosition> positions = allPositions();
    const Set runs =
        (reached_.without([&](const std::string& name) { return isOwn(name); }) & around_.context)
            .simplified();
    Surroundings inner = around_;
    inner.context = runs;
    const bool isTested = !around_.context.implies(runs);
    if (isTested) inner.indentation = printing_.deeper(around_.indentation);
    Lanes before(printing_, width(), false), after(printing_, width(), false);
    HeldLanes held;
    for (const auto& [statement, place] : accumulators())
      for (const LanePosition& position : positions) {
        const auto [entry, isNew] = held.try_emplace(statement->textOf(place, position));
        if (!isNew) continue;
        entry->second = printing_.nameFor(place.path.arrayName(), fmt::format("_{}", held.size() - 1));
        const std::string first = statement->load(before, place, position).spelled.text;
        before.code.add(
            fmt::format("{} {} = {};", before.typeName(place.type, width() > 1), entry->second, first));
        statement->store(after, place, position, {{entry->second}, place.type, width() > 1});
      }
    PlanNode leaf = statements_.front().leaf;
    leaf.domain = reached_;
    const auto inside = [&](const Surroundings&) { return iterations(positions, held, false); };
    before.code += loops_.empty() ? inside(inner) : printLoopsAround(printing_, loops_, leaf, inner, inside);
    before.code += after.code;
    if (!isTested) return before.code;
    Statements code;
    code.add("if (" + printing_.speller.condition(runs, around_.context).text + ") " +
             before.code.block(around_.indentation, printing_.step));
    return code;
  }

private:
  int width() const { return laneLoops_.back()->header.lanesPerVector; }

  static bool counts(const std::vector<const PlanNode*>& loops, const std::string& name) {
    return std::ranges::any_of(loops, [&](const PlanNode* loop) { return loop->header.variable == name; });
  }
  bool isOwn(const std::string& name) const { return counts(loops_, name) || counts(laneLoops_, name); }

  bool readStatements(const PlanNode& innermost) {
    Set everyLane;
    for (const PlanNode* loop : laneLoops_) {
      const ValueBlock& lanes = *loop->header.lanes;
      const auto isKnown = [&](const std::string& name) { return printing_.speller.knows(name); };
      if (lanes.variable != loop->header.variable || !std::ranges::all_of(lanes.least.variables(), isKnown))
        return false;
      everyLane &= lanes.values();
    }
    for (const PlanNode& leaf : innermost.body) {
      const Set instances = (leaf.domain & around_.context).simplified();
      if (instances.isEmpty()) continue;
      if (statements_.empty()) {
        reached_ =
            instances.without([&](const std::string& name) { return counts(laneLoops_, name); }).simplified();
        inside_ = (reached_ & everyLane).simplified();
      }
      if (!instances.implies(inside_) || !inside_.implies(instances)) return false;
      statements_.emplace_back(printing_, leaf, inside_);
    }
    const auto isScalar = [&](int index) { return printing_.storage[index].isScalar(); };
    return !statements_.empty() && std::ranges::all_of(innermost.storage, isScalar) &&
           (width() == 1 || canRunInLanes(nest_, innermost, inside_));
  }

  std::vector<LanePosition> allPositions() const {
    std::vector<LanePosition> positions = {{{}, width() > 1 ? laneLoops_.back()->header.variable : ""}};
    for (const PlanNode* loop : laneLoops_) {
      const LoopHeader& header = loop->header;
      std::vector<LanePosition> longer;
      for (const LanePosition& position : positions)
        for (std::int64_t at = 0; at < header.lanes->size; at += header.lanesPerVector)
          longer.emplace_back(position).values[header.variable] =
              header.lanes->least + (header.descends ? header.lanes->size - header.lanesPerVector - at : at);
      positions = std::move(longer);
    }
    return positions;
  }

  /// Throws NoVectorForm before anything is printed, if it is to be thrown at all.
  void tryOut() {
    const Speller saved = printing_.speller;
    for (const PlanNode* loop : loops_)
      printing_.speller.define(loop->header.variable, loop->header.variable, nullptr);
    try {
      iterations({allPositions().front()}, {}, true);
    } catch (const NoVectorForm&) {
      printing_.speller = saved;
      throw;
    }
    printing_.speller = saved;
  }

  Statements iterations(const std::vector<LanePosition>& positions, HeldLanes held, bool isTrial) {
    Lanes lanes(printing_, width(), isTrial);
    for (const LanePosition& position : positions) {
      for (const int index : laneLoops_.back()->storage) {
        const Storage& storage = printing_.storage[index];
        const std::optional<NumberType> type = NumberType::of(storage.variable->variable->type);
        if (!type) throw NoVectorForm();
        held[storage.name] = isTrial ? storage.name : printing_.freshName(storage.name + "_lanes");
        lanes.code.add(fmt::format("{} {};", lanes.typeName(*type, width() > 1), held[storage.name]));
      }
      for (LaneStatement& statement : statements_) statement.write(lanes, position, held);
    }
    return lanes.code;
  }

  struct Use {
    const LaneStatement* statement;
    const Access* access;
    std::optional<LanePlace> place;
  };

  std::vector<Use> uses() const {
    std::vector<Use> all;
    for (const LaneStatement& statement : statements_)
      for (const Access& access : nest_.accesses) {
        const auto isPacked = [&](const auto& entry) { return entry.first->contains(*access.node); };
        if (access.statement != statement.leaf.statement || std::ranges::any_of(printing_.filled, isPacked) ||
            (statement.leaf.inPlan(access.domain) & inside_).isEmpty())
          continue;
        const bool isElement = access.path.isNameable() &&
                               std::ranges::none_of(access.path.steps, &Step::sharesStorage) &&
                               accessAt(nest_, access.statement, *access.node, access.isWrite) == &access;
        all.push_back({&statement, &access, isElement ? statement.placeOf(*access.node) : std::nullopt});
      }
    return all;
  }

  /// Whether `other` may reach the element of `kept` other than through the variable for it.
  bool disturbs(const Use& other, const Use& kept) const {
    const Overlap overlap = overlapOf(nest_, *kept.access, *other.access);
    if (overlap != Overlap::WhereSubscriptsAgree) return overlap == Overlap::Presumed;
    const Set pairs = inSameIteration(pairsBetween(sameObject(nest_, *kept.access, *other.access),
                                                   kept.statement->leaf, other.statement->leaf),
                                      [&](const std::string& name) { return isOwn(name); }) &
                      inside_;
    if (!other.place || !other.place->isPlainly(*kept.place)) return !pairs.isEmpty();
    Set sameLane;
    for (const std::string& name : kept.place->path.variables())
      if (isOwn(name)) sameLane &= Affine::variable(name).equalTo(Affine::variable(names::later(name)));
    return !pairs.implies(sameLane);
  }

  /// The elements that are written again and again, and that variables can stand for throughout.
  std::vector<std::pair<const LaneStatement*, LanePlace>> accumulators() const {
    std::vector<std::pair<const LaneStatement*, LanePlace>> found;
    const std::vector<Use> all = uses();
    for (const Use& use : all) {
      if (!use.access->isWrite || !use.place || use.place->path.steps.empty()) continue;
      const auto isSame = [&](const auto& entry) { return entry.second.isPlainly(*use.place); };
      const auto writesAgain = [&](const Use& other) {
        return other.statement != use.statement && other.place && other.place->isPlainly(*use.place);
      };
      const auto changes = [&](const std::string& name) { return counts(loops_, name); };
      if ((!loops_.empty() || std::ranges::any_of(all, writesAgain)) && std::ranges::none_of(found, isSame) &&
          std::ranges::none_of(use.place->path.variables(), changes) &&
          std::ranges::none_of(all, [&](const Use& other) { return disturbs(other, use); }))
        found.emplace_back(use.statement, *use.place);
    }
    return found;
  }

  Printing& printing_;
  const Nest& nest_;
  const Surroundings& around_;
  std::vector<const PlanNode*> loops_;
  std::vector<const PlanNode*> laneLoops_;
  std::list<LaneStatement> statements_;
  /// The iterations of `loops_`, and the same with every lane.
  Set reached_;
  Set inside_;
};

}  // namespace

std::optional<Statements> printKernel(Printing& printing, const PlanNode& loop, const Surroundings& around) {
  const Node* function = printing.nest.roots.front()->ancestor(Kind::Function);
  if (!printing.areAreasApart || printing.tree.universe->language == Language::Java ||
      (function && function->is(Flag::Constexpr)))
    return std::nullopt;
  KernelWriter writer(printing, around);
  if (!writer.read(loop)) return std::nullopt;
  try {
    Statements code = writer.write();
    printing.usingRegisters.insert(loop.header.ids.begin(), loop.header.ids.end());
    return code;
  } catch (const NoVectorForm&) {
    return std::nullopt;
  }
}

}  // namespace weft
