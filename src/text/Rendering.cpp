#include "text/Rendering.h"

#include <algorithm>
#include <cctype>
#include <tuple>
#include <utility>

namespace weft {
namespace {

/// Whether two tokens that meet with these bytes might be read as one.
bool mightJoin(char left, char right) {
  const auto isWord = [](char byte) {
    return std::isalnum(static_cast<unsigned char>(byte)) ||
           std::string_view("_.\"'").find(byte) != std::string_view::npos || (byte & 0x80);
  };
  const auto isOperator = [](char byte) {
    return std::string_view("+-*/%&|^<>=!:").find(byte) != std::string_view::npos;
  };
  return (isWord(left) && isWord(right)) || (isOperator(left) && isOperator(right));
}

PlaceRange placesOf(Range written) { return {{written.begin}, {written.end}}; }

}  // namespace

Rendering::Rendering(const Text& written, const MacroMap& macros, const std::vector<const QueuedEdit*>& edits,
                     Range range, std::string_view lineEnd)
    : written_(written), macros_(macros), lineEnd_(lineEnd) {
  for (const QueuedEdit* edit : edits) addEvents(*edit);
  std::ranges::sort(events_, {}, [](const Event& event) {
    const QueuedEdit& edit = *event.edit;
    const std::int64_t otherEnd = event.phase == Phase::Close ? edit.anchor.begin : edit.anchor.end;
    // Of several replacements the latest comes first, and so is the one written.
    const bool laterFirst = event.phase == Phase::Close || edit.replacement;
    const std::int64_t sequence = edit.sequence;
    return std::tuple(event.offset, event.phase, -otherEnd, edit.replacement.has_value(), !edit.vacates,
                      laterFirst ? -edit.layer : edit.layer, laterFirst ? -sequence : sequence);
  });
  for (const Event& event : events_)
    if (event.edit->replacement) replacementsByEnd_.emplace(event.edit->anchor.end, &event);
  walk({range, true, true, false});
  std::ranges::sort(spans_, {}, &Span::expanded);
  std::ranges::sort(folded_);
}

void Rendering::addEvents(const QueuedEdit& edit) {
  const Range anchor = edit.anchor;
  if (anchor.empty()) {
    events_.push_back({anchor.begin, Phase::Point, &edit});
  } else {
    if (edit.replacement || !edit.before.empty()) events_.push_back({anchor.begin, Phase::Open, &edit});
    if (!edit.after.empty()) events_.push_back({anchor.end, Phase::Close, &edit});
  }
  opened_.insert(edit.opens.begin(), edit.opens.end());
  for (const Range move : edit.moves)
    if (move != anchor) carried_.insert(move);
}

size_t Rendering::firstEventAt(Offset offset) const {
  return std::ranges::lower_bound(events_, offset, {}, &Event::offset) - events_.begin();
}

bool Rendering::belongsTo(const Event& event, const Walk& walk) const {
  const QueuedEdit& edit = *event.edit;
  if (event.output) return false;
  if (edit.anchor == walk.range && walk.isMove) return edit.replacement ? !edit.vacates : walk.withBeside;
  if (!edit.replacement && carried_.contains(edit.anchor)) return false;
  if (edit.anchor == walk.range) return walk.withBeside;
  if (walk.range.surrounds(event.offset)) return true;
  return edit.anchor.empty() ? walk.withEnds : walk.range.contains(edit.anchor);
}

const Expansion* Rendering::nextFolded(Offset from, Offset upTo, Range within) const {
  const auto all = macros_.expansions();
  auto next = std::ranges::lower_bound(all, from, {}, [](auto& one) { return one.expanded.begin; });
  for (; next != all.end() && next->expanded.begin <= upTo; ++next) {
    // One that is being written shares its range with an argument that is all of its text.
    const bool isBeingWritten = std::ranges::find(writing_, &*next) != writing_.end();
    if (within.contains(next->expanded) && !opened_.contains(&*next) && !isBeingWritten) return &*next;
  }
  return nullptr;
}

void Rendering::walk(const Walk& walk) {
  Offset at = walk.range.begin;
  size_t next = firstEventAt(at);
  // The text that was last skipped: events inside it are not written.
  Range skipped{at, at};
  while (true) {
    for (; next < events_.size() && events_[next].offset <= walk.range.end; ++next) {
      const Event& event = events_[next];
      const Range anchor = event.edit->anchor;
      const bool wasSkipped =
          event.offset < at || (!anchor.empty() && anchor != skipped && skipped.contains(anchor));
      if (!wasSkipped && belongsTo(event, walk)) break;
    }
    Event* event = next < events_.size() && events_[next].offset <= walk.range.end ? &events_[next] : nullptr;
    const Offset stop = event ? event->offset : walk.range.end;
    const Expansion* folded = nextFolded(at, stop, walk.range);
    if (folded && event && folded->expanded.begin == stop && !argumentHolding(*folded, event->edit->anchor))
      folded = nullptr;
    if (folded) {
      writeExpanded({at, folded->expanded.begin});
      writeFolded(*folded);
      at = folded->expanded.end;
      continue;
    }
    writeExpanded({at, stop});
    if (!event) return;
    at = stop;
    writeEvent(*event);
    if (event->edit->replacement) {
      skipped = event->edit->anchor;
      at = skipped.end;
    }
  }
}

void Rendering::writeEvent(Event& event) {
  const QueuedEdit& edit = *event.edit;
  const Offset place = event.phase == Phase::Close ? macros_.writtenEnd(event.offset) - 1
                                                   : macros_.writtenOffset(event.offset);
  const Origin origin{written_.originAt(place).offset, edit.cause, false};
  // New text must not run into the name of a macro.
  if (!folded_.empty() && folded_.back().second.end == out_.size() && event.phase != Phase::Close) {
    const std::string text = edit.replacement.value_or(edit.before).flatText();
    if (!text.empty() && mightJoin(out_.str().back(), text.front())) out_.append(" ", origin);
  }
  const Offset begin = out_.size();
  event.output = Range{};
  event.carrier = carrier_;
  if (event.phase != Phase::Close) writeSnippet(edit.replacement ? *edit.replacement : edit.before, origin);
  if (event.phase != Phase::Open) writeSnippet(edit.after, origin);
  event.output = Range{begin, out_.size()};
}

void Rendering::writeFolded(const Expansion& expansion) {
  std::vector<MacroArgument> arguments = expansion.arguments;
  std::ranges::sort(arguments, {}, &MacroArgument::written);
  const Offset begin = out_.size();
  Offset at = expansion.written.begin;
  writing_.push_back(&expansion);
  for (const MacroArgument& argument : arguments) {
    out_.append(written_, {at, argument.written.begin});
    const bool isAll = argument.expanded == expansion.expanded;
    const bool hasEnds = argument.expanded.begin != expansion.expanded.begin &&
                         argument.expanded.end != expansion.expanded.end;
    walk({argument.expanded, !isAll, hasEnds, false});
    at = argument.written.end;
  }
  writing_.pop_back();
  out_.append(written_, {at, expansion.written.end});
  folded_.emplace_back(&expansion, Range{begin, out_.size()});
}

void Rendering::writeExpanded(Range range) {
  const std::string_view text = macros_.text();
  for (Offset at = range.begin; at < range.end;) {
    const MacroMap::Run* run = macros_.runAt(at);
    const Range part{at, std::min(run[1].expanded, range.end)};
    Origin origin = written_.originAt(run->written);
    origin.verbatim = false;
    if (at == run->expanded && at > range.begin && mightJoin(out_.str().back(), text[at]))
      out_.append(" ", origin);
    spans_.push_back({part, out_.size()});
    const Offset from = run->written + (at - run->expanded);
    if (run->verbatim)
      out_.append(written_, {from, from + part.size()});
    else
      out_.append(text.substr(at, part.size()), origin);
    at = part.end;
  }
}

void Rendering::writeSnippet(const Snippet& snippet, Origin origin) {
  for (const Snippet::Piece& piece : snippet.pieces()) {
    if (const auto* text = std::get_if<std::string>(&piece)) {
      writeNew(*text, origin);
    } else if (const auto* copy = std::get_if<std::shared_ptr<const Text>>(&piece)) {
      (*copy)->forEachPart({0, (*copy)->size()}, [&](std::string_view bytes, Origin from) {
        out_.append(bytes, {from.offset, from.cause ? from.cause : origin.cause, from.verbatim,
                            from.hidden || origin.hidden});
      });
    } else if (const auto* move = std::get_if<Snippet::Moved>(&piece)) {
      const std::optional<Range> outer = std::exchange(carrier_, move->range);
      walk({move->range, carried_.contains(move->range), false, true});
      carrier_ = outer;
    } else {
      writeGroup(std::get<Snippet::Group>(piece), origin);
    }
  }
}

void Rendering::writeGroup(const Snippet::Group& group, Origin origin) {
  using Kind = Snippet::Group::Kind;
  if (group.kind == Kind::Hidden || group.kind == Kind::Shown) origin.hidden = group.kind == Kind::Hidden;
  // What stands for a node is found on that node's line.
  if (group.kind == Kind::StandsFor)
    origin.offset = written_.originAt(macros_.writtenOffset(group.range.begin)).offset;
  const Offset begin = out_.size();
  writeSnippet(*group.content, origin);
  Range content{begin, out_.size()};
  const auto isSpace = [&](Offset at) { return std::isspace(static_cast<unsigned char>(out_.str()[at])); };
  while (!content.empty() && isSpace(content.begin)) ++content.begin;
  while (!content.empty() && isSpace(content.end - 1)) --content.end;
  if (group.kind == Kind::StandsFor) standIns_.emplace(group.range, content);
  if (group.kind == Kind::Marked) marks_.emplace(group.mark, content);
}

void Rendering::writeNew(std::string_view text, Origin origin) {
  for (size_t end = 0; lineEnd_ != "\n" && (end = text.find('\n')) != std::string_view::npos;
       text.remove_prefix(end + 1)) {
    out_.append(text.substr(0, end > 0 && text[end - 1] == '\r' ? end - 1 : end), origin);
    out_.append(lineEnd_, origin);
  }
  out_.append(text, origin);
}

std::optional<PlaceRange> Rendering::findMark(Mark mark) const {
  const auto found = marks_.find(mark);
  if (found == marks_.end()) return std::nullopt;
  return placesOf(found->second);
}

std::optional<PlaceRange> Rendering::forward(Range range) const {
  if (const auto standIn = standIns_.find(range); standIn != standIns_.end())
    return placesOf(standIn->second);
  const std::optional<Place> begin = forwardEnd(range, Side::Before), end = forwardEnd(range, Side::After);
  if (!begin || !end) return std::nullopt;
  return PlaceRange{*begin, *end};
}

std::optional<Place> Rendering::forwardEnd(Range range, Side side) const {
  const bool isBegin = side == Side::Before;
  const Offset offset = isBegin ? range.begin : range.end, byte = isBegin ? offset : offset - 1;
  const Expansion* invocation = nullptr;
  std::optional<Place> place;
  for (const Expansion* expansion : macros_.around(byte)) {
    const auto folded = std::ranges::lower_bound(folded_, expansion, {}, [](auto& one) { return one.first; });
    if (folded == folded_.end() || folded->first != expansion || argumentHolding(*expansion, range)) continue;
    if (expansion->expanded.surrounds(offset)) return placeInside(*expansion, offset, folded->second.begin);
    invocation = expansion;
    place = Place{isBegin ? folded->second.begin : folded->second.end};
    break;
  }
  // Edits to a part at this end of the node belong to the node. The outermost of them decides.
  const Event* outermost = nullptr;
  for (const Event* event : eventsAtEnd(offset, side)) {
    const Range anchor = event->edit->anchor;
    const bool hasLeft = event->carrier && *event->carrier != range && range.contains(*event->carrier);
    if (!event->output || anchor == range || !range.contains(anchor) || hasLeft) continue;
    if (invocation && argumentHolding(*invocation, anchor)) continue;
    if (!outermost || (isBegin ? event->output->begin < outermost->output->begin
                               : event->output->end > outermost->output->end))
      outermost = event;
  }
  if (outermost) return Place{isBegin ? outermost->output->begin : outermost->output->end};
  if (place) return place;
  const auto after =
      std::ranges::upper_bound(spans_, byte, {}, [](auto& span) { return span.expanded.begin; });
  if (after == spans_.begin() || byte >= (after - 1)->expanded.end) return std::nullopt;
  return Place{(after - 1)->output + (offset - (after - 1)->expanded.begin)};
}

std::vector<const Rendering::Event*> Rendering::eventsAtEnd(Offset offset, Side side) const {
  std::vector<const Event*> found;
  for (size_t index = firstEventAt(offset); index < events_.size() && events_[index].offset == offset;
       ++index)
    if (events_[index].phase == (side == Side::Before ? Phase::Open : Phase::Close))
      found.push_back(&events_[index]);
  if (side == Side::After)
    for (auto [entry, last] = replacementsByEnd_.equal_range(offset); entry != last; ++entry)
      found.push_back(entry->second);
  return found;
}

}  // namespace weft
