#include "transform/code/Replace.h"

#include "transform/code/Evaluation.h"
#include "transform/code/Lookup.h"
#include "transform/code/PlanStatement.h"
#include "transform/java/Fitting.h"
#include "transform/java/Flow.h"

namespace weft {
namespace {

/// Removes `range`, and its line if nothing else is there. Text inserted beside it stays.
void planLineRemoval(const Program* program, EditPlan& plan, const Tree& tree, Range range) {
  plan.remove(range);
  if (!program || !startsLine(tree, range.begin) || !endsLine(tree, range.end)) return;
  const std::string_view text = tree.expanded->text;
  const std::size_t lineEnd = text.substr(0, range.begin).rfind('\n');
  const std::size_t next = text.find('\n', range.end);
  if (lineEnd == std::string_view::npos || next == std::string_view::npos) return;
  const Range line{static_cast<Offset>(lineEnd + 1), static_cast<Offset>(next + 1)};
  // What was inserted beside it needs the line.
  if (program->isEdited(tree, {line.begin - 1, line.end})) return;
  if (line.begin < range.begin) plan.remove({line.begin, range.begin});
  plan.remove({range.end, line.end});
}

bool standsAlone(const Node& statement) {
  return statement.parent->kind != Kind::Block || extentOf(statement).isGoverned;
}

void checkWhole(const Program& program, const Node& node) {
  if (!hasWholeConditionals(*node.tree, node.range))
    refuseAt(program, node, "can't replace code that begins and ends in different #if groups",
             "this is the code");
}

bool needsParentheses(const Node& node, const Code& code) {
  if (code.isPrimaryExpression() && !(isJava(node) && code.mentions({"->", "instanceof"}))) return false;
  const bool hasComma = splitAtCommas(code.text()).size() > 1;
  const Node& parent = *node.parent;
  if (!parent.isExpression() || parent.kind == Kind::Paren) return hasComma && parent.isDeclaration();
  const bool isListed = node.role == Role::Argument || node.role == Role::Subscript ||
                        parent.kind == Kind::InitList || (node.role == Role::Right && isAssignment(parent));
  return hasComma || !isListed || (parent.kind == Kind::Call && !parent.child(Role::Callee));
}

/// The item with the comma that parts it from the next, or else from the one before.
Range withComma(const Node& item) {
  const Node* previous = nullptr;
  const auto isItem = [&](const Node& other) {
    return other.role == item.role && other.isDeclaration() == item.isDeclaration();
  };
  for (const Node& other : item.parent->children()) {
    if (isItem(other) && &other < &item) previous = &other;
    if (isItem(other) && &other > &item) return {item.range.begin, other.range.begin};
  }
  return {previous ? previous->range.end : item.range.begin, item.range.end};
}

/// One of several that share a type: `int a, *b;`.
void planDeclaratorRemoval(EditPlan& plan, const Node& node, Range group) {
  const std::vector<CodeToken> tokens = tokensIn(*node.tree, group);
  const auto isSeparator = [](const CodeToken& token) { return token.depth == 0 && token.is({",", ";"}); };
  auto begin =
      std::ranges::find(tokens, node.name.begin, [](const CodeToken& token) { return token.range.begin; });
  const auto end = std::ranges::find_if(tokens, [&](const CodeToken& token) {
    return isSeparator(token) && token.range.end >= node.range.end;
  });
  while (begin != tokens.begin() && ((begin - 1)->is({"*", "&", "&&", "("}) ||
                                     (begin - 1 != tokens.begin() && (begin - 2)->text == "*")))
    --begin;
  if ((begin - 1)->text == ",")
    plan.remove({(begin - 1)->range.begin, end->range.begin});
  else
    plan.replace({begin->range.begin, (end + 1)->range.begin},
                 (begin - 1)->range.end == begin->range.begin ? " " : "");
}

void planNodeRemoval(const Program* program, EditPlan& plan, const Node& node) {
  const Tree& tree = *node.tree;
  if (node.isDeclaration()) {
    const Range group = declarationGroupOf(node);
    const bool isShared = std::ranges::any_of(node.parent->children(), [&](const Node& other) {
      return &other != &node && group.contains(other.range);
    });
    if (isShared && node.kind != Kind::Record && node.kind != Kind::Enum)
      return planDeclaratorRemoval(plan, node, group);
    if (node.parent->kind == Kind::DeclarationStatement) return planNodeRemoval(program, plan, *node.parent);
    return planLineRemoval(program, plan, tree, group);
  }
  // A pragma left behind would govern the next statement.
  for (const Trivia& above : triviaIn(tree, {extentOf(node).range.begin, node.range.begin}))
    if (above.kind == Trivia::Kind::Pragma && !pragmaText(tree, above).starts_with("lara"))
      plan.remove(above.range);
  if (node.role == Role::Init)
    plan.replace(node.range, ";");
  else if (standsAlone(node))
    plan.replace(node.range, "{}");
  else
    planLineRemoval(program, plan, tree, node.range);
}

}  // namespace

Handle replaceNode(Program& program, const Node& node, const Code& given, bool keepsHandle) {
  const bool isFollowed =
      isJava(node) && isFreeStatement(node) && node.parent->kind == Kind::Block && nextSiblingOf(node);
  const Code code =
      java::inEncodingOf(program, *node.tree,
                         isFollowed && java::canCompleteNormally(node) ? java::fallingThrough(given) : given);
  if (node.kind == Kind::File) return replaceContents(program, node, code);
  const bool isStatements =
      code.isRemark() || code.tokens().back().text == ";" ||
      (code.tokens().back().text == "}" && code.tokens().front().is({"{", "if", "for", "while", "switch"}) &&
       !(isJava(node) && node.isExpression() && code.mentions({"->"}) && code.tokens()[0].text == "switch"));
  if (node.isExpression() && isStatements && !isBodyOrBranch(node)) {
    const Node& parent = *withParens(node).parent;
    if (parent.kind == Kind::ExpressionStatement) return replaceNode(program, parent, code);
    refuseAt(program, node, "can't replace part of a statement with statements", "this is the expression",
             "leave out the ';', or replace the enclosing statement");
  }
  if (node.isDeclaration() && node.parent->kind == Kind::DeclarationStatement && isStatements &&
      &node == node.parent + 1 && !nextSiblingOf(node))
    return replaceNode(program, *node.parent, code);
  checkWhole(program, node);
  const Tree& tree = *node.tree;
  const Handle handle = program.reserveHandle(program.fileOf(node));
  const std::string indentation = program.indentationAt(tree, node.range.begin);
  const Range range = node.isDeclaration() && isStatements ? declarationGroupOf(node) : node.range;
  Snippet text = Snippet::marked(handle.state().mark, code.indented(indentation));
  if (keepsHandle) text = Snippet::standingFor(node.range, text);
  if (code.text().starts_with('#') && !startsLine(tree, range.begin)) text = "\n" + indentation + text;
  if (node.isStatement() && !code.isRemark() && !code.tokens().back().is({";", "}"})) text += ";";
  const bool ownsLines = node.isStatement() && startsLine(tree, range.begin) && endsLine(tree, range.end);
  if (code.endsOpen() && !ownsLines) text += "\n" + indentation;
  EditPlan plan;
  if (node.isExpression() && needsParentheses(node, code)) text = "(" + text + ")";
  const bool opensCase = node.parent->kind == Kind::Case && node.parent->parent->kind == Kind::Block &&
                         !code.isRemark() && !code.declares();
  // After a case's arrow, only an expression or a `throw` can do without braces.
  const bool followsArrow =
      node.parent->kind == Kind::Case && node.parent->is(Flag::Arrow) && node.role == Role::Body;
  if (followsArrow && (!code.isSimpleStatement() || code.mentions({"return", "break", "continue", "yield",
                                                                   "for", "while", "assert", "{"})))
    text = "{ " + text + " }";
  else if (isFreeStatement(node) && standsAlone(node) && !code.isSimpleStatement() && !opensCase)
    planBraces(program, plan, node, extentOf(node).range);
  program.apply(tree, plan.replace(range, text));
  return handle;
}

Handle replaceContents(Program& program, const Node& body, const Code& given) {
  const Tree& tree = *body.tree;
  const Code code = java::inEncodingOf(program, tree, given);
  const bool isFile = body.kind == Kind::File;
  const bool isBlock = !code.isRemark() && code.tokens()[0].text == "{" &&
                       closingBracket(code.tokens(), 0) + 1 == code.tokens().size();
  if (!isFile && isBlock) return replaceNode(program, body, code, true);
  checkWhole(program, body);
  const Handle handle = program.reserveHandle(program.fileOf(body));
  const std::string outer =
      isFile ? ""
             : program.indentationAt(
                   tree, body.kind == Kind::Block ? body.range.end - 1 : body.parent->range.begin);
  const std::string inner = isFile ? "" : outer + indentationStep(program, body);
  Snippet text = code.text().empty()
                     ? Snippet()
                     : inner + Snippet::marked(handle.state().mark, code.indented(inner)) + "\n";
  if (!isFile) text = Snippet::standingFor(body.range, "{\n" + text + outer + "}");
  program.apply(tree, EditPlan().replace(isFile ? contentsOfFile(tree) : body.range, text));
  return handle;
}

void planRemoval(EditPlan& plan, const Node& node) { planNodeRemoval(nullptr, plan, node); }

void detachNode(Program& program, const Node& node) {
  const Node& outer = node.isExpression() ? withParens(node) : node;
  const Node& parent = *outer.parent;
  checkWhole(program, node);
  EditPlan plan;
  const bool isItem = node.kind == Kind::Parameter || node.kind == Kind::Enumerator ||
                      parent.kind == Kind::InitList ||
                      (outer.role == Role::Argument && parent.child(Role::Callee));
  if (isItem)
    plan.remove(withComma(outer));
  else if (parent.kind == Kind::ExpressionStatement)
    planNodeRemoval(&program, plan, parent);
  else if (parent.kind == Kind::For && node.isExpression())
    plan.remove(outer.range);
  else if (node.isExpression() || node.role == Role::Condition || node.role == Role::Variable)
    refuseAt(program, node, "can't remove an expression whose value is needed", "this is the expression",
             "replace it, or detach its statement");
  else
    planNodeRemoval(&program, plan, node);
  program.apply(*node.tree, plan);
}

Handle replaceLine(Program& program, const Tree& tree, Range range, const Code& code, bool keepsHandle) {
  const Handle handle = program.reserveHandle(program.fileOf(tree));
  const std::string newLine = "\n" + program.indentationAt(tree, range.begin);
  Snippet text = Snippet::marked(handle.state().mark, code.indented(newLine.substr(1)));
  if (keepsHandle) text = Snippet::standingFor(range, text);
  if (code.text().starts_with('#') && !startsLine(tree, range.begin)) text = newLine + text;
  if (code.endsOpen() && !endsLine(tree, range.end)) text += newLine;
  program.apply(tree, EditPlan().replace(range, text));
  return handle;
}

void detachLine(Program& program, const Tree& tree, Range range) {
  EditPlan plan;
  // A comment between two words keeps them apart.
  if (range.begin > 0 && !isBlankText(tree.textOf({range.begin - 1, range.begin})) &&
      !endsLine(tree, range.end))
    plan.replace(range, " ");
  else
    planLineRemoval(&program, plan, tree, range);
  program.apply(tree, plan);
}

}  // namespace weft
