#include "lara/Rewriter.h"

#include <algorithm>
#include <stdexcept>
#include <tuple>

#include "lara/Lexer.h"

namespace weft::lara {

void Rewriter::replace(size_t begin, size_t end, std::string text) {
  changes_.push_back({begin, Phase::Replace, std::ssize(changes_), end, std::move(text)});
}

void Rewriter::open(size_t offset, std::string text) {
  changes_.push_back({offset, Phase::Open, -std::ssize(changes_), offset, std::move(text)});
}

void Rewriter::close(size_t offset, std::string text) {
  changes_.push_back({offset, Phase::Close, std::ssize(changes_), offset, std::move(text)});
}

std::string Rewriter::finish(SourceMap& map) {
  std::ranges::sort(changes_, {},
                    [](const Change& each) { return std::tuple(each.begin, each.phase, each.order); });
  std::string result;
  size_t copied = 0;
  const auto copyUpTo = [&](size_t end) {
    if (end < copied) throw std::logic_error("changes to a strategy overlap");
    map.add(result.size(), copied, true);
    result += source_.substr(copied, end - copied);
  };
  for (const Change& change : changes_) {
    copyUpTo(change.begin);
    map.add(result.size(), change.begin, false);
    result += change.text;
    for (size_t at = change.begin; at < change.end; ++at)
      if (endsLine(source_, at)) result += result.ends_with('\r') ? " \n" : "\n";
    copied = change.end;
    // Or the two would read as one line end.
    if (result.ends_with('\r') && change.end > change.begin) result += ' ';
  }
  copyUpTo(source_.size());
  map.finish(result);
  return result;
}

}  // namespace weft::lara
