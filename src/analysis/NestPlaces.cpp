#include <fmt/core.h>

#include <algorithm>

#include "analysis/Effects.h"
#include "analysis/Liveness.h"
#include "analysis/NestReader.h"
#include "program/Program.h"

namespace weft {
namespace {

const Path anywhere{.root = Path::Root::Anywhere};

/// How many values a subscript can take, going by its type or its mask alone.
std::optional<std::uint64_t> valueCountOf(const Node& subscript) {
  const Node& bare = subscript.withoutParens();
  if (!isInteger(bare.type)) return std::nullopt;
  if (!bare.type->isSigned && bare.type->size <= 2) return std::uint64_t{1} << (8 * bare.type->size);
  const Node* right = bare.kind == Kind::Binary ? bare.child(Role::Right) : nullptr;
  if (!right || !right->constant || *right->constant <= 0 || *right->constant > largestParameter)
    return std::nullopt;
  if (bare.text == "&") return *right->constant + 1;
  return bare.text == "%" && !bare.type->isSigned ? std::optional<std::uint64_t>(*right->constant)
                                                  : std::nullopt;
}

Path firstElement(const Path& array, const Type& type) {
  if (!array.isKnown()) return array;
  // An array of one element at the end of a struct may be longer than it says.
  const bool isSized = type.length && (*type.length > 1 || array.steps.empty());
  return array.then({.kind = Step::Kind::Element,
                     .type = type.element,
                     .index = Polynomial(),
                     .limit = isSized ? type.length : std::nullopt});
}

}  // namespace

Path NestReader::placeOf(const Node& node) {
  switch (node.kind) {
    case Kind::Paren: return placeOf(*node.child(Role::Operand));
    case Kind::Name: return variableOf(node) ? placeOfVariable(node) : Path{};
    case Kind::Member: return placeOfMember(node);
    case Kind::ArrayAccess: return placeOfElement(node);
    case Kind::Literal: return {};
    case Kind::Unary:
      if (node.text == "*") return pointee(valueOf(*node.child(Role::Operand)));
      break;
    case Kind::Call:
      if (const Node* callee = calleeOf(program_, node); callee && node.is(Flag::LValue))
        return pointee(enterCallee(node, *callee));
      break;
    case Kind::Cast:
      if (node.is(Flag::LValue)) return placeOf(*node.child(Role::Operand)), anywhere;
      break;
    default: break;
  }
  unconverted(node);
  const bool isTemporary = !node.is(Flag::LValue) && !node.is(Flag::XValue);
  if (!isTemporary && node.is(Flag::Written)) forgetWrittenIn(node), touchAnything(node);
  return isTemporary ? Path{} : anywhere;
}

bool NestReader::isOwnVariable(const Symbol& variable) const {
  if (!frames_.empty() && variable.storage == Symbol::Storage::Automatic &&
      std::ranges::any_of(frames_, [&](const Frame& frame) { return declares(*frame.function, variable); }))
    return true;
  return std::ranges::any_of(statementNodes_, [&](const Node* node) {
    return node->kind != Kind::Variable && declares(*node, variable);
  });
}

Path NestReader::placeOfVariable(const Node& name) {
  const Symbol& variable = *name.symbol;
  const bool isReference = isOfKind(variable.type, Type::Kind::Reference);
  if (const auto known = environment_.find(&variable); known != environment_.end()) {
    if (isReference) return pointee(known->second);
    irregular_.variables.insert(&variable);
  }
  if (isOwnVariable(variable) && variable.storage == Symbol::Storage::Automatic)
    return isReference ? anywhere : Path{};
  const Node& root = *nest_.roots.front();
  // Even a constant one may have another value on each thread.
  if (variable.storage == Symbol::Storage::Thread) return touchAnything(name), anywhere;
  if (name.tree->universe != root.tree->universe)
    return variable.type->isConst ? Path{} : (touchAnything(name), anywhere);

  Path path{.root = Path::Root::Variable, .variable = &variable};
  if (frames_.empty()) {
    path.rootText = name.tree->textOf(name.range);
  } else if (!variable.isLocal && !variable.isMember) {
    // A callee's global can be named here if it is declared earlier, and no local variable hides it.
    const Node* outermost = &root;
    while (outermost->parent->kind != Kind::File) outermost = outermost->parent;
    const auto hides = [&](const Node& node) { return node.isDeclaration() && node.text == variable.name; };
    const auto precedes = [&](const Node& node) { return node.symbol == &variable && &node < outermost; };
    if (std::ranges::none_of(outermost->descendants(), hides) &&
        std::ranges::any_of(root.tree->nodes, precedes) &&
        variable.qualifiedName.find('(') == std::string::npos)
      path.rootText = variable.qualifiedName;
  }
  return isReference ? referent(path, name) : path;
}

/// In Java, a member that stands alone may be an outer object's, and so may a `this`.
bool NestReader::isMemberOfSelf(const Node& member) const {
  if (!isJava(member)) return true;
  if (member.kind == Kind::This) return member.tree->textOf(member.range) == "this";
  const Node* inside = member.ancestor(Kind::Record);
  return inside && member.symbol && member.symbol->owner == inside->symbol;
}

Path NestReader::placeOfMember(const Node& node) {
  const Node* base = node.kind == Kind::This ? nullptr : node.child(Role::Base);
  Path object;
  if (base) {
    object = node.is(Flag::Arrow) ? pointee(valueOf(*base)) : placeOf(*base);
  } else if (!isMemberOfSelf(node)) {
    if (node.kind == Kind::This || node.symbol->kind != Symbol::Kind::Field || !frames_.empty())
      return anywhere;
    return {.root = Path::Root::Variable, .variable = node.symbol, .rootText = node.symbol->name};
  } else if (!frames_.empty()) {
    object = frames_.back().self.value_or(anywhere);
  } else {
    object = Path{.root = Path::Root::This, .rootText = "this"}.then(
        {.kind = Step::Kind::Pointee, .index = Polynomial()});
  }
  const Symbol* member = node.symbol;
  if (base && member && member->kind == Symbol::Kind::Function) noteReach(object, node, false);
  if (node.kind == Kind::This || !member || member->kind == Symbol::Kind::Function) return object;
  if (member->kind == Symbol::Kind::Variable)
    return {.root = Path::Root::Variable, .variable = member, .rootText = member->qualifiedName};
  if (member->kind != Symbol::Kind::Field) return {};
  const bool isReference = isOfKind(member->type, Type::Kind::Reference);
  if (!object.isKnown()) return isReference ? anywhere : object;
  Path path = object.then(
      {.type = isReference ? member->type : node.type, .field = member, .isDotted = isJava(node)});
  // A guard can't name what a method of another class keeps to itself.
  if (!frames_.empty() && !member->isPublic && object.root != Path::Root::This) path.rootText.clear();
  return isReference ? referent(path, node) : path;
}

Path NestReader::placeOfElement(const Node& node) {
  const Node& base = *node.child(Role::Base);
  const Type* type = base.type;
  std::optional<Path> path;
  for (const Node* subscript : node.children(Role::Subscript)) {
    if (!type || !type->element) return touchAnything(node), anywhere;
    if (type->kind == Type::Kind::Pointer) {
      path = pointee(path ? load(*path, node) : valueOf(base));
    } else {
      if (!path) path = placeOf(base);
      path = type->kind == Type::Kind::Array ? firstElement(*path, *type) : firstItem(*path, *type, node);
    }
    path = offset(std::move(*path), *subscript, valueOf(*subscript), false);
    type = type->element;
  }
  return path.value_or(anywhere);
}

Path NestReader::offset(Path address, const Node& amount, Known value, bool subtracts) {
  if (!address.isKnown()) return address;
  if (value.number && value.number->constant() == 0) return address;
  if (address.steps.empty() || !address.steps.back().isIndexed()) return anywhere;
  Step& step = address.steps.back();
  const Type* type = amount.converted ? amount.converted : amount.type;
  // Addresses wrap around as 64-bit numbers do.
  if (isInteger(type) && type->size < sizeof(std::int64_t)) settle(value, type);
  if (step.index && value.number && accept(value)) {
    step.index = subtracts ? *step.index - *value.number : *step.index + *value.number;
    return address;
  }
  if (step.kind != Step::Kind::Element || !step.limit)
    step.limit = step.isAtZero() && !subtracts ? valueCountOf(amount) : std::nullopt;
  step.index.reset();
  return address;
}

Path NestReader::pointee(const Known& pointer) const { return pointer.address.value_or(anywhere); }

Path NestReader::referent(const Path& reference, const Node& node) {
  if (reference.regionDepth() > 0)
    if (Access* access = touch(reference, node, false)) access->isAssumedFixed = true;
  return reference.then({.kind = Step::Kind::Referent, .type = reference.type()->element});
}

Path NestReader::firstItem(const Path& sequence, const Type& type, const Node& node) {
  if (type.length) return firstElement(sequence, type);
  if (!sequence.isKnown()) return anywhere;
  Access* header = touch(sequence, node, false);
  if (mayChange(sequence)) return anywhere;
  if (header) header->isAssumedFixed = true;
  return sequence.then({.kind = Step::Kind::Item, .type = type.element, .index = Polynomial()});
}

bool NestReader::mayChange(const Path& path) const {
  return (path.steps.empty() && written_.contains(path.variable)) || irregular_.shapes.contains(path.shape());
}

bool NestReader::isFixedObject(const Path& path) const { return path.isFixed() && !mayChange(path); }

Known NestReader::load(const Path& path, const Node& node) {
  const Type* type = path.isKnown() && path.type() ? path.type() : node.type;
  if (!type || type->kind == Type::Kind::Function) return {};
  if (type->kind == Type::Kind::Array) return {.address = firstElement(path, *type)};
  Access* access = touch(path, node, false);
  if (!path.isKnown() || mayChange(path) || type->isVolatile || type->isAtomic) return {};
  if (type->kind == Type::Kind::Pointer) {
    if (access) access->isAssumedFixed = true;
    return {.address =
                path.then({.kind = Step::Kind::Pointee, .type = type->element, .index = Polynomial()})};
  }
  if (!isInteger(type) && type->kind != Type::Kind::Boolean) return {};
  if (!access)
    return {.number = addParameter({.name = names::parameter + path.rootText,
                                    .text = path.rootText,
                                    .type = type,
                                    .variable = path.variable})};
  return {.number = memoryParameter(path, "", type)};
}

Known NestReader::sizeOfSequence(const Node& call) {
  const Path path = placeOf(*receiverOf(call));
  if (const std::optional<std::uint64_t> length = receiverOf(call)->type->length)
    return {.number = Affine(static_cast<std::int64_t>(*length))};
  touch(path, call, false);
  return {.number = path.isKnown() ? memoryParameter(path, ".size()", call.type) : std::nullopt};
}

std::optional<std::string> NestReader::fixedText(const Path& path) const {
  bool isSimple = true;
  // Parameters are copied in turn, before the printer's own names exist, so only plain subscripts are taken.
  const std::string text = path.text([&](const Polynomial& index) {
    if (const std::optional<std::int64_t> constant = index.constant()) return std::to_string(*constant);
    const VariableNames variables = index.variables();
    isSimple = isSimple && variables.size() == 1 && index.affine();
    if (!isSimple) return std::string();
    const std::optional<std::int64_t> shift = (index - Affine::variable(*variables.begin())).constant();
    isSimple = shift.has_value();
    const std::string& start = nest_.parameter(*variables.begin())->text;
    return shift.value_or(0) == 0 ? start
                                  : fmt::format("{} {} {}", start, *shift < 0 ? '-' : '+', std::abs(*shift));
  });
  return isSimple ? std::optional(text) : std::nullopt;
}

std::optional<Polynomial> NestReader::memoryParameter(const Path& path, const std::string& suffix,
                                                      const Type* type) {
  const std::optional<std::string> text = isFixedObject(path) ? fixedText(path) : std::nullopt;
  if (!text) return std::nullopt;
  NestParameter parameter{.name = names::parameter + *text + suffix, .text = *text + suffix, .type = type};
  if (!nest_.parameter(parameter.name)) {
    const bool isSure = isCertain_ && !mayBeSkipped_ && !mayStop_;
    for (std::size_t at = path.root == Path::Root::This ? 1 : 0; at < path.steps.size(); ++at) {
      const Step& step = path.steps[at];
      if (!step.isIndexed()) continue;
      if (isSure) {
        parameter.readable = domain_.without(names::varies);
      } else if (step.kind == Step::Kind::Pointee && step.isAtZero() && at + 1 < path.steps.size()) {
        parameter.pointers.push_back(path.prefix(at));
      } else {
        return std::nullopt;
      }
    }
  }
  Access& read = nest_.accesses.back();
  read.feeds.push_back(parameter.name);
  return addParameter(std::move(parameter));
}

Polynomial NestReader::addParameter(NestParameter parameter) {
  const Affine value = Affine::variable(parameter.name);
  if (!nest_.parameter(parameter.name)) nest_.parameters.push_back(std::move(parameter));
  return value;
}

Access* NestReader::touch(const Path& path, const Node& node, bool isWrite) {
  if (path.root == Path::Root::Nowhere) return nullptr;
  noteReach(path, node, isWrite);
  const Node& root = *nest_.roots.front();
  const Type* type = path.type();
  if (type && (type->isVolatile || type->isAtomic)) touchAnything(node);
  if (!isWrite && path.root == Path::Root::Variable && path.steps.empty() && !mayChange(path) &&
      !isOfKind(type, Type::Kind::Sequence) && !isOfKind(type, Type::Kind::Record) &&
      (!escapes(*path.variable, root) || (type->isConst && !path.rootText.empty())))
    return nullptr;
  hasEffects_ = hasEffects_ || isWrite;
  return &nest_.accesses.emplace_back(Access{.node = frames_.empty() ? &node : frames_.front().call,
                                             .path = path,
                                             .domain = domain_,
                                             .statement = statement_,
                                             .isWrite = isWrite,
                                             .isCertain = isCertain_ && !mayBeSkipped_ && !mayStop_,
                                             .isInCallee = !frames_.empty()});
}

void NestReader::touchAnything(const Node& node) {
  touch(anywhere, node, true)->isOpaque = true;
  // Assembly, a lambda or an unknown construct may also use the local variables that it names.
  if (node.kind == Kind::Call || !frames_.empty()) return;
  for (const Node& part : node.descendants())
    if (const Symbol* variable = variableOf(part); variable && environment_.contains(variable))
      if (node.kind == Kind::OtherStatement || node.kind == Kind::Try) irregular_.variables.insert(variable);
}

}  // namespace weft
