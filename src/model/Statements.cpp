// Statements, scopes, branches, and the parts of loops.
#include <fmt/core.h>

#include "analysis/Liveness.h"
#include "model/Edits.h"
#include "model/Families.h"
#include "model/Search.h"
#include "transform/code/Insert.h"
#include "transform/code/Lookup.h"
#include "transform/code/PlanStatement.h"
#include "transform/code/Rename.h"
#include "transform/code/Replace.h"
#include "transform/java/Flow.h"

namespace weft::model {
namespace {

std::optional<JoinPoint> statementAtEnd(const Call& c, Side side) {
  const Points all = childrenOfType(c, "statement");
  if (all.empty()) return std::nullopt;
  return side == Side::Before ? all.front() : all.back();
}

bool isAtEnd(const Call& c, Side side) {
  const std::optional<JoinPoint> parent = parentOf(c.program, c.self);
  const std::optional<JoinPoint> end = parent ? statementAtEnd({c.program, *parent}, side) : parent;
  return end && same(c.program, *end, c.self);
}

/// The expression of `E;`, or a loop's condition or step.
const Node* wrappedExpression(Call& c) {
  return c.node().isExpression() ? &c.node() : partAt(c, Role::Operand);
}

const Node* callThatIsStatement(Call& c) {
  const Node* value = isA(typeOf(c.program, c.self), "exprStmt") ? wrappedExpression(c) : nullptr;
  return value && value->withoutParens().kind == Kind::Call ? &value->withoutParens() : nullptr;
}

Points statementsInside(Call& c) {
  return descendantsOf(c.program, c.self, {"statement", isFreeStatement, true});
}

JoinPoint addLocalTo(Call& c) {
  const std::string name = c.text(0);
  checkIdentifier(name);
  const std::string value = c.has(2) ? c.code(2) : "";
  const std::string declaration = c.type(1)->declare(name) + (value.empty() ? "" : " = " + value) + ";";
  const Node& scope = c.target();
  for (const Node* other : nodesNamed(*scope.tree, name))
    if (scope.contains(*other) && other->kind == Kind::Name &&
        !(other->symbol && other->symbol->isLocal &&
          std::ranges::any_of(declarationsOf(c.program, *other),
                              [&](const Node* each) { return scope.contains(*each); })))
      refuseAt(c.program, *other, fmt::format("can't add a variable '{}': it would hide another", name),
               "the other is used here");
  return declaredPoint(insertAtStart(c.program, scope, declaration), "vardecl", name);
}

std::string_view loopKindOf(Call& c) {
  // A loop that a nest plan has yet to print is a `for`.
  if (const auto* ref = held<NodeRef>(c.self);
      ref && ref->handle.state().mark && c.program.deferredAt(ref->handle))
    return "for";
  const Kind kind = c.node().kind;
  return kind == Kind::For       ? "for"
         : kind == Kind::ForEach ? "foreach"
         : kind == Kind::While   ? "while"
                                 : "dowhile";
}

/// Sets a part of a loop's header, which a `for` may lack.
void setHeaderPart(const Call& c, Role role) {
  c.target();
  if (partAt(c, role) || c.node().kind != Kind::For) return replacePart(c, role);
  std::string code(withoutSpace(c.code(0)));
  if (code.ends_with(';')) code.pop_back();
  const Node& loop = c.node();
  std::vector<CodeToken> stops =
      tokensIn(*loop.tree, {loop.range.begin, loop.child(Role::Body)->range.begin});
  std::erase_if(stops, [](const CodeToken& token) {
    return token.depth > 1 || token.text != (token.depth == 1 ? ";" : ")");
  });
  const CodeToken& stop = stops.at(role == Role::Init ? 0 : role == Role::Condition ? 1 : 2);
  c.program.apply(*loop.tree,
                  EditPlan().insert(stop.range, Side::Before, (role == Role::Init ? "" : " ") + code));
}

const Node* conditionOfKind(const Call& c, bool isDeclaration) {
  const Node* condition = partAt(c, Role::Condition);
  return condition && condition->isDeclaration() == isDeclaration ? condition : nullptr;
}

void setElseBranch(Call& c) {
  if (partAt(c, Role::Else)) return replacePart(c, Role::Else);
  const std::string code = statementsFrom(c, 0);
  const Node& choice = c.target();
  const Node& then = *choice.child(Role::Then);
  const std::string outer = c.program.indentationAt(*choice.tree, choice.range.begin);
  const std::string inner = outer + indentationStep(c.program, choice);
  EditPlan plan;
  // Without braces, the `else` could go to an `if` inside the branch, or take that of one outside.
  if (then.kind != Kind::Block) planBraces(c.program, plan, then, wholeExtentOf(then));
  const std::string block = code.starts_with('{')
                                ? Code(code).indented(outer)
                                : fmt::format("{{\n{}{}\n{}}}", inner, Code(code).indented(inner), outer);
  addEdit(plan, {choice.range.begin + 1, choice.range.end}, Side::After, " else " + block, layer::ordinary);
  c.program.apply(*choice.tree, plan);
}

std::vector<const Node*> casesOf(const Node& choice) {
  std::vector<const Node*> cases;
  for (const Node& node : choice.descendants())
    if (node.kind == Kind::Case && &java::switchOf(node) == &choice) cases.push_back(&node);
  return cases;
}

bool isDefaultCase(const Node& label) { return !label.child(Role::Operand) && !label.child(Role::Variable); }

const Node* defaultCaseOf(Call& c) {
  for (const Node* each : casesOf(c.freshNode()))
    if (isDefaultCase(*each)) return each;
  return nullptr;
}

/// The statements that a case runs before the next case label.
std::vector<const Node*> instructionsOf(Call& c) {
  const Node& choice = java::switchOf(c.node());
  if (c.program.isEdited(*choice.tree, choice.range)) c.program.freshTree(c.file());
  const Node* listed = &c.node();
  const Node* first = listed->child(Role::Body);
  if (!first || first->kind == Kind::Case) return {};
  std::vector<const Node*> statements{first};
  while (listed->parent->kind == Kind::Case || listed->parent->kind == Kind::Label) listed = listed->parent;
  while ((listed = nextSiblingOf(*listed)) && listed->kind != Kind::Case) statements.push_back(listed);
  return statements;
}

void addScopes(Table& table) {
  const Parameter code{"code", "string | Joinpoint"};
  addStatementSearches(table, "scope");
  addSearches(table, "scope",
              {"scope", "if", "loop", "pragma", "marker", "tag", "omp", "comment", "returnStmt", "switch",
               "case", "break", "continue", "gotoStmt", "labelStmt", "declStmt", "exprStmt", "try", "catch"});
  table.add(
      "scope",
      {
          attribute("stmts", "Statement[]", "Its own statements.",
                    [](Call& c) { return childrenOfType(c, "statement"); }),
          attribute("allStmts", "Statement[]", "Those and the statements inside them.", statementsInside),
          attribute("numStatements", "number", "How many of the latter there are.",
                    [](Call& c) { return statementsInside(c).size(); }),
          attribute("firstStmt", "Statement | undefined", "Its first statement.",
                    [](Call& c) { return statementAtEnd(c, Side::Before); }),
          attribute("lastStmt", "Statement | undefined", "Its last statement.",
                    [](Call& c) { return statementAtEnd(c, Side::After); }),
          attribute(
              "owner", "Joinpoint | undefined", "The function or statement whose body it is.",
              [](Call& c) { return isBody(c.program, c.self) ? parentOf(c.program, c.self) : std::nullopt; }),
          attribute("naked", "boolean", "Whether it has no braces.",
                    [](Call& c) { return !codeOf(c.program, c.self).starts_with('{'); }),
          action("insertBegin", "Joinpoint", "Inserts code first in it.", {code},
                 [](Call& c) { return insertInside(c, Side::Before, 0); }),
          action("insertEnd", "Joinpoint", "Inserts code last in it, where a jump out of it doesn't come.",
                 {code}, [](Call& c) { return insertInside(c, Side::After, 0); }),
          action("insertReturn", "Joinpoint | undefined", "Inserts code wherever it is left.", {code},
                 [](Call& c) { return insertOnLeaving(c, c.self, 0); }),
          action("addLocal", "Vardecl", "Declares a variable first in it.",
                 {{"name", "string"}, {"type", "Type | string"}, {"value", "string | Expression", true}},
                 addLocalTo),
          action("clear", "void", "Removes all that it holds.", {},
                 [](Call& c) { replaceContents(c.program, c.target(), ""); })
              .alias("removeChildren"),
      });
}

void addLoopParts(Table& table) {
  table.add("loop", {
                        attribute("kind", R"("for" | "while" | "dowhile" | "foreach")",
                                  "`foreach` is a range-`for`.", loopKindOf),
                        attribute("id", "string", "Its file, function, line and column.",
                                  [](Call& c) {
                                    const Node* function = c.node().ancestor(Kind::Function);
                                    const Location at = c.program.locationOf(c.node());
                                    return fmt::format("{}${}${}:{}", at.file, function ? function->text : "",
                                                       at.line, at.column);
                                  }),
                        attribute("init", "Statement | undefined", "The first clause of a `for`.",
                                  [](Call& c) { return partAt(c, Role::Init); })
                            .writable([](Call& c) { setHeaderPart(c, Role::Init); }, "setInit")
                            .selectable("statement"),
                        attribute("cond", "ExprStmt | undefined", "Its condition.",
                                  [](Call& c) { return partOf(c.program, partAt(c, Role::Condition)); })
                            .writable([](Call& c) { setHeaderPart(c, Role::Condition); }, "setCond")
                            .selectable("statement"),
                        attribute("step", "ExprStmt | undefined", "The last clause of a `for`.",
                                  [](Call& c) { return partOf(c.program, partAt(c, Role::Step)); })
                            .writable([](Call& c) { setHeaderPart(c, Role::Step); }, "setStep")
                            .selectable("statement"),
                        attribute("body", "Body", "Its body.",
                                  [](Call& c) { return partOf(c.program, partAt(c, Role::Body)); })
                            .writable([](Call& c) { replacePart(c, Role::Body); }, "setBody")
                            .selectable("body"),
                        attribute("variable", "Vardecl | undefined", "What a range-`for` declares.",
                                  [](Call& c) { return partAt(c, Role::Variable); }),
                        attribute("range", "Expression | undefined", "What a range-`for` runs over.",
                                  [](Call& c) { return partAt(c, Role::Operand); })
                            .selectable("expression"),
                    });
}

void addBranches(Table& table) {
  table.add("if",
            {
                attribute("cond", "Expression | undefined", "Its condition, unless that declares a variable.",
                          [](Call& c) { return conditionOfKind(c, false); })
                    .writable([](Call& c) { replacePart(c, Role::Condition); }, "setCond")
                    .selectable("expression"),
                attribute("condDecl", "Vardecl | undefined", "The variable that its condition declares.",
                          [](Call& c) { return conditionOfKind(c, true); })
                    .selectable("vardecl"),
                attribute("then", "Body", "The branch for true.",
                          [](Call& c) { return partOf(c.program, partAt(c, Role::Then)); })
                    .writable([](Call& c) { replacePart(c, Role::Then); }, "setThen")
                    .selectable("body"),
                attribute("else", "Body | undefined", "The branch for false.",
                          [](Call& c) { return partOf(c.program, partAt(c, Role::Else)); })
                    .writable(setElseBranch, "setElse")
                    .selectable("body"),
            });
  table.addSelect("if", "body", "body", [](Call& c) { return partOf(c.program, partAt(c, Role::Then)); });
  for (const std::string_view type : {"switch", "switchExpr"})
    table.add(type,
              {
                  attribute("condition", "Expression", "What it chooses by.",
                            [](Call& c) { return partAt(c, Role::Condition); })
                      .selectable("expression", "cond"),
                  attribute("cases", "Case[]", "Its labels.", [](Call& c) { return casesOf(c.freshNode()); })
                      .selectable("case", "case"),
                  attribute("getDefaultCase", "Case | undefined", "Its `default`.", defaultCaseOf)
                      .alias("defaultCase"),
                  attribute("hasDefaultCase", "boolean", "Whether it has one.",
                            [](Call& c) { return defaultCaseOf(c) != nullptr; }),
              });
  table.add(
      "case",
      {
          attribute("values", "Expression[]", "Its value, or the two ends of its range.",
                    [](Call& c) { return partsAt(c, Role::Operand); }),
          attribute("isDefault", "boolean", "Whether it is `default`.",
                    [](Call& c) { return isDefaultCase(c.node()); }),
          attribute("instructions", "Statement[]", "The statements up to the next case.", instructionsOf),
          attribute("isEmpty", "boolean", "Whether there are none.",
                    [](Call& c) { return instructionsOf(c).empty(); }),
          attribute("nextInstruction", "Statement | undefined", "The first statement that it runs.",
                    [](Call& c) {
                      const Node* next = &c.freshNode();
                      while (next && next->kind == Kind::Case) next = next->child(Role::Body);
                      return next;
                    }),
          attribute("nextCase", "Case | undefined", "The case after it.",
                    [](Call& c) {
                      const std::vector<const Node*> cases = casesOf(java::switchOf(c.node()));
                      const auto next = std::ranges::upper_bound(cases, &c.node());
                      return next == cases.end() ? nullptr : *next;
                    }),
      });
  for (const std::string_view type : {"try", "catch"})
    table.add(type, {attribute("body", "Body", "Its block.", [](Call& c) {
                       return partAt(c, Role::Body);
                     }).selectable("body")});
}

void addSimpleStatements(Table& table) {
  table.add("exprStmt", {attribute("expr", "Expression", "Its expression.", wrappedExpression)});
  table.add("declStmt", {attribute("decls", "Decl[]", "What it declares.",
                                   [](Call& c) { return childrenOfType(c, "decl"); })});
  table.add("returnStmt", {
                              attribute("returnExpr", "Expression | undefined", "What it returns.",
                                        [](Call& c) { return partAt(c, Role::Operand); })
                                  .selectable("expression"),
                          });
  for (const std::string_view type : {"break", "continue"})
    table.add(type,
              {attribute("enclosingStmt", "Statement", "The loop or switch that it belongs to.", [](Call& c) {
                const Node* target = targetOf(c.node());
                while (target && target->kind == Kind::Label) target = target->child(Role::Body);
                return target;
              })});
  for (const std::string_view type : {"labelStmt", "gotoStmt"})
    table.add(type, {attribute("name", "string", "The label's name.",
                               [](Call& c) { return currentName(c.program, c.self); })});
}

}  // namespace

void addStatements(Table& table) {
  addSearches(table, "statement",
              {"expression", "call", "memberCall", "constructExpr", "memberAccess", "arrayAccess", "vardecl",
               "varref", "op", "binaryOp", "unaryOp", "ternaryOp", "cast", "literal", "newExpr", "deleteExpr",
               "lambda"});
  table.addSelect("statement", "childExpr", "expression",
                  [](Call& c) { return childrenOfType(c, "expression"); });
  table.addSelect("statement", "stmtCall", "call", callThatIsStatement);
  table.add("statement",
            {
                attribute("isFirst", "boolean", "Whether it is the first statement of its scope.",
                          [](Call& c) { return isAtEnd(c, Side::Before); }),
                attribute("isLast", "boolean", "Whether it is the last.",
                          [](Call& c) { return isAtEnd(c, Side::After); }),
            });
  addScopes(table);
  addLoopParts(table);
  addBranches(table);
  addSimpleStatements(table);
}

}  // namespace weft::model
