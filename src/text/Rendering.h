#pragma once

#include <map>
#include <optional>
#include <set>
#include <vector>

#include "text/EditQueue.h"
#include "text/MacroMap.h"
#include "text/Text.h"

namespace weft {

/// The text that edits make of a revision, and where each old range has gone in it.
///
/// The expanded text is walked from left to right. Each edit is an event at either end of its anchor; events
/// at one offset close ranges from the inside out, then fill the point, then open ranges from the outside in.
/// An invocation that no edit has opened is written as the user wrote it, with its kept arguments walked in
/// turn.
class Rendering {
public:
  /// Renders `range` with all of `edits`, which must lie inside it or in text that they move.
  Rendering(const Text& written, const MacroMap& macros, const std::vector<const QueuedEdit*>& edits,
            Range range, std::string_view lineEnd);

  Rendering(const Rendering&) = delete;
  Rendering& operator=(const Rendering&) = delete;

  const Text& text() const { return out_; }
  Text takeText() && { return std::move(out_); }
  /// Where the node at `range` is now, with the edits inside it; nothing if it is gone.
  std::optional<PlaceRange> forward(Range range) const;
  std::optional<PlaceRange> findMark(Mark mark) const;

private:
  enum class Phase : std::uint8_t { Close, Point, Open };
  struct Event {
    Offset offset;
    Phase phase;
    const QueuedEdit* edit;
    /// What it wrote.
    std::optional<Range> output;
    /// The moved range whose text it was written in, if any.
    std::optional<Range> carrier;
  };
  /// A stretch of the expanded text that was written out.
  struct Span {
    Range expanded;
    Offset output;
  };
  /// A range that is being walked.
  struct Walk {
    Range range;
    /// Edits anchored on exactly this range are written with it.
    bool withBeside;
    /// So are those at its two end points.
    bool withEnds;
    bool isMove;
  };

  void addEvents(const QueuedEdit& edit);
  size_t firstEventAt(Offset offset) const;
  bool belongsTo(const Event& event, const Walk& walk) const;
  const Expansion* nextFolded(Offset from, Offset upTo, Range within) const;
  void walk(const Walk& walk);
  void writeEvent(Event& event);
  void writeFolded(const Expansion& expansion);
  void writeExpanded(Range range);
  void writeSnippet(const Snippet& snippet, Origin origin);
  void writeGroup(const Snippet::Group& group, Origin origin);
  void writeNew(std::string_view text, Origin origin);
  std::optional<Place> forwardEnd(Range range, Side side) const;
  std::vector<const Event*> eventsAtEnd(Offset offset, Side side) const;

  const Text& written_;
  const MacroMap& macros_;
  std::string_view lineEnd_;
  std::vector<Event> events_;
  std::multimap<Offset, const Event*> replacementsByEnd_;
  std::set<const Expansion*> opened_;
  std::vector<const Expansion*> writing_;
  /// Moved ranges that take along what is inserted beside them.
  std::set<Range> carried_;
  std::optional<Range> carrier_;
  Text out_;
  std::vector<Span> spans_;
  std::vector<std::pair<const Expansion*, Range>> folded_;
  std::map<Range, Range> standIns_;
  std::map<Mark, Range> marks_;
};

}  // namespace weft
