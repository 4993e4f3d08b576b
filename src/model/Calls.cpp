// Calls, and uses of constructors.
#include <fmt/core.h>

#include "model/Edits.h"
#include "model/Families.h"
#include "model/Java.h"
#include "model/Search.h"
#include "model/Types.h"
#include "transform/code/Additions.h"
#include "transform/code/Evaluation.h"
#include "transform/code/Lookup.h"
#include "transform/code/RedirectCall.h"
#include "transform/code/Replace.h"

namespace weft::model {
namespace {

/// The receiver, parsed again if it has come to call something else.
const Node& withFreshCallee(const Call& c) {
  const Node& known = c.node();
  if (!known.name.empty() && c.program.isEdited(*known.tree, known.name)) c.program.freshTree(c.file());
  return c.node();
}

const Node* calledDefinition(Call& c) { return definitionOf(c.program, withFreshCallee(c)); }

const Node* calledPrototype(Call& c) {
  for (const Node* each : declarationsOf(c.program, withFreshCallee(c)))
    if (!each->is(Flag::Definition)) return each;
  return nullptr;
}

TypeRef calleeTypeOf(Call& c) {
  const Node& call = withFreshCallee(c);
  const Node* callee = call.child(Role::Callee);
  const Type* type = callee ? callee->type : nullptr;
  if (type && type->kind == Type::Kind::Pointer) type = type->element;
  if ((!type || type->kind != Type::Kind::Function) && call.symbol) type = call.symbol->type;
  return type && type->kind == Type::Kind::Function ? typeRef(*call.tree, *type) : nullptr;
}

/// The callee's prototype, or a stand-in for one in a system header.
Value calleeDeclarationOf(Call& c) {
  if (const Node* prototype = calledPrototype(c)) return c.toValue(prototype);
  const TypeRef type = calleeTypeOf(c);
  const Symbol* symbol = c.node().symbol;
  if (!symbol || !type || calledDefinition(c)) return {};
  const std::string list = signatureOf("", *type) + type->element->afterName + ";";
  return {pointOf("function", {.head = type->element->beforeName,
                               .name = symbol->name,
                               .tail = list,
                               .type = type,
                               .isOutside = true})};
}

Value calleeOf(Call& c) {
  const Node* definition = calledDefinition(c);
  return definition ? c.toValue(definition) : calleeDeclarationOf(c);
}

const Node& argumentAt(const Call& c) {
  const std::vector<const Node*> arguments = partsAt(c, Role::Argument);
  if (c.integer(0) < 0 || c.integer(0) >= std::ssize(arguments))
    c.reject(0, fmt::format("from 0 to below {}", arguments.size()));
  return *arguments[c.integer(0)];
}

const Node* calledMember(Call& c) {
  const Node* callee = partAt(c, Role::Callee);
  return callee && callee->withoutParens().kind == Kind::Member ? &callee->withoutParens() : nullptr;
}

const Node* calledObject(Call& c) {
  const Node* member = calledMember(c);
  return member ? member->child(Role::Base) : nullptr;
}

Value callThroughPoint(Call& c) {
  if (isJava(c.node())) return callThroughJavaField(c);
  const std::string name =
      c.has(0) ? c.text(0) : c.program.freshName(currentName(c.program, c.self) + "_pointer");
  withFreshCallee(c);
  const Handle variable = callThroughVariable(c.program, c.target(), name);
  return variable ? Value{declaredPoint(variable, "vardecl", name)} : Value{};
}

void addArguments(Table& table, std::string_view type) {
  table.add(
      type,
      {
          attribute("args", "Expression[]", "The arguments that are written.",
                    [](Call& c) { return partsAt(c, Role::Argument); })
              .alias("argList")
              .selectable("expression", "arg"),
          attribute("numArgs", "number", "How many there are.",
                    [](Call& c) { return partsAt(c, Role::Argument).size(); }),
          query("arg", "Expression", "One of them, counted from 0.", {{"index", "number"}},
                [](Call& c) { return &argumentAt(c); })
              .alias("getArg"),
          action("setArg", "void", "Replaces one of them.",
                 {{"index", "number"}, {"code", "string | Expression"}},
                 [](Call& c) {
                   const std::string code = c.code(1);
                   c.target();
                   inserted(c, 1, replaceNode(c.program, argumentAt(c), code, true), code);
                 })
              .alias("setArgFromString"),
          attribute("definition", "FunctionJp | undefined", "The callee's definition, if the project has it.",
                    calledDefinition),
          attribute("declaration", "FunctionJp | undefined",
                    "The callee's first prototype. Of one in a system header, only the name, types and code "
                    "are known.",
                    calleeDeclarationOf),
          attribute("isExternal", "boolean", "Whether it calls a function that the project doesn't declare.",
                    [](Call& c) {
                      return withFreshCallee(c).symbol && declarationsOf(c.program, c.node()).empty();
                    }),
          attribute("function", "FunctionJp | undefined", "The one or else the other.", calleeOf)
              .alias("directCallee")
              .alias("decl"),
      });
}

}  // namespace

void addCalls(Table& table) {
  table.add("call",
            {attribute("callee", "Expression | undefined", "What stands before the arguments.", [](Call& c) {
               return partAt(c, Role::Callee);
             }).selectable("expression")});
  addArguments(table, "call");
  addArguments(table, "constructExpr");
  table.add("constructExpr", {attribute("name", "string", "The name of the class.",
                                        [](Call& c) { return currentName(c.program, c.self); })});
  table.add(
      "call",
      {
          attribute("qualifiedName", "string", "The callee's name with its namespaces and classes.",
                    [](Call& c) {
                      const Symbol* symbol = withFreshCallee(c).symbol;
                      return symbol ? symbol->qualifiedName : currentName(c.program, c.self);
                    }),
          attribute("functionType", "FunctionType | undefined", "The callee's type.", calleeTypeOf),
          attribute("returnType", "Type", "The type of its value.", [](Call& c) { return valueTypeOf(c); }),
          attribute("signature", "string",
                    "The callee's name and the types of its parameters, without aliases.",
                    [](Call& c) {
                      const TypeRef type = calleeTypeOf(c);
                      return type ? signatureOf(nameOf(c.node()), *type) : std::string(nameOf(c.node()));
                    }),
          attribute("isStmtCall", "boolean", "Whether it is a whole statement.",
                    [](Call& c) { return withParens(c.node()).parent->kind == Kind::ExpressionStatement; }),
          attribute("isOperator", "boolean", "Whether it is written as an operator.",
                    [](Call& c) { return !c.node().child(Role::Callee); }),
          attribute("memberAccess", "MemberAccess | undefined", "The `a.f` of `a.f()`.", calledMember),
          attribute("isMemberAccess", "boolean", "Whether it has one.",
                    [](Call& c) { return calledMember(c) != nullptr; }),
          action("addArg", "void", "Adds a last argument. `type` is accepted and not needed.",
                 {{"code", "string | Expression"}, {"type", "Type | string", true}},
                 [](Call& c) {
                   const std::string code = c.code(0);
                   addArgument(c.program, c.target(), code);
                 }),
          action("wrap", "void", "Calls a new function instead, which makes the call.", {{"name", "string"}},
                 [](Call& c) {
                   withFreshCallee(c);
                   wrapCall(c.program, c.target(), c.text(0));
                 }),
          action("callThroughVariable", "Vardecl | Field | undefined",
                 "Calls through a global pointer, in Java a field, that starts as the callee. Returns that "
                 "variable if it is new.",
                 {{"name", "string", true}}, callThroughPoint)
              .alias("toVariable"),
      });
  table.add(
      "memberCall",
      {
          attribute("base", "Expression | undefined", "The object, unless `this` is implied.", calledObject),
          attribute("rootBase", "Expression | undefined", "The `a` of `a.b.f()`.",
                    [](Call& c) {
                      const Node* base = calledObject(c);
                      while (base && base->kind == Kind::Member && base->child(Role::Base))
                        base = base->child(Role::Base);
                      return base;
                    }),
      });
}

}  // namespace weft::model
