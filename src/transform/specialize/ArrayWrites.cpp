#include "transform/specialize/ArrayWrites.h"

#include <set>

#include "transform/code/Lookup.h"
#include "transform/code/Tokens.h"

namespace weft {
namespace {

std::string spellingOfAccess(std::string_view text) {
  std::string spelled;
  for (const CodeToken& token : tokensOf(text))
    if (!token.is({"(", ")"})) spelled += token.text;
  return spelled.starts_with("this->") ? spelled.substr(6) : spelled;
}

class ArrayWriteFinder {
public:
  explicit ArrayWriteFinder(Program& program) : program_(program) {}

  const Node* search(const Node& function, const std::string& array) {
    if (!searched_.emplace(&function, array).second) return nullptr;
    for (const Node& node : function.descendants()) {
      if (!node.isExpression() || node.is(Flag::Unevaluated) || node.kind == Kind::Paren ||
          node.range.size() > 4 * array.size() + 32 ||
          spellingOfAccess(node.tree->textOf(node.range)) != array)
        continue;
      // Another variable of the same name.
      if (node.kind == Kind::Name && node.symbol && node.symbol->isLocal &&
          node.symbol->kind == Symbol::Kind::Variable && function.kind == Kind::Function)
        continue;
      if (const Node* write = follow(node, false)) return write;
    }
    return nullptr;
  }

private:
  /// `node` is the array or a pointer into it or, if `isElement`, a part of it.
  const Node* follow(const Node& node, bool isElement) {
    const Node& user = *node.parent;
    const bool isPointer = node.type && node.type->kind == Type::Kind::Pointer;
    if (node.is(Flag::Written) && (isElement || !isPointer))
      return user.kind == Kind::ArrayAccess ? &user : &node;
    // What an element points to is no part of the array.
    if (isElement && isPointer) return nullptr;
    switch (user.kind) {
      case Kind::Paren:
      case Kind::Cast: return isElement && user.kind == Kind::Cast ? nullptr : follow(user, isElement);
      case Kind::ArrayAccess: return node.role == Role::Base ? follow(user, true) : nullptr;
      case Kind::Member:
        if (user.role == Role::Callee) return changesContainer(user) ? user.parent : nullptr;
        return follow(user, true);
      case Kind::Unary:
        if (user.text == "&") return follow(user, false);
        return isPointer ? follow(user, user.text == "*") : nullptr;
      case Kind::Binary:
        return !isElement && (user.text == "+" || user.text == "-") && user.type &&
                       user.type->kind == Type::Kind::Pointer
                   ? follow(user, false)
                   : nullptr;
      case Kind::Call:
        return node.role == Role::Argument && !isElement ? followArgument(user, node) : nullptr;
      default: return nullptr;
    }
  }

  static bool changesContainer(const Node& method) {
    static constexpr std::string_view changing[] = {"push_back", "emplace_back", "pop_back", "resize",
                                                    "assign",    "clear",        "insert",   "erase",
                                                    "swap",      "fill"};
    return method.symbol && method.symbol->isSystem && std::ranges::count(changing, method.symbol->name);
  }

  const Node* followArgument(const Node& call, const Node& argument) {
    const std::vector<const Node*> arguments = call.children(Role::Argument);
    const size_t position = std::ranges::find(arguments, &argument) - arguments.begin();
    if (!call.symbol || !call.child(Role::Callee)) return nullptr;
    static constexpr std::string_view filling[] = {"memset", "memcpy", "memmove", "qsort", "fread", "strcpy"};
    if (call.symbol->isSystem)
      return position == 0 && std::ranges::count(filling, call.symbol->name) ? &call : nullptr;
    const Node* callee = definitionOf(program_, call);
    const std::vector<const Node*> parameters =
        callee ? callee->children(Role::Parameter) : std::vector<const Node*>{};
    if (position >= parameters.size() || !parameters[position]->symbol) return nullptr;
    const Type::Kind kind = parameters[position]->symbol->type->kind;
    const bool isShared =
        kind == Type::Kind::Pointer || kind == Type::Kind::Reference || kind == Type::Kind::Array;
    return isShared ? search(*callee, std::string(parameters[position]->text)) : nullptr;
  }

  Program& program_;
  std::set<std::pair<const Node*, std::string>> searched_;
};

}  // namespace

const Node* findArrayWrite(Program& program, const Node& function, const std::string& array) {
  return ArrayWriteFinder(program).search(function, spellingOfAccess(array));
}

}  // namespace weft
