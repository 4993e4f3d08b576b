#include "analysis/ClassInitializers.h"

#include <fmt/core.h>

#include <algorithm>
#include <set>

#include "analysis/Effects.h"
#include "analysis/Liveness.h"
#include "program/Program.h"

namespace weft {
namespace {

/// The class that is initialized when `node` runs; null if none is.
const Symbol* classUsedBy(const Node& node) {
  const Symbol* member = node.symbol;
  if (!member || !member->isMember || member->isSystem || member->kind == Symbol::Kind::Type ||
      !hasWord(member->modifiers, "static"))
    return nullptr;
  const bool isVariable =
      (node.kind == Kind::Name || node.kind == Kind::Member) && member->kind != Symbol::Kind::Function;
  return node.kind == Kind::Call || (isVariable && !node.constant) ? member->owner : nullptr;
}

/// Whether this part of an initializer of `owner` can't throw, and gives the same at any time.
bool isTimeless(const Node& part, const Symbol& owner) {
  if (part.constant) return true;
  if (part.is(Flag::Written)) return false;
  switch (part.kind) {
    case Kind::Literal:
    case Kind::Paren:
    case Kind::Unary:
    case Kind::InitList: return true;
    case Kind::Binary:
    case Kind::Cast:
      return part.type && (part.type->kind == Type::Kind::Floating ||
                           (part.type->kind == Type::Kind::Integer && part.text != "/" && part.text != "%"));
    case Kind::Name: return part.symbol && part.symbol->owner == &owner;
    case Kind::New:
      return part.type && part.type->isArrayReference &&
             std::ranges::all_of(part.children(), [](const Node& size) {
               return size.kind == Kind::InitList || size.constant.value_or(-1) >= 0;
             });
    default: return false;
  }
}

bool runsCodeWhenInitialized(const Node& type) {
  return std::ranges::any_of(type.children(), [&](const Node& member) {
    if (member.kind == Kind::Enumerator) return true;
    if (member.kind == Kind::OtherDeclaration) return member.is(Flag::Static);
    if ((member.kind != Kind::Variable && member.kind != Kind::Field) || !member.is(Flag::Static))
      return false;
    return !std::ranges::all_of(member.descendants(),
                                [&](const Node& part) { return isTimeless(part, *type.symbol); });
  });
}

class FirstUseFinder {
public:
  FirstUseFinder(Program& program, Nest& nest) : program_(program), nest_(nest) {
    for (const Node* inner = nest.roots.front(); inner->parent; inner = inner->parent) {
      const Node& outer = *inner->parent;
      if (outer.kind == Kind::Block)
        for (const Node& earlier : outer.children())
          if (&earlier < inner) noteUsesIn(earlier);
      if (outer.kind != Kind::Record && outer.kind != Kind::Enum) continue;
      noteInitialized(outer.symbol);
      // A static class can run before the one around it has been initialized.
      if (!outer.symbol || hasWord(outer.symbol->modifiers, "static")) break;
    }
  }

  /// `call` is the nest's own call that leads to this code, if any.
  void visit(const Node& code, const Node* call) {
    for (const Node& node : code.subtree()) {
      if (const Symbol* used = classUsedBy(node); used && isSensitive(*used))
        nest_.reaches.push_back(
            {{.unguardable = fmt::format("it may initialize '{}', which should be used in a statement before "
                                         "the loop",
                                         used->name)},
             call ? call : &node,
             {},
             mayBeReadAhead(node)});
      if (const Node* callee = node.kind == Kind::Call ? calleeOf(program_, node) : nullptr;
          callee && visited_.insert(callee).second)
        visit(*callee, call ? call : &node);
    }
  }

private:
  void noteInitialized(const Symbol* type) {
    if (!type || !initialized_.insert(type->id).second) return;
    for (const Type* super : type->supertypes)
      if (const Symbol* named = classOf(super); named && named->keyword == "class") noteInitialized(named);
  }

  void noteUsesIn(const Node& statement) {
    if (statement.kind != Kind::ExpressionStatement && statement.kind != Kind::DeclarationStatement) return;
    const bool hasChoices = std::ranges::any_of(statement.descendants(), [](const Node& part) {
      return part.isStatement() || part.kind == Kind::Conditional || part.kind == Kind::Lambda ||
             part.kind == Kind::OtherExpression || part.kind == Kind::Record || part.text == "&&" ||
             part.text == "||";
    });
    if (hasChoices) return;
    // A constant that is no integer looks like any other final field, and initializes nothing.
    for (const Node& node : statement.descendants())
      if (classUsedBy(node) && !mayBeConstant(node)) noteInitialized(classUsedBy(node));
  }

  static bool mayBeConstant(const Node& use) {
    return use.kind != Kind::Call && hasWord(use.symbol->modifiers, "final") && use.type &&
           use.type->kind != Type::Kind::Integer &&
           (use.type->kind != Type::Kind::Pointer || use.type->spelling.ends_with("String"));
  }

  static const Symbol* classOf(const Type* type) {
    if (type && type->kind == Type::Kind::Pointer) type = type->element;
    return type ? type->symbol : nullptr;
  }

  const Node* sourceOf(const Symbol& type) const {
    const auto findIn = [&](const Tree& tree) -> const Node* {
      for (const Node& node : tree.nodes)
        if ((node.kind == Kind::Record || node.kind == Kind::Enum) && node.symbol &&
            node.symbol->id == type.id)
          return &node;
      return nullptr;
    };
    const Node* found = findIn(*nest_.roots.front()->tree);
    for (SourceFile* file : program_.files())
      if (!found && type.isDefined && !file->isNew()) found = findIn(program_.tree(*file));
    return found;
  }

  /// Whether a program can tell when the class is initialized.
  bool isSensitive(const Symbol& type) {
    if (type.isSystem || initialized_.contains(type.id)) return false;
    const Node* source = sourceOf(type);
    if (!source || runsCodeWhenInitialized(*source)) return true;
    const bool inherits = std::ranges::any_of(
        type.supertypes, [&](const Type* super) { return classOf(super) && isSensitive(*classOf(super)); });
    if (!inherits) initialized_.insert(type.id);
    return inherits;
  }

  /// Whether even a plan that keeps the order may make this use before the nest.
  bool mayBeReadAhead(const Node& use) const {
    return use.kind != Kind::Call &&
           (!nest_.mustBeApartAnyway.empty() ||
            std::ranges::any_of(nest_.parameters, [&](const NestParameter& parameter) {
              return hasWord(parameter.text, use.symbol->name);
            }));
  }

  Program& program_;
  Nest& nest_;
  /// By their ids: classes that are initialized before the nest, or as good as that.
  std::set<std::string> initialized_;
  std::set<const Node*> visited_;
};

}  // namespace

void findFirstUsesOfClasses(Program& program, Nest& nest) {
  FirstUseFinder finder(program, nest);
  for (const Node* root : nest.roots) finder.visit(*root, nullptr);
}

}  // namespace weft
