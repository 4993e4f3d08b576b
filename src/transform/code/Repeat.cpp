#include "transform/code/Repeat.h"

#include "analysis/Liveness.h"
#include "analysis/Obstacle.h"
#include "transform/code/Evaluation.h"
#include "transform/code/Layout.h"
#include "transform/code/Reindent.h"

namespace weft {
namespace {

/// A constant table is the same in every copy, unless the program looks at where it is.
bool isConstantTable(const Node& variable, const Node& code) {
  const Type* type = variable.symbol->type;
  while (type->kind == Type::Kind::Array && !type->isConst) type = type->element;
  const auto isFixed = [](const Node& node) {
    return node.kind != Kind::Call && (node.kind != Kind::Name || node.constant);
  };
  const auto keepsAddressToItself = [&](const Node& use) {
    return use.kind != Kind::Name || use.symbol != variable.symbol || !use.is(Flag::AddressTaken) ||
           (use.role == Role::Base && !use.parent->is(Flag::AddressTaken));
  };
  return type->isConst && type->isTrivial && std::ranges::all_of(variable.descendants(), isFixed) &&
         std::ranges::all_of(code.subtree(), keepsAddressToItself);
}

}  // namespace

void checkRepeatable(const Node& code) {
  for (const Node& node : code.subtree()) {
    if (node.kind == Kind::Variable && node.symbol && node.symbol->storage != Symbol::Storage::Automatic &&
        !node.is(Flag::Extern) && !isConstantTable(node, code))
      throw Obstacle("each copy would have a static variable of its own", {{&node, "it is declared here"}});
    if (node.kind == Kind::Record && isJava(node))
      throw Obstacle("each copy would declare a class of its own", {{&node, "it is declared here"}});
    if (node.kind == Kind::OtherStatement && !isJava(node))
      throw Obstacle("it holds a statement that can't be modelled", {{&node, "this one"}});
  }
  for (const Expansion& expansion : code.tree->expanded->expansions) {
    if (!code.range.contains(expansion.expanded) || !hasWord(expansion.inexact, "__COUNTER__")) continue;
    // One that only makes names unique does no harm.
    for (const Node& node : code.subtree())
      if (node.kind == Kind::Literal && node.constant && expansion.expanded.contains(node.range))
        throw Obstacle("each copy would get another value of __COUNTER__", {{&node, "here"}});
  }
  if (const Node* entry = entryInto(code))
    throw Obstacle("control can enter it from outside", {{entry, "here"}});
  if (!hasWholeConditionals(*code.tree, code.range))
    throw Obstacle("an #if group holds only a part of it", {{&code, "this is the code"}});
  for (const Trivia& trivia : triviaIn(*code.tree, code.range))
    if (trivia.kind == Trivia::Kind::OtherDirective || trivia.kind == Trivia::Kind::Include)
      throw Obstacle("a directive in it would change what a copy means", {{&code, "this is the code"}});
}

void checkOwnsNoFrame(std::span<const Node> code) {
  for (const Node& call : code) {
    if (call.kind != Kind::Call || !call.symbol) continue;
    for (const std::string_view ending :
         {"alloca", "setjmp", "vfork", "va_start", "return_address", "frame_address"})
      if (call.symbol->isSystem && call.symbol->name.ends_with(ending))
        throw Obstacle("'" + call.symbol->name + "' depends on the function that calls it",
                       {{&call, "here"}});
  }
}

bool hasPragmaNaming(const Node& code, const Symbol& symbol) {
  for (const Trivia& trivia : triviaIn(*code.tree, code.range)) {
    if (trivia.kind != Trivia::Kind::Pragma) continue;
    const std::string text = pragmaText(*code.tree, trivia);
    if (std::ranges::any_of(tokensOf(text), [&](auto& token) { return token.text == symbol.name; }))
      return true;
  }
  return false;
}

void checkAssignsNothing(const std::string& expression) {
  for (const CodeToken& token : tokensOf(expression))
    if (token.is({"=", "++", "--", "+=", "-=", "*=", "/=", "%=", "&=", "|=", "^=", "<<=", ">>="}))
      throw Obstacle("'" + expression + "' changes a variable");
}

void checkMayUseGoto(const Node& code) {
  if (mayRunInCompiler(code))
    throw Obstacle("it would need a goto in a constexpr function", {{&code, "this is the code"}});
}

const Node* addressedLiteralIn(std::span<const Node> code) {
  for (const Node& node : code) {
    if ((node.kind != Kind::InitList && node.kind != Kind::Cast) || !node.is(Flag::LValue) ||
        node.tree->universe->language != Language::C)
      continue;
    const Node* object = &withParens(node);
    while (object->role == Role::Base) object = &withParens(*object->parent);
    if (object->is(Flag::AddressTaken)) return &node;
  }
  return nullptr;
}

void planNewLabels(Program& program, EditPlan& changes, const Node& code) {
  for (const Node& label : code.subtree()) {
    if (label.kind != Kind::Label) continue;
    const std::string name = program.freshName(label.symbol->name);
    for (const Node& use : code.subtree())
      if (use.symbol == label.symbol) changes.replace(use.name, name);
  }
}

Snippet indentedCopy(Program& program, const Tree& tree, Range range, const std::string& to,
                     EditPlan changes) {
  planReindent(changes, tree, range, program.indentationAt(tree, range.begin), to);
  return program.copyOf(tree, range, changes);
}

bool needsNoParentheses(const Node& expression) {
  switch (expression.kind) {
    case Kind::Literal:
    case Kind::Name:
    case Kind::Paren:
    case Kind::Member:
    case Kind::ArrayAccess:
    case Kind::This: return true;
    case Kind::Call: return expression.child(Role::Callee) != nullptr;
    default: return false;
  }
}

Snippet operandCopy(Program& program, const Node& expression, const EditPlan& changes) {
  const Snippet text = program.copyOf(*expression.tree, expression.range, changes);
  return needsNoParentheses(expression) ? text : "(" + text + ")";
}

}  // namespace weft
