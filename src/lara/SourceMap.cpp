#include "lara/SourceMap.h"

#include <algorithm>

#include "lara/Lexer.h"

namespace weft::lara {
namespace {

std::vector<size_t> lineStartsOf(std::string_view text) {
  std::vector<size_t> starts = {0};
  for (size_t at = 0; at < text.size(); ++at)
    if (text[at] <= '\r' && endsLine(text, at)) starts.push_back(at + 1);
  return starts;
}

}  // namespace

SourceMap::SourceMap(std::string file, std::string_view source)
    : file_(std::move(file)), source_(source), lineStarts_(lineStartsOf(source)) {}

void SourceMap::finish(std::string_view translation) { translatedLineStarts_ = lineStartsOf(translation); }

size_t SourceMap::translatedLineStart(unsigned line) const {
  return translatedLineStarts_[std::clamp<size_t>(line, 1, translatedLineStarts_.size()) - 1];
}

void SourceMap::add(size_t translated, size_t source, bool isCopy) {
  stretches_.push_back({translated, source, isCopy});
}

Location SourceMap::locationOf(size_t sourceOffset, size_t length) const {
  const auto next = std::ranges::upper_bound(lineStarts_, sourceOffset);
  return {file_, static_cast<unsigned>(next - lineStarts_.begin()),
          static_cast<unsigned>(sourceOffset - next[-1] + 1), static_cast<unsigned>(length)};
}

Location SourceMap::originOf(size_t offset) const {
  const auto next = std::ranges::upper_bound(stretches_, offset, {}, &Stretch::translated);
  if (next == stretches_.begin()) return locationOf(0);
  const Stretch& stretch = next[-1];
  size_t begin =
      std::min(stretch.source + (stretch.isCopy ? offset - stretch.translated : 0), source_.size());
  // The engine blames a member's dot.
  if (begin + 1 < source_.size() && source_[begin] == '.') ++begin;
  size_t end = begin;
  while (begin > 0 && isWordByte(source_[begin - 1])) --begin;
  while (end < source_.size() && isWordByte(source_[end])) ++end;
  return locationOf(begin, end - begin);
}

}  // namespace weft::lara
