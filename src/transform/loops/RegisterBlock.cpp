#include "transform/loops/RegisterBlock.h"

#include <algorithm>
#include <ranges>
#include <utility>

#include "analysis/Dependences.h"
#include "transform/loops/Contraction.h"
#include "transform/loops/Legality.h"
#include "transform/loops/Spread.h"

namespace weft {
namespace {

using LoopPath = std::vector<const PlanNode*>;
using Domains = std::map<const PlanNode*, Set>;

void collectLoopPaths(const PlanNode& node, LoopPath path, std::map<const PlanNode*, LoopPath>& paths) {
  if (!node.isLoop()) paths[&node] = path;
  path.push_back(&node);
  for (const PlanNode& child : node.body) collectLoopPaths(child, path, paths);
}

std::vector<Affine> subscriptsOf(const Access& access, const PlanNode& leaf) {
  std::vector<Affine> all;
  for (const Step& step : access.path.steps)
    for (const Affine& coordinate : step.coordinates) all.push_back(leaf.inPlan(coordinate));
  return all;
}

class BlockPlanner {
public:
  BlockPlanner(NestPlan& plan, PlanNode& whole, const std::vector<ValueBlock>& blocks, int lanes)
      : plan_(plan), nest_(*plan.nest), whole_(whole), blocks_(blocks), lanes_(lanes) {
    collectLoopPaths(whole, {}, paths_);
    collectLoopVariables(whole, own_);
  }

  std::vector<PlanNode> body() {
    for (const Contraction& contraction : contractionsIn(nest_, {&whole_, 1})) {
      const auto isOuter = [&](const PlanNode* loop) {
        return loop->isLoop() && !contraction.hasRole(*loop) && !contraction.sums(nest_, *loop);
      };
      if (std::ranges::none_of(contraction.path, isOuter)) contractions_.push_back(contraction);
    }
    const auto model = std::ranges::find_if(contractions_, [&](const Contraction& one) {
      return std::ranges::equal(
          loopsOf(one), blocks_, {}, [](const PlanNode* loop) { return loop->header.variable; },
          &ValueBlock::variable);
    });
    if (model == contractions_.end())
      throw Obstacle("it has more than two loops over elements, and can't be distributed");
    for (const PlanNode* leaf : std::as_const(whole_).leaves()) {
      PlanNode& mine = inBlock_[leaf] = *leaf;
      places_[leaf] = placeOf(*leaf, *model);
      for (std::size_t at = 0; at < blocks_.size(); ++at)
        mine.restrict(blocks_[at].values().substituted(blocks_[at].variable, places_[leaf][at]));
    }

    std::vector<PlanNode> kernels;
    Domains first, last;
    for (const auto& [leaf, mine] : inBlock_) first[leaf] = Set::none(), last[leaf] = mine.domain;
    for (const Contraction& contraction : contractions_) {
      const PlanNode* leaf = &contraction.leaf();
      const auto isVariable = [](const PlanNode* loop, const Affine& place) {
        return place.isPlainly(Affine::variable(loop->header.variable));
      };
      if (!std::ranges::equal(loopsOf(contraction), places_[leaf], isVariable)) continue;
      const auto [hasBegun, goesOn] = commonDepths(contraction);
      PlanNode bulk = inBlock_[leaf];
      bulk.restrict(hasBegun & goesOn);
      if (bulk.domain.isEmpty()) continue;
      // A sum that may be reordered leaves its first steps for later too, since they may need the block's
      // results.
      const bool takesTwoLoops = isReorderable(contraction) && contraction.depth->body.size() == 1 &&
                                 contraction.depth->isInnermost();
      (takesTwoLoops ? early_[leaf] : first[leaf]) = (last[leaf] - hasBegun).simplified();
      last[leaf] = ((last[leaf] & hasBegun) - goesOn).simplified();
      moveAhead(bulk, first, last);
      std::ranges::move(kernelOf(contraction, bulk), std::back_inserter(kernels));
    }
    if (kernels.empty()) throw Obstacle("each step of its sums needs a result from the same block");
    std::vector<PlanNode> all = restricted(whole_, first, {});
    std::ranges::move(kernels, std::back_inserter(all));
    std::ranges::move(restricted(whole_, last, early_), std::back_inserter(all));
    return all;
  }

private:
  static LoopPath loopsOf(const Contraction& contraction) {
    return contraction.columns ? LoopPath{contraction.rows, contraction.columns} : LoopPath{contraction.rows};
  }

  static bool isReorderable(const Contraction& contraction) {
    return contraction.target->reduction && !contraction.target->reduction->isFloating;
  }

  /// The row and the column that an instance of `leaf` works on.
  std::vector<Affine> placeOf(const PlanNode& leaf, const Contraction& model) const {
    const LoopPath &own = paths_.at(&leaf), &models = paths_.at(&model.leaf());
    const std::vector<Affine> subscripts = subscriptsOf(*model.target, model.leaf());
    const auto write = std::ranges::find_if(nest_.accesses, [&](const Access& access) {
      return access.statement == leaf.statement && access.isWrite && access.privateIndex < 0 &&
             access.path.shape() == model.target->path.shape() &&
             subscriptsOf(access, leaf).size() == subscripts.size();
    });
    std::vector<Affine> place;
    for (const PlanNode* loop : loopsOf(model)) {
      const Affine variable = Affine::variable(loop->header.variable);
      const auto subscript = std::ranges::find_if(
          subscripts, [&](const Affine& one) { return (one - variable).constant().has_value(); });
      const auto depth = std::ranges::find(models, loop) - models.begin();
      if (std::ranges::count(own, loop) > 0)
        place.push_back(variable);
      else if (write != nest_.accesses.end() && subscript != subscripts.end())
        place.push_back(subscriptsOf(*write, leaf)[subscript - subscripts.begin()] - (*subscript - variable));
      else if (depth < std::ssize(own))
        place.push_back(Affine::variable(own[depth]->header.variable));
      else
        throw Obstacle("it is not known which block a statement belongs to",
                       {{nest_.statements[leaf.statement].nodes.front(), "the statement is here"}});
    }
    if (std::ranges::any_of(place, [](const Affine& one) {
          return !one.linear() || std::ranges::any_of(one.variables(), names::isInner);
        }))
      throw Obstacle("a statement writes elements of several blocks");
    return place;
  }

  Set withinBlock(const Dependence& dependence, const PlanNode& source, const PlanNode& sink) const {
    return inSameIteration(pairsBetween(dependence.pairs, source, sink),
                           [&](const std::string& name) { return own_.contains(name); });
  }

  /// The steps of a sum at which some element of the block needs the result of another.
  Set waitingDepths(const Contraction& contraction) const {
    const PlanNode& mine = inBlock_.at(&contraction.leaf());
    const std::string& depth = contraction.depth->header.variable;
    Set waiting = Set::none();
    for (const Dependence& dependence : nest_.dependences) {
      const Access &source = nest_.accesses[dependence.source], &sink = nest_.accesses[dependence.sink];
      if (sink.statement != mine.statement || sink.isWrite || !source.isWrite) continue;
      for (const auto& [leaf, other] : inBlock_) {
        if (other.statement != source.statement) continue;
        Set sameElement;
        for (std::size_t at = 0; at < blocks_.size(); ++at)
          sameElement &=
              places_.at(leaf)[at].equalTo(places_.at(&contraction.leaf())[at].renamed(names::later));
        waiting |= (withinBlock(dependence, other, mine) - sameElement)
                       .roughlyWithout([&](const std::string& name) {
                         return own_.contains(name) || (name.ends_with('\'') && name != names::later(depth));
                       })
                       .substituted(names::later(depth), Affine::variable(depth));
      }
    }
    return waiting;
  }

  /// The two limits on the steps of the sum that every element of a whole block takes, and that wait for
  /// nothing in the block: the first and the last in the loop's direction.
  std::pair<Set, Set> commonDepths(const Contraction& contraction) const {
    const LoopHeader& depth = contraction.depth->header;
    const Affine step = Affine::variable(depth.variable);
    const Set& domain = inBlock_.at(&contraction.leaf()).domain;
    const auto atCorners = [&](Set holds) {
      for (std::size_t at = 0; at < blocks_.size(); ++at) {
        const std::string& variable = loopsOf(contraction)[at]->header.variable;
        holds = holds.substituted(variable, blocks_[at].least) &
                holds.substituted(variable, blocks_[at].least + (blocks_[at].size - 1));
      }
      return domain.implies(holds) ? Set() : holds;
    };
    Set above, below;
    for (const Set::Bounds& piece : contraction.leaf().domain.hull().boundsOf(depth.variable)) {
      for (const Affine& limit : piece.lower) above &= atCorners(step >= limit);
      for (const Affine& limit : piece.upper) below &= atCorners(step <= limit);
    }
    const auto inBlocks = [&](const Affine& limit) {
      return limit.linear() && std::ranges::any_of(blocks_, [&](const ValueBlock& block) {
               return limit.mentions(*block.least.variables().begin());
             });
    };
    for (const Set& waiting : waitingDepths(contraction).pieces()) {
      const Set::Bounds limits = waiting.boundsOf(depth.variable).front();
      const auto cut = [&](Set& side, const Set& kept) {
        const Set left = domain & above & below;
        if (!(left & waiting).isEmpty() && !(left & kept).isEmpty()) side &= kept;
      };
      for (const Affine& limit : limits.lower | std::views::filter(inBlocks)) cut(below, step < limit);
      for (const Affine& limit : limits.upper | std::views::filter(inBlocks)) cut(above, step > limit);
    }
    return depth.descends ? std::pair(below, above) : std::pair(above, below);
  }

  /// Puts the plain statements that `waiting` waits for before the kernels.
  void moveAhead(const PlanNode& waiting, Domains& first, Domains& last) const {
    for (const Dependence& dependence : nest_.dependences) {
      const Access& source = nest_.accesses[dependence.source];
      if (nest_.accesses[dependence.sink].statement != waiting.statement ||
          nest_.statements[source.statement].position >= nest_.statements[waiting.statement].position ||
          (isReduction(nest_, dependence) && !source.reduction->isFloating))
        continue;
      for (const auto& [leaf, other] : inBlock_) {
        const auto isIt = [&, leaf = leaf](const Contraction& one) { return &one.leaf() == leaf; };
        if (other.statement != source.statement || last[leaf].isEmpty() ||
            std::ranges::any_of(contractions_, isIt) || withinBlock(dependence, other, waiting).isEmpty())
          continue;
        first[leaf] = std::exchange(last[leaf], Set::none());
        moveAhead(other, first, last);
      }
    }
  }

  std::vector<PlanNode> kernelOf(const Contraction& contraction, PlanNode loops) const {
    for (const PlanNode* loop : paths_.at(&contraction.leaf()) | std::views::reverse)
      if (contraction.sums(nest_, *loop)) loops = {loop->header, {loops}};
    for (const PlanNode* loop : loopsOf(contraction) | std::views::reverse) loops = {loop->header, {loops}};
    const auto blockOf = [&](std::size_t at) {
      return ValueBlock{loopsOf(contraction)[at]->header.variable, blocks_[at].least, blocks_[at].size};
    };
    std::vector<PlanNode> kernel = spread(plan_, loops, blockOf(0), 1);
    if (!contraction.columns) return kernel;
    const auto spreadColumns = [&](PlanNode& parent) {
      parent.body = spreadOverVectors(plan_, PlanNode(parent.body.front()), blockOf(1), lanes_);
    };
    if (kernel.size() > 1) spreadColumns(kernel.front());
    spreadColumns(kernel.size() > 1 ? kernel.back().body.front() : kernel.front());
    return kernel;
  }

  /// `node` with other domains. A loop that holds just a leaf of `earlier` runs those instances first.
  static std::vector<PlanNode> restricted(const PlanNode& node, const Domains& domains,
                                          const Domains& earlier) {
    PlanNode copy = node;
    copy.body.clear();
    for (const PlanNode& child : node.body)
      std::ranges::move(restricted(child, domains, earlier), std::back_inserter(copy.body));
    if (!node.isLoop()) copy.domain = domains.at(&node);
    std::vector<PlanNode> kept;
    if (node.body.size() == 1 && earlier.contains(node.body.data())) kept = restricted(node, earlier, {});
    if (node.isLoop() ? !copy.body.empty() : !copy.domain.isEmpty()) kept.push_back(std::move(copy));
    return kept;
  }

  NestPlan& plan_;
  const Nest& nest_;
  PlanNode& whole_;
  const std::vector<ValueBlock>& blocks_;
  int lanes_;
  VariableNames own_;
  std::vector<Contraction> contractions_;
  // For each leaf of the whole: its loops, its row and column, and its instances in the block.
  std::map<const PlanNode*, LoopPath> paths_;
  std::map<const PlanNode*, std::vector<Affine>> places_;
  std::map<const PlanNode*, PlanNode> inBlock_;
  Domains early_;
};

}  // namespace

std::vector<PlanNode> blockBody(NestPlan& plan, PlanNode& nest, const std::vector<ValueBlock>& blocks,
                                int lanesPerVector) {
  return BlockPlanner(plan, nest, blocks, lanesPerVector).body();
}

}  // namespace weft
