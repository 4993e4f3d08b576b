#include "tree/Frontend.h"

#include "base/Parallel.h"

namespace weft {

std::vector<ParseResult> Frontend::parseAll(const std::vector<ParseRequest>& requests) {
  std::vector<ParseResult> results(requests.size());
  inParallel(requests.size(), [&](std::size_t index) { results[index] = parse(requests[index]); });
  return results;
}

}  // namespace weft
