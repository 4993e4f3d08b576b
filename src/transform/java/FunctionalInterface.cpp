#include "transform/java/FunctionalInterface.h"

#include <fmt/core.h>

#include <cctype>

#include "analysis/Effects.h"
#include "analysis/Liveness.h"
#include "transform/code/Declarator.h"
#include "transform/code/Evaluation.h"
#include "transform/code/Insert.h"
#include "transform/code/Lookup.h"
#include "transform/code/Rename.h"
#include "transform/java/Members.h"
#include "transform/java/PlanInserts.h"

namespace weft::java {
namespace {

struct Shape {
  /// The type of the object; null for a static method.
  const Type* object = nullptr;
  const Type& function;
  const Symbol& method;
  std::vector<std::string> parameterNames;
  std::string typeParameters;
};

/// An abstract method by one of these names could be taken for that of Object.
std::string methodNameIn(const Symbol& method) {
  const bool isObjects = CodeToken{{}, method.name}.is(
      {"clone", "equals", "finalize", "getClass", "hashCode", "notify", "notifyAll", "toString", "wait"});
  return isObjects ? "apply" : method.name;
}

std::string interfaceText(const std::string& header, const Shape& shape, const std::string& step) {
  std::vector<std::string> parameters, thrown;
  if (shape.object)
    parameters.push_back(
        shape.object->declare(std::ranges::count(shape.parameterNames, "self") ? "weft_self" : "self"));
  for (std::size_t at = 0; at < shape.function.parameters.size(); ++at) {
    const Type& type = *shape.function.parameters[at];
    const std::string name =
        at < shape.parameterNames.size() ? shape.parameterNames[at] : fmt::format("arg{}", at + 1);
    const bool spreads =
        shape.method.type->isVariadic && at + 1 == shape.function.parameters.size() && type.isArrayReference;
    parameters.push_back(spreads ? type.element->spelling + "... " + name : type.declare(name));
  }
  for (const Type* type : shape.function.thrown) thrown.push_back(type->spelling);
  return fmt::format("@FunctionalInterface\n{} {{\n{}{}{} {}({}){}{};\n}}", header, step,
                     shape.typeParameters.empty() ? "" : shape.typeParameters + " ",
                     shape.function.element->spelling, methodNameIn(shape.method),
                     joinedWith(parameters, ", "), thrown.empty() ? "" : " throws ",
                     joinedWith(thrown, ", "));
}

std::vector<std::string> parameterNamesOf(const Node* method) {
  std::vector<std::string> names;
  for (const Node* parameter : method ? method->children(Role::Parameter) : std::vector<const Node*>())
    names.emplace_back(parameter->text);
  return names;
}

/// Whether a static member couldn't write it: it is or holds a type variable, or a local class.
bool isOutOfStaticReach(const Type* type) {
  if (type->symbol) {
    const std::string head = type->spelling.substr(0, type->spelling.find('<'));
    if (type->symbol->isLocal || (head != type->symbol->name && head != type->symbol->qualifiedName))
      return true;
  }
  return std::ranges::any_of(type->parameters, isOutOfStaticReach) ||
         std::ranges::any_of(type->thrown, isOutOfStaticReach) ||
         (type->element && !type->symbol && isOutOfStaticReach(type->element));
}

bool inheritsFrom(const Symbol& type, const Symbol* base) {
  return isSameSymbol(&type, base) || std::ranges::any_of(type.supertypes, [&](const Type* above) {
           return inheritsFrom(*above->symbol, base);
         });
}

class FieldCall {
public:
  FieldCall(Program& program, const Node& call)
      : program_(program), call_(call), callee_(*call.child(Role::Callee)) {
    host_ = call.ancestor(Kind::Record);
    while (host_ && (host_->name.empty() || host_->symbol->isLocal)) host_ = host_->ancestor(Kind::Record);
    const auto constructs = [](const Node& member) {
      return member.is(Flag::Constructor) || (member.kind == Kind::Enumerator && member.descendantCount > 0);
    };
    if (!host_ || host_->is(Flag::Interface)) refuse("the fields of an interface can't be assigned");
    if (host_->symbol->keyword == "enum" && std::ranges::any_of(host_->children(), constructs))
      refuse("the enum's constants are made before the field would be set");
    const Node* object = receiverOf(call);
    if (object && object->text == "super") refuse("'super' can't be passed on");
    if (callee_.kind == Kind::Name && callee_.descendantCount > 0)
      refuse("it names a static method through an object");
    if (callee_.kind == Kind::Member) {
      owner_ = object ? nullptr : call.ancestor(Kind::Record);
      while (owner_ && !inheritsFrom(*owner_->symbol, call.symbol->owner))
        owner_ = owner_->ancestor(Kind::Record);
      objectType_ = object ? object->type : owner_ ? owner_->type : nullptr;
    }
    if (isOutOfStaticReach(callee_.type) || (objectType_ && isOutOfStaticReach(objectType_)) ||
        (owner_ && owner_->name.empty()) || call.symbol->owner->isLocal)
      refuse("a static field can't have its type, which depends on a type variable or a local class");
  }

  Handle run(const std::string& name, std::string interface) {
    EditPlan plan;
    Handle field;
    const std::string value =
        fmt::format("{} = {}::{};", name,
                    objectType_ ? objectType_->spelling : call_.symbol->owner->qualifiedName, call_.text);
    if (!isDeclared(name, value)) {
      field = program_.reserveHandle(program_.fileOf(call_));
      if (interface.empty()) {
        interface = program_.freshName(static_cast<char>(std::toupper(call_.text[0])) +
                                       std::string(call_.text.substr(1)) + "Function");
        const Shape shape{objectType_, *callee_.type, *call_.symbol,
                          parameterNamesOf(definitionOf(program_, call_))};
        const Code declaration(
            interfaceText("interface " + interface, shape, indentationStep(program_, *host_)));
        planMembers({program_, declaration, plan}, *host_, Side::Before);
      } else if (objectType_ && isSameSymbol(objectType_->symbol, call_.symbol->owner) &&
                 !interface.ends_with('>')) {
        interface += objectType_->spelling.substr(
            std::min(objectType_->spelling.find('<'), objectType_->spelling.size()));
      }
      const Code declaration(fmt::format("static {} {}", interface, value));
      planMembers({program_, declaration, plan, field.state().mark}, *host_, Side::Before);
    }
    planCall(plan, name);
    program_.apply(*call_.tree, plan);
    return field;
  }

private:
  [[noreturn]] void refuse(const char* cause) const {
    refuseAt(program_, call_, fmt::format("can't redirect this call: {}", cause), "this is the call");
  }

  bool isDeclared(const std::string& name, const std::string& value) const {
    for (const Node* other : nodesNamed(*call_.tree, name)) {
      if (other->kind == Kind::Function || other->kind == Kind::Call || other->role == Role::Callee ||
          !host_->contains(*other))
        continue;
      const bool isOurs = other->symbol && isSameSymbol(other->symbol->owner, host_->symbol) &&
                          std::ranges::any_of(host_->children(), [&](const Node& member) {
                            return member.symbol == other->symbol &&
                                   program_.textOf(member).ends_with(value) &&
                                   isSameSymbol((&member)[member.descendantCount].symbol, call_.symbol);
                          });
      if (isOurs) return true;
      refuseAt(program_, *other,
               fmt::format("can't redirect the call through '{}': that name is taken", name),
               "it is used here");
    }
    return false;
  }

  void planCall(EditPlan& plan, const std::string& name) const {
    const Range list = *parenthesesOf(call_);
    const std::string start = fmt::format("{}.{}(", name, methodNameIn(*call_.symbol));
    const char* comma = call_.child(Role::Argument) ? ", " : "";
    if (const Node* object = receiverOf(call_)) {
      plan.replace({object->range.end, list.begin + 1}, comma);
      addEdit(plan, object->range, Side::Before, start, layer::braces);
    } else {
      const std::string self = !owner_                                  ? ""
                               : owner_ == call_.ancestor(Kind::Record) ? "this"
                                                                        : std::string(owner_->text) + ".this";
      plan.replace({callee_.range.begin, list.begin + 1}, start + self + (owner_ ? comma : ""));
    }
  }

  Program& program_;
  const Node& call_;
  const Node& callee_;
  /// The class that gets the field.
  const Node* host_ = nullptr;
  /// The class around the call whose object is implied.
  const Node* owner_ = nullptr;
  const Type* objectType_ = nullptr;
};

}  // namespace

Handle extractInterface(Program& program, const Handle& handle, const std::string& name) {
  const Node& method = program.node(handle);
  const Node& record = *method.parent;
  if (method.is(Flag::Constructor) || record.kind != Kind::Record || record.name.empty() ||
      record.symbol->isLocal)
    refuseAt(program, method,
             "can't extract an interface from a constructor, or from a method of a local class",
             "this is it");
  const bool isStatic = method.is(Flag::Static);
  const Shape shape{isStatic ? nullptr : record.type, *method.type, *method.symbol, parameterNamesOf(&method),
                    method.symbol->typeParameters};
  const std::string simpleName = name.substr(name.rfind('.') + 1);
  checkIdentifier(simpleName);
  const std::string text =
      interfaceText("public interface " + simpleName + (isStatic ? "" : record.symbol->typeParameters), shape,
                    indentationStep(program, record));
  if (simpleName == name) return insertCode(program, method, Side::After, text);
  return insertAtEnd(program, program.tree(addFileForClass(program, name)).root(), text);
}

Handle callThroughField(Program& program, const Handle& call, const std::string& name,
                        const std::string& interface) {
  checkIdentifier(name);
  if (const Tree& tree = *program.node(call).tree;
      program.writes(tree, tree.root().range, [&](std::string_view text) { return hasWord(text, name); }))
    program.freshTree(call.file());
  return FieldCall(program, program.nodeToEdit(call)).run(name, interface);
}

}  // namespace weft::java
