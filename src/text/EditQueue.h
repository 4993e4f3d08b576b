#pragma once

#include <deque>
#include <exception>
#include <functional>
#include <map>
#include <optional>
#include <vector>

#include "text/EditPlan.h"
#include "text/MacroMap.h"

namespace weft {

struct QueuedEdit : Edit {
  unsigned sequence = 0;
  /// It replaces a range that its plan moves, so it doesn't apply to the moved text.
  bool vacates = false;
  std::vector<Range> moves;
  std::vector<const Expansion*> opens;
};

/// Why a plan can't be queued.
struct EditRejected : std::exception {
  EditRejected(Range range, const Expansion* inexact, CauseId earlier)
      : range(range), inexact(inexact), earlier(earlier) {}
  Range range;
  /// The invocation that would have to be expanded, or else...
  const Expansion* inexact;
  /// ...the action whose edit is in the way.
  CauseId earlier;
};

/// The edits that wait to be made to one revision.
class EditQueue {
public:
  /// What the queued edits do to the node at some range.
  struct Fate {
    enum class Kind { Kept, Rewritten, Removed } kind = Kind::Kept;
    CauseId cause = 0;
    /// The replaced range that holds the node, unless it is kept.
    Range replaced;
  };

  explicit EditQueue(const MacroMap& macros) : macros_(macros) {}

  /// Queues all of the plan or, throwing EditRejected, none.
  void add(const EditPlan& plan, CauseId cause);
  /// Throws what `add` would.
  void check(const EditPlan& plan) const;
  /// The plan's edits as they would be queued, after those that are.
  std::vector<QueuedEdit> prepare(const EditPlan& plan, CauseId cause) const;
  /// Throws EditRejected if the text of `range` can't stand by itself.
  void checkCopyable(Range range) const;

  bool empty() const { return edits_.empty(); }
  const std::deque<QueuedEdit>& edits() const { return edits_; }
  /// Whether one that changes the text of `range` meets `test`. The whole file's text includes what is
  /// inserted at its ends.
  bool anyInside(Range range, const std::function<bool(const QueuedEdit&)>& test) const;
  /// Those inside `range`, and those inside the text that they move there.
  std::vector<const QueuedEdit*> neededFor(Range range) const;
  Fate fateOf(Range range) const;

private:
  struct Cover {
    enum class Kind { Replaced, Moved, StoodFor } kind;
    Range range;
    CauseId cause;
  };
  /// An outermost replaced range, and all that is replaced, moved or stood for within it.
  struct Region {
    Range range;
    std::vector<Cover> covers;
  };

  bool visitInside(Range range, bool beside, const std::function<bool(const QueuedEdit&)>& visit) const;
  bool isQueued(const Edit& edit) const;
  void checkNoConflict(const QueuedEdit& edit) const;
  const Region* regionHolding(Range range) const;
  void addReplaced(const QueuedEdit& edit);
  void addSurvivors(const QueuedEdit& edit);

  const MacroMap& macros_;
  std::deque<QueuedEdit> edits_;
  /// By both ends of the anchor.
  std::multimap<Offset, const QueuedEdit*> byEnd_;
  std::map<Offset, Region> regions_;
};

}  // namespace weft
