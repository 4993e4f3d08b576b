#include "program/Revision.h"

#include <algorithm>

namespace weft {
namespace {

std::span<const Node> nodesFrom(const Tree& tree, Offset begin) {
  const auto nodes = tree.root().descendants();
  return {std::ranges::lower_bound(nodes, begin, {}, [](const Node& node) { return node.range.begin; }),
          nodes.end()};
}

const Node* findNode(const Tree& tree, Range range, Kind kind, unsigned ordinal) {
  for (const Node& node : nodesFrom(tree, range.begin)) {
    if (node.range.begin != range.begin) break;
    if (node.range == range && node.kind == kind && ordinal-- == 0) return &node;
  }
  return nullptr;
}

const Node* firstNodeIn(const Tree& tree, Range range) {
  for (const Node& node : nodesFrom(tree, range.begin)) {
    if (node.range.begin >= range.end) break;
    if (range.contains(node.range)) return &node;
  }
  return nullptr;
}

}  // namespace

Revision::Revision(Text written) : written_(std::move(written)) {
  const size_t firstEnd = written_.str().find('\n');
  if (firstEnd != std::string::npos && firstEnd > 0 && written_.str()[firstEnd - 1] == '\r')
    lineEnd_ = "\r\n";
}

const MacroMap& Revision::macros() const {
  if (!macros_) macros_ = std::make_unique<MacroMap>(tree_->expanded);
  return *macros_;
}

const EditQueue& Revision::queue() const {
  if (!queue_) queue_ = std::make_unique<EditQueue>(macros());
  return *queue_;
}

void Revision::add(const EditPlan& plan, CauseId cause) {
  queue();
  queue_->add(plan, cause);
  rendering_.reset();
  ++editCount_;
}

const Rendering& Revision::rendering() const {
  if (!rendering_) {
    std::vector<const QueuedEdit*> all;
    for (const QueuedEdit& edit : queue().edits()) all.push_back(&edit);
    rendering_ = std::make_unique<Rendering>(written_, macros(), all, macros().whole(), lineEnd_);
  }
  return *rendering_;
}

const Text& Revision::editedText() const {
  return queue_ && !queue_->empty() ? rendering().text() : written_;
}

Text Revision::render(Range range, const EditPlan& changes, CauseId cause) const {
  std::vector<const QueuedEdit*> edits = queue().neededFor(range);
  const std::vector<QueuedEdit> own = queue().prepare(changes, cause);
  for (const QueuedEdit& edit : own) edits.push_back(&edit);
  return Rendering(written_, macros(), edits, range, lineEnd_).takeText();
}

void Revision::track(const Handle& handle) {
  if (handles_.size() == handles_.capacity()) {
    std::erase_if(handles_, [](const auto& state) { return state.expired(); });
    handles_.reserve(2 * handles_.size());
  }
  handle.state().revision = number_;
  handles_.push_back(handle.watch());
}

void Revision::adopt(std::shared_ptr<const Tree> tree) {
  auto nextMacros = handles_.empty() ? nullptr : std::make_unique<MacroMap>(tree->expanded);
  const CauseId lastCause = queue_ && !queue_->empty() ? queue_->edits().back().cause : 0;
  const auto follow = [&](const Handle::State& old) -> Handle::State {
    if (!old.mark && old.kind == Kind::File) return Handle::stateOf(*old.file, tree->root());
    const EditQueue::Fate fate = old.mark ? EditQueue::Fate{} : queue().fateOf(old.range);
    if (fate.kind == EditQueue::Fate::Kind::Removed) return {.file = old.file, .removedBy = fate.cause};
    std::optional<PlaceRange> places;
    if (tree_) places = old.mark ? rendering().findMark(old.mark) : rendering().forward(old.range);
    const std::optional<Range> range = places ? nextMacros->find(*places) : std::nullopt;
    const Node* node = nullptr;
    if (range && !old.isText) {
      if (!old.mark) node = findNode(*tree, *range, old.kind, old.ordinal);
      if (!node && (old.mark || fate.kind != EditQueue::Fate::Kind::Kept)) node = firstNodeIn(*tree, *range);
    }
    if (node) return Handle::stateOf(*old.file, *node);
    if (range && (old.isText || old.mark))
      return {.file = old.file, .range = *range, .kind = Kind::Empty, .isText = true};
    return {.file = old.file, .removedBy = lastCause};
  };
  ++number_;
  std::erase_if(handles_, [&](const std::weak_ptr<Handle::State>& watched) {
    const auto state = watched.lock();
    if (!state) return true;
    *state = follow(*state);
    state->revision = number_;
    return state->removedBy.has_value();
  });
  if (queue_ && !queue_->empty()) written_ = Text(editedText());
  rendering_.reset();
  queue_.reset();
  macros_ = std::move(nextMacros);
  tree_ = std::move(tree);
}

}  // namespace weft
