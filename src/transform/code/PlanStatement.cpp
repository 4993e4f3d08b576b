#include "transform/code/PlanStatement.h"
#include "transform/code/Evaluation.h"
#include "transform/java/Flow.h"
#include "transform/java/PlanInserts.h"

#include <charconv>

namespace weft {
namespace {

bool isLabelled(const Node& statement) {
  return statement.kind == Kind::Case || (statement.kind == Kind::Label && !isJava(statement));
}

/// The statement with its labels, as its block lists it.
const Node& listedStatement(const Node& statement) {
  const Node* listed = &statement;
  while (isLabelled(*listed->parent)) listed = listed->parent;
  return *listed;
}

bool wantsDeclarationsFirst(const Program& program, const Node& node) {
  if (node.tree->universe->language != Language::C) return false;
  return node.tree->universe->standard < 1999 || std::ranges::any_of(
                                                     program.fileOf(node).command().flags,
                                                     [](std::string_view flag) {
                                                       return flag == "-Wdeclaration-after-statement" ||
                                                              flag == "-Werror=declaration-after-statement";
                                                     });
}

/// Closes a block that new code opens in the middle of `block`.
void planClosingAtEnd(const Program& program, EditPlan& plan, const Node& block) {
  const Range closing = closingOf(block);
  addEdit(plan, closing, Side::Before,
          laidOut(program, *block.tree, closing, Side::Before, "}", innerIndentation(program, block)),
          layer::closest);
}

/// `code` with a new block opened before it, after it, or both, up to the end of `block`.
Snippet inNewBlocks(const Insertion& insertion, const Node& block, Range anchor, Side side,
                    const std::string& indentation, std::pair<bool, bool> opens) {
  const auto piece = [&](const Code& code, Mark mark) {
    return laidOut(insertion.program, *block.tree, anchor, side, code, indentation, mark);
  };
  const auto opening = [&](bool isWanted) {
    if (!isWanted || block.parent->kind == Kind::StatementExpression) return Snippet();
    planClosingAtEnd(insertion.program, insertion.plan, block);
    return piece("{", 0);
  };
  return opening(opens.first) + piece(insertion.code, insertion.mark) + opening(opens.second);
}

/// Where C89 needs a new block, given the statement that will follow the code.
std::pair<bool, bool> blocksForC89(const Insertion& insertion, const Node& block, const Node* next) {
  if (insertion.code.isRemark() || !wantsDeclarationsFirst(insertion.program, block)) return {false, false};
  return {insertion.code.declares(), next && next->kind == Kind::DeclarationStatement};
}

/// Whether an earlier insertion into `block` declares a name that the code declares too.
bool redeclaresInserted(const Insertion& insertion, const Node& block) {
  const std::vector<std::string_view> names = insertion.code.declaredNames();
  if (names.empty()) return false;
  const auto isNamed = [&](std::string_view name) { return std::ranges::find(names, name) != names.end(); };
  for (const Node& statement : block.children())
    if (statement.kind == Kind::DeclarationStatement)
      for (const Node& declaration : statement.children())
        if (isNamed(declaration.text)) return insertion.program.originOf(declaration).cause != 0;
  bool found = false;
  insertion.program.writes(*block.tree, block.range, [&](std::string_view text) {
    const auto occurs = [&](std::string_view name) { return text.find(name) != std::string_view::npos; };
    if (!found && std::ranges::any_of(names, occurs)) {
      const Code earlier(text);
      found = std::ranges::any_of(earlier.declaredNames(), isNamed);
    }
    return found;
  });
  return found;
}

bool declaresForLater(const Node& first, const Node& last, const Node& block) {
  const std::span<const Node> later(&last + last.descendantCount + 1, &block + block.descendantCount + 1);
  for (const Node& node : std::span(&first, later.data()))
    if (node.kind == Kind::Variable &&
        std::ranges::any_of(later, [&](const Node& use) { return use.symbol == node.symbol; }))
      return true;
  return false;
}

/// A jump to a later label may not pass a new variable, so its scope ends before that label.
void planScopeUpToLabel(const Insertion& insertion, const Node& statement, Range extent) {
  const Node& listed = listedStatement(statement);
  const Node* last = &listed;
  while (nextSiblingOf(*last) && !isLabelled(*nextSiblingOf(*last))) last = nextSiblingOf(*last);
  if (!nextSiblingOf(*last) || declaresForLater(statement, *last, *listed.parent)) return;
  const Range end = extentOf(*last).range;
  if (!hasWholeConditionals(*statement.tree, {extent.begin, end.end}))
    return planBraces(insertion.program, insertion.plan, statement, extent);
  const Program& program = insertion.program;
  const std::string indentation = program.indentationAt(*statement.tree, statement.range.begin);
  const std::string tag = "scope from " + std::to_string(extent.begin);
  addEdit(insertion.plan, extent, Side::Before,
          laidOut(program, *statement.tree, extent, Side::Before, "{", indentation), layer::braces,
          "open " + tag);
  addEdit(insertion.plan, end, Side::After,
          laidOut(program, *statement.tree, end, Side::After, "}", indentation), layer::braces, tag);
}

/// How many loops the OpenMP directive above `loop` runs as one.
int collapsedDepth(const Node& loop) {
  int depth = 1;
  for (const Trivia& trivia : triviaAbove(loop)) {
    if (trivia.kind != Trivia::Kind::Pragma) continue;
    const std::string pragma = pragmaText(*loop.tree, trivia);
    const std::vector<CodeToken> words = tokensOf(pragma);
    for (std::size_t i = 0; i + 2 < words.size(); ++i)
      if (words[0].text == "omp" && words[i].text == "collapse")
        std::from_chars(words[i + 2].text.begin(), words[i + 2].text.end(), depth);
  }
  return depth;
}

/// Refuses code between the headers of loops that OpenMP runs as one. `holder` would contain it.
void checkOutsideCollapsedHeaders(const Program& program, const Node* holder) {
  int depth = 0;
  for (; holder->kind == Kind::Block || holder->kind == Kind::For; holder = holder->parent)
    if (holder->kind == Kind::For && collapsedDepth(*holder) > ++depth)
      refuseAt(program, *holder, "can't insert code between loops that OpenMP collapses into one",
               "the collapsed nest starts here",
               "insert around this loop, or in the innermost collapsed loop");
}

}  // namespace

bool isFreeStatement(const Node& node) {
  if (!node.isStatement() || node.kind == Kind::Catch || node.role == Role::Init) return false;
  const Kind parent = node.parent->kind;
  if (isJava(node) && (parent == Kind::Switch || parent == Kind::OtherStatement)) return false;
  return node.parent->isStatement() && parent != Kind::Try && parent != Kind::Catch;
}

bool isValueOfBlock(const Node& statement) {
  const Node& listed = listedStatement(statement);
  return statement.kind == Kind::ExpressionStatement && listed.parent->kind == Kind::Block &&
         listed.parent->parent->kind == Kind::StatementExpression && !nextSiblingOf(listed);
}

const Node* freeStatementOf(const Node& node) {
  const Node* statement = &node;
  while (statement && !isFreeStatement(*statement)) {
    if (statement->kind == Kind::Function || (statement != &node && statement->kind == Kind::Lambda))
      return nullptr;
    statement = statement->parent;
  }
  return statement;
}

void planBraces(const Program& program, EditPlan& plan, const Node& statement, Range extent) {
  const Tree& tree = *statement.tree;
  java::planAsStatement(plan, statement);
  const std::string own = program.indentationAt(tree, statement.range.begin);
  Snippet opening = laidOut(program, tree, extent, Side::Before, "{", own);
  Snippet closing = laidOut(program, tree, extent, Side::After, "}", own);
  // Where the header ends its line, the brace joins it there.
  const Offset headerEnd = tree.textOf({0, extent.begin}).find_last_not_of(" \t\r\n") + 1;
  const std::span<const Trivia> earlier = triviaIn(tree, {0, headerEnd});
  const bool followsHeader = statement.parent->kind != Kind::Block && !isLabelled(*statement.parent) &&
                             (earlier.empty() || earlier.back().range.end < headerEnd);
  if (followsHeader && startsLine(tree, extent.begin) && !isOneLine(tree, {headerEnd, extent.begin})) {
    const Offset header = statement.role == Role::Else ? headerEnd - 1 : statement.parent->range.begin;
    opening = " {";
    closing = "\n" + program.indentationAt(tree, header) + "}";
    extent.begin = headerEnd + tree.textOf({headerEnd, extent.begin}).find_first_of("\r\n");
  }
  addWrap(plan, extent, std::move(opening), std::move(closing), layer::braces, "braces");
}

void planBeside(const Insertion& given, const Node& statement, Side side, int layer) {
  if (isLabelled(statement) && statement.child(Role::Body))
    return planBeside(given, *statement.child(Role::Body), side, layer);
  const bool isJavaCode = isJava(statement) && !given.code.isRemark();
  // Java's label names the statement, and is no place before it.
  if (isJavaCode && statement.parent->kind == Kind::Label)
    return planBeside(given, *statement.parent, side, layer);
  if (isJavaCode && side == Side::After && !java::canCompleteNormally(statement)) return;
  if (isJavaCode && side == Side::Before && java::constructorCallIn(*statement.parent) == &statement) {
    side = Side::After;
    layer = java::afterConstructorCall::beforeCall;
  }
  if (isJavaCode && statement.kind == Kind::Case) side = Side::After;
  const Code fitted = isJavaCode ? java::fallingThrough(given.code) : given.code;
  const Insertion insertion{given.program, fitted, given.plan, given.mark};
  const auto& [program, code, plan, mark] = insertion;
  const Tree& tree = *statement.tree;
  const Node& listed = listedStatement(statement);
  const Node& holder = *listed.parent;
  const auto [extent, isGoverned] = extentOf(statement);
  const bool isDeclaration = statement.kind == Kind::DeclarationStatement;
  const bool isAlone = holder.kind != Kind::Block || isGoverned || statement.parent->is(Flag::Arrow);
  std::string indentation = program.indentationAt(tree, statement.range.begin);
  if (isAlone && !startsLine(tree, extent.begin)) indentation += indentationStep(program, statement);
  // A pragma belongs to the statement, whatever is inserted later.
  if (code.endsInPragma() && side == Side::Before) layer = layer::closest;

  std::pair<bool, bool> opens;
  if (!code.isRemark()) checkOutsideCollapsedHeaders(program, &holder);
  // A pragma such as `omp barrier` counts as a statement.
  const bool mayBeStatement = code.endsInPragma() && isAlone && (side == Side::After || !statement.isLoop());
  if (code.isRemark() && !mayBeStatement) {
    // It changes no statement.
  } else if (isAlone) {
    planBraces(program, plan, statement, extent);
  } else {
    opens = blocksForC89(insertion, holder, side == Side::Before ? &statement : nextSiblingOf(listed));
    const bool declares = code.declares();
    if (isJavaCode) {
      // Java has no use for a new scope: it lets no variable hide another.
    } else if (declares && !opens.first && !isValueOfBlock(statement) &&
               redeclaresInserted(insertion, holder)) {
      if (isDeclaration)
        opens.first = true;
      else
        planBraces(program, plan, statement, extent);
    } else if (declares && tree.universe->language == Language::Cpp) {
      planScopeUpToLabel(insertion, statement, extent);
    } else if (declares && !opens.first && side == Side::Before && &listed != &statement) {
      // In C a label needs a statement.
      addEdit(plan, extent, Side::Before, "; ", layer::braces, "labelled");
    }
  }
  addEdit(plan, extent, side, inNewBlocks(insertion, holder, extent, side, indentation, opens), layer);
}

void planInside(const Insertion& given, const Node& body, Side side, int layer) {
  const bool isJavaCode = isJava(body) && !given.code.isRemark();
  if (isJavaCode && side == Side::After &&
      (body.isExpression() ? !isVoid(body.parent->symbol->type->element) : !java::canCompleteNormally(body)))
    return;
  if (const Node* call = java::constructorCallIn(body);
      call && isJavaCode && side == Side::Before && call == &body + 1)
    return planBeside(given, *call, Side::After, java::afterConstructorCall::bodyStart);
  const bool endsCallable = side == Side::After && body.parent->kind == Kind::Function;
  const Code fitted = isJavaCode && !endsCallable ? java::fallingThrough(given.code) : given.code;
  const Insertion insertion{given.program, fitted, given.plan, given.mark};
  const auto& [program, code, plan, mark] = insertion;
  const Tree& tree = *body.tree;
  if (!code.isRemark()) checkOutsideCollapsedHeaders(program, body.kind == Kind::Block ? &body : body.parent);
  if (body.kind != Kind::Block) {
    const Range extent = wholeExtentOf(body);
    std::string indentation = program.indentationAt(tree, body.range.begin);
    if (!startsLine(tree, extent.begin)) indentation += indentationStep(program, body);
    planBraces(program, plan, body, extent);
    const int place = layer == layer::ordinary ? layer::bodyEdge - static_cast<int>(mark) : layer;
    return addEdit(plan, extent, side, laidOut(program, tree, extent, side, code, indentation, mark), place);
  }
  if (java::isSwitch(*body.parent) && side == Side::Before && !code.isRemark() &&
      (isJavaCode || !code.declares()))
    refuseAt(program, body, "can't insert code at the start of a switch, where it would never run",
             "control jumps from here straight to a case", "insert before the switch, or before a case");
  if (isJavaCode && java::isSwitch(*body.parent) && body.descendantCount > 0 && (&body)[1].is(Flag::Arrow))
    refuseAt(program, body, "can't insert code at the end of this switch", "no case runs on to its end",
             "insert after the switch, or after a case");
  if (body.parent->kind == Kind::StatementExpression && side == Side::After && !code.isRemark())
    refuseAt(program, body, "can't insert code at the end of a statement expression",
             "its last statement gives its value", "insert after the expression");
  const bool atStart = side == Side::Before;
  const Range anchor = atStart ? openingOf(body) : closingOf(body);
  const auto opens = blocksForC89(insertion, body, atStart && body.descendantCount > 0 ? &body + 1 : nullptr);
  const Side ofBrace = atStart ? Side::After : Side::Before;
  addEdit(plan, anchor, ofBrace,
          inNewBlocks(insertion, body, anchor, ofBrace, innerIndentation(program, body), opens), layer);
}

}  // namespace weft
