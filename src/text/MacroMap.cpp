#include "text/MacroMap.h"

#include <algorithm>

namespace weft {

MacroMap::MacroMap(std::shared_ptr<const ExpandedText> expanded)
    : expanded_(std::move(expanded)), parents_(expansions().size(), -1) {
  size_t next = 0;
  addRuns(whole(), 0, next, -1);
  runs_.push_back({whole().end, runs_.back().written + (whole().end - runs_.back().expanded), true});
}

void MacroMap::addRuns(Range expanded, Offset written, size_t& next, int parent) {
  runs_.push_back({expanded.begin, written, true});
  while (next < expansions().size() && expansions()[next].expanded.begin < expanded.end) {
    const int index = static_cast<int>(next++);
    const Expansion& expansion = expansions()[index];
    parents_[index] = parent;
    runs_.push_back({expansion.expanded.begin, expansion.written.begin, false});
    for (const MacroArgument& argument : expansion.arguments) {
      addRuns(argument.expanded, argument.written.begin, next, index);
      runs_.push_back({argument.expanded.end, expansion.written.begin, false});
    }
    runs_.push_back({expansion.expanded.end, expansion.written.end, true});
  }
}

std::vector<const Expansion*> MacroMap::around(Offset offset) const {
  const auto all = expansions();
  const auto after = std::ranges::upper_bound(all, offset, {}, [](auto& one) { return one.expanded.begin; });
  std::vector<const Expansion*> found;
  for (int index = static_cast<int>(after - all.begin()) - 1; index >= 0; index = parents_[index])
    if (offset < all[index].expanded.end) found.insert(found.begin(), &all[index]);
  return found;
}

std::vector<const Expansion*> MacroMap::atEndsOf(Range range) const {
  std::vector<const Expansion*> found = around(range.begin);
  if (range.empty()) return found;
  for (const Expansion* expansion : around(range.end - 1))
    if (std::ranges::find(found, expansion) == found.end()) found.push_back(expansion);
  return found;
}

const MacroMap::Run* MacroMap::runAt(Offset offset) const {
  return &*(std::ranges::upper_bound(runs_, offset, {}, &Run::expanded) - 1);
}

Offset MacroMap::writtenOffset(Offset offset) const {
  // An argument that begins an expansion begins it for all who ask where that is.
  for (const Expansion* expansion : around(offset))
    if (expansion->expanded.begin == offset) return expansion->written.begin;
  const Run& run = *runAt(offset);
  return run.verbatim ? run.written + (offset - run.expanded) : run.written;
}

Offset MacroMap::writtenEnd(Offset end) const {
  if (end == 0) return 0;
  const std::vector<const Expansion*> holders = around(end - 1);
  for (const Expansion* expansion : holders)
    if (expansion->expanded.end == end) return expansion->written.end;
  const Run& run = *runAt(end - 1);
  return run.verbatim ? run.written + (end - run.expanded) : holders.back()->written.end;
}

const std::vector<MacroMap::Source>& MacroMap::sources() const {
  if (!sources_.empty()) return sources_;
  for (const Run* run = runs_.data(); run != &runs_.back(); ++run)
    if (const Offset size = run[1].expanded - run->expanded; run->verbatim && size > 0)
      sources_.push_back({{run->written, run->written + size}, run->expanded, nullptr});
  for (const Expansion& expansion : expansions()) {
    const Range written = expansion.written;
    sources_.push_back({{written.begin, written.begin + 1}, expansion.expanded.begin, &expansion});
    if (written.size() > 1)
      sources_.push_back({{written.end - 1, written.end}, expansion.expanded.end, &expansion});
  }
  std::ranges::sort(sources_, {}, &Source::written);
  return sources_;
}

std::optional<Offset> MacroMap::find(const Place& place, bool isEnd) const {
  const Offset byte = place.written - (isEnd && !place.inExpansion && place.written > 0);
  const auto after =
      std::ranges::upper_bound(sources(), byte, {}, [](auto& one) { return one.written.begin; });
  if (after == sources().begin() || byte >= (after - 1)->written.end) return std::nullopt;
  const Source& source = *(after - 1);
  if (!source.invocation) {
    if (place.inExpansion) return std::nullopt;
    return source.expanded + (place.written - source.written.begin);
  }
  const Expansion& expansion = *source.invocation;
  if (!place.inExpansion) return isEnd ? expansion.expanded.end : expansion.expanded.begin;
  if (place.argumentsBefore > expansion.arguments.size()) return std::nullopt;
  Offset offset = expansion.expanded.begin + place.bodyBefore;
  for (unsigned index = 0; index < place.argumentsBefore; ++index)
    offset += expansion.arguments[index].expanded.size();
  return offset;
}

std::optional<Range> MacroMap::find(const PlaceRange& places) const {
  const std::optional<Offset> begin = find(places.begin, false), end = find(places.end, true);
  if (!begin || !end) return std::nullopt;
  return Range{*begin, *end};
}

const MacroArgument* argumentHolding(const Expansion& expansion, Range range) {
  if (range == expansion.expanded || (range.empty() && !expansion.expanded.surrounds(range.begin)))
    return nullptr;
  for (const MacroArgument& argument : expansion.arguments)
    if (argument.expanded.contains(range)) return &argument;
  return nullptr;
}

Place placeInside(const Expansion& expansion, Offset offset, Offset written) {
  Place place{written, true, offset - expansion.expanded.begin, 0};
  for (const MacroArgument& argument : expansion.arguments) {
    if (argument.expanded.end > offset) break;
    place.bodyBefore -= argument.expanded.size();
    ++place.argumentsBefore;
  }
  return place;
}

}  // namespace weft
