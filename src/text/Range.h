#pragma once

#include <compare>
#include <cstdint>

namespace weft {

using Offset = std::uint32_t;

/// The bytes from `begin` up to, and without, `end`.
struct Range {
  Offset begin = 0;
  Offset end = 0;

  Offset size() const { return end - begin; }
  bool empty() const { return begin == end; }
  bool contains(Range other) const { return begin <= other.begin && other.end <= end; }
  bool overlaps(Range other) const { return begin < other.end && other.begin < end; }
  bool surrounds(Offset offset) const { return begin < offset && offset < end; }

  auto operator<=>(const Range&) const = default;
};

}  // namespace weft
