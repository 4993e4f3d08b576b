#include "analysis/Dependences.h"

#include <fmt/core.h>

#include <algorithm>

#include "analysis/Areas.h"

namespace weft {
namespace {

/// How many iterations of `loop` lie between the two ends.
Affine distanceIn(const NestLoop& loop) {
  const Affine distance = Affine::variable(names::later(loop.variable)) - Affine::variable(loop.variable);
  return loop.descends ? -distance : distance;
}

std::vector<int> commonLoops(const NestStatement& a, const NestStatement& b) {
  return {a.loops.begin(), std::ranges::mismatch(a.loops, b.loops).in1};
}

/// Where an instance of `first` runs before one of `second`.
Set runsBefore(const Nest& nest, const NestStatement& first, const NestStatement& second) {
  Set before = Set::none(), tied;
  for (const int loop : commonLoops(first, second)) {
    before |= tied & (distanceIn(nest.loops[loop]) > 0);
    tied &= distanceIn(nest.loops[loop]).equalTo(0);
  }
  return first.position < second.position ? before | tied : before;
}

bool isRepeat(const Access& a, const Access& b) {
  const auto sameIndex = [](const Step& x, const Step& y) {
    return x.index ? y.index && x.index->isPlainly(*y.index) : !y.index;
  };
  return a.statement == b.statement && a.isWrite == b.isWrite && a.isOpaque == b.isOpaque &&
         a.area == b.area && a.privateIndex == b.privateIndex &&
         a.reduction.has_value() == b.reduction.has_value() &&
         (!a.reduction || a.reduction->operation == b.reduction->operation) &&
         a.path.shape() == b.path.shape() && std::ranges::equal(a.path.steps, b.path.steps, sameIndex) &&
         b.domain.implies(a.domain);
}

bool hasUnknownSubscript(const Access& access) {
  return std::ranges::any_of(access.path.steps,
                             [](const Step& step) { return step.isIndexed() && step.coordinates.empty(); });
}

void addOnce(std::vector<std::pair<int, int>>& pairs, int a, int b) {
  const std::pair<int, int> pair = std::minmax(a, b);
  if (std::ranges::find(pairs, pair) == pairs.end()) pairs.push_back(pair);
}

std::string distanceText(const Set& pairs, const Affine& distance) {
  const bool forward = !(pairs & (distance > 0)).isEmpty(), backward = !(pairs & (distance < 0)).isEmpty();
  if (forward == backward) return forward ? "*" : "0";
  const std::string sign = forward ? "+" : "-";
  if (!(pairs & distance.equalTo(0)).isEmpty()) return "0" + sign;
  const Affine nearest =
      pairs.minimum(forward ? distance : -distance, [](const std::string&) { return true; });
  const std::int64_t steps = nearest.constant().value_or(0) * (forward ? 1 : -1);
  return pairs.implies(distance.equalTo(steps)) ? std::to_string(steps) : sign;
}

std::string whyPresumed(const Nest& nest, const Access& access) {
  if (access.isOpaque && access.node->type && (access.node->type->isVolatile || access.node->type->isAtomic))
    return nameOf(access) + " is volatile or atomic, so its accesses must keep their order";
  if (access.isOpaque) return nameOf(access) + " may read or change anything";
  if (!access.path.isKnown()) return "it is not known where " + nameOf(access) + " leads";
  return nest.areas[access.area].unguardable;
}

}  // namespace

Set sameObject(const Nest& nest, const Access& a, const Access& b) {
  Set pairs = a.domain & b.domain.renamed(names::later);
  if (a.privateIndex >= 0)
    for (const int loop : nest.privates[a.privateIndex].loops)
      pairs &= distanceIn(nest.loops[loop]).equalTo(0);
  if (overlapOf(nest, a, b) == Overlap::WhereSubscriptsAgree) {
    for (std::size_t at = 0; at < std::min(a.path.steps.size(), b.path.steps.size()); ++at) {
      const Step &first = a.path.steps[at], &second = b.path.steps[at];
      if (first.field && second.field && first.field->qualifiedName != second.field->qualifiedName) break;
      for (std::size_t level = 0; level < std::min(first.coordinates.size(), second.coordinates.size());
           ++level)
        pairs &= first.coordinates[level].equalTo(second.coordinates[level].renamed(names::later));
    }
  }
  return pairs.without(names::isInner);
}

Set sameObjectInTurn(const Nest& nest, const Access& a, const Access& b) {
  const Overlap overlap = overlapOf(nest, a, b);
  if (overlap == Overlap::Never || overlap == Overlap::NotIfApart) return Set::none();
  return sameObject(nest, a, b) &
         runsBefore(nest, nest.statements[a.statement], nest.statements[b.statement]);
}

void findDependences(Nest& nest) {
  std::vector<int> distinct;
  for (int at = 0; at < std::ssize(nest.accesses); ++at)
    if (std::ranges::none_of(
            distinct, [&](int earlier) { return isRepeat(nest.accesses[earlier], nest.accesses[at]); }))
      distinct.push_back(at);
  std::map<std::pair<int, int>, Set> orders;
  for (const int source : distinct) {
    for (const int sink : distinct) {
      const Access &a = nest.accesses[source], &b = nest.accesses[sink];
      if (!a.isWrite && !b.isWrite) continue;
      const Overlap overlap = overlapOf(nest, a, b);
      const bool reliesOnRows =
          overlap != Overlap::Presumed && a.area >= 0 && a.area == b.area && !nest.areas[a.area].rows.empty();
      if (overlap == Overlap::NotIfApart || reliesOnRows) addOnce(nest.mustBeApart, a.area, b.area);
      if (overlap == Overlap::Never || overlap == Overlap::NotIfApart || a.statement < 0 || b.statement < 0)
        continue;
      const auto [order, isNew] = orders.try_emplace({a.statement, b.statement});
      if (isNew) order->second = runsBefore(nest, nest.statements[a.statement], nest.statements[b.statement]);
      const Set pairs = sameObject(nest, a, b) & order->second;
      if (!pairs.isEmpty())
        nest.dependences.push_back(
            {source, sink, pairs,
             overlap == Overlap::Presumed || hasUnknownSubscript(a) || hasUnknownSubscript(b)});
    }
  }
  for (const Access& fixed : nest.accesses)
    for (const Access& other : nest.accesses) {
      if (!(fixed.isAssumedFixed || other.isAssumedFixed) || !(fixed.isWrite || other.isWrite)) continue;
      const bool reliesOnRows =
          fixed.area >= 0 && fixed.area == other.area && !nest.areas[fixed.area].rows.empty();
      if (reliesOnRows || overlapOf(nest, fixed, other) == Overlap::NotIfApart)
        addOnce(nest.mustBeApartAnyway, fixed.area, other.area);
    }
}

bool isReduction(const Nest& nest, const Dependence& dependence) {
  const Access &a = nest.accesses[dependence.source], &b = nest.accesses[dependence.sink];
  return a.reduction && b.reduction && a.reduction->operation == b.reduction->operation && a.path.isKnown() &&
         b.path.isKnown() && a.path.shape() == b.path.shape() && overlapOf(nest, a, b) != Overlap::Presumed;
}

std::vector<DependenceSummary> summarize(const Nest& nest, const Dependence& dependence, const Set& pairs) {
  const Access &source = nest.accesses[dependence.source], &sink = nest.accesses[dependence.sink];
  std::vector<int> carriers = commonLoops(nest.statements[source.statement], nest.statements[sink.statement]);
  const std::vector<int> loops = carriers;
  carriers.push_back(-1);
  std::vector<DependenceSummary> summaries;
  Set left = pairs;
  for (const int carrier : carriers) {
    const Set carried = carrier < 0 ? left : left & (distanceIn(nest.loops[carrier]) > 0);
    if (carrier >= 0) left &= distanceIn(nest.loops[carrier]).equalTo(0);
    if (carried.isEmpty()) continue;
    DependenceSummary& summary = summaries.emplace_back(DependenceSummary{!source.isWrite ? "anti"
                                                                          : sink.isWrite  ? "output"
                                                                                          : "flow",
                                                                          carrier});
    for (const int loop : loops)
      summary.distances.push_back(distanceText(carried, distanceIn(nest.loops[loop])));
  }
  return summaries;
}

std::string nameOf(const Access& access) {
  const Node& node = *access.node;
  if (access.isInCallee && access.path.isKnown())
    return fmt::format("'{}' (in {})", access.path.arrayName(), excerptOf(node));
  if (node.kind == Kind::Variable || node.kind == Kind::Name) return fmt::format("'{}'", node.text);
  return excerptOf(node);
}

std::vector<Obstacle::Place> describe(const Nest& nest, const Dependence& dependence, const Set& pairs) {
  const Access &source = nest.accesses[dependence.source], &sink = nest.accesses[dependence.sink];
  for (const Access* access : {&source, &sink})
    if (access->isOpaque) {
      const Access& other = access == &source ? sink : source;
      std::vector<Obstacle::Place> places = {{access->node, whyPresumed(nest, *access)}};
      if (other.node != access->node)
        places.push_back({other.node, "so it must keep its order with " + nameOf(other)});
      return places;
    }
  const DependenceSummary summary = summarize(nest, dependence, pairs).front();
  std::string when = "later in the same iteration";
  if (summary.distances.empty()) when = "later";
  if (summary.carrier >= 0) {
    const NestLoop& loop = nest.loops[summary.carrier];
    const std::string& distance = summary.distances[loop.outerLoops.size()];
    when = distance == "+"   ? fmt::format("for a later '{}'", loop.counter->name)
           : distance == "1" ? fmt::format("one '{}' later", loop.counter->name)
                             : fmt::format("{} iterations of '{}' later", distance, loop.counter->name);
  }
  const auto verb = [](const Access& access) { return access.isWrite ? "written" : "read"; };
  const std::string as = nameOf(sink) == nameOf(source) ? (sink.isWrite == source.isWrite ? " again" : "")
                                                        : " as " + nameOf(sink);
  std::vector<Obstacle::Place> places = {
      {source.node, fmt::format("{} is {} here and {}{}{} {}", nameOf(source), verb(source),
                                dependence.isPresumed ? "may be " : "", verb(sink), as, when)}};
  if (!dependence.isPresumed) return places;
  for (const Access* access : {&sink, &source}) {
    std::string why = overlapOf(nest, source, sink) == Overlap::Presumed ? whyPresumed(nest, *access) : "";
    if (overlapOf(nest, source, sink) != Overlap::Presumed && hasUnknownSubscript(*access))
      why = "the subscript of " + nameOf(*access) +
            " is no sum of counters and fixed values that stays in its row";
    if (!why.empty()) return places.push_back({access->node, why}), places;
  }
  return places;
}

}  // namespace weft
