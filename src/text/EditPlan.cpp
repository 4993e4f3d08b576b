#include "text/EditPlan.h"

namespace weft {

EditPlan& EditPlan::insert(Range anchor, Side side, Snippet text) {
  return side == Side::Before ? wrap(anchor, std::move(text), {}) : wrap(anchor, {}, std::move(text));
}

EditPlan& EditPlan::replace(Range range, Snippet text) {
  if (range.empty()) return insert(range, Side::Before, std::move(text));
  edits_.push_back({.anchor = range, .replacement = std::move(text)});
  return *this;
}

EditPlan& EditPlan::remove(Range range) { return replace(range, {}); }

EditPlan& EditPlan::wrap(Range range, Snippet prefix, Snippet suffix, std::string tag) {
  edits_.push_back(
      {.anchor = range, .before = std::move(prefix), .after = std::move(suffix), .tag = std::move(tag)});
  return *this;
}

EditPlan& EditPlan::move(Range range, Range anchor, Side side) {
  return remove(range).insert(anchor, side, Snippet::moved(range));
}

EditPlan& EditPlan::operator+=(const EditPlan& other) {
  edits_.insert(edits_.end(), other.edits_.begin(), other.edits_.end());
  return *this;
}

}  // namespace weft
