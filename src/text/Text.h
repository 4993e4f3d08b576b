#pragma once

#include <functional>
#include <string>
#include <string_view>
#include <vector>

#include "text/Range.h"

namespace weft {

/// Numbers the action that wrote some text. 0 is the user's own source.
using CauseId = std::uint32_t;

/// Where a stretch of text came from.
struct Origin {
  /// In the user's file: the byte that this one is (a copy of), or else the place where it was inserted.
  Offset offset = 0;
  CauseId cause = 0;
  /// The bytes are the user's, so `offset` advances with them. They keep their line numbers in a build.
  bool verbatim = true;
  /// Scaffolding, such as a guard's fallback, that selects don't see.
  bool hidden = false;

  bool operator==(const Origin&) const = default;
};

/// Text that knows where each of its bytes came from.
class Text {
public:
  struct Segment {
    Offset begin;
    Origin origin;
  };

  Text() = default;
  Text(std::string_view bytes, Origin origin) { append(bytes, origin); }

  void append(std::string_view bytes, Origin origin);
  void append(const Text& other, Range part);

  const std::string& str() const { return bytes_; }
  Offset size() const { return static_cast<Offset>(bytes_.size()); }
  const std::vector<Segment>& segments() const { return segments_; }
  Range rangeOf(const Segment& segment) const;
  Origin originAt(Offset offset) const;
  /// Visits each stretch of `part` that has one origin.
  void forEachPart(Range part, const std::function<void(std::string_view, Origin)>& visit) const;

private:
  std::vector<Segment>::const_iterator segmentAt(Offset offset) const;

  std::string bytes_;
  std::vector<Segment> segments_;
};

}  // namespace weft
