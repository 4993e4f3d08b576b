#include "transform/functions/Places.h"

#include <algorithm>

#include "analysis/Effects.h"
#include "analysis/Liveness.h"
#include "transform/code/Lookup.h"

namespace weft {
namespace {

using ObjectKind = ReachedObject::Kind;

bool hasTypeKind(const Type* type, Type::Kind kind) { return type && type->kind == kind; }

Places::Objects unknownObject() { return {{ObjectKind::Unknown}}; }

Places::Objects unionOf(Places::Objects one, Places::Objects other) {
  one.merge(other);
  return one;
}

Places::Objects partsOfObjects(const Places::Objects& objects) {
  Places::Objects parts;
  for (ReachedObject object : objects) {
    object.isPart = true;
    parts.insert(object);
  }
  return parts;
}

/// Where the pointers that these objects hold may lead.
Places::Objects beyondObjects(const Places::Objects& objects) {
  Places::Objects targets;
  for (ReachedObject object : objects) {
    if (object.kind == ObjectKind::Own) object.kind = ObjectKind::Unknown;
    if (object.kind == ObjectKind::Copy) object.kind = ObjectKind::Argument;
    object.isPart = object.isBeyond = true;
    targets.insert(object);
  }
  return targets;
}

}  // namespace

Places::Places(Program& program, const Node& code) : program_(program), code_(code), parts_{&code} {
  // Collecting one may add more.
  for (size_t next = 0; next < parts_.size();)
    for (const Node& node : parts_[next++]->subtree()) collect(node);
}

const Node* Places::calleeOf(const Node& call) const {
  const auto found = callees_.find(&call);
  return found == callees_.end() ? nullptr : found->second;
}

void Places::collect(const Node& node) {
  if (node.is(Flag::Unevaluated)) return;
  if (node.kind == Kind::Call || node.kind == Kind::Construct) return collectCall(node);
  if (node.kind == Kind::Variable && node.symbol) {
    const bool isReference = hasTypeKind(node.symbol->type, Type::Kind::Reference);
    if (const Node& whole = *node.parent; whole.kind == Kind::Variable)  // A structured binding
      sources_.emplace(node.symbol, Source{whole.role == Role::Variable && whole.parent->kind == Kind::ForEach
                                               ? whole.parent->child(Role::Operand)
                                               : whole.child(Role::Init),
                                           true, true});
    else if (node.role == Role::Variable && node.parent->kind == Kind::ForEach)
      sources_.emplace(node.symbol,
                       isReference ? Source{node.parent->child(Role::Operand), true, true} : Source{});
    else if (const Node* init = node.child(Role::Init))
      sources_.emplace(node.symbol, Source{init, isReference});
  } else if (node.kind == Kind::Return && node.child(Role::Operand)) {
    const Node& function = *node.enclosingCallable();
    const bool isReference =
        function.symbol && hasTypeKind(function.symbol->type->element, Type::Kind::Reference);
    sources_.emplace(function.child(Role::Body), Source{node.child(Role::Operand), isReference});
  } else if (node.kind == Kind::Binary && node.text == "=") {
    const Symbol* variable = variableOf(*node.child(Role::Left));
    if (variable && hasTypeKind(variable->type, Type::Kind::Pointer))
      sources_.emplace(variable, Source{node.child(Role::Right)});
  } else if (node.kind == Kind::Name && node.symbol && node.is(Flag::AddressTaken) &&
             hasTypeKind(node.symbol->type, Type::Kind::Pointer)) {
    sources_.emplace(node.symbol, Source{});
  }
}

void Places::collectCall(const Node& call) {
  const Symbol* function = call.symbol;
  if (!function || function->kind != Symbol::Kind::Function || function->isVirtual || function->isSystem)
    return;
  const Node* callee = definitionOf(program_, call);
  if (!callee || !callee->child(Role::Body)) return;
  callees_[&call] = callee;
  if (std::ranges::find(parts_, callee) == parts_.end()) parts_.push_back(callee);

  std::vector<const Node*> arguments = call.children(Role::Argument);
  const std::vector<const Node*> parameters = callee->children(Role::Parameter);
  const Node* name = call.child(Role::Callee);
  if (call.kind == Kind::Construct) {
    sources_.emplace(callee, Source{&call, true});
  } else if (function->isMember && !name && arguments.size() > parameters.size()) {
    sources_.emplace(callee, Source{arguments.front(), true});
    arguments.erase(arguments.begin());
  } else if (const Node* object = receiverOf(call)) {
    sources_.emplace(callee, Source{object, !name->is(Flag::Arrow)});
  } else if (function->isMember) {
    sources_.emplace(callee, Source{name});
  }
  for (size_t at = 0; at < parameters.size(); ++at) {
    const Symbol* parameter = parameters[at]->symbol;
    const Node* given = at < arguments.size() ? arguments[at] : nullptr;
    if (parameter)
      sources_.emplace(parameter, Source{given, hasTypeKind(parameter->type, Type::Kind::Reference)});
  }
}

Places::Objects Places::heldBy(const void* holder) {
  Objects objects;
  if (following_.empty()) steps_ = 0;
  // The ways through a large call graph are too many to follow.
  if (++steps_ > 20000) return unknownObject();
  if (!following_.insert(holder).second) return objects;
  if (holder == &code_) objects.insert({ObjectKind::Argument});
  for (const Node* parameter : code_.children(Role::Parameter))
    if (parameter->symbol == holder) objects.insert({ObjectKind::Argument, parameter->symbol});
  for (auto [source, end] = sources_.equal_range(holder); source != end; ++source) {
    const auto& [expression, isBound, isPart] = source->second;
    const Objects found = !expression ? unknownObject()
                          : isBound   ? namedBy(*expression)
                                      : pointedToBy(*expression);
    objects.merge(isPart ? partsOfObjects(found) : Objects(found));
  }
  following_.erase(holder);
  // A cycle, as in `p = p->next`, leads further than one round of it shows.
  for (auto [source, end] = sources_.equal_range(holder); source != end; ++source) {
    const Node* expression = source->second.expression;
    const auto loadsPointer = [](const Node& part) {
      const bool isLoad = part.kind == Kind::Member || part.kind == Kind::ArrayAccess ||
                          (part.kind == Kind::Unary && part.text == "*");
      return isLoad && hasTypeKind(part.type, Type::Kind::Pointer);
    };
    if (expression && std::ranges::any_of(expression->subtree(), loadsPointer))
      return unionOf(objects, beyondObjects(objects));
  }
  return objects;
}

Places::Objects Places::thisAt(const Node& node) {
  const Node* method = node.ancestor(Kind::Function);
  return method && std::ranges::find(parts_, method) != parts_.end() ? heldBy(method) : unknownObject();
}

Places::Objects Places::member(const Node& access) {
  const Symbol* field = access.symbol;
  if (!field) return unknownObject();
  if (field->kind == Symbol::Kind::Variable) return {{ObjectKind::Global, field}};
  const Node* base = access.child(Role::Base);
  Objects members;
  for (ReachedObject object : !base                    ? thisAt(access)
                              : access.is(Flag::Arrow) ? pointedToBy(*base)
                                                       : namedBy(*base)) {
    if (!object.isPart && !field->isInUnion) object.field = field->name;
    object.isPart = true;
    members.insert(object);
  }
  return hasTypeKind(field->type, Type::Kind::Reference) ? beyondObjects(members) : members;
}

Places::Objects Places::element(const Node& access) {
  const Node& base = *access.child(Role::Base);
  const Type* type = base.type;
  Objects objects = hasTypeKind(type, Type::Kind::Sequence) ? namedBy(base) : pointedToBy(base);
  for (size_t left = access.children(Role::Subscript).size(); left > 1 && type; --left)
    if (type = type->element; hasTypeKind(type, Type::Kind::Pointer)) objects = beyondObjects(objects);
  return partsOfObjects(objects);
}

Places::Objects Places::returnedBy(const Node& call) {
  if (const Node* callee = calleeOf(call)) return heldBy(callee->child(Role::Body));
  const LibraryCall known = classifyCall(call);
  if (known == LibraryCall::Data) return partsOfObjects(namedBy(*receiverOf(call)));
  if (known == LibraryCall::Unknown || !call.is(Flag::LValue)) return unknownObject();
  Objects objects;
  for (const Node* argument : call.children(Role::Argument)) objects.merge(namedBy(*argument));
  return objects;
}

Places::Objects Places::namedBy(const Node& expression) {
  const Node& node = expression.withoutParens();
  if (node.kind == Kind::Member) return member(node);
  if (node.kind == Kind::ArrayAccess) return element(node);
  if (const Symbol* variable = variableOf(node)) {
    const bool isReference = hasTypeKind(variable->type, Type::Kind::Reference);
    if (variable->storage == Symbol::Storage::Static || variable->storage == Symbol::Storage::Thread)
      return {{ObjectKind::Global, variable, "", isReference, isReference}};
    if (isReference) {
      const Objects objects = heldBy(variable);
      return objects.empty() && following_.empty() ? unknownObject() : objects;
    }
    const bool isCopy = std::ranges::any_of(code_.children(Role::Parameter), [&](const Node* parameter) {
      return parameter->symbol == variable;
    });
    return {isCopy ? ReachedObject{ObjectKind::Copy, variable} : ReachedObject{}};
  }
  if (!node.is(Flag::LValue) && !node.is(Flag::XValue)) return {{}};
  switch (node.kind) {
    case Kind::Unary:
      return node.text == "*" ? pointedToBy(*node.child(Role::Operand)) : namedBy(*node.child(Role::Operand));
    case Kind::Binary:
      if (node.text.ends_with('*')) return unknownObject();
      return namedBy(*node.child(node.text == "," ? Role::Right : Role::Left));
    case Kind::Conditional:
      if (!node.child(Role::Then)) return unknownObject();
      return unionOf(namedBy(*node.child(Role::Then)), namedBy(*node.child(Role::Else)));
    case Kind::Cast: return partsOfObjects(namedBy(*node.child(Role::Operand)));
    case Kind::Call: return returnedBy(node);
    case Kind::Name:
    case Kind::Literal:
    case Kind::InitList: return {{}};
    default: return unknownObject();
  }
}

Places::Objects Places::pointedToBy(const Node& expression) {
  const Node& node = expression.withoutParens();
  // The name of a method that is called with no object stands for `this`.
  if (node.kind == Kind::This || node.role == Role::Callee) return thisAt(node);
  if (hasTypeKind(node.type, Type::Kind::Array)) return partsOfObjects(namedBy(node));
  if (node.constant == 0 || node.kind == Kind::Literal) return {};
  if (!hasTypeKind(node.type, Type::Kind::Pointer)) return unknownObject();
  const Symbol* variable = variableOf(node);
  if (variable && variable->storage == Symbol::Storage::Automatic &&
      hasTypeKind(variable->type, Type::Kind::Pointer))
    return heldBy(variable);
  if (node.kind == Kind::Unary && node.text == "&") return namedBy(*node.child(Role::Operand));
  if ((node.kind == Kind::Unary && node.text != "*") || node.kind == Kind::Cast)
    return partsOfObjects(pointedToBy(*node.child(Role::Operand)));
  if (node.kind == Kind::Binary && !node.text.ends_with('*')) {
    const Node& left = *node.child(Role::Left);
    const bool isLeft =
        node.text != "," && node.text != "=" &&
        (hasTypeKind(left.type, Type::Kind::Pointer) || hasTypeKind(left.type, Type::Kind::Array));
    return partsOfObjects(pointedToBy(isLeft ? left : *node.child(Role::Right)));
  }
  if (node.kind == Kind::Conditional && node.child(Role::Then))
    return unionOf(pointedToBy(*node.child(Role::Then)), pointedToBy(*node.child(Role::Else)));
  if (node.kind == Kind::Call && !node.is(Flag::LValue)) return returnedBy(node);
  return beyondObjects(namedBy(node));
}

}  // namespace weft
