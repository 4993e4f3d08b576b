#include "transform/java/PlanInserts.h"

#include <fmt/core.h>

#include "transform/code/Declarator.h"
#include "transform/code/Evaluation.h"
#include "transform/code/Lookup.h"
#include "transform/code/PlanExpression.h"
#include "transform/java/Flow.h"

namespace weft::java {
namespace {

/// The one expression that can hold statements.
constexpr const char* openBlockExpression = "switch (0) { default -> {";
constexpr unsigned firstReleaseWithSwitchExpressions = 14;

/// Whether it only has its meaning as part of its parent.
bool isBoundToParent(const Node& node) {
  const Node& outer = withParens(node);
  const Node& parent = *outer.parent;
  if (!parent.isExpression()) return false;
  if (outer.role == Role::Callee || outer.is(Flag::Written) || node.kind == Kind::InitList) return true;
  // A lambda takes its type from the cast, and javac 17 can crash on a switch expression of objects there.
  if (parent.kind == Kind::Cast && node.type->kind == Type::Kind::Pointer) return true;
  if (node.kind == Kind::This) return node.text == "super" || outer.role == Role::Base;
  return (node.kind == Kind::Literal && !isConditionalOperand(outer) && !isSwitch(parent) &&
          parent.kind != Kind::InitList) ||
         isCompileTimeConstant(parent);
}

/// A variable of a pattern in `expression` that code outside it uses; null if there is none.
const Node* escapingBinding(const Node& expression) {
  for (const Node& binding : expression.descendants()) {
    if (binding.kind != Kind::Variable || binding.parent->text != "instanceof") continue;
    for (const Node* use : nodesNamed(*binding.tree, binding.text))
      if (use->symbol == binding.symbol && !expression.contains(*use)) return &binding;
  }
  return nullptr;
}

/// Whether it is one of the expressions that a `for` lists first or last.
bool isListedInFor(const Node& node) {
  const Node* whole = &node;
  while (whole->parent->kind == Kind::Binary && whole->parent->text == ",") whole = whole->parent;
  return whole->role == Role::Step ||
         (whole->parent->kind == Kind::ExpressionStatement && whole->parent->role == Role::Init);
}

void checkFitsInExpression(const Insertion& insertion, const Node& node) {
  if (node.tree->universe->standard < firstReleaseWithSwitchExpressions)
    refuseAt(insertion.program, node,
             fmt::format("can't insert code inside an expression in Java {}", node.tree->universe->standard),
             "this takes a switch expression, which came with Java 14", "insert at the enclosing statement");
  if (insertion.code.jumps() && !insertion.code.mentions({"->"}))
    refuseAt(insertion.program, node, "can't jump out of this expression from inserted code",
             "Java lets only an exception leave it", "insert it at the enclosing statement");
}

void planListed(const Insertion& insertion, const Node& node, Side side) {
  const auto& [program, code, plan, mark] = insertion;
  const bool isOneExpression = code.isSimpleStatement() && code.fitsInLine() && code.text().ends_with(';') &&
                               !code.tokens()[0].is({"throw", "assert", "for", "while", "do"}) &&
                               !code.jumps();
  if (!isOneExpression) checkFitsInExpression(insertion, node);
  const Snippet item = isOneExpression
                           ? Snippet::marked(mark, code.text().substr(0, code.text().size() - 1))
                           : fmt::format("java.util.Objects.hashCode({}", openBlockExpression) +
                                 laidOutInLine(program, node, fallingThrough(code), mark) + "yield 0; } })";
  addEdit(plan, node.range, side, side == Side::Before ? item + ", " : ", " + item, layer::ordinary);
}

/// The semicolon after an enum's constants, or the token that it would follow.
CodeToken endOfConstants(const Node& record) {
  const std::vector<CodeToken> tokens = tokensIn(*record.tree, {openingOf(record).begin, record.range.end});
  const auto end = std::ranges::find_if(
      tokens, [](const CodeToken& token) { return token.depth == 1 && token.text == ";"; });
  return end == tokens.end() ? end[-2] : *end;
}

}  // namespace

bool isCompileTimeConstant(const Node& expression) {
  if (expression.constant) return true;
  return std::ranges::all_of(expression.subtree(), [](const Node& part) {
    const bool isSimple =
        part.type && (part.type->kind != Type::Kind::Pointer || part.type->symbol) &&
        (part.type->kind != Type::Kind::Pointer || part.type->symbol->id == "java/lang/String");
    if (part.kind == Kind::Name)
      return isSimple && part.type->isConst && part.symbol->storage == Symbol::Storage::Static;
    return isSimple && (part.kind == Kind::Literal || (part.kind >= Kind::Unary && part.kind <= Kind::Paren));
  });
}

std::string declarationFor(const Node& expression, const std::string& name) {
  const Node& value = expression.withoutParens();
  if (value.text == "null" || (value.constant && value.converted->kind != Type::Kind::Pointer))
    return withParens(value).converted->declare(name);
  // These take their type from where they stand. For the rest, `var` also gets a type that can't be written.
  const Type& type = *value.type;
  const bool isGeneric = value.kind == Kind::Conditional || isSwitch(value) ||
                         (value.kind == Kind::New && !type.parameters.empty()) ||
                         (value.kind == Kind::Call && !value.symbol->typeParameters.empty());
  const Node& outer = withParens(value);
  const bool isAssigned = outer.parent->kind == Kind::Return ||
                          (outer.role == Role::Right && outer.parent->text == "=") ||
                          (outer.role == Role::Init && !hasSpecifier(*outer.parent, "var"));
  if (isGeneric && isAssigned) return outer.converted->declare(name);
  const bool hasTarget = outer.role != Role::Base && outer.parent->kind != Kind::ForEach;
  // A wildcard in the type of a call may stand for one that can't be written.
  const bool isExact = value.kind == Kind::New || type.spelling.find('?') == std::string::npos;
  const bool isInferred =
      value.kind == Kind::Lambda || value.text == "::" || (isGeneric && hasTarget && isExact);
  const bool isPlain = type.spelling.find_first_of("<.") == std::string::npos &&
                       (type.kind != Type::Kind::Pointer || (value.kind != Kind::New && !isGeneric));
  constexpr unsigned firstReleaseWithVar = 10;
  return isInferred || isPlain || value.tree->universe->standard < firstReleaseWithVar ? type.declare(name)
                                                                                       : "var " + name;
}

void planAroundValue(const Insertion& insertion, const Node& node, Side side) {
  const auto& [program, code, plan, mark] = insertion;
  checkFitsInExpression(insertion, node);
  if (node.role == Role::Condition && node.parent->isLoop() && node.constant)
    refuseAt(program, node, "can't insert code around a loop's constant condition",
             "Java's rules of what is reached and assigned depend on it", "insert at the start of the body");
  if (node.kind == Kind::InitList || (node.role == Role::Init && node.parent->kind == Kind::Try))
    refuseAt(program, node, "can't insert code around this, which is no expression by itself", "this is it",
             "insert around one of its operands, or around its statement");
  const Snippet text = laidOutInLine(program, node, fallingThrough(code), mark);
  // Two pairs, since javac takes `yield (a, b` for a call, wherever in one pair the comma stands.
  const bool isOperand = node.role == Role::Base || node.role == Role::None;
  const std::string opening = std::string(isOperand ? "((" : "") + openBlockExpression;
  const std::string closing = isOperand ? "; } }))" : "; } }";
  if (side == Side::Before)
    return addWrap(plan, node.range, opening + text + "yield ", closing, layer::beforeExpression);
  // Making a function does nothing, and its type may be one that no variable can have.
  const Node& value = node.withoutParens();
  const Node* object = value.child(Role::Base);
  if (value.kind == Kind::Lambda || (value.text == "::" && !(object && mayHaveEffects(*object))))
    return addWrap(plan, node.range, opening + text + "yield ", closing, layer::ordinary);
  const std::string name = program.freshName("weft_result");
  addWrap(plan, node.range, fmt::format("{} {} = ", opening, declarationFor(node, name)),
          ";" + text + "yield " + name + closing, layer::ordinary);
}

void planAroundExpression(const Insertion& insertion, const Node& expression, Side side) {
  if (const Node* statement = freeStatementOf(expression); statement && insertion.code.isRemark())
    return planBeside(insertion, *statement, side);
  if (neverRuns(expression)) return;
  const Node* node = &expression;
  while (isBoundToParent(*node)) node = withParens(*node).parent;
  const Node& outer = withParens(*node);
  if (isBodyOrBranch(outer))
    return side == Side::Before ? planInside(insertion, outer, side) : planAtExits(insertion, outer);
  const bool isResult = outer.parent->kind == Kind::Return || outer.parent->is(Flag::Yields);
  if (isResult && side == Side::After && !mayHaveEffects(*node)) return planAtExits(insertion, *outer.parent);
  const Node* statement = isResult ? (side == Side::Before ? outer.parent : nullptr) : statementMadeOf(*node);
  if (statement && (side == Side::Before || !statement->is(Flag::Yields)))
    return side == Side::After && node->kind == Kind::Throw ? planAtExits(insertion, *statement)
                                                            : planBeside(insertion, *statement, side);
  if (isListedInFor(*node)) return planListed(insertion, *node, side);
  // The variable of a pattern is seen only through the operators around it.
  if (const Node* binding = escapingBinding(*node)) {
    if (side == Side::Before) return planAroundExpression(insertion, node[1], side);
    refuseAt(insertion.program, *node, "can't insert code after this test",
             fmt::format("'{}' would no longer be in scope where it is used", binding->text),
             "insert in the branch that it leads to");
  }
  planAroundValue(insertion, *node, side);
}

void planAsStatement(EditPlan& plan, const Node& part) {
  if (part.kind == Kind::ExpressionStatement && part.is(Flag::Yields))
    addWrap(plan, part.range, "yield ", {}, layer::closest, "yield");
  else if (part.isExpression())
    addWrap(plan, part.range, isVoid(part.parent->symbol->type->element) ? "" : "return ", ";",
            layer::closest, "return");
}

void planFinally(const Insertion& insertion, const Node& part, const Node* after) {
  const auto& [program, code, plan, mark] = insertion;
  const Tree& tree = *part.tree;
  if (part.kind != Kind::Block) {
    const bool isBody = isBodyOrBranch(part);
    const Range extent = isBody ? wholeExtentOf(part) : part.range;
    if (isBody || part.parent->is(Flag::Arrow))
      planBraces(program, plan, part, isBody ? extent : extentOf(part).range);
    // A comment may end the statement's line.
    const std::string gap =
        extent.end == part.range.end ? " " : "\n" + program.indentationAt(tree, part.range.begin);
    return addWrap(plan, extent, "try { ",
                   gap + "} finally {" + laidOutInLine(program, part, code, mark) + "}",
                   isBody ? layer::exitGuard - static_cast<int>(mark) : layer::exit);
  }
  const Node* call = constructorCallIn(part);
  if (after < call) after = call;
  const std::string indentation = innerIndentation(program, part);
  const Range opening = after ? extentOf(*after).range : openingOf(part), closing = closingOf(part);
  addEdit(plan, opening, Side::After, laidOut(program, tree, opening, Side::After, "try {", indentation),
          after && after == call ? afterConstructorCall::exitGuard : layer::exitGuard);
  const std::string inner = indentation + indentationStep(program, part);
  const Snippet handler =
      "} finally {\n" + inner + Snippet::marked(mark, code.indented(inner)) + "\n" + indentation + "}";
  const std::string own = program.indentationAt(tree, closing.begin);
  const bool ownsLine = startsLine(tree, closing.begin) && indentation.starts_with(own);
  // What opens later closes earlier.
  addEdit(plan, closing, Side::Before,
          ownsLine ? indentation.substr(own.size()) + handler + "\n" + own
                   : "} finally {" + laidOutInLine(program, part, code, mark) + "} ",
          layer::closest + static_cast<int>(part.descendantCount - (after ? after - &part : 0)));
}

void planMembers(const Insertion& insertion, const Node& record, Side side) {
  const auto& [program, code, plan, mark] = insertion;
  Range anchor = side == Side::Before ? openingOf(record) : closingOf(record);
  if (record.symbol->keyword == "enum" && !record.name.empty() && !code.isRemark()) {
    const CodeToken end = endOfConstants(record);
    if (end.text != ";") addEdit(plan, end.range, Side::After, ";", layer::closest, "constants");
    if (side == Side::Before) anchor = end.range;
  }
  const Side ofAnchor = side == Side::Before ? Side::After : Side::Before;
  addEdit(plan, anchor, ofAnchor,
          laidOut(program, *record.tree, anchor, ofAnchor, code, innerIndentation(program, record), mark),
          layer::ordinary);
}

}  // namespace weft::java
