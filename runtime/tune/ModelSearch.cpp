// The default search: Bayesian optimization, cut down to what a running program can afford.
//
// A Gaussian process is fitted to the ranks of the costs, not to the costs, so a failure or a setting that
// is a hundred times slower is merely last and doesn't flatten everything else. Two settings are alike as
// far as their knobs are: the covariance is part sum over the knobs, which learns each knob's own effect
// from a few trials, and part product, which learns how they interact near the good ones. Nothing is
// fitted by iteration. The next trial is the one with the greatest expected improvement among a few hundred
// neighbours of the best settings and some random ones.
#include <algorithm>
#include <cmath>
#include <numbers>
#include <numeric>
#include <set>

#include "tune/Search.h"

namespace weft::runtime {
namespace {

constexpr size_t randomTrials = 6, mostTrials = 600;
/// The model's cost is cubic in its trials, so it holds the best and a sample of the others.
constexpr size_t mostModelled = 96;
constexpr size_t mutants = 100, strangers = 60;

constexpr float additiveShare = 0.3F;
/// How alike two settings remain when one knob is wholly different.
constexpr float leastLikeness = 0.4F;
constexpr float measurementNoise = 0.02F;

/// Where a knob has both kinds of value, powers of two are taken to be alike, and a little more promising.
constexpr double powerOfTwoLikeness = 0.2, powerOfTwoPromise = 0.2;

class Surrogate {
public:
  /// The trials are sorted by cost.
  Surrogate(const Domain& domain, std::vector<Trial> ranked) : domain_(domain), trials_(std::move(ranked)) {
    for (const Dimension& dimension : domain.dimensions)
      mixed_.push_back(std::ranges::count(dimension.powerOfTwo, false) > 1);
    std::vector<double> targets = standardizedRanks();
    best_ = targets.front();
    // Cholesky's factor, and the targets solved by it.
    size_t count = trials_.size();
    factor_.resize(count * count);
    for (size_t i = 0; i < count; ++i) {
      std::vector<float> covariance = covariances(trials_[i].point);
      covariance[i] += measurementNoise;
      float* row = &factor_[i * count];
      for (size_t j = 0; j <= i; ++j) {
        float rest = covariance[j] - std::inner_product(row, row + j, &factor_[j * count], 0.0F);
        row[j] = i == j ? std::sqrt(std::max(rest, 1e-6F)) : rest / factor_[j * count + j];
      }
      weights_.push_back((targets[i] - std::inner_product(row, row + i, weights_.begin(), 0.0F)) / row[i]);
    }
  }

  const Point& mostPromising(const std::vector<Point>& pool) {
    // A row for each trial and a column for each point, so that the solving runs along rows.
    size_t count = trials_.size(), width = pool.size();
    std::vector<float> solved(count * width), means(width), variances(width, 1);
    for (size_t column = 0; column < width; ++column) {
      std::vector<float> covariance = covariances(pool[column]);
      for (size_t i = 0; i < count; ++i) solved[i * width + column] = covariance[i];
    }
    for (size_t i = 0; i < count; ++i) {
      float* row = &solved[i * width];
      for (size_t j = 0; j < i; ++j) {
        const float factor = factor_[i * count + j], *earlier = &solved[j * width];
        for (size_t column = 0; column < width; ++column) row[column] -= factor * earlier[column];
      }
      const float scale = 1 / factor_[i * count + i], weight = weights_[i];
      for (size_t column = 0; column < width; ++column) {
        row[column] *= scale;
        means[column] += row[column] * weight;
        variances[column] -= row[column] * row[column];
      }
    }
    std::vector<double> promise(width);
    for (size_t column = 0; column < width; ++column)
      promise[column] = expectedImprovement(pool[column], means[column], variances[column]);
    return pool[std::ranges::max_element(promise) - promise.begin()];
  }

private:
  std::vector<double> standardizedRanks() const {
    auto count = static_cast<double>(trials_.size());
    std::vector<double> ranks;
    ranks.reserve(trials_.size());
    for (size_t at = 0; at < trials_.size(); ++at)
      ranks.push_back(at > 0 && trials_[at].cost == trials_[at - 1].cost ? ranks.back()
                                                                         : static_cast<double>(at));
    double mean = std::accumulate(ranks.begin(), ranks.end(), 0.0) / count, variance = 1e-12;
    for (double rank : ranks) variance += (rank - mean) * (rank - mean) / count;
    for (double& rank : ranks) rank = (rank - mean) / std::sqrt(variance);
    return ranks;
  }

  double likeness(size_t knob, std::uint32_t one, std::uint32_t other) const {
    const Dimension& dimension = domain_.dimensions[knob];
    if (one == other) return 1;
    if (!dimension.ordered || dimension.size <= 2) return 0;
    // Among few values even neighbours differ by a step; among many they are nearly the same.
    double step = std::min(0.3, 10.0 / dimension.size);
    double nearness =
        (1 - step) * std::exp(-2 * std::abs(static_cast<double>(one) - other) / (dimension.size - 1));
    if (!mixed_[knob]) return nearness;
    return std::lerp(nearness, dimension.powerOfTwo[one] == dimension.powerOfTwo[other], powerOfTwoLikeness);
  }

  /// Of one value of a knob with each trial's.
  const std::vector<float>& likenesses(size_t knob, std::uint32_t value) {
    std::vector<float>& known = likenesses_[{knob, value}];
    if (known.empty())
      for (const Trial& trial : trials_)
        known.push_back(static_cast<float>(likeness(knob, value, trial.point[knob])));
    return known;
  }

  std::vector<float> covariances(const Point& point) {
    std::vector<float> sums(trials_.size()), products(trials_.size(), 1);
    for (size_t knob = 0; knob < point.size(); ++knob) {
      const float* alike = likenesses(knob, point[knob]).data();
      for (size_t at = 0; at < sums.size(); ++at) {
        sums[at] += alike[at];
        products[at] *= leastLikeness + (1 - leastLikeness) * alike[at];
      }
    }
    float share = additiveShare / static_cast<float>(point.size());
    for (size_t at = 0; at < sums.size(); ++at)
      sums[at] = share * sums[at] + (1 - additiveShare) * products[at];
    return sums;
  }

  double expectedImprovement(const Point& point, double mean, double variance) const {
    double gain = best_ - mean, deviation = std::sqrt(std::max(variance, 1e-6));
    for (size_t knob = 0; knob < point.size(); ++knob)
      if (mixed_[knob] && !domain_.dimensions[knob].powerOfTwo[point[knob]]) gain -= powerOfTwoPromise;
    double z = gain / deviation / std::numbers::sqrt2;
    return gain * std::erfc(-z) / 2 +
           deviation * std::exp(-z * z) * std::numbers::inv_sqrtpi / std::numbers::sqrt2;
  }

  const Domain& domain_;
  std::vector<Trial> trials_;
  std::vector<bool> mixed_;
  std::map<std::pair<size_t, std::uint32_t>, std::vector<float>> likenesses_;
  std::vector<float> factor_, weights_;
  double best_;
};

/// Whether so many trials have passed with no real gain that more are unlikely to bring one.
bool isSpent(const Domain& domain, std::span<const Trial> trials) {
  double best = INFINITY;
  size_t barren = 0;
  for (const Trial& trial : trials) {
    barren = trial.cost < best - 0.01 ? 0 : barren + 1;
    if (barren == 0) best = trial.cost;
  }
  double patience =
      std::clamp(3 * std::sqrt(domain.volume()), 24.0, 100.0 * std::min<size_t>(domain.dimensions.size(), 3));
  return trials.size() >= mostTrials || static_cast<double>(barren) >= patience;
}

std::vector<Point> poolAround(const Domain& domain, const Frontier& frontier,
                              const std::vector<Trial>& ranked, Random& random) {
  std::set<Point> pool;
  auto offer = [&](const Point& point) {
    if (frontier.open(point)) pool.insert(point);
  };
  for (size_t knob = 0; knob < domain.dimensions.size(); ++knob) {
    const std::int64_t size = domain.dimensions[knob].size, here = ranked[0].point[knob];
    Point point = ranked[0].point;
    // Every value of a small knob; of a large one, values ever further apart.
    for (std::int64_t distance = 1; distance < size; distance += size <= 48 ? 1 : 1 + distance / 2) {
      for (std::int64_t value : {here - distance, here + distance}) {
        point[knob] = std::clamp<std::int64_t>(value, 0, size - 1);
        offer(point);
      }
    }
  }
  for (size_t made = 0; made < mutants; ++made) {
    Point point = ranked[random.below(1 + random.below(std::min<size_t>(ranked.size(), 10)))].point;
    for (unsigned changes = 1 + random.below(3); changes > 0; --changes) {
      size_t knob = random.below(point.size());
      point[knob] = random.below(domain.dimensions[knob].size);
    }
    offer(point);
  }
  for (size_t made = 0; made < strangers; ++made) offer(frontier.randomPoint(random));
  return {pool.begin(), pool.end()};
}

}  // namespace

std::optional<Point> proposeByModel(const Domain& domain, std::span<const Trial> trials, Random& random) {
  if (isSpent(domain, trials)) return std::nullopt;
  Frontier frontier(domain, trials);
  std::vector<Trial> ranked;
  std::ranges::copy_if(trials, std::back_inserter(ranked),
                       [](const Trial& trial) { return !std::isnan(trial.cost); });
  if (ranked.size() < randomTrials) return frontier.anywhere(random);
  std::ranges::sort(ranked, {}, &Trial::cost);
  std::vector<Point> pool = poolAround(domain, frontier, ranked, random);
  if (pool.empty()) return frontier.anywhere(random);
  while (ranked.size() > mostModelled)
    ranked.erase(ranked.begin() + mostModelled / 4 + random.below(ranked.size() - mostModelled / 4));
  return Surrogate(domain, std::move(ranked)).mostPromising(pool);
}

}  // namespace weft::runtime
