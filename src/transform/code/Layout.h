#pragma once

#include <span>

#include "program/Program.h"
#include "transform/code/Code.h"

/// Where text may stand around a node, and how to indent it like its neighbours.
namespace weft {

/// Of several edits on one range, the higher layer lies closer, whichever was made first.
namespace layer {
constexpr int braces = -2'000'000'000;
/// The start and end of a body that has no braces. Less the code's mark, since the later lies farther out.
constexpr int bodyEdge = -1'000'000'000;
/// What holds a returned value while the code for the exit runs.
constexpr int returnedValue = -30;
/// Less the mark too, where the body has no braces.
constexpr int exitGuard = -10;
/// Encloses the code after the same expression, which thus sees its variables.
constexpr int beforeExpression = -5;
constexpr int ordinary = 0;
/// Less the depth of the scope that is left, so that the inner one's code runs first.
constexpr int exit = 10000;
constexpr int closest = 20000;
}  // namespace layer

/// A node with the comments and pragmas that belong to it.
struct Extent {
  Range range;
  /// It is all that an OpenMP directive above `range` governs, so more statements need braces.
  bool isGoverned = false;
};
Extent extentOf(const Node& node);
/// The same with every directive above it.
Range wholeExtentOf(const Node& node);
/// The declarations that share one semicolon with `declaration`, or its statement if it has one.
Range declarationGroupOf(const Node& declaration);
/// A block's `{`, with what must stay at its start.
Range openingOf(const Node& block);
Range closingOf(const Node& block);

/// Those that begin in `range`.
std::span<const Trivia> triviaIn(const Tree& tree, Range range);
/// Those between the node and the token before it.
std::span<const Trivia> triviaAbove(const Node& node);
/// What follows `#pragma`, or stands in `_Pragma("")`, on one line and without comments.
std::string pragmaText(std::string_view text);
inline std::string pragmaText(const Tree& tree, const Trivia& pragma) {
  return pragmaText(tree.textOf(pragma.range));
}
/// Whether every #if group that begins or ends in `range` does both.
bool hasWholeConditionals(const Tree& tree, Range range);

std::vector<CodeToken> tokensIn(const Tree& tree, Range range);
const Node* nextSiblingOf(const Node& node);
const Node* lastChildOf(const Node& node);
bool startsLine(const Tree& tree, Offset offset);
bool endsLine(const Tree& tree, Offset offset);
bool isOneLine(const Tree& tree, Range range);
/// One more level of indentation, as the code around `node` has it.
std::string indentationStep(const Program& program, const Node& node);
/// That of the statements or members within `block`.
std::string innerIndentation(const Program& program, const Node& block);

/// `code` and the white space that it needs to stand on that side of `anchor`.
Snippet laidOut(const Program& program, const Tree& tree, Range anchor, Side side, const Code& code,
                const std::string& indentation, Mark mark = 0);
/// `code` between spaces, or on lines of its own if it needs them, for the middle of `node`'s line.
Snippet laidOutInLine(const Program& program, const Node& node, const Code& code, Mark mark = 0);
void addEdit(EditPlan& plan, Range anchor, Side side, Snippet text, int layer, std::string tag = {});
void addWrap(EditPlan& plan, Range anchor, Snippet prefix, Snippet suffix, int layer, std::string tag = {});

/// Throws a Refusal with a note at `node`.
[[noreturn]] void refuseAt(const Program& program, const Node& node, std::string message, std::string note,
                           std::string help = {});

}  // namespace weft
