#pragma once

#include <memory>
#include <string>
#include <string_view>
#include <variant>
#include <vector>

#include "text/Text.h"

namespace weft {

/// Names a stretch of new text, so that a handle can refer to it before it is parsed. 0 is none.
using Mark = std::uint32_t;

/// What an edit writes: new text, and text copied or moved from the same file, joined with `+`.
class Snippet {
public:
  Snippet() = default;
  Snippet(std::string text);
  Snippet(std::string_view text) : Snippet(std::string(text)) {}
  Snippet(const char* text) : Snippet(std::string(text)) {}

  /// Text from the same file that keeps its line numbers, as Program::copyOf gives it.
  static Snippet copied(Text text);
  /// The text of `range` with all edits inside it, later ones too. Handles into it follow it here.
  /// The same plan must remove or replace it where it was.
  static Snippet moved(Range range);
  /// A handle to exactly `range` goes on as a handle to `text`, although `range` is replaced.
  static Snippet standingFor(Range range, Snippet text);
  static Snippet marked(Mark mark, Snippet text);
  /// Selects don't see the nodes that begin in `text`, but for those in its `moved` and `shown` parts.
  static Snippet hidden(Snippet text);
  static Snippet shown(Snippet text);

  Snippet& operator+=(const Snippet& other);
  friend Snippet operator+(Snippet left, const Snippet& right) { return left += right; }

  struct Moved {
    Range range;
  };
  struct Group {
    enum class Kind { StandsFor, Marked, Hidden, Shown } kind;
    Range range;
    Mark mark = 0;
    std::shared_ptr<const Snippet> content;
  };
  using Piece = std::variant<std::string, std::shared_ptr<const Text>, Moved, Group>;

  const std::vector<Piece>& pieces() const { return pieces_; }
  bool empty() const { return pieces_.empty(); }
  /// Visits every piece, those inside groups too.
  void forEachPiece(const std::function<void(const Piece&)>& visit) const;
  /// The new and the copied text, without what is moved.
  std::string flatText() const;

private:
  static Snippet of(Piece piece);

  std::vector<Piece> pieces_;
};

}  // namespace weft
