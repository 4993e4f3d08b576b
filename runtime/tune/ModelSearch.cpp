#include "tune/Search.h"

namespace weft::runtime {

std::optional<Point> proposeByModel(const Domain& domain, std::span<const Trial> trials, Random& random) {
  if (trials.size() >= 100) return std::nullopt;
  return Frontier(domain, trials).anywhere(random);
}

}  // namespace weft::runtime
