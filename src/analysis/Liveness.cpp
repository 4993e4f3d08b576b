#include "analysis/Liveness.h"
#include "tree/Tree.h"

#include <algorithm>
#include <cctype>

namespace weft {
namespace {

/// What running some code does first to a variable.
enum class FirstUse { Nothing, MayRead, Overwrites };

FirstUse firstUse(const Node* code, const Symbol& variable);

FirstUse perhaps(FirstUse use) { return use == FirstUse::MayRead ? use : FirstUse::Nothing; }

FirstUse inTurn(const std::vector<const Node*>& parts, const Symbol& variable) {
  bool mayHaveLeft = false;
  for (const Node* part : parts) {
    const FirstUse use = firstUse(part, variable);
    if (use != FirstUse::Nothing) return mayHaveLeft ? perhaps(use) : use;
    mayHaveLeft = mayHaveLeft || (part && part->isStatement() && !jumpsOutOf(*part).empty());
  }
  return FirstUse::Nothing;
}

FirstUse firstUse(const Node* code, const Symbol& variable) {
  if (!code || !mentions(*code, variable)) return FirstUse::Nothing;
  std::vector<const Node*> parts;
  for (const Node& child : code->children()) parts.push_back(&child);
  switch (code->kind) {
    case Kind::Binary:
      if (code->text == "=" && variableOf(*parts.front()) == &variable)
        return mentions(*parts.back(), variable) ? FirstUse::MayRead : FirstUse::Overwrites;
      if (code->text == "=" && !mentions(*parts.front(), variable)) return firstUse(parts.back(), variable);
      return code->text == "," ? inTurn(parts, variable) : FirstUse::MayRead;
    case Kind::Variable: return code->symbol == &variable ? FirstUse::Overwrites : FirstUse::MayRead;
    case Kind::Block:
    case Kind::Paren:
    case Kind::ExpressionStatement:
    case Kind::DeclarationStatement: return inTurn(parts, variable);
    case Kind::If:
    case Kind::For:
    case Kind::While: {
      const FirstUse header = inTurn({code->child(Role::Init), code->child(Role::Condition)}, variable);
      if (header != FirstUse::Nothing) return header;
      if (code->kind != Kind::If) {
        const FirstUse body = firstUse(code->child(Role::Body), variable);
        return perhaps(body == FirstUse::Nothing ? firstUse(code->child(Role::Step), variable) : body);
      }
      const FirstUse taken = firstUse(code->child(Role::Then), variable);
      const FirstUse other = firstUse(code->child(Role::Else), variable);
      if (taken == other) return taken;
      return taken == FirstUse::MayRead ? taken : perhaps(other);
    }
    default: return FirstUse::MayRead;
  }
}

bool hasUnstructuredFlow(const Node& function) {
  return std::ranges::any_of(function.descendants(), [](const Node& node) {
    return node.kind == Kind::Goto || node.kind == Kind::Try ||
           (node.kind == Kind::Call && node.symbol && node.symbol->name.ends_with("setjmp"));
  });
}

/// Whether some read of the variable has no assignment, in an enclosing loop's header, that surely precedes
/// it.
bool isReadOutsideItsLoops(const Node& function, const Symbol& variable) {
  for (const Node& node : function.descendants()) {
    if (node.kind != Kind::Name || node.symbol != &variable || !node.is(Flag::Read)) continue;
    const Node* loop = node.ancestor(Kind::For);
    while (loop && (firstUse(loop->child(Role::Init), variable) != FirstUse::Overwrites || entryInto(*loop)))
      loop = loop->ancestor(Kind::For);
    if (!loop) return true;
  }
  return false;
}

}  // namespace

const Symbol* variableOf(const Node& expression) {
  const Node& bare = expression.withoutParens();
  if (bare.kind != Kind::Name || !bare.symbol) return nullptr;
  const Symbol::Kind kind = bare.symbol->kind;
  return kind == Symbol::Kind::Variable || kind == Symbol::Kind::Parameter ? bare.symbol : nullptr;
}

bool mentions(const Node& code, const Symbol& symbol) {
  return std::ranges::any_of(code.subtree(), [&](const Node& node) { return node.symbol == &symbol; });
}

bool hasWord(std::string_view text, std::string_view word) {
  const auto continuesWord = [&](std::size_t at) {
    return at < text.size() && (std::isalnum(static_cast<unsigned char>(text[at])) || text[at] == '_');
  };
  for (std::size_t at = 0; (at = text.find(word, at)) != std::string_view::npos; ++at)
    if (!continuesWord(at - 1) && !continuesWord(at + word.size())) return true;
  return false;
}

bool declares(const Node& code, const Symbol& symbol) {
  return std::ranges::any_of(
      code.subtree(), [&](const Node& node) { return node.symbol == &symbol && node.isDeclaration(); });
}

bool isLentAsConstant(const Node& expression) {
  const Node* argument = &expression;
  while (argument->parent && argument->parent->kind == Kind::Paren) argument = argument->parent;
  const Node* call = argument->parent;
  if (argument->role != Role::Argument || call->kind != Kind::Call || !call->symbol || !call->symbol->type)
    return false;
  const std::vector<const Node*> arguments = call->children(Role::Argument);
  const std::vector<const Type*>& parameters = call->symbol->type->parameters;
  if (arguments.size() != parameters.size()) return false;
  const Type* parameter = parameters[std::ranges::find(arguments, argument) - arguments.begin()];
  if (parameter->kind != Type::Kind::Reference || !parameter->element->isConst) return false;
  // A reference that comes back may be the one that went in, so it must be used at once.
  return !call->is(Flag::LValue) || !call->is(Flag::AddressTaken) || isLentAsConstant(*call);
}

bool escapes(const Symbol& variable, const Node& place) {
  const Node* function = place.enclosingCallable();
  const Type* type = variable.type;
  if (!function || variable.storage != Symbol::Storage::Automatic || !type || type->isVolatile ||
      type->isAtomic || type->kind == Type::Kind::Reference || !declares(*function, variable))
    return true;
  for (const Node& node : function->descendants()) {
    if (node.symbol != &variable) continue;
    if (node.enclosingCallable() != function || node.is(Flag::HiddenEffects)) return true;
    if (node.kind != Kind::Name || node.is(Flag::Unevaluated)) continue;
    if (node.parent->kind == Kind::OtherStatement || node.parent->kind == Kind::OtherExpression) return true;
    const Node* object = &node;
    while (object->parent->kind == Kind::Paren ||
           (object->role == Role::Base && object->type && object->type->kind != Type::Kind::Pointer)) {
      object = object->parent;
    }
    if (object->is(Flag::AddressTaken) && !isLentAsConstant(*object)) return true;
    if (object->role == Role::Callee && type->kind != Type::Kind::Pointer) return true;
  }
  return false;
}

bool readsIncomingValue(const Node& code, const Symbol& variable) {
  return firstUse(&code, variable) == FirstUse::MayRead;
}

bool overwrites(const Node& code, const Symbol& variable) {
  return firstUse(&code, variable) == FirstUse::Overwrites;
}

bool isLiveAfter(const Node& statement, const Symbol& variable) {
  if (declares(statement, variable) && statement.kind != Kind::DeclarationStatement) return false;
  if (escapes(variable, statement)) return true;
  const Node* function = statement.enclosingCallable();
  if (hasUnstructuredFlow(*function)) {
    for (const Node* loop = statement.ancestor(Kind::For); loop; loop = loop->ancestor(Kind::For))
      if (const Node* init = loop->child(Role::Init); init && mentions(*init, variable)) return true;
    return isReadOutsideItsLoops(*function, variable);
  }
  // A jump may skip an assignment further on, so after one nothing counts as overwriting.
  bool mayJump = false;
  for (const Node* done = &statement; done != function; done = done->parent) {
    const Node& parent = *done->parent;
    std::vector<const Node*> next;
    if (parent.kind == Kind::Block) {
      for (const Node& sibling : parent.children())
        if (&sibling > done) next.push_back(&sibling);
    } else if (parent.kind == Kind::StatementExpression || done->role == Role::Init) {
      return true;
    } else if (parent.isLoop()) {
      next = {parent.child(Role::Step), parent.child(Role::Condition), parent.child(Role::Body)};
    }
    for (const Node* part : next) {
      const FirstUse use = firstUse(part, variable);
      if (use == FirstUse::MayRead) return true;
      if (use == FirstUse::Overwrites && !mayJump) {
        if (parent.kind == Kind::Block) return false;
        break;
      }
      mayJump = mayJump || (part && parent.kind == Kind::Block && !jumpsOutOf(*part).empty());
    }
    if (&parent != function && declares(parent, variable)) return false;
  }
  return false;
}

Kind jumpKindOf(const Node& jump) {
  if (jump.kind != Kind::Goto || !isJava(jump) || jump.is(Flag::Yields)) return jump.kind;
  return jump.tree->textOf(jump.range).starts_with("continue") ? Kind::Continue : Kind::Break;
}

const Node* targetOf(const Node& jump) {
  if (jump.kind == Kind::Goto) {
    const Node* target = jump.parent;
    const auto isNamed = [&] {
      return jump.is(Flag::Yields) ? target->kind == Kind::OtherExpression
                                   : target->kind == Kind::Label && target->symbol == jump.symbol;
    };
    while (target && !isNamed()) target = target->parent;
    while (target && target->kind == Kind::Label && jumpKindOf(jump) == Kind::Continue)
      target = target->child(Role::Body);
    return target;
  }
  for (const Node* inner = &jump; inner->parent; inner = inner->parent) {
    const Node& outer = *inner->parent;
    if (inner->role == Role::Body &&
        (outer.isLoop() || (outer.kind == Kind::Switch && jump.kind == Kind::Break)))
      return &outer;
  }
  return nullptr;
}

std::vector<const Node*> jumpsOutOf(const Node& code) {
  std::vector<const Node*> jumps;
  const Node* function = code.enclosingCallable();
  for (const Node& node : code.subtree()) {
    bool leaves = node.kind == Kind::Return || node.kind == Kind::Throw;
    if (node.kind == Kind::Break || node.kind == Kind::Continue) {
      const Node* target = targetOf(node);
      leaves = !target || !code.contains(*target);
    } else if (node.kind == Kind::Goto) {
      leaves = std::ranges::none_of(code.subtree(), [&](const Node& label) {
        return label.kind == Kind::Label && node.symbol && label.symbol == node.symbol;
      });
    }
    if (leaves && node.enclosingCallable() == function) jumps.push_back(&node);
  }
  return jumps;
}

const Node* entryInto(const Node& code) {
  const Node* function = code.enclosingCallable();
  for (const Node& node : code.descendants()) {
    if (node.kind == Kind::Case) {
      const Node* owner = node.ancestor(Kind::Switch);
      if (!owner || !code.contains(*owner)) return &node;
    } else if (node.kind == Kind::Label && function) {
      for (const Node& jump : function->descendants())
        if (jump.kind == Kind::Goto && !code.contains(jump) && (!jump.symbol || jump.symbol == node.symbol))
          return &node;
    }
  }
  return nullptr;
}

}  // namespace weft
