#include "transform/loops/Storage.h"

#include <fmt/core.h>

#include <algorithm>
#include <ranges>

#include "analysis/Liveness.h"

namespace weft {
namespace {

bool encloses(const std::vector<int>& outer, const std::vector<int>& inner) {
  return std::ranges::mismatch(outer, inner).in1 == outer.end();
}

/// Which private instance of `variable` a statement means, if any.
const PrivateVariable* privateIn(const Nest& nest, const NestStatement& statement, const Symbol& variable) {
  const PrivateVariable* found = nullptr;
  for (const PrivateVariable& candidate : nest.privates)
    if (candidate.variable == &variable && encloses(candidate.loops, statement.loops) &&
        (!found || candidate.loops.size() > found->loops.size()))
      found = &candidate;
  const auto usesIt = [&](const Node* node) { return mentions(*node, variable); };
  return std::ranges::any_of(statement.nodes, usesIt) ? found : nullptr;
}

class StoragePlacer {
public:
  StoragePlacer(Printing& printing, const PrivateVariable& variable)
      : printing_(printing), nest_(printing.nest), variable_(variable), symbol_(*variable.variable) {}

  void place(PlanNode& body) {
    around_.push_back(&body);
    std::vector<PlanNode*> parts;
    for (PlanNode& child : body.body)
      if (!usersIn(child).empty()) parts.push_back(&child);
    if (belongsHere(parts)) {
      declareIn(body, parts);
    } else {
      for (PlanNode* part : parts) place(*part);
    }
    around_.pop_back();
  }

private:
  std::vector<PlanNode*> usersIn(PlanNode& node) const {
    std::vector<PlanNode*> users = node.leaves();
    std::erase_if(users, [&](const PlanNode* leaf) {
      return privateIn(nest_, nest_.statements[leaf->statement], symbol_) != &variable_;
    });
    return users;
  }

  static Set isSame(const std::string& variable) {
    return Affine::variable(variable).equalTo(Affine::variable(names::later(variable)));
  }

  /// Whether `inSource`, in the source's counters, and `inPlan` hold for two uses, one under each part.
  bool someUsesHave(PlanNode& first, PlanNode& second, const Set& inSource, const Set& inPlan) const {
    for (const PlanNode* a : usersIn(first))
      for (const PlanNode* b : usersIn(second))
        if (!(b->laterInPlan(a->inPlan(inSource)) & a->domain & b->domain.renamed(names::later) & inPlan)
                 .isEmpty())
          return true;
    return false;
  }

  static bool areAlternatives(const PlanNode& a, const PlanNode& b) {
    return a.header.condition && b.header.condition && (*a.header.condition & *b.header.condition).isEmpty();
  }

  Set isSameInstance() const {
    Set same;
    for (const int loop : variable_.loops) same &= isSame(nest_.loops[loop].variable);
    return same;
  }

  /// The blocks around `body` in which an instance's place tells it from the others that are alive, if any.
  std::vector<ValueBlock> blocksFor(PlanNode& body, const Set& together) const {
    constexpr std::int64_t mostElements = 1024;
    std::vector<ValueBlock> blocks;
    std::int64_t elements = 1;
    Set samePlace = together;
    for (const PlanNode* loop : around_ | std::views::reverse) {
      const std::optional<ValueBlock>& block = loop->header.block;
      if (!block || std::ranges::count(blocks, block->variable, &ValueBlock::variable) > 0) continue;
      const Set same = block->offset().equalTo(block->offset().renamed(names::later));
      const auto liesInside = [&](const PlanNode* user) { return user->domain.implies(block->values()); };
      if (!std::ranges::all_of(usersIn(body), liesInside) ||
          someUsesHave(body, body, isSameInstance(), together - same))
        continue;
      blocks.insert(blocks.begin(), *block);
      samePlace &= same;
      elements *= block->size;
      if (elements > mostElements) return {};
    }
    return blocks.empty() || someUsesHave(body, body, ~isSameInstance(), samePlace)
               ? std::vector<ValueBlock>()
               : blocks;
  }

  bool belongsHere(const std::vector<PlanNode*>& parts) const {
    const Set sameInstance = isSameInstance();
    for (PlanNode* part : parts) {
      if (!part->isLoop() || std::ranges::count(part->header.expands, &symbol_) > 0 ||
          (part->header.origin && someUsesHave(*part, *part, sameInstance, ~isSame(part->header.variable))))
        return true;
      for (PlanNode* other : parts)
        if (other > part && !areAlternatives(*part, *other) && someUsesHave(*part, *other, sameInstance, {}))
          return true;
    }
    return false;
  }

  /// Whether the variable's name means something else in one of the statements.
  bool isCrowded(const std::vector<PlanNode*>& leaves, bool countsOtherInstances) const {
    return printing_.reserved.contains(symbol_.name) ||
           std::ranges::any_of(leaves, [&](const PlanNode* leaf) {
             const NestStatement& statement = nest_.statements[leaf->statement];
             const PrivateVariable* meant = privateIn(nest_, statement, symbol_);
             for (const Node* code : statement.nodes)
               for (const Node& node : code->subtree())
                 if (node.symbol && node.kind != Kind::Member && node.symbol->name == symbol_.name &&
                     (node.symbol == &symbol_ ? !meant || (countsOtherInstances && meant != &variable_)
                                              : countsOtherInstances))
                   return true;
             return false;
           });
  }

  void declareIn(PlanNode& body, const std::vector<PlanNode*>& parts) {
    Set together;
    Storage storage{&variable_, symbol_.name};
    bool isShared = false;
    for (const PlanNode* loop : around_) {
      if (loop->header.origin && !loop->header.strip) together &= isSame(loop->header.variable);
      if (loop->header.jam > 1) storage.jams.emplace_back(loop->header.variable, loop->header.jam);
      isShared = isShared || loop->header.isParallel;
    }
    std::vector<int> varying;
    for (const int loop : variable_.loops)
      if (someUsesHave(body, body, ~isSame(nest_.loops[loop].variable), together)) varying.push_back(loop);
    if (!varying.empty()) storage.blocks = blocksFor(body, together);
    if (!varying.empty() && storage.blocks.empty())
      expand(storage, isShared || !storage.jams.empty() ? variable_.loops : varying);
    // Statements side by side are copied as a group, so each copy is done with the variable before the next.
    if (storage.length ||
        std::none_of(parts.front(), parts.back() + 1, [](const PlanNode& part) { return part.isLoop(); }))
      storage.jams.clear();

    const bool isDeclaredOutside =
        std::ranges::none_of(nest_.roots, [&](const Node* root) { return declares(*root, symbol_); });
    if (storage.length) {
      std::string counters;
      for (const int loop : varying) counters += "_" + nest_.loops[loop].counter->name;
      storage.name = printing_.freshName(symbol_.name + "_by" + counters);
    } else if (!storage.isScalar() || variable_.isCopiedOut || isCrowded(body.leaves(), true) ||
               (isDeclaredOutside && printing_.speller.isJava())) {
      storage.name = printing_.freshName(symbol_.name + (storage.isScalar()       ? "_own"
                                                         : storage.blocks.empty() ? "_jammed"
                                                                                  : "_lanes"));
    } else {
      storage.isOuterVariable = isDeclaredOutside && !isShared &&
                                !isCrowded(around_.front()->leaves(), false) &&
                                !isLiveAfter(*nest_.roots.back(), symbol_);
    }
    if (storage.isOuterVariable || variable_.isCopiedOut) printing_.stillUsed.insert(&symbol_);
    const int index = static_cast<int>(printing_.storage.size());
    body.storage.push_back(index);
    for (PlanNode* user : usersIn(body)) user->storage.push_back(index);
    printing_.storage.push_back(std::move(storage));
  }

  void expand(Storage& storage, const std::vector<int>& loops) const {
    const Set& domain = nest_.loops[variable_.loops.back()].domain;
    storage.length = Affine(1);
    for (const int loop : loops) {
      const Affine counter = Affine::variable(nest_.loops[loop].variable);
      const Affine first = domain.minimum(counter, names::varies);
      const Polynomial count = (domain.maximum(counter, names::varies) - first + 1).given(first.domain());
      const std::optional<Polynomial> scaled = storage.index.times(count),
                                      length = storage.length->times(count);
      if (!scaled || !length)
        throw Obstacle("an array in place of '" + symbol_.name + "' would be too large");
      storage.index = *scaled + (counter - first.given(first.domain()));
      storage.length = length;
    }
    const auto opaque = std::ranges::find_if(nest_.accesses, &Access::isOpaque);
    if (storage.isAllocated() && opaque != nest_.accesses.end())
      throw Obstacle("'" + symbol_.name + "' must become an array, which might never be freed",
                     {{opaque->node, "control may not come back from here"}});
  }

  Printing& printing_;
  const Nest& nest_;
  const PrivateVariable& variable_;
  const Symbol& symbol_;
  std::vector<PlanNode*> around_;
};

}  // namespace

void placeStorage(Printing& printing, PlanNode& root) {
  for (const PrivateVariable& variable : printing.nest.privates)
    StoragePlacer(printing, variable).place(root);
}

Polynomial storageIndex(const Storage& storage, const PlanNode& leaf) {
  if (storage.length) return storage.index.mapped([&](const Affine& factor) { return leaf.inPlan(factor); });
  Affine index;
  for (const auto& [variable, factor] : storage.jams) {
    const auto offset = leaf.jamOffsets.find(variable);
    index = index * factor + (offset == leaf.jamOffsets.end() ? 0 : offset->second);
  }
  for (const ValueBlock& block : storage.blocks) index = index * block.size + leaf.inJam(block.offset());
  return index;
}

std::string storageText(const Printing& printing, const Storage& storage, const PlanNode& leaf,
                        const Set& context) {
  if (storage.isScalar()) return storage.name;
  return fmt::format("{}[{}]", storage.name,
                     printing.speller.subscript(storageIndex(storage, leaf), context));
}

}  // namespace weft
