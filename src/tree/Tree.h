#pragma once

#include <deque>
#include <memory>
#include <string>
#include <unordered_set>
#include <vector>

#include "text/ExpandedText.h"
#include "text/Lines.h"
#include "tree/Node.h"

namespace weft {

enum class Language : std::uint8_t { C, Cpp, Java };

/// Text between tokens that matters to strategies or to edits.
struct Trivia {
  enum class Kind : std::uint8_t {
    Comment,
    Pragma,
    Include,
    /// #if, #ifdef or #ifndef; then #elif or #else; then #endif. Those inside skipped text are left out.
    If,
    Else,
    EndIf,
    /// Text that a conditional leaves out.
    Skipped,
    /// #define, #undef and the rest.
    OtherDirective,
  };
  Kind kind;
  /// In the expanded text, without the line's end.
  Range range;
};

/// What the trees of one parse share.
struct Universe {
  Language language = Language::C;
  /// The standard's year, 1989 to 2023; or Java's release.
  unsigned standard = 0;
  std::deque<Type> types;
  std::deque<Symbol> symbols;
  /// Owns the nodes' `text`.
  std::unordered_set<std::string> strings;
  /// Every identifier that the parse met, macros and system headers included, so that new names avoid them.
  std::unordered_set<std::string> identifiers;
  std::unordered_set<std::string> macros;
};

/// The syntax of one revision of one file, the same for every language. Immutable.
class Tree {
public:
  Tree() = default;
  Tree(const Tree&) = delete;
  Tree& operator=(const Tree&) = delete;

  const Node& root() const { return nodes.front(); }
  /// The expanded text of a range, without queued edits. For the text as written, ask the Program.
  std::string_view textOf(Range range) const {
    return std::string_view(expanded->text).substr(range.begin, range.size());
  }

  /// Absolute, with links resolved.
  std::string path;
  /// Java's; empty if it declares none.
  std::string package;
  std::shared_ptr<const ExpandedText> expanded;
  std::shared_ptr<const Universe> universe;
  /// In preorder; a child's range lies within its parent's, and those of siblings ascend.
  std::vector<Node> nodes;
  /// In the order of the text.
  std::vector<Trivia> trivia;
  std::vector<LineMark> lineMarks;
};

inline bool isJava(const Tree& tree) { return tree.universe->language == Language::Java; }
inline bool isJava(const Node& node) { return isJava(*node.tree); }

}  // namespace weft
