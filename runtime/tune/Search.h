#pragma once

#include <cstdint>
#include <functional>
#include <map>
#include <optional>
#include <span>
#include <string_view>
#include <vector>

#include "tune/Random.h"

namespace weft::runtime {

/// An index into each dimension of a Domain.
using Point = std::vector<std::uint32_t>;

struct Dimension {
  std::uint32_t size = 1;
  /// Whether neighbouring indices have similar values, as numbers do and names don't.
  bool ordered = true;
  /// Marks the values that are powers of two, which hardware often favours. May be empty.
  std::vector<bool> powerOfTwo;
};

Dimension numericDimension(const std::vector<double>& values);

struct Domain {
  std::vector<Dimension> dimensions;
  Point start;
  std::function<bool(const Point&)> allows;

  /// How many points there are, allowed or not.
  double volume() const;
};

struct Trial {
  Point point;
  /// Less is better. Infinite where the trial failed, and NaN while its result is awaited.
  double cost = 0;
};

enum class SearchKind { Model, Exhaustive, Random, Around, Steepest, Coordinate, List, Own, None };

std::optional<SearchKind> searchNamed(std::string_view name);

/// The next point to try, or nothing when the search is over or needs an awaited result.
///
/// A search is a function of the trials so far and keeps no state, so it resumes from stored knowledge, and
/// sees a cost that later samples have corrected.
std::optional<Point> propose(SearchKind kind, const Domain& domain, std::span<const Trial> trials,
                             std::uint64_t seed);

/// What the searches share: the trials by point, and ways to find a point that isn't among them.
class Frontier {
public:
  Frontier(const Domain& domain, std::span<const Trial> trials);

  std::optional<double> cost(const Point& point) const;
  bool open(const Point& point) const { return !costs_.contains(point) && domain_.allows(point); }

  /// The first open point in counting order from `from`, wrapping round.
  std::optional<Point> scan(Point from) const;
  std::optional<Point> anywhere(Random& random) const;
  Point randomPoint(Random& random) const;

private:
  const Domain& domain_;
  std::map<Point, double> costs_;
};

std::optional<Point> proposeByModel(const Domain& domain, std::span<const Trial> trials, Random& random);

}  // namespace weft::runtime
