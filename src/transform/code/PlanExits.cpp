#include <fmt/core.h>

#include "analysis/Liveness.h"
#include "transform/code/CForms.h"
#include "transform/code/Evaluation.h"
#include "transform/code/Lookup.h"
#include "transform/code/PlanExpression.h"
#include "transform/java/Flow.h"
#include "transform/java/PlanInserts.h"

namespace weft {
namespace {

bool leavesScope(const Node& jump, const Node& body) {
  if (jump.kind == Kind::Return || &jump == &body) return true;
  if (jump.kind == Kind::Goto && !isJava(jump))
    return jump.symbol && std::ranges::none_of(body.subtree(), [&](const Node& label) {
             return label.kind == Kind::Label &&
                    (label.symbol == jump.symbol || label.text == jump.symbol->name);
           });
  const Node* target = targetOf(jump);
  return !target || !body.contains(*target);
}

std::vector<const Node*> exitsOf(const Node& body) {
  std::vector<const Node*> exits;
  for (const Node* node = &body; body.contains(*node); ++node) {
    if (node->kind == Kind::Lambda || node->kind == Kind::Function)
      node += node->descendantCount;
    else if (isJump(*node) && (body.parent->kind != Kind::Function || node->kind == Kind::Return) &&
             leavesScope(*node, body))
      exits.push_back(node);
  }
  return exits;
}

bool canRunOffEnd(const Node& body) {
  const Node* last = body.kind == Kind::Block ? lastChildOf(body) : &body;
  while (last && (last->kind == Kind::Label || last->kind == Kind::Case)) last = last->child(Role::Body);
  return !last || !isJump(*last);
}

bool mayThrow(const Node& body) {
  return std::ranges::any_of(body.subtree(), [](const Node& node) {
    return node.is(Flag::HiddenEffects) || node.is(Flag::Templated) || node.kind == Kind::Call ||
           node.kind == Kind::Construct || node.kind == Kind::Cast || node.kind == Kind::Try ||
           node.kind == Kind::OtherStatement || node.kind >= Kind::SizeOf;
  });
}

bool usesName(const Code& code, std::string_view name) {
  const std::vector<CodeToken>& tokens = code.tokens();
  for (std::size_t i = 0; i < tokens.size(); ++i)
    if (tokens[i].text == name && (i == 0 || !tokens[i - 1].is({".", "->", "::"}))) {
      const std::vector<std::string_view> own = code.declaredNames();
      return std::ranges::find(own, name) == own.end();
    }
  return false;
}

/// The last of the body's own declarations that the code needs. Refuses if a name that it uses would mean
/// something else at one of `exits`.
const Node* checkNames(const Insertion& insertion, const Node& body, const std::vector<const Node*>& exits,
                       bool isCopied) {
  const Node* needed = nullptr;
  for (const Node& variable : body.descendants()) {
    if (variable.kind != Kind::Variable || variable.enclosingCallable() != body.enclosingCallable() ||
        !usesName(insertion.code, variable.text))
      continue;
    const Node& scope = scopeOf(variable);
    if (&scope == &body) needed = variable.parent;
    for (const Node* exit : exits) {
      if (&scope == &body && exit < &variable)
        refuseAt(insertion.program, *exit, fmt::format("can't use '{}' at every exit", variable.text),
                 "this exit comes before its declaration",
                 "declare a variable of your own at the body's start");
      if (isCopied && &scope != &body && scope.contains(*exit) && exit > &variable)
        refuseAt(insertion.program, variable, fmt::format("can't use '{}' at every exit", variable.text),
                 "this variable hides it at one of them", "rename the inner variable first, with setName");
    }
  }
  return needed;
}

/// The type that the function around `node` returns, if it is written out.
const Type* resultTypeAt(const Node& node) {
  const Node* function = node.enclosingCallable();
  const bool isKnown = function && function->kind == Kind::Function && function->type;
  return isKnown ? function->type->element : nullptr;
}

void planAtJump(const Insertion& insertion, const Node& jump, int layer) {
  const auto& [program, code, plan, mark] = insertion;
  const Node* value = jump.kind == Kind::Return ? jump.child(Role::Operand) : nullptr;
  const bool isC = jump.tree->universe->language == Language::C;
  const Type* result = resultTypeAt(jump);
  const auto isFixed = [&](const Node& part) {
    if (part.kind == Kind::Name) return !isC && !isScalar(part.type) && !usesName(code, part.text);
    return part.kind == Kind::Literal || part.kind == Kind::Cast || part.kind == Kind::Paren ||
           part.kind == Kind::This || part.kind == Kind::InitList ||
           (part.kind == Kind::Construct && part.descendantCount <= 1);
  };
  if (!value || (value->constant && !mayHaveEffects(*value)) ||
      std::ranges::all_of(value->subtree(), isFixed))
    return planBeside(insertion, jump, Side::Before, layer);
  if (!isC && (value->kind == Kind::InitList || (!isScalar(result) && !isVoid(result)))) {
    if (value->kind == Kind::InitList && !mayHaveEffects(*value))
      return planBeside(insertion, jump, Side::Before, layer);
    return planAround(insertion, *value, Side::After);
  }
  // One holder serves the code of every scope that this return leaves. It shadows nothing, being ours alone.
  const std::string name = isVoid(result) ? "" : "weft_returned_";
  const bool isArithmetic =
      result && result->kind >= Type::Kind::Boolean && result->kind <= Type::Kind::Floating;
  const std::string declaration = name.empty()   ? ""
                                  : isArithmetic ? result->canonical->unqualified->declare(name)
                                  : isC          ? "__auto_type " + name
                                                 : result->unqualified->declare(name);
  const Range rest{value->range.end, jump.range.end};
  addWrap(plan, value->range, cforms::openValueBlock(declaration), ");", layer::returnedValue, "returned");
  addEdit(plan, rest, Side::Before, laidOutInLine(program, jump, code, mark), layer);
  addEdit(plan, rest, Side::Before, cforms::closeValueBlock(name), layer::closest, "returned");
}

void planGuard(const Insertion& insertion, const Node& body, const Node* afterDeclaration) {
  const auto& [program, code, plan, mark] = insertion;
  const Tree& tree = *body.tree;
  const bool isTry = body.kind == Kind::Try;
  // What a constructor's handlers catch comes after its body has been left.
  if (isTry && (body.parent->is(Flag::Constructor) || body.parent->is(Flag::Destructor)))
    return planGuard(insertion, *body.child(Role::Body), afterDeclaration);
  const bool isBlock = body.kind == Kind::Block;
  const Range anchor = afterDeclaration ? extentOf(*afterDeclaration).range
                       : isBlock        ? openingOf(body)
                                        : wholeExtentOf(body);
  const std::string newLine =
      "\n" + (isBlock ? innerIndentation(program, body) : program.indentationAt(tree, body.range.begin));
  const Node& inside = isBlock && body.descendantCount > 0 ? (&body)[1] : body;
  const Snippet guard =
      cforms::exitGuard(program.freshName("weft_exit"),
                        laidOutInLine(program, inside, fitForLambda(program, body, code), mark), newLine);
  if (isBlock) return addEdit(plan, anchor, Side::After, newLine + guard, layer::exitGuard);
  planBraces(program, plan, body, anchor);
  addEdit(plan, anchor, Side::Before, guard + newLine, layer::exitGuard - static_cast<int>(mark));
}

/// Java has `finally`, which is needed unless the code can simply stand at the one exit.
void planAtJavaExits(const Insertion& insertion, const Node& body) {
  if (const Node& choice = *body.parent; java::isSwitch(choice))
    return choice.isExpression() ? planAround(insertion, choice, Side::After)
                                 : planBeside(insertion, choice, Side::After);
  const auto isPlain = [](const Node* value) {
    return !value || value->constant || value->kind == Kind::Literal;
  };
  if (!isBodyOrBranch(body) && body.kind != Kind::Block) {
    if (isPlain(body.child(Role::Operand))) return planBeside(insertion, body, Side::Before, layer::exit);
    // javac can fail on a `try` inside a switch expression.
    if (body.is(Flag::Yields))
      return java::planAroundValue(insertion, *body.child(Role::Operand), Side::After);
    return java::planFinally(insertion, body);
  }
  const std::vector<const Node*> exits = exitsOf(body);
  const bool isCallable = body.parent->kind == Kind::Function || body.parent->kind == Kind::Lambda;
  const bool throws =
      std::ranges::any_of(body.subtree(), [](const Node& node) { return node.kind == Kind::Throw; });
  if (exits.empty() && !isCallable && !throws) return planInside(insertion, body, Side::After);
  java::planFinally(insertion, body,
                    body.kind == Kind::Block ? checkNames(insertion, body, exits, false) : nullptr);
}

}  // namespace

void planAtExits(const Insertion& given, const Node& body) {
  const bool isLoneJump = isJump(body) && !isBodyOrBranch(body);
  if (given.code.isRemark())
    return isLoneJump ? planBeside(given, body, Side::After) : planInside(given, body, Side::After);
  if (isJava(body)) return planAtJavaExits(given, body);
  if (const Node* sole = soleExpressionOf(body)) return planAround(given, *sole, Side::After);
  const Code code = fitForConstants(body, given.code);
  const Insertion insertion{given.program, code, given.plan, given.mark};
  const auto isGone = [&](const Node* node) { return given.program.isGone(given.program.handleOf(*node)); };
  std::vector<const Node*> exits = exitsOf(body);
  const bool runsOffEnd = canRunOffEnd(body) || (!exits.empty() && isGone(exits.back()));
  std::erase_if(exits, isGone);
  const bool isSpread =
      exits.size() + runsOffEnd > 1 && code.mentions({"static", "thread_local", "_Thread_local"});
  const bool isWholeCallable = body.parent->kind == Kind::Function || body.parent->kind == Kind::Lambda;
  const bool canGuard =
      body.tree->universe->language == Language::Cpp && !code.jumps() && !mayRunInCompiler(body);
  const bool isGuarded = canGuard && (isSpread || (isWholeCallable && (!exits.empty() || mayThrow(body))));
  const Node* needed = checkNames(insertion, body, exits, !isGuarded);
  if (isGuarded) return planGuard(insertion, body, needed);
  if (isSpread)
    refuseAt(insertion.program, *exits.front(), "can't insert a static variable at several exits",
             "each exit, such as this one, would get its own", "declare it in code inserted before the body");

  int layer = layer::exit;
  for (const Node* outer = &body; outer; outer = outer->parent) --layer;
  // Each copy has a scope of its own, so that no jump passes its variables.
  const Code scoped = code.declares()
                          ? Code(code.fitsInLine() ? "{ " + code.text() + " }" : "{\n" + code.text() + "\n}")
                          : code;
  for (const Node* exit : exits)
    planAtJump({given.program, scoped, given.plan, !runsOffEnd && exit == exits.back() ? given.mark : 0},
               *exit, layer);
  if (runsOffEnd) planInside(insertion, body, Side::After);
}

}  // namespace weft
