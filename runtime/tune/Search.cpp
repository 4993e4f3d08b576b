#include "tune/Search.h"

#include <algorithm>
#include <array>
#include <cmath>

namespace weft::runtime {
namespace {

/// Constraints can leave a huge space almost empty; a scan gives up after this many points.
constexpr int longestScan = 1 << 20;

/// Replays a descent over the known costs. It stops at the first cost that it lacks, which is the proposal.
class Descent {
public:
  Descent(const Domain& domain, const Frontier& frontier)
      : domain_(domain), frontier_(frontier), here_(domain.start) {}

  std::optional<Point> around() {
    repeat([&](size_t dimension) {
      Point origin = here_;
      if (!domain_.dimensions[dimension].ordered) return sweep(origin, dimension);
      for (int direction : {1, -1}) {
        Point point = origin;
        while (step(point, dimension, direction) && consider(point) < lastCost(point, dimension, direction)) {
        }
      }
    });
    return wanted_;
  }

  std::optional<Point> coordinate() {
    repeat([&](size_t dimension) { sweep(here_, dimension); });
    return wanted_;
  }

  std::optional<Point> steepest() {
    Point origin;
    repeat([&](size_t dimension) {
      if (dimension == 0) origin = here_;
      if (!domain_.dimensions[dimension].ordered) return sweep(origin, dimension);
      for (int direction : {1, -1})
        if (Point point = origin; step(point, dimension, direction)) consider(point);
    });
    return wanted_;
  }

private:
  /// Goes over the dimensions until a whole pass finds nothing better.
  void repeat(const std::function<void(size_t)>& explore) {
    consider(here_);
    for (Point before; !stopped_ && before != here_;) {
      before = here_;
      for (size_t dimension = 0; dimension < here_.size() && !stopped_; ++dimension) explore(dimension);
    }
  }

  void sweep(Point point, size_t dimension) {
    for (point[dimension] = 0; point[dimension] < domain_.dimensions[dimension].size && !stopped_;
         ++point[dimension])
      if (domain_.allows(point)) consider(point);
  }

  /// Moves to the next allowed point in that direction, if there is one.
  bool step(Point& point, size_t dimension, int direction) const {
    for (int skipped = 0; skipped < longestScan && !stopped_; ++skipped) {
      point[dimension] += direction;
      if (point[dimension] >= domain_.dimensions[dimension].size) return false;
      if (domain_.allows(point)) return true;
    }
    return false;
  }

  /// The cost of the point that a walk in that direction came from.
  double lastCost(Point point, size_t dimension, int direction) const {
    return step(point, dimension, -direction) ? frontier_.cost(point).value_or(INFINITY) : INFINITY;
  }

  double consider(const Point& point) {
    if (stopped_) return INFINITY;
    std::optional<double> cost = frontier_.cost(point);
    if (!cost || std::isnan(*cost)) {
      stopped_ = true;
      if (!cost) wanted_ = point;
      return INFINITY;
    }
    if (*cost < best_) {
      best_ = *cost;
      here_ = point;
    }
    return *cost;
  }

  const Domain& domain_;
  const Frontier& frontier_;
  Point here_;
  double best_ = INFINITY;
  bool stopped_ = false;
  std::optional<Point> wanted_;
};

}  // namespace

Dimension numericDimension(const std::vector<double>& values) {
  Dimension dimension{static_cast<std::uint32_t>(values.size())};
  auto isWhole = [](double value) { return value == std::floor(value); };
  if (!std::ranges::all_of(values, isWhole)) return dimension;
  for (int exponent = 0; double value : values)
    dimension.powerOfTwo.push_back(std::frexp(value, &exponent) == 0.5);
  return dimension;
}

double Domain::volume() const {
  double points = 1;
  for (const Dimension& dimension : dimensions) points *= dimension.size;
  return points;
}

Frontier::Frontier(const Domain& domain, std::span<const Trial> trials) : domain_(domain) {
  for (const Trial& trial : trials) costs_.emplace(trial.point, trial.cost);
}

std::optional<double> Frontier::cost(const Point& point) const {
  auto found = costs_.find(point);
  return found == costs_.end() ? std::nullopt : std::optional(found->second);
}

std::optional<Point> Frontier::scan(Point from) const {
  for (int left = std::min<double>(domain_.volume(), longestScan); left > 0; --left) {
    if (open(from)) return from;
    for (size_t at = from.size(); at-- > 0;) {
      from[at] = (from[at] + 1) % domain_.dimensions[at].size;
      if (from[at] != 0) break;
    }
  }
  return std::nullopt;
}

Point Frontier::randomPoint(Random& random) const {
  Point point;
  point.reserve(domain_.dimensions.size());
  for (const Dimension& dimension : domain_.dimensions) point.push_back(random.below(dimension.size));
  return point;
}

std::optional<Point> Frontier::anywhere(Random& random) const {
  for (int left = std::min(4 * domain_.volume(), 20000.0); left > 0; --left)
    if (Point point = randomPoint(random); open(point)) return point;
  return scan(randomPoint(random));
}

std::optional<SearchKind> searchNamed(std::string_view name) {
  if (name == "none") return SearchKind::None;
  constexpr std::array<std::string_view, 7> names{"model",    "exhaustive", "random", "around",
                                                  "steepest", "coordinate", "list"};
  const auto* found = std::ranges::find(names, name);
  if (found == names.end()) return std::nullopt;
  return static_cast<SearchKind>(found - names.begin());
}

std::optional<Point> propose(SearchKind kind, const Domain& domain, std::span<const Trial> trials,
                             std::uint64_t seed) {
  Frontier frontier(domain, trials);
  Random random(Random(seed).next() + trials.size() * 0x632be59bd9b4e019);
  if (frontier.open(domain.start)) return domain.start;
  switch (kind) {
    case SearchKind::Model: return proposeByModel(domain, trials, random);
    case SearchKind::Exhaustive: return frontier.scan(trials.empty() ? domain.start : trials.back().point);
    case SearchKind::Random: return frontier.anywhere(random);
    case SearchKind::Around: return Descent(domain, frontier).around();
    case SearchKind::Steepest: return Descent(domain, frontier).steepest();
    case SearchKind::Coordinate: return Descent(domain, frontier).coordinate();
    default: return std::nullopt;
  }
}

}  // namespace weft::runtime
