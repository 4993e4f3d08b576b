#include "transform/code/Layout.h"

#include <ranges>
#include <utility>

#include "base/Encoding.h"

namespace weft {
namespace {

/// What a pragma says about the statement below it.
enum class PragmaReach { None, Statement, Region, Section };

PragmaReach reachOfPragma(std::string_view pragma) {
  const std::vector<CodeToken> words = tokensOf(pragma);
  if (words.empty() || words[0].is({"endscop", "STDC", "message", "once", "pack", "pop_macro", "push_macro"}))
    return PragmaReach::None;
  if (words.size() < 2) return PragmaReach::Statement;
  if (words[1].is({"diagnostic", "fp", "pop_options"})) return PragmaReach::None;
  if (words[0].text != "omp") return PragmaReach::Statement;
  const auto has = [&](std::initializer_list<std::string_view> wanted) {
    return std::ranges::any_of(words,
                               [&](const CodeToken& word) { return word.depth == 0 && word.is(wanted); });
  };
  if (has({"for", "simd", "loop", "taskloop", "distribute", "atomic", "sections", "declare", "tile",
           "unroll"}))
    return PragmaReach::Statement;
  if (has({"barrier", "flush", "taskwait", "taskyield", "cancel", "cancellation", "threadprivate", "update",
           "enter", "exit", "scan", "depobj", "end"}) ||
      (words[1].text == "ordered" && has({"depend", "doacross"})))
    return PragmaReach::None;
  return words[1].text == "section" ? PragmaReach::Section : PragmaReach::Region;
}

std::string_view textBetween(const Tree& tree, Offset begin, Offset end) {
  return begin < end ? tree.textOf({begin, end}) : std::string_view();
}

/// A macro that expands to nothing reads as a space, but is text in the file.
bool holdsEmptyMacro(const Tree& tree, Range blank) {
  const std::vector<Expansion>& all = tree.expanded->expansions;
  const auto next = std::ranges::lower_bound(all, blank.begin, {},
                                             [](const Expansion& each) { return each.expanded.begin; });
  return next != all.end() && next->expanded.begin < blank.end;
}

std::span<const Trivia> triviaBefore(const Tree& tree, Offset at) {
  const std::span<const Trivia> earlier = triviaIn(tree, {0, at});
  std::size_t count = 0;
  for (auto each = earlier.rbegin(); each != earlier.rend(); ++each, ++count) {
    if (!isBlankText(textBetween(tree, each->range.end, at))) break;
    at = each->range.begin;
  }
  return earlier.last(count);
}

/// Climbs over the comments and pragmas above `begin`, and over #if groups that hold nothing but pragmas.
Extent leadOf(const Node& node, Offset begin, bool staysInRegions) {
  const Tree& tree = *node.tree;
  Extent extent{{begin, begin}};
  int depth = 0;
  bool groupBinds = false;
  const std::span<const Trivia> above = triviaBefore(tree, begin);
  for (const Trivia& each : std::views::reverse(above)) {
    if (each.kind == Trivia::Kind::Comment) {
      const std::string_view gap = textBetween(tree, each.range.end, extent.range.begin);
      if (isBlankText(gap) && std::ranges::count(gap, '\n') < 2 && startsLine(tree, each.range.begin))
        extent.range.begin = each.range.begin;
    } else if (each.kind == Trivia::Kind::Pragma) {
      const PragmaReach reach = reachOfPragma(pragmaText(tree, each));
      if (reach == PragmaReach::None && node.parent->kind == Kind::Block) break;
      const bool governs =
          reach == PragmaReach::Section || (reach == PragmaReach::Region && node.kind != Kind::Block);
      if (governs && (staysInRegions || reach == PragmaReach::Section)) return {extent.range, true};
      if (reach == PragmaReach::None && !node.isStatement()) break;
      // Code around a shared loop goes outside the team that shares it.
      staysInRegions = staysInRegions && !(node.isLoop() && pragmaText(tree, each).starts_with("omp"));
      groupBinds = depth > 0;
      if (depth == 0) extent.range.begin = each.range.begin;
    } else if (each.kind == Trivia::Kind::Skipped) {
      groupBinds = groupBinds || tree.textOf(each.range).find("pragma") != std::string_view::npos;
    } else if (each.kind == Trivia::Kind::EndIf) {
      ++depth;
    } else if (each.kind == Trivia::Kind::If && depth > 0) {
      if (--depth == 0 && std::exchange(groupBinds, false)) extent.range.begin = each.range.begin;
    } else if (each.kind == Trivia::Kind::Include || isJava(tree) ||
               (depth == 0 && each.kind != Trivia::Kind::OtherDirective)) {
      break;
    }
  }
  return extent;
}

/// How many groups end in `range` but begin before it, and how many begin in it but end later.
std::pair<int, int> openConditionals(const Tree& tree, Range range) {
  int depth = 0;
  int lowest = 0;
  for (const Trivia& each : triviaIn(tree, range)) {
    if (each.kind == Trivia::Kind::If) ++depth;
    if (each.kind == Trivia::Kind::EndIf) lowest = std::min(lowest, --depth);
  }
  return {-lowest, depth - lowest};
}

/// Takes in the rest of any #if group that `range` only begins or ends, as far as no code lies between.
Range withWholeConditionals(const Tree& tree, Range range) {
  auto [unopened, unclosed] = openConditionals(tree, range);
  const std::span<const Trivia> above =
      unopened > 0 ? triviaBefore(tree, range.begin) : std::span<const Trivia>();
  for (auto each = above.rbegin(); each != above.rend() && unopened > 0; ++each) {
    if (each->kind == Trivia::Kind::EndIf) ++unopened;
    if (each->kind == Trivia::Kind::If && --unopened == 0) range.begin = each->range.begin;
  }
  Offset at = range.end;
  for (const Trivia& each : triviaIn(tree, {range.end, tree.root().range.end})) {
    if (unclosed == 0 || !isBlankText(textBetween(tree, at, each.range.begin))) break;
    at = std::max(at, each.range.end);
    if (each.kind == Trivia::Kind::If) ++unclosed;
    if (each.kind == Trivia::Kind::EndIf && --unclosed == 0) range.end = at;
  }
  return range;
}

Offset pastTrailingComment(const Tree& tree, Offset end) {
  const std::span<const Trivia> later = triviaIn(tree, {end, tree.root().range.end});
  if (later.empty() || later[0].kind != Trivia::Kind::Comment) return end;
  const Range gap{end, later[0].range.begin};
  return isBlankText(tree.textOf(gap)) && isOneLine(tree, gap) && endsLine(tree, later[0].range.end)
             ? later[0].range.end
             : end;
}

Extent extentWith(const Node& node, bool staysInRegions) {
  const Tree& tree = *node.tree;
  Range range = node.isDeclaration() ? declarationGroupOf(node) : node.range;
  const bool isListed =
      node.isDeclaration() || node.parent->kind == Kind::Block || (node.isExpression() && !isJava(node));
  // An unbraced branch may not reach past its statement's end.
  const Range whole = withWholeConditionals(tree, range);
  range = {whole.begin,
           isListed ? pastTrailingComment(tree, whole.end) : std::min(whole.end, node.parent->range.end)};
  Extent extent = leadOf(node, range.begin, staysInRegions);
  extent.range.end = range.end;
  return extent;
}

bool endsDeclaration(const Node& node) {
  if (node.range.empty()) return true;
  if (isJava(node)) {
    const Node* next = nextSiblingOf(node);
    return !next || next->kind != Kind::Field || next->range.begin != next->name.begin;
  }
  const char last = node.tree->textOf(node.range).back();
  return last == ';' || node.kind == Kind::Namespace || node.kind == Kind::OtherDeclaration ||
         (node.kind == Kind::Function && node.child(Role::Body));
}

}  // namespace

Extent extentOf(const Node& node) { return extentWith(node, true); }
Range wholeExtentOf(const Node& node) { return extentWith(node, false).range; }

Range declarationGroupOf(const Node& declaration) {
  const Node& parent = *declaration.parent;
  if (parent.kind == Kind::DeclarationStatement) return parent.range;
  if (declaration.role != Role::None ||
      (parent.kind != Kind::File && parent.kind != Kind::Namespace && parent.kind != Kind::Record))
    return declaration.range;
  const Node* first = &declaration;
  while (first - 1 != &parent) {
    const Node* previous = first - 1;
    while (previous->parent != &parent) previous = previous->parent;
    if (!previous->isDeclaration() || endsDeclaration(*previous)) break;
    first = previous;
  }
  const Node* last = &declaration;
  while (!endsDeclaration(*last) && nextSiblingOf(*last)) last = nextSiblingOf(*last);
  return {first->range.begin, last->range.end};
}

Range openingOf(const Node& block) {
  const Tree& tree = *block.tree;
  Offset brace = block.range.begin + tree.textOf(block.range).find('{');
  // Annotations have braces too.
  if (isJava(block) && block.kind == Kind::Record && !block.name.empty()) {
    for (Offset end = block.name.end; brace < block.name.end || end == block.name.end;) {
      end = static_cast<Offset>(tree.expanded->text.find('{', end)) + 1;
      const std::vector<CodeToken> tokens = tokensIn(tree, {block.name.begin, end});
      brace = tokens.back().text == "{" && tokens.back().depth == 0 ? end - 1 : 0;
    }
  }
  Range range{brace, pastTrailingComment(tree, brace + 1)};
  Offset at = range.end;
  for (const Trivia& each : triviaIn(tree, {at, block.range.end})) {
    if (!isBlankText(textBetween(tree, at, each.range.begin))) break;
    if (each.kind != Trivia::Kind::Pragma && each.kind != Trivia::Kind::Comment) break;
    at = each.range.end;
    const std::string pragma = each.kind == Trivia::Kind::Pragma ? pragmaText(tree, each) : "";
    if (pragma.starts_with("STDC") || pragma.starts_with("clang fp") || pragma.starts_with("float_control"))
      range.end = at;
  }
  for (const Node& child : block.children()) {
    if (!tree.textOf(child.range).starts_with("__label__")) break;
    range.end = child.range.end;
  }
  return range;
}

Range closingOf(const Node& block) {
  const Offset brace = block.range.begin + block.tree->textOf(block.range).rfind('}');
  return {brace, brace + 1};
}

std::span<const Trivia> triviaIn(const Tree& tree, Range range) {
  const auto beginOf = [](const Trivia& trivia) { return trivia.range.begin; };
  return {std::ranges::lower_bound(tree.trivia, range.begin, {}, beginOf),
          std::ranges::lower_bound(tree.trivia, std::max(range.begin, range.end), {}, beginOf)};
}

std::span<const Trivia> triviaAbove(const Node& node) { return triviaBefore(*node.tree, node.range.begin); }

std::string pragmaText(std::string_view text) {
  const bool isOperator = !text.starts_with('#');
  if (const std::size_t quote = text.find('"'); isOperator && quote != std::string_view::npos)
    text = text.substr(quote + 1, text.rfind('"') - quote - 1);
  else
    text.remove_prefix(std::min(text.size(), text.find("pragma") + std::string_view("pragma").size()));
  std::string line;
  Offset last = 0;
  for (const CodeToken& token : tokensOf(text)) {
    if (token.text == "\\") continue;
    if (!line.empty() && token.range.begin != last) line += ' ';
    line += token.text;
    last = token.range.end;
  }
  return line;
}

bool hasWholeConditionals(const Tree& tree, Range range) {
  return openConditionals(tree, range) == std::pair(0, 0);
}

std::vector<CodeToken> tokensIn(const Tree& tree, Range range) {
  std::vector<CodeToken> tokens;
  std::string text(tree.textOf(range));
  for (const Trivia& each : triviaIn(tree, range)) {
    const Offset length = std::min(each.range.end, range.end) - each.range.begin;
    text.replace(each.range.begin - range.begin, length, length, ' ');
  }
  for (CodeToken& token : tokensOf(text, range.begin)) {
    token.text = tree.textOf(token.range);
    tokens.push_back(token);
  }
  return tokens;
}

const Node* nextSiblingOf(const Node& node) {
  const Node* next = &node + node.descendantCount + 1;
  return node.parent && node.parent->contains(*next) ? next : nullptr;
}

const Node* lastChildOf(const Node& node) {
  if (node.descendantCount == 0) return nullptr;
  const Node* last = &node + node.descendantCount;
  while (last->parent != &node) last = last->parent;
  return last;
}

bool startsLine(const Tree& tree, Offset offset) {
  const std::string_view before = tree.textOf({0, offset});
  const std::size_t at = before.find_last_not_of(" \t");
  return (at == std::string_view::npos || before[at] == '\n' || before.substr(0, at + 1) == byteOrderMark) &&
         !holdsEmptyMacro(tree, {static_cast<Offset>(at + 1), offset});
}

bool endsLine(const Tree& tree, Offset offset) {
  const std::string& text = tree.expanded->text;
  const std::size_t at = text.find_first_not_of(" \t\r", offset);
  return (at == std::string::npos || text[at] == '\n') &&
         !holdsEmptyMacro(tree, {offset, static_cast<Offset>(std::min(at, text.size()))});
}

bool isOneLine(const Tree& tree, Range range) {
  return tree.textOf(range).find('\n') == std::string_view::npos;
}

std::string indentationStep(const Program& program, const Node& node) {
  for (const Node* block = &node; block; block = block->parent) {
    if ((block->kind != Kind::Block && block->kind != Kind::Record) || block->descendantCount == 0) continue;
    const std::string outer = program.indentationAt(*node.tree, block->range.end - 1);
    const std::string inner = program.indentationAt(*node.tree, (block + 1)->range.begin);
    if (inner.size() > outer.size() && inner.starts_with(outer)) return inner.substr(outer.size());
  }
  return "  ";
}

std::string innerIndentation(const Program& program, const Node& block) {
  for (const Node& child : block.children())
    if (startsLine(*block.tree, child.range.begin) && child.kind != Kind::Label && child.kind != Kind::Case &&
        child.kind != Kind::OtherDeclaration)
      return program.indentationAt(*block.tree, child.range.begin);
  return program.indentationAt(*block.tree, block.range.end - 1) + indentationStep(program, block);
}

Snippet laidOut(const Program& program, const Tree& tree, Range anchor, Side side, const Code& code,
                const std::string& indentation, Mark mark) {
  const std::string indented = code.indented(indentation);
  const Snippet text = mark ? Snippet::marked(mark, indented) : Snippet(indented);
  const std::string newLine = "\n" + indentation;
  if (side == Side::Before) {
    if (!startsLine(tree, anchor.begin)) return code.fitsInLine() ? text + " " : newLine + text + newLine;
    const std::string own = program.indentationAt(tree, anchor.begin);
    return indentation.substr(indentation.starts_with(own) ? own.size() : indentation.size()) + text + "\n" +
           own;
  }
  // Whatever ends where `anchor` does and encloses it also takes a new line, so an open end swallows nothing.
  const bool opensBlock =
      tree.textOf(anchor).starts_with('{') && tree.textOf(anchor).find('}') == std::string_view::npos;
  const bool ownsLine = endsLine(tree, anchor.end) &&
                        (opensBlock || startsLine(tree, anchor.begin) || !isOneLine(tree, anchor));
  if (!ownsLine && code.fitsInLine()) return " " + text;
  return newLine + text + (code.endsOpen() && !ownsLine ? newLine : "");
}

Snippet laidOutInLine(const Program& program, const Node& node, const Code& code, Mark mark) {
  const std::string outer = code.fitsInLine() ? "" : program.indentationAt(*node.tree, node.range.begin);
  const std::string inner = code.fitsInLine() ? "" : outer + indentationStep(program, node);
  const Snippet text = mark ? Snippet::marked(mark, code.indented(inner)) : Snippet(code.indented(inner));
  return code.fitsInLine() ? " " + text + " " : "\n" + inner + text + "\n" + outer;
}

void addEdit(EditPlan& plan, Range anchor, Side side, Snippet text, int layer, std::string tag) {
  if (side == Side::Before)
    addWrap(plan, anchor, std::move(text), {}, layer, std::move(tag));
  else
    addWrap(plan, anchor, {}, std::move(text), layer, std::move(tag));
}

void addWrap(EditPlan& plan, Range anchor, Snippet prefix, Snippet suffix, int layer, std::string tag) {
  plan.add({.anchor = anchor,
            .before = std::move(prefix),
            .after = std::move(suffix),
            .tag = std::move(tag),
            .layer = layer});
}

void refuseAt(const Program& program, const Node& node, std::string message, std::string note,
              std::string help) {
  throw Refusal(std::move(message), {{program.locationOf(node), std::move(note)}}, std::move(help));
}

}  // namespace weft
