#include "text/Text.h"

#include <algorithm>

namespace weft {
namespace {

Origin advanced(Origin origin, Offset distance) {
  if (origin.verbatim) origin.offset += distance;
  return origin;
}

}  // namespace

void Text::append(std::string_view bytes, Origin origin) {
  if (bytes.empty()) return;
  if (segments_.empty() || advanced(segments_.back().origin, size() - segments_.back().begin) != origin)
    segments_.push_back({size(), origin});
  bytes_ += bytes;
}

void Text::append(const Text& other, Range part) {
  other.forEachPart(part, [&](std::string_view bytes, Origin origin) { append(bytes, origin); });
}

void Text::forEachPart(Range part, const std::function<void(std::string_view, Origin)>& visit) const {
  if (part.empty()) return;
  for (auto segment = segmentAt(part.begin); segment != segments_.end() && segment->begin < part.end;
       ++segment) {
    const Offset begin = std::max(segment->begin, part.begin);
    const Offset end = std::min(rangeOf(*segment).end, part.end);
    visit(std::string_view(bytes_).substr(begin, end - begin),
          advanced(segment->origin, begin - segment->begin));
  }
}

Range Text::rangeOf(const Segment& segment) const {
  return {segment.begin, &segment == &segments_.back() ? size() : (&segment + 1)->begin};
}

Origin Text::originAt(Offset offset) const {
  if (segments_.empty()) return {};
  const auto segment = segmentAt(offset);
  return advanced(segment->origin, offset - segment->begin);
}

std::vector<Text::Segment>::const_iterator Text::segmentAt(Offset offset) const {
  return std::ranges::upper_bound(segments_, offset, {}, &Segment::begin) - 1;
}

}  // namespace weft
