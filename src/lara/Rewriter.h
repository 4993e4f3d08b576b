#pragma once

#include <string>
#include <string_view>
#include <vector>

#include "lara/SourceMap.h"

namespace weft::lara {

/// Collects changes to a text, in any order, and makes them without moving any line.
class Rewriter {
public:
  explicit Rewriter(std::string_view source) : source_(source) {}

  /// The line ends of the replaced bytes are kept, after `text`. Replacements don't overlap.
  void replace(size_t begin, size_t end, std::string text);
  /// Opens something around what starts at `offset`. What is opened later lies outside.
  void open(size_t offset, std::string text);
  /// Closes something around what ends at `offset`. What is closed later lies outside.
  void close(size_t offset, std::string text);

  size_t changeCount() const { return changes_.size(); }
  /// Takes back the changes made since there were that many.
  void undoFrom(size_t count) { changes_.resize(count); }

  std::string finish(SourceMap& map);

private:
  /// The order of changes at one offset.
  enum class Phase { Close, Open, Replace };
  struct Change {
    size_t begin;
    Phase phase;
    std::ptrdiff_t order;
    size_t end;
    std::string text;
  };

  std::string_view source_;
  std::vector<Change> changes_;
};

}  // namespace weft::lara
