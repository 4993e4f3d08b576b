#include "analysis/Borders.h"

#include <algorithm>

namespace weft {
namespace {

class BorderFinder {
public:
  BorderFinder(const Nest& nest, int loop)
      : nest_(nest),
        index_(loop),
        variable_(nest.loops[loop].variable),
        whole_(shadow(nest.loops[loop].domain)) {}

  Borders find() {
    const std::vector<Set::Bounds> range = whole_.hull().boundsOf(variable_);
    if (range.empty() || range.front().lower.empty() || range.front().upper.empty()) return {};
    range_ = range.front();
    for (const NestLoop& inner : nest_.loops)
      if (std::ranges::count(inner.outerLoops, index_) > 0) addClamps(inner);
    for (const NestStatement& statement : nest_.statements) {
      if (std::ranges::count(statement.loops, index_) == 0) continue;
      addTest(nest_.loops[statement.loops.back()].domain, statement.domain);
      for (const Decision& decision : statement.decisions) addTest(decision.reached, decision.holds);
    }
    return found_;
  }

private:
  Set shadow(const Set& instances) const {
    return instances.without(
        [&](const std::string& name) { return names::varies(name) && name != variable_; });
  }

  /// Bounds of an inner loop that take turns, of which one follows this loop and the other doesn't.
  void addClamps(const NestLoop& inner) {
    const Set& outer = nest_.loops[inner.outerLoops.back()].domain;
    for (const Set::Bounds& bounds : inner.domain.hull().boundsOf(inner.variable))
      for (const std::vector<Affine>* side : {&bounds.lower, &bounds.upper})
        for (const Affine& moving : *side)
          for (const Affine& still : *side)
            if (moving.mentions(variable_) && std::ranges::none_of(still.variables(), names::varies))
              addEdges(outer & (side == &bounds.lower ? moving < still : moving > still));
  }

  void addTest(const Set& reached, const Set& holds) {
    if (!holds.variables().contains(variable_) || reached.implies(holds)) return;
    addEdges(reached & holds);
    addEdges(reached - holds);
  }

  void addEdges(const Set& instances) {
    for (const Set::Bounds& bounds : shadow(instances).simplified().given(whole_).boundsOf(variable_)) {
      for (const Affine& first : bounds.lower)
        if (isAtHighEnd(first)) add(found_.high, first, -1);
      for (const Affine& last : bounds.upper)
        if (!isAtHighEnd(last)) add(found_.low, last + 1, 1);
    }
  }

  /// Whether `point` shares more of its terms with the loop's last value than with its first.
  bool isAtHighEnd(const Affine& point) const {
    const auto distanceTo = [&](const std::vector<Affine>& ends) {
      std::pair<std::size_t, std::int64_t> nearest{SIZE_MAX, 0};
      for (const Affine& end : ends) {
        const Affine gap = point - end;
        Affine constant = gap;
        for (const std::string& name : gap.variables()) constant = constant.substituted(name, 0);
        nearest = std::min(nearest, {gap.variables().size(), std::abs(constant.constant().value_or(0))});
      }
      return nearest;
    };
    return distanceTo(range_.upper) < distanceTo(range_.lower);
  }

  static void add(std::vector<Affine>& points, const Affine& point, int inward) {
    for (Affine& known : points)
      if (const std::optional<std::int64_t> gap = (point - known).constant()) {
        if (*gap * inward > 0) known = point;
        return;
      }
    points.push_back(point);
  }

  const Nest& nest_;
  int index_;
  std::string variable_;
  Set whole_;
  Set::Bounds range_;
  Borders found_;
};

}  // namespace

Borders bordersOf(const Nest& nest, int loop) { return BorderFinder(nest, loop).find(); }

}  // namespace weft
