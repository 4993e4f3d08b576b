#pragma once

#include <memory>
#include <optional>
#include <span>
#include <vector>

#include "text/ExpandedText.h"

namespace weft {

/// A position of expanded text, told in terms of the written text so that it can be found in another parse.
struct Place {
  Offset written = 0;
  /// The position lies inside the expansion of the invocation that is written there...
  bool inExpansion = false;
  /// ...after this much of the macro's own text, and this many arguments.
  Offset bodyBefore = 0;
  unsigned argumentsBefore = 0;
};

struct PlaceRange {
  Place begin;
  Place end;
};

/// Relates a file's expanded text to its written text.
class MacroMap {
public:
  /// A stretch of the expanded text, up to the next run.
  struct Run {
    Offset expanded;
    /// Where the same bytes are written or, for a macro's own text, its invocation.
    Offset written;
    bool verbatim;
  };

  explicit MacroMap(std::shared_ptr<const ExpandedText> expanded);

  const std::string& text() const { return expanded_->text; }
  Range whole() const { return {0, static_cast<Offset>(text().size())}; }
  std::span<const Expansion> expansions() const { return expanded_->expansions; }
  /// The expansions that hold the byte at `offset`, from the outermost in.
  std::vector<const Expansion*> around(Offset offset) const;
  /// The expansions that hold the first or the last byte of `range`.
  std::vector<const Expansion*> atEndsOf(Range range) const;

  /// The run that holds `offset`. One always follows it, but for the end of the text.
  const Run* runAt(Offset offset) const;
  /// Where the byte at `offset` is written; for a macro's own text, where its invocation begins.
  Offset writtenOffset(Offset offset) const;
  /// The same for the end of a range; for a macro's own text, where its invocation ends.
  Offset writtenEnd(Offset end) const;
  std::optional<Range> find(const PlaceRange& places) const;

private:
  void addRuns(Range expanded, Offset written, size_t& next, int parent);
  std::optional<Offset> find(const Place& place, bool isEnd) const;

  std::shared_ptr<const ExpandedText> expanded_;
  std::vector<int> parents_;
  std::vector<Run> runs_;
  /// What each stretch of the written text became, in written order. Built on first use.
  struct Source {
    Range written;
    Offset expanded;
    const Expansion* invocation;
  };
  const std::vector<Source>& sources() const;
  mutable std::vector<Source> sources_;
};

/// The kept argument of `expansion` that `range` belongs to. A range that is all of the expansion, or a point
/// at one of its ends, belongs to the text around it.
const MacroArgument* argumentHolding(const Expansion& expansion, Range range);

/// `offset`, which lies in `expansion`, given that the invocation is now written at `written`.
Place placeInside(const Expansion& expansion, Offset offset, Offset written);

}  // namespace weft
