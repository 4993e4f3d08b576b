#include "transform/loops/Packs.h"

#include <fmt/core.h>

#include <algorithm>

#include "analysis/Dependences.h"
#include "analysis/Liveness.h"
#include "transform/loops/LaneStatement.h"
#include "transform/loops/Legality.h"
#include "transform/loops/LoopPrinter.h"

namespace weft {
namespace {

/// One leaf for all the instances of the pack's statement that lie in lanes under `node`. They differ in
/// nothing but their domains.
void collectReaders(const PlanNode& node, const Pack& pack, std::optional<PlanNode>& reader,
                    const NameTest& dropped) {
  for (const PlanNode& child : node.body) {
    if (child.statement != pack.statement || !node.header.lanes) {
      collectReaders(child, pack, reader, dropped);
      continue;
    }
    const Set instances = child.domain.without(dropped);
    const Set all = reader ? (reader->domain | instances).simplified() : instances;
    reader = child;
    reader->domain = all;
  }
}

bool isAxis(const Pack& pack, const std::string& name) {
  return std::ranges::any_of(pack.axes, [&](const Pack::Axis& axis) { return axis.loop.variable == name; });
}

bool holdsJam(const PlanNode& node) {
  return node.header.jam > 1 || std::ranges::any_of(node.body, holdsJam);
}

class PackPlacer {
public:
  explicit PackPlacer(Printing& printing) : printing_(printing), nest_(printing.nest) {}

  void place(PlanNode& node) {
    path_.push_back(&node);
    for (Pack& pack : node.header.packs)
      if (isRight(pack, node)) allocate(pack);
    std::erase_if(node.header.packs, [](const Pack& pack) { return pack.buffer < 0; });
    for (PlanNode& child : node.body) place(child);
    path_.pop_back();
  }

private:
  bool isFixedHere(const std::string& name) const {
    return names::isParameter(name) || std::ranges::any_of(path_, [&](const PlanNode* loop) {
             return !loop->header.strip && loop->header.variable == name;
           });
  }

  bool isRight(const Pack& pack, const PlanNode& site) const {
    std::optional<PlanNode> reader;
    collectReaders(site, pack, reader, [](const std::string&) { return false; });
    const auto isJammed = [](const PlanNode* loop) { return loop->header.jam > 1; };
    if (!reader || !printing_.areAreasApart || holdsJam(site) || std::ranges::any_of(path_, isJammed) ||
        std::ranges::any_of(nest_.accesses, &Access::isOpaque))
      return false;
    for (const PlanNode* leaf : site.leaves())
      if (leaf->statement == pack.statement && !leaf->substitutesLike(*reader)) return false;
    VariableNames used = variablesOfOperand(nest_, *reader, *pack.operand);
    for (const Pack::Axis& axis : pack.axes) {
      used.merge(axis.offset.variables());
      if (isFixedHere(axis.loop.variable) ||
          !reader->domain.implies((axis.offset >= 0) & (axis.offset < axis.extent)))
        return false;
    }
    return std::ranges::all_of(
               used, [&](const std::string& name) { return isFixedHere(name) || isAxis(pack, name); }) &&
           !isWrittenFirst(pack, site, *reader);
  }

  bool isWrittenFirst(const Pack& pack, const PlanNode& site, const PlanNode& reader) const {
    const auto differs = [&](const std::string& name) { return !isFixedHere(name); };
    for (const Access& read : nest_.accesses) {
      if (read.statement != pack.statement || !pack.operand->contains(*read.node)) continue;
      if (read.isWrite || read.reduction) return true;
      for (const PlanNode* writer : site.leaves())
        for (const Access& write : nest_.accesses)
          if (write.isWrite && write.statement == writer->statement &&
              !inSameIteration(pairsBetween(sameObjectInTurn(nest_, write, read), *writer, reader), differs)
                   .isEmpty())
            return true;
    }
    return false;
  }

  void allocate(Pack& pack) {
    const NumberType type = *NumberType::of(pack.operand->type);
    PackBuffer buffer{.elementType = type.spelling(), .length = Affine(1)};
    for (const Pack::Axis& axis : pack.axes) {
      Affine extent = axis.extent;
      if (!extent.linear() && &axis != &pack.axes.front()) {
        const std::string name = printing_.freshName(axis.loop.origin->counter->name + "_count");
        extent = Affine::variable(buffer.extents.emplace_back(names::parameter + name, extent).first);
      }
      const std::optional<Polynomial> scaled = buffer.index.times(extent),
                                      length = buffer.length.times(axis.extent);
      if (!scaled || !length) return;
      buffer.index = *scaled + axis.offset;
      buffer.length = *length;
    }
    // Each thread needs a buffer of its own, and OpenMP's threads have large stacks.
    const bool isPerThread =
        std::ranges::any_of(path_, [](const PlanNode* loop) { return loop->header.isParallel; });
    const std::int64_t mostOnStack = isPerThread ? 512 << 10 : 16 << 10;
    const std::optional<std::int64_t> length = buffer.length.constant();
    const bool fitsStack = length && *length * type.size <= mostOnStack;
    if (isPerThread && !fitsStack) return;
    const auto read = std::ranges::find_if(nest_.accesses, [&](const Access& access) {
      return pack.operand->contains(*access.node) && access.path.isKnown();
    });
    const std::string stem = read == nest_.accesses.end() ? "operand" : read->path.arrayName();
    buffer.name = printing_.nameFor(stem, "_packed");
    if (!fitsStack) buffer.memory = printing_.nameFor(stem, "_memory");
    pack.buffer = static_cast<int>(printing_.buffers.size());
    printing_.buffers.push_back(std::move(buffer));
  }

  Printing& printing_;
  const Nest& nest_;
  std::vector<const PlanNode*> path_;
};

Statements fill(Printing& printing, const PlanNode& site, const Pack& pack, const Surroundings& around) {
  std::optional<PlanNode> reader;
  collectReaders(site, pack, reader, [&](const std::string& name) {
    return !printing.speller.knows(name) && !isAxis(pack, name);
  });
  if (!reader || (reader->domain & around.context).isEmpty()) return {};
  const PackBuffer& buffer = printing.buffers[pack.buffer];
  const auto assignment = [&](const Surroundings& inside) {
    Lanes lanes(printing, 1, false);
    const std::string value =
        LaneStatement(printing, *reader, inside.context).scalar(lanes, *pack.operand).spelled.text;
    lanes.code.add(fmt::format("{}[{}] = {};", buffer.name,
                               printing.speller.number(buffer.index, inside.context).text, value),
                   true);
    return lanes.code;
  };
  std::vector<PlanNode> loops;
  loops.reserve(pack.axes.size());
  std::vector<const PlanNode*> order;
  order.reserve(pack.axes.size());
  for (const std::size_t axis : pack.fillOrder)
    order.push_back(&loops.emplace_back(PlanNode{pack.axes[axis].loop}));
  Statements code;
  code.add(buffer.memory.empty()
               ? fmt::format("{} {}[{}] __attribute__((aligned({})));", buffer.elementType, buffer.name,
                             *buffer.length.constant(), packAlignment)
               : fmt::format("{0} *const {1} = ({0} *)((char *){2} + -(unsigned long){2} % {3});",
                             buffer.elementType, buffer.name, buffer.memory, packAlignment));
  for (const auto& [variable, value] : buffer.extents) {
    code.add(fmt::format("const long long {} = {};", variable.substr(1),
                         printing.speller.number(value, around.context).text));
    printing.speller.define(variable, variable.substr(1), nullptr);
  }
  return code += printLoopsAround(printing, order, *reader, around, assignment);
}

}  // namespace

VariableNames variablesOfOperand(const Nest& nest, const PlanNode& leaf, const Node& operand) {
  VariableNames all;
  const auto inPlan = [&](const Affine& factor) { return leaf.inPlan(factor).given(leaf.domain); };
  for (const Access& access : nest.accesses) {
    if (access.statement != leaf.statement || !operand.contains(*access.node)) continue;
    all.merge(access.path.mapped(inPlan).variables());
    if (access.privateIndex < 0) continue;
    for (const int loop : nest.privates[access.privateIndex].loops)
      all.merge(leaf.inPlan(Affine::variable(nest.loops[loop].variable)).variables());
  }
  for (const DerivedValue& binding : nest.statements[leaf.statement].bindings)
    if (binding.number && mentions(operand, *binding.variable))
      all.merge(binding.number->mapped(inPlan).variables());
  return all;
}

void placePacks(Printing& printing, PlanNode& root) { PackPlacer(printing).place(root); }

Statements fillPacks(Printing& printing, const PlanNode& loop, const Surroundings& around) {
  Statements code;
  for (const Pack& pack : loop.header.packs) {
    const Speller saved = printing.speller;
    try {
      const Statements filling = fill(printing, loop, pack, around);
      if (!filling.empty()) printing.filled[pack.operand] = pack.buffer;
      code += filling;
    } catch (const NoVectorForm&) {
      printing.speller = saved;
    }
  }
  return code;
}

}  // namespace weft
