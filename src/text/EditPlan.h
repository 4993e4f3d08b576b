#pragma once

#include <optional>
#include <string>
#include <vector>

#include "text/Snippet.h"

namespace weft {

enum class Side { Before, After };

/// Each of the five edits comes down to this: text on either side of a range, or in its place.
struct Edit {
  Range anchor;
  Snippet before;
  Snippet after;
  std::optional<Snippet> replacement;
  /// If not empty, the edit is skipped where one with the same tag and anchor is already queued.
  std::string tag;
  CauseId cause = 0;
  /// Of edits on the same anchor, those of a higher layer lie closer to it or, at a point, come later.
  int layer = 0;
};

/// Edits to one file that are applied together or not at all.
///
/// Every edit is anchored to a range, usually a node's, and that decides the order where several meet:
/// text stays inside every larger range, and on the same range a later edit lies closer to it. So
/// `wrap(s, "{", "}")` and then `insert(s, Side::After, "x;")` give `{s x;}`. An empty range is a point
/// between what ends there and what begins there; edits to it come out in the order in which they were made.
class EditPlan {
public:
  EditPlan& insert(Range anchor, Side side, Snippet text);
  /// Edits inside `range` are dropped, and handles into it are gone. Text inserted beside it stays.
  EditPlan& replace(Range range, Snippet text);
  EditPlan& remove(Range range);
  EditPlan& wrap(Range range, Snippet prefix, Snippet suffix, std::string tag = {});
  EditPlan& move(Range range, Range anchor, Side side);

  EditPlan& add(Edit edit) { return edits_.push_back(std::move(edit)), *this; }
  EditPlan& operator+=(const EditPlan& other);

  const std::vector<Edit>& edits() const { return edits_; }

private:
  std::vector<Edit> edits_;
};

}  // namespace weft
