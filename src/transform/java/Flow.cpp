#include "transform/java/Flow.h"

#include "analysis/Liveness.h"
#include "transform/code/Layout.h"

namespace weft::java {
namespace {

/// Whether a `finally` on the way from `jump` to `target` never lets it arrive.
bool isIntercepted(const Node& jump, const Node& target) {
  for (const Node* inner = &jump; inner != &target; inner = inner->parent) {
    const Node* last = inner->parent->kind == Kind::Try ? inner->parent->child(Role::Finally) : nullptr;
    if (last && last != inner && !canCompleteNormally(*last)) return true;
  }
  return false;
}

/// Whether a `break`, or a `continue`, goes to `target`.
bool isJumpedTo(const Node& target, Kind kind) {
  return std::ranges::any_of(target.descendants(), [&](const Node& jump) {
    return jumpKindOf(jump) == kind && targetOf(jump) == &target && !isIntercepted(jump, target);
  });
}

bool mayEndByCondition(const Node& loop) {
  const Node* condition = loop.child(Role::Condition);
  return condition && condition->constant != 1;
}

bool switchCanComplete(const Node& choice) {
  const Node& block = *choice.child(Role::Body);
  bool isExhaustive = false, hasOpenRule = false;
  for (const Node& label : block.descendants()) {
    if (label.kind != Kind::Case || &switchOf(label) != &choice) continue;
    // With a pattern or null among its cases, a switch must cover every value.
    const Node* value = label.child(Role::Operand);
    isExhaustive |= !value || value->text == "null";
    hasOpenRule |= label.is(Flag::Arrow) && canCompleteNormally(label);
  }
  return !isExhaustive || hasOpenRule || canCompleteNormally(block) || isJumpedTo(choice, Kind::Break);
}

}  // namespace

bool canCompleteNormally(const Node& statement) {
  const auto completes = [&](Role role) {
    const Node* part = statement.child(role);
    return !part || canCompleteNormally(*part);
  };
  switch (statement.kind) {
    case Kind::Return:
    case Kind::Break:
    case Kind::Continue:
    case Kind::Goto: return false;
    case Kind::ExpressionStatement: return !statement.is(Flag::Yields) && (&statement)[1].kind != Kind::Throw;
    case Kind::Block: return statement.descendantCount == 0 || canCompleteNormally(*lastChildOf(statement));
    case Kind::If: return completes(Role::Then) || completes(Role::Else);
    case Kind::For:
    case Kind::While: return mayEndByCondition(statement) || isJumpedTo(statement, Kind::Break);
    case Kind::DoWhile:
      return (mayEndByCondition(statement) &&
              (completes(Role::Body) || isJumpedTo(statement, Kind::Continue))) ||
             isJumpedTo(statement, Kind::Break);
    case Kind::Switch: return switchCanComplete(statement);
    case Kind::Label: return completes(Role::Body) || isJumpedTo(statement, Kind::Break);
    case Kind::Case:
    case Kind::Catch:
    case Kind::OtherStatement: return completes(Role::Body);
    case Kind::Try:
      return completes(Role::Finally) && std::ranges::any_of(statement.children(), [](const Node& part) {
               return (part.role == Role::Body || part.kind == Kind::Catch) && canCompleteNormally(part);
             });
    default: return true;
  }
}

Code fallingThrough(const Code& code) {
  if (!code.mentions({"return", "throw", "break", "continue", "yield"})) return code;
  const std::vector<CodeToken>& tokens = code.tokens();
  std::size_t last = 0;
  for (std::size_t at = 1; at < tokens.size(); ++at) {
    const bool goesOn = !(tokens[at].isWord() || tokens[at].text == "{") ||
                        tokens[at].is({"else", "catch", "finally"}) ||
                        (tokens[at].text == "while" && tokens[last].text == "do");
    if (tokens[at - 1].depth == 0 && tokens[at - 1].is({";", "}"}) && !goesOn) last = at;
  }
  const bool hasElse =
      std::any_of(tokens.begin() + static_cast<std::ptrdiff_t>(last), tokens.end(),
                  [](const CodeToken& token) { return token.depth == 0 && token.text == "else"; });
  if (!hasElse && !tokens[last].is({"return", "throw", "break", "continue", "yield", "{", "try", "switch",
                                    "synchronized"}))
    return code;
  return std::string(code.text()).insert(tokens[last].range.begin, "if (true) ");
}

const Node* constructorCallIn(const Node& block) {
  if (block.kind != Kind::Block || !block.parent->is(Flag::Constructor) || !isJava(block)) return nullptr;
  for (const Node& statement : block.children())
    if (statement.kind == Kind::ExpressionStatement && (&statement)[1].kind == Kind::Construct)
      return &statement;
  return nullptr;
}

bool isSwitch(const Node& node) {
  return node.kind == Kind::Switch || (node.kind == Kind::OtherExpression && node.text == "switch");
}

const Node& switchOf(const Node& label) {
  const Node* owner = label.parent;
  while (!isSwitch(*owner)) owner = owner->parent;
  return *owner;
}

}  // namespace weft::java
