#include "transform/loops/LoopBounds.h"

#include <algorithm>

namespace weft {
namespace {

/// The greatest or the least of `bounds`, leaving out those that never decide it.
Bound extremeOf(std::vector<Bound> bounds, bool isGreatest, const Set& context) {
  for (auto bound = bounds.begin(); bound != bounds.end();) {
    const bool isNeedless = std::ranges::any_of(bounds, [&](const Bound& other) {
      return &other != &*bound &&
             context.implies(isGreatest ? other.value >= bound->value : other.value <= bound->value);
    });
    bound = isNeedless ? bounds.erase(bound) : bound + 1;
  }
  if (bounds.size() == 1) return bounds.front();
  Bound extreme{bounds.front().value,
                {isGreatest ? Formula::Operation::Maximum : Formula::Operation::Minimum}};
  for (const Bound& bound : bounds) {
    extreme.value = isGreatest ? extreme.value.max(bound.value) : extreme.value.min(bound.value);
    extreme.formula.operands.push_back(bound.formula);
  }
  return extreme;
}

/// One side of the range that holds all the pieces, moved by `offset`.
Bound sideOf(const std::vector<Set::Bounds>& pieces, bool isLower, int offset, const Set& context) {
  std::vector<Bound> ofPieces;
  for (const Set::Bounds& piece : pieces) {
    std::vector<Bound> limits;
    for (const Affine& limit : isLower ? piece.lower : piece.upper)
      limits.push_back({limit + offset, formulaOf(limit + offset, context)});
    if (limits.empty()) throw Obstacle("one of its loops would have no bound");
    ofPieces.push_back(extremeOf(std::move(limits), isLower, context));
  }
  return extremeOf(std::move(ofPieces), !isLower, context);
}

void setSides(LoopBounds& bounds, const std::vector<Set::Bounds>& pieces, const LoopHeader& loop,
              const Set& known) {
  bounds.first = sideOf(pieces, !loop.descends, 0, known);
  bounds.last = sideOf(pieces, loop.descends, 0, known);
  bounds.end = sideOf(pieces, loop.descends, loop.descends ? -1 : 1, known);
  const Affine value = Affine::variable(loop.variable);
  if (pieces.size() > 1) {
    bounds.range = (value >= (loop.descends ? bounds.last : bounds.first).value) &
                   (value <= (loop.descends ? bounds.first : bounds.last).value);
    return;
  }
  for (const Affine& limit : pieces.front().lower) bounds.range &= value >= limit;
  for (const Affine& limit : pieces.front().upper) bounds.range &= value <= limit;
}

}  // namespace

std::optional<LoopBounds> roughBoundsOf(const PlanNode& loop, const Set& context, const NameTest& isKnown) {
  const std::string& variable = loop.header.variable;
  Set values = Set::none();
  for (const PlanNode* leaf : loop.leaves()) {
    const Set own = leaf->domain.roughlyWithout(
        [&](const std::string& name) { return name != variable && !isKnown(name); });
    if (!own.implies(values) && !(own & context).isEmpty()) values |= own.simplified();
  }
  if (values.isEmpty()) return std::nullopt;
  std::vector<Set::Bounds> pieces = values.shiftedHull().given(context).boundsOf(variable);
  if (pieces.size() != 1 || pieces.front().lower.empty() || pieces.front().upper.empty())
    pieces = values.given(context).simplified().boundsOf(variable);
  LoopBounds bounds{.runs = context};
  setSides(bounds, pieces, loop.header, context);
  return bounds;
}

std::optional<LoopBounds> boundsOf(const PlanNode& loop, const Set& context, const NameTest& isKnown,
                                   bool isTested) {
  const std::string& variable = loop.header.variable;
  Set values = Set::none();
  for (const PlanNode* leaf : loop.leaves()) {
    if ((leaf->domain & context).isEmpty()) continue;
    values |=
        leaf->domain.without([&](const std::string& name) { return name != variable && !isKnown(name); });
    values = values.simplified();
  }
  if (values.isEmpty()) return std::nullopt;

  const Set covered = values.withoutStrides().simplified();
  LoopBounds bounds{.runs = (covered.without(variable).withoutStrides() & context).simplified()};
  const Set known = isTested ? bounds.runs : context;
  const std::vector<Set::Bounds> pieces = covered.given(known).simplified().boundsOf(variable);
  const bool descends = loop.header.descends;
  setSides(bounds, pieces, loop.header, known);
  const Affine &low = (descends ? bounds.last : bounds.first).value,
               &high = (descends ? bounds.first : bounds.last).value;
  if (pieces.size() > 1) {
    bounds.runs &= low <= high;
  } else {
    for (const Affine& lower : pieces.front().lower)
      for (const Affine& upper : pieces.front().upper) bounds.runs &= lower <= upper;
  }
  bounds.runs = bounds.runs.simplified();
  bounds.isExact = (bounds.runs & bounds.range).implies(values);
  return bounds;
}

std::vector<PlanNode> separated(const PlanNode& loop, const Set& context) {
  const LoopHeader& header = loop.header;
  if (!loop.isInnermost() || loop.body.size() < 2 || header.isParallel || header.jam > 1) return {};
  const Affine value = Affine::variable(header.variable);
  Set aboveAll, belowAll, any = Set::none();
  for (const PlanNode& leaf : loop.body) {
    if ((leaf.domain & context).isEmpty()) continue;
    const std::vector<Set::Bounds> pieces =
        leaf.domain.withoutStrides().simplified().boundsOf(header.variable);
    if (pieces.size() != 1) return {};
    for (const Affine& bound : pieces.front().lower) aboveAll &= value >= bound;
    for (const Affine& bound : pieces.front().upper) belowAll &= value <= bound;
    any |= leaf.domain & context;
  }
  const Set &hasBegun = header.descends ? belowAll : aboveAll, steady = aboveAll & belowAll;
  if (any.implies(steady) || (any & steady).isEmpty()) return {};
  std::vector<PlanNode> parts(3, loop);
  parts[0].restrict(~hasBegun);
  parts[1].restrict(steady);
  parts[2].restrict(hasBegun - steady);
  // Handles name the part in the middle.
  parts[0].header.ids = parts[2].header.ids = {LoopId()};
  return parts;
}

}  // namespace weft
