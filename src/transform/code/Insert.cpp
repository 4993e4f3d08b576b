#include "transform/code/Insert.h"

#include <functional>

#include "transform/code/Evaluation.h"
#include "transform/code/Lookup.h"
#include "transform/code/PlanExpression.h"
#include "transform/java/Fitting.h"
#include "transform/java/Flow.h"
#include "transform/java/Members.h"
#include "transform/java/PlanInserts.h"

namespace weft {
namespace {

Handle commitInsertion(Program& program, const Tree& tree, const Code& code,
                       const std::function<void(const Insertion&)>& makePlan) {
  if (code.text().empty()) return {};
  const Handle handle = program.reserveHandle(program.fileOf(tree));
  EditPlan plan;
  makePlan({program, code, plan, handle.state().mark});
  program.apply(tree, plan);
  return plan.edits().empty() ? Handle() : handle;
}

void planLines(const Insertion& insertion, const Tree& tree, Range anchor, Side side,
               const std::string& indentation, int layer = layer::ordinary) {
  addEdit(insertion.plan, anchor, side,
          laidOut(insertion.program, tree, anchor, side, insertion.code, indentation, insertion.mark), layer);
}

void planAtNode(const Insertion& insertion, const Node& node, Side side);

/// The first clause of a `for`, `if` or `switch`, or a variable that a header declares.
void planInHeader(const Insertion& insertion, const Node& part, Side side) {
  if (part.kind == Kind::ExpressionStatement && (side == Side::After || !insertion.code.declares()))
    return planAround(insertion, *part.child(Role::Operand), side);
  const bool runsOnce = part.role == Role::Init ||
                        (part.role == Role::Condition && !part.parent->isLoop() && &part == part.parent + 1);
  if (insertion.code.isRemark() || (side == Side::Before && runsOnce))
    return planAtNode(insertion, *part.parent, side);
  if (const Node* body = part.parent->child(Role::Body); part.role == Role::Variable)
    return planInside(insertion, *body, Side::Before);
  if (const Node* value = part.child(Role::Init); value && side == Side::Before)
    return planAround(insertion, *value, side);
  refuseAt(insertion.program, part, "can't insert code after a declaration in a statement's header",
           "no statement can stand here", "insert after its initializer, or at the start of the body");
}

void planAtDeclaration(const Insertion& insertion, const Node& node, Side side) {
  const Node& parent = *node.parent;
  if (parent.kind == Kind::DeclarationStatement) return planAtNode(insertion, parent, side);
  if (parent.isStatement()) return planInHeader(insertion, node, side);
  if (isJava(node) && parent.isExpression() && node.kind != Kind::Parameter)
    return planAtNode(insertion, parent, side);
  const bool isComponent = node.kind == Kind::Field && isJava(node) && parent.kind == Kind::Record &&
                           node.range.end <= openingOf(parent).begin;
  if (node.kind == Kind::Parameter || node.kind == Kind::Enumerator || isComponent) {
    if (insertion.code.isRemark()) return planAtNode(insertion, parent, side);
    refuseAt(insertion.program, node, "can't insert code beside a parameter or enumerator", "this is it",
             "insert in the function's body, or use addParam");
  }
  // `struct s { ... } x;` is one declaration.
  if (parent.kind == Kind::Variable || parent.kind == Kind::Field || parent.kind == Kind::Alias)
    return planAtNode(insertion, parent, side);
  const bool staysClose =
      side == Side::Before &&
      (insertion.code.endsInPragma() || (!insertion.code.isRemark() && !insertion.code.mentions({";", "}"})));
  planLines(insertion, *node.tree, wholeExtentOf(node), side,
            insertion.program.indentationAt(*node.tree, node.range.begin),
            staysClose ? layer::closest : layer::ordinary);
}

void planAtEdge(const Insertion& insertion, const Node& body, Side side) {
  const auto& [program, code, plan, mark] = insertion;
  if (body.kind == Kind::File) {
    const Range contents = contentsOfFile(*body.tree);
    const bool followsImports = isJava(body) && !code.isRemark();
    const Offset at = side == Side::After ? contents.end
                      : followsImports    ? java::endOfImports(*body.tree)
                                          : contents.begin;
    const Snippet text = (startsLine(*body.tree, at) ? "" : "\n") + Snippet::marked(mark, code.text()) + "\n";
    // At the start, the later of two edits comes first.
    return addEdit(plan, {at, at}, Side::Before, text,
                   side == Side::Before ? layer::bodyEdge - static_cast<int>(mark) : layer::closest);
  }
  if (body.kind == Kind::Record && isJava(body)) return java::planMembers(insertion, body, side);
  if (body.kind == Kind::Record || body.kind == Kind::Namespace)
    return planLines(insertion, *body.tree, side == Side::Before ? openingOf(body) : closingOf(body),
                     side == Side::Before ? Side::After : Side::Before, innerIndentation(program, body));
  if (const Node* sole = soleExpressionOf(body); sole && !code.isRemark())
    return planAround(insertion, *sole, side);
  // Nothing can stand outside a constructor's `try`.
  const bool isFixedTry =
      body.kind == Kind::Try && (body.parent->is(Flag::Constructor) || body.parent->is(Flag::Destructor));
  const Code fitted = fitForConstants(body, code);
  planInside({program, fitted, plan, mark}, isFixedTry ? *body.child(Role::Body) : body, side);
}

void planAtNode(const Insertion& insertion, const Node& node, Side side) {
  if (node.kind == Kind::File) return planAtEdge(insertion, node, side);
  if (node.isExpression()) return planAround(insertion, node, side);
  if (node.isDeclaration()) return planAtDeclaration(insertion, node, side);
  if (node.role == Role::Init) return planInHeader(insertion, node, side);
  if (!isFreeStatement(node)) {
    const Node& body = node.kind == Kind::Catch ? *node.child(Role::Body) : node;
    return side == Side::Before ? planAtEdge(insertion, body, side) : planAtExits(insertion, body);
  }
  const Node* statement = &node;
  while ((statement->kind == Kind::Case || statement->kind == Kind::Label) && statement->child(Role::Body))
    statement = statement->child(Role::Body);
  const bool leaves = isJump(*statement) || (isJava(node) && statement->kind == Kind::ExpressionStatement &&
                                             !java::canCompleteNormally(*statement));
  if (side == Side::After && leaves) return planAtExits(insertion, *statement);
  if (const Node* sole = soleExpressionOf(node); sole && !insertion.code.isRemark())
    return planAround(insertion, *sole, side);
  if (side == Side::After && isValueOfBlock(*statement))
    return planAround(insertion, *statement->child(Role::Operand), side);
  const Code fitted = fitForConstants(node, insertion.code);
  planBeside({insertion.program, fitted, insertion.plan, insertion.mark}, *statement, side);
}

/// In Java, whether code may stand after the node depends on the jumps that queued edits have left in it.
const Node& withFreshJumps(Program& program, const Node& node) {
  const auto decidesFlow = [](std::string_view text) {
    return Code(text).mentions({"return", "throw", "break", "continue", "true"});
  };
  const auto breaks = [](std::string_view text) { return Code(text).mentions({"break"}); };
  const bool isStale = isJava(node) && node.isStatement() &&
                       program.isEdited(*node.tree, node.range, breaks) &&
                       program.touches(*node.tree, node.range, decidesFlow);
  return isStale ? program.freshNode(program.handleOf(node)) : node;
}

}  // namespace

Handle insertCode(Program& program, const Node& given, Side side, const Code& code) {
  const Node& node = side == Side::After ? withFreshJumps(program, given) : given;
  const java::Placing placing = side == Side::Before ? java::Placing::Before : java::Placing::After;
  return commitInsertion(program, *node.tree, java::fittedAt(program, node, placing, code),
                         [&](const Insertion& insertion) { planAtNode(insertion, node, side); });
}

Handle insertAtStart(Program& program, const Node& body, const Code& code) {
  return commitInsertion(program, *body.tree, java::fittedAt(program, body, java::Placing::AtStart, code),
                         [&](const Insertion& insertion) { planAtEdge(insertion, body, Side::Before); });
}

Handle insertAtEnd(Program& program, const Node& given, const Code& code) {
  const Node& body = withFreshJumps(program, given);
  return commitInsertion(program, *body.tree, java::fittedAt(program, body, java::Placing::AtEnd, code),
                         [&](const Insertion& insertion) { planAtEdge(insertion, body, Side::After); });
}

Handle insertAtExits(Program& program, const Node& body, const Code& code) {
  // It sees the variables of the body's start, and nothing sees its own.
  const java::Placing placing =
      isJava(body) && code.declares() ? java::Placing::AtEnd : java::Placing::AtStart;
  return commitInsertion(program, *body.tree, java::fittedAt(program, body, placing, code),
                         [&](const Insertion& insertion) { planAtExits(insertion, body); });
}

bool mayHaveNewExits(const Program& program, const Node& body) {
  // A `finally` sees them all.
  if (isJava(body) && (body.parent->kind == Kind::Function || body.parent->kind == Kind::Lambda))
    return false;
  const Range range = body.kind == Kind::Block ? body.range : body.parent->range;
  return program.writes(*body.tree, range, [](std::string_view text) {
    // The lambdas that hold inserted code return to the expression that they wrap.
    return !text.starts_with("([") && Code(text).jumps();
  });
}

Handle insertBesideLine(Program& program, const Tree& tree, Range range, Side side, const Code& code) {
  // No statement may part a pragma from what it governs, nor take the place of a branch.
  const Node* next = nodeAfter(tree, range);
  if (next && isFreeStatement(*next) && !code.isRemark()) {
    const bool partsPragma =
        std::ranges::any_of(triviaIn(tree, wholeExtentOf(*next)), [&](const Trivia& each) {
          const bool isAbove = each.range.begin < (side == Side::After ? range.end : range.begin);
          return isAbove && each.kind == Trivia::Kind::Pragma && !pragmaText(tree, each).starts_with("lara");
        });
    if (partsPragma || next->parent->kind != Kind::Block || isJava(tree))
      return insertCode(program, *next, Side::Before, code);
  }
  if (const Node& around = nodeAround(tree, range);
      isJava(tree) && !next && around.kind == Kind::Block && !code.isRemark())
    return insertAtEnd(program, around, code);
  return commitInsertion(program, tree, code, [&](const Insertion& insertion) {
    const std::string indentation = program.indentationAt(tree, next ? next->range.begin : range.begin);
    if (side == Side::Before || !endsLine(tree, range.end))
      return planLines(insertion, tree, range, side, indentation);
    const Snippet text = Snippet::marked(insertion.mark, code.indented(indentation));
    addEdit(insertion.plan, range, side, "\n" + indentation + text, layer::ordinary);
  });
}

}  // namespace weft
