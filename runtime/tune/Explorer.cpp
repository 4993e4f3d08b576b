#include "tune/Explorer.h"

#include <algorithm>

namespace weft::runtime {
namespace {

/// Orders as the goal does: by the first constraint missed, by how much, and last by rank.
double costOf(const Standing& standing) {
  for (size_t at = 0; at < standing.limits.size(); ++at)
    if (double excess = standing.limits[at].excess; excess > 0)
      return 1e4 * (standing.limits.size() - at) + std::log(std::min(excess, 1e300));
  return standing.score;
}

}  // namespace

Configuration normalized(const Description& description, const weft_space& space,
                         Configuration configuration) {
  for (size_t knob = 0; knob < description.knobs.size(); ++knob)
    if (!description.knobs[knob].livesIn(configuration.version))
      configuration.knobs[knob] = space.initial[knob];
  return configuration;
}

Explorer::Explorer(const Description& description, const weft_space& space, const weft_input* inputs,
                   Configuration start, std::span<const Candidate* const> tried)
    : description_(description), space_(space), inputs_(inputs), start_(std::move(start)) {
  for (size_t knob = 0; knob < description.knobs.size(); ++knob)
    if (description.knobs[knob].livesIn(start_.version)) live_.push_back(knob);
  for (const Candidate* candidate : tried) {
    Result result{candidate->configuration.knobs, INFINITY, INFINITY};
    if (candidate->usable() && candidate->sampleCount() > 0) {
      if (candidate->standing.feasible()) result.value = candidate->standing.value;
      result.cost = costOf(candidate->standing);
    } else if (candidate->active()) {
      result.cost = NAN;
    }
    results_.push_back(std::move(result));
  }
}

bool Explorer::allows(const Setting& knobs) const {
  return !description_.filter || description_.filter(start_.version, knobs.data(), inputs_);
}

bool Explorer::wasTried(const Setting& knobs) const {
  return std::ranges::find(results_, knobs, &Result::knobs) != results_.end();
}

Setting Explorer::settingAt(const Point& point) const {
  Setting knobs = space_.initial;
  for (size_t at = 0; at < live_.size(); ++at) knobs[live_[at]] = space_.axes[live_[at]].at(point[at]);
  return knobs;
}

Point Explorer::pointNear(const Setting& knobs) const {
  Point point;
  for (int knob : live_) point.push_back(space_.axes[knob].nearest(knobs[knob]));
  return point;
}

Domain Explorer::domain() const {
  Domain domain{.start = pointNear(start_.knobs)};
  domain.allows = [this](const Point& point) { return !description_.filter || allows(settingAt(point)); };
  for (int knob : live_) {
    const Axis& axis = space_.axes[knob];
    bool ordered = description_.knobs[knob].names.empty();
    std::vector<double> values(ordered && axis.size() <= 1024 ? axis.size() : 0);
    for (size_t index = 0; index < values.size(); ++index) values[index] = axis.at(index);
    domain.dimensions.push_back(values.empty() ? Dimension{axis.size(), ordered} : numericDimension(values));
  }
  return domain;
}

std::optional<Setting> Explorer::nearestAllowed() const {
  if (allows(start_.knobs)) return start_.knobs;
  Domain space = domain();
  Random random(0);
  std::optional<Point> point = Frontier(space, {}).anywhere(random);
  if (!point) return std::nullopt;
  // Pulls one knob at a time toward the start, by ever smaller steps.
  for (Point before; before != *point;) {
    before = *point;
    for (size_t at = 0; at < live_.size(); ++at) {
      for (std::int64_t gap = std::int64_t{space.start[at]} - (*point)[at]; gap != 0; gap /= 2) {
        Point closer = *point;
        closer[at] += gap;
        if (!space.allows(closer)) continue;
        point = closer;
        break;
      }
    }
  }
  return settingAt(*point);
}

std::optional<Setting> Explorer::nextOfList() const {
  for (const Configuration& listed : description_.list) {
    Setting knobs = normalized(description_, space_, listed).knobs;
    if (listed.version == start_.version && !wasTried(knobs) && allows(knobs)) return knobs;
  }
  return std::nullopt;
}

std::optional<Setting> Explorer::nextOfOwnSearch() const {
  std::vector<weft_trial> trials;
  for (const Result& result : results_) {
    if (std::isnan(result.cost)) return std::nullopt;
    trials.push_back({result.knobs.data(), result.value});
  }
  auto best = std::ranges::min_element(results_, {}, &Result::cost);
  // A proposal that is known or forbidden is answered at once, as one more trial.
  std::list<Setting> answered;
  while (answered.size() < 1000) {
    Setting knobs = best == results_.end() ? start_.knobs : best->knobs;
    if (!description_.ownSearch(&space_, start_.version, trials.data(), trials.size(), knobs.data())) break;
    knobs = settingAt(pointNear(knobs));
    auto known = std::ranges::find(results_, knobs, &Result::knobs);
    if (known == results_.end() && allows(knobs)) return knobs;
    trials.push_back(
        {answered.emplace_back(knobs).data(), known == results_.end() ? INFINITY : known->value});
  }
  return std::nullopt;
}

std::optional<Setting> Explorer::next(std::uint64_t seed) const {
  if (description_.search == SearchKind::None) return std::nullopt;
  if (description_.search == SearchKind::List) return nextOfList();
  std::optional<Setting> first = nearestAllowed();
  if (!first || !wasTried(*first)) return first;
  if (live_.empty()) return std::nullopt;
  if (description_.search == SearchKind::Own) return nextOfOwnSearch();

  Domain space = domain();
  space.start = pointNear(*first);
  std::vector<Trial> trials;
  for (const Result& result : results_)
    if (Point point = pointNear(result.knobs); settingAt(point) == result.knobs)
      trials.push_back({std::move(point), result.cost});
  // The start can lie between the grid's points, and the nearest of those can be forbidden.
  if (!space.allows(space.start)) trials.push_back({space.start, INFINITY});
  std::optional<Point> point = propose(description_.search, space, trials, seed);
  return point ? std::optional(settingAt(*point)) : std::nullopt;
}

}  // namespace weft::runtime
