#pragma once

#include <memory>

#include "text/Snippet.h"
#include "tree/Node.h"

namespace weft {

class SourceFile;

/// Names a node across edits and parses. Copies share their state, so each is forwarded once.
class Handle {
public:
  struct State {
    SourceFile* file = nullptr;
    unsigned revision = 0;
    Range range;
    Kind kind = Kind::File;
    /// Tells apart nested nodes of one kind and range.
    unsigned ordinal = 0;
    /// Set until the marked text has been parsed; then the fields above name its first outermost node.
    Mark mark = 0;
    /// The node in `revision`.
    const Node* node = nullptr;
    /// It names a stretch of text, such as a comment, and no node.
    bool isText = false;
    /// The action that removed the node.
    std::optional<CauseId> removedBy;
  };

  static State stateOf(SourceFile& file, const Node& node);

  Handle() = default;
  explicit Handle(State state) : state_(std::make_shared<State>(state)) {}

  explicit operator bool() const { return state_ != nullptr; }
  SourceFile& file() const { return *state_->file; }
  State& state() const { return *state_; }
  std::weak_ptr<State> watch() const { return state_; }

private:
  std::shared_ptr<State> state_;
};

}  // namespace weft
