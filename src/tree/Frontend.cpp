#include "tree/Frontend.h"

#include "base/Parallel.h"

namespace weft {

std::vector<ParseResult> Frontend::parseAll(const std::vector<ParseRequest>& requests) {
  std::vector<ParseResult> results(requests.size());
  inParallel(requests.size(), [&](std::size_t index) {
    // Only the first has to carry them, since a copy for each would take memory by the square.
    results[index] = parse({requests[index].command, requests.front().overlays, requests[index].wantsTree});
  });
  return results;
}

}  // namespace weft
