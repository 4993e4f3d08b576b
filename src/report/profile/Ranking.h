#pragma once

#include <algorithm>
#include <functional>
#include <vector>

namespace weft::report {

/// Equals keep their order. Clang 19 warns of libstdc++ 12's own std::stable_sort.
template <class Element, class Size>
void putLargestFirst(std::vector<Element>& elements, const Size& sizeOf) {
  std::vector<std::pair<double, size_t>> order;
  order.reserve(elements.size());
  for (const Element& element : elements)
    order.emplace_back(-1.0 * std::invoke(sizeOf, element), order.size());
  std::sort(order.begin(), order.end());
  std::vector<Element> sorted;
  sorted.reserve(elements.size());
  for (const auto& [size, place] : order) sorted.push_back(std::move(elements[place]));
  elements = std::move(sorted);
}

}  // namespace weft::report
