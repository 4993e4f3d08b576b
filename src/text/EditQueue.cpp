#include "text/EditQueue.h"

#include <algorithm>
#include <set>

#include "text/MacroGate.h"

namespace weft {
namespace {

void forEachPieceOf(const Edit& edit, const std::function<void(const Snippet::Piece&)>& visit) {
  edit.before.forEachPiece(visit);
  if (edit.replacement) edit.replacement->forEachPiece(visit);
  edit.after.forEachPiece(visit);
}

bool crosses(Range a, Range b) { return a.overlaps(b) && !a.contains(b) && !b.contains(a); }

bool needsBothEnds(const Edit& edit) {
  return edit.replacement || (!edit.before.empty() && !edit.after.empty());
}

void checkExact(const std::vector<const Expansion*>& expansions, Range range) {
  for (const Expansion* expansion : expansions)
    if (!expansion->inexact.empty()) throw EditRejected(range, expansion, 0);
}

}  // namespace

std::vector<QueuedEdit> EditQueue::prepare(const EditPlan& plan, CauseId cause) const {
  std::vector<QueuedEdit> prepared;
  std::set<std::pair<Range, std::string>> tags;
  std::set<Range> moved;
  for (const Edit& edit : plan.edits()) {
    if (!edit.tag.empty() && (isQueued(edit) || !tags.emplace(edit.anchor, edit.tag).second)) continue;
    if (edit.anchor.begin > edit.anchor.end || edit.anchor.end > macros_.whole().end)
      throw std::logic_error("an edit lies outside its file");
    QueuedEdit& queued = prepared.emplace_back(QueuedEdit{edit});
    queued.cause = cause;
    queued.sequence = static_cast<unsigned>(edits_.size() + prepared.size());
    queued.opens = expansionsOpenedBy(edit, macros_);
    checkExact(queued.opens, edit.anchor);
    forEachPieceOf(edit, [&](const Snippet::Piece& piece) {
      const auto* move = std::get_if<Snippet::Moved>(&piece);
      if (!move || move->range.empty()) return;
      checkCopyable(move->range);
      if (!moved.insert(move->range).second) throw std::logic_error("a plan moves one range twice");
      queued.moves.push_back(move->range);
    });
  }
  for (QueuedEdit& edit : prepared) edit.vacates = edit.replacement && moved.contains(edit.anchor);
  return prepared;
}

void EditQueue::checkCopyable(Range range) const { checkExact(expansionsCutBy(range, macros_), range); }

void EditQueue::check(const EditPlan& plan) const {
  for (const QueuedEdit& edit : prepare(plan, 0)) checkNoConflict(edit);
}

void EditQueue::add(const EditPlan& plan, CauseId cause) {
  std::vector<QueuedEdit> prepared = prepare(plan, cause);
  for (const QueuedEdit& edit : prepared) checkNoConflict(edit);
  const size_t first = edits_.size();
  for (QueuedEdit& next : prepared) {
    const QueuedEdit& edit = edits_.emplace_back(std::move(next));
    byEnd_.emplace(edit.anchor.begin, &edit);
    if (!edit.anchor.empty()) byEnd_.emplace(edit.anchor.end, &edit);
    if (edit.replacement) addReplaced(edit);
  }
  for (size_t index = first; index < edits_.size(); ++index) addSurvivors(edits_[index]);
}

bool EditQueue::isQueued(const Edit& edit) const {
  const auto [first, last] = byEnd_.equal_range(edit.anchor.begin);
  return std::any_of(first, last, [&](const auto& entry) {
    return entry.second->anchor == edit.anchor && entry.second->tag == edit.tag;
  });
}

void EditQueue::checkNoConflict(const QueuedEdit& edit) const {
  const Fate fate = fateOf(edit.anchor);
  if (fate.kind != Fate::Kind::Kept && fate.replaced != edit.anchor)
    throw EditRejected(edit.anchor, nullptr, fate.cause);
  for (const Range move : edit.moves)
    if (const Region* region = regionHolding(move))
      for (const Cover& cover : region->covers)
        if (cover.kind == Cover::Kind::Moved && cover.range == move)
          throw EditRejected(move, nullptr, cover.cause);
  if (!needsBothEnds(edit)) return;
  for (auto entry = byEnd_.upper_bound(edit.anchor.begin);
       entry != byEnd_.end() && entry->first < edit.anchor.end; ++entry)
    if (needsBothEnds(*entry->second) && crosses(entry->second->anchor, edit.anchor))
      throw EditRejected(edit.anchor, nullptr, entry->second->cause);
}

const EditQueue::Region* EditQueue::regionHolding(Range range) const {
  const auto after = regions_.upper_bound(range.begin);
  if (after == regions_.begin()) return nullptr;
  const Region& region = std::prev(after)->second;
  return region.range.contains(range) ? &region : nullptr;
}

void EditQueue::addReplaced(const QueuedEdit& edit) {
  if (!regionHolding(edit.anchor)) {
    Region region{edit.anchor, {}};
    auto inner = regions_.lower_bound(edit.anchor.begin);
    for (; inner != regions_.end() && inner->first < edit.anchor.end; inner = regions_.erase(inner))
      region.covers.insert(region.covers.end(), inner->second.covers.begin(), inner->second.covers.end());
    regions_.emplace(edit.anchor.begin, std::move(region));
  }
  std::prev(regions_.upper_bound(edit.anchor.begin))
      ->second.covers.push_back({Cover::Kind::Replaced, edit.anchor, edit.cause});
}

void EditQueue::addSurvivors(const QueuedEdit& edit) {
  const auto add = [&](Cover::Kind kind, Range range) {
    if (regionHolding(range))
      std::prev(regions_.upper_bound(range.begin))->second.covers.push_back({kind, range, edit.cause});
  };
  for (const Range move : edit.moves) add(Cover::Kind::Moved, move);
  forEachPieceOf(edit, [&](const Snippet::Piece& piece) {
    const auto* group = std::get_if<Snippet::Group>(&piece);
    if (group && group->kind == Snippet::Group::Kind::StandsFor) add(Cover::Kind::StoodFor, group->range);
  });
}

EditQueue::Fate EditQueue::fateOf(Range range) const {
  const Region* region = regionHolding(range);
  if (!region) return {};
  // In the order in which they were made: each replacement takes the node away, unless its plan brings it
  // back.
  Fate fate;
  std::optional<Range> carrier;
  for (const Cover& cover : region->covers) {
    if (!cover.range.contains(range)) continue;
    if (cover.kind == Cover::Kind::Replaced) {
      if (range.empty() && !cover.range.surrounds(range.begin)) continue;
      const bool hasLeft = carrier && cover.range != *carrier && cover.range.contains(*carrier);
      const bool wasReplacedWithin = fate.kind != Fate::Kind::Kept && cover.range != fate.replaced &&
                                     cover.range.contains(fate.replaced);
      if (wasReplacedWithin && fate.kind == Fate::Kind::Removed) continue;
      if (!hasLeft) fate = {Fate::Kind::Removed, cover.cause, cover.range};
    } else if (cover.kind == Cover::Kind::Moved && fate.replaced.contains(cover.range)) {
      fate = {};
      carrier = cover.range;
    } else if (cover.kind == Cover::Kind::StoodFor && cover.range == range && fate.kind != Fate::Kind::Kept) {
      fate.kind = Fate::Kind::Rewritten;
    }
  }
  return fate;
}

bool EditQueue::visitInside(Range range, bool beside,
                            const std::function<bool(const QueuedEdit&)>& visit) const {
  const bool isWhole = range == macros_.whole();
  for (auto entry = byEnd_.lower_bound(range.begin); entry != byEnd_.end() && entry->first <= range.end;
       ++entry) {
    const QueuedEdit& edit = *entry->second;
    const Range anchor = edit.anchor;
    const bool seenAtItsBegin = entry->first != anchor.begin && anchor.begin >= range.begin;
    const bool counts = isWhole || (anchor == range ? beside || edit.replacement
                                                    : anchor.overlaps(range) && !anchor.contains(range));
    if (!seenAtItsBegin && counts && visit(edit)) return true;
  }
  return false;
}

bool EditQueue::anyInside(Range range, const std::function<bool(const QueuedEdit&)>& test) const {
  return visitInside(range, false, test);
}

std::vector<const QueuedEdit*> EditQueue::neededFor(Range range) const {
  std::set<const QueuedEdit*> found;
  const std::function<bool(const QueuedEdit&)> take = [&](const QueuedEdit& edit) {
    if (edit.vacates && edit.anchor == range && edit.moves.empty()) return false;
    if (found.insert(&edit).second)
      for (const Range move : edit.moves) visitInside(move, move != edit.anchor, take);
    return false;
  };
  visitInside(range, false, take);
  return {found.begin(), found.end()};
}

}  // namespace weft
