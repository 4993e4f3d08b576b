#pragma once

#include <memory>
#include <optional>
#include <vector>

#include "program/Handle.h"
#include "text/EditQueue.h"
#include "text/Rendering.h"
#include "tree/Tree.h"

namespace weft {

class DeferredEdit;

/// A file's text as it was last parsed, its tree, and the edits and handles that refer to them.
class Revision {
public:
  struct Deferred {
    Range range;
    std::shared_ptr<DeferredEdit> edit;
    CauseId cause;
    std::vector<Mark> promised;
  };

  /// A revision without edits, to go back to.
  struct Saved {
    Text written;
    std::shared_ptr<const Tree> tree;
    unsigned editCount;
    std::vector<std::pair<std::weak_ptr<Handle::State>, Handle::State>> handles;
  };

  explicit Revision(Text written);

  /// Null until the first parse.
  const Tree* tree() const { return tree_.get(); }
  const Text& written() const { return written_; }
  const MacroMap& macros() const;
  const EditQueue& queue() const;
  bool hasEdits() const { return (queue_ && !queue_->empty()) || !deferred.empty(); }
  /// Grows with each plan that is queued.
  unsigned editCount() const { return editCount_; }

  void add(const EditPlan& plan, CauseId cause);
  /// The whole file with the queued edits.
  const Text& editedText() const;
  /// The text of `range` with the queued edits inside it, and `changes`.
  Text render(Range range, const EditPlan& changes, CauseId cause) const;

  /// Keeps `handle` naming its node from one tree to the next.
  void track(const Handle& handle);
  /// Starts the next revision from `tree`, which is that of `editedText`.
  void adopt(std::shared_ptr<const Tree> tree);

  Saved save() const;
  /// Handles name what they named then. Those made since are gone, by `cause`, unless they are of the same
  /// tree.
  void restore(const Saved& saved, CauseId cause);

  std::vector<Deferred> deferred;

private:
  const Rendering& rendering() const;

  Text written_;
  std::string lineEnd_ = "\n";
  unsigned number_ = 0;
  unsigned editCount_ = 0;
  std::shared_ptr<const Tree> tree_;
  mutable std::unique_ptr<MacroMap> macros_;
  mutable std::unique_ptr<EditQueue> queue_;
  mutable std::unique_ptr<Rendering> rendering_;
  std::vector<std::weak_ptr<Handle::State>> handles_;
};

}  // namespace weft
