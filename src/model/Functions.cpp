// Functions, methods and lambdas.
#include <fmt/core.h>

#include "model/Edits.h"
#include "model/Families.h"
#include "model/Search.h"
#include "model/Types.h"
#include "transform/code/Additions.h"
#include "transform/code/Clone.h"
#include "transform/code/Declarator.h"
#include "transform/code/Insert.h"
#include "transform/code/Lookup.h"
#include "transform/code/Replace.h"
#include "transform/code/Retype.h"
#include "transform/java/Members.h"

namespace weft::model {
namespace {

/// The receiver with its header parsed, whatever edits its body has.
const Node& withFreshHeader(const Call& c) {
  const Node& node = c.node();
  const Node* body = node.child(Role::Body);
  if (c.program.isEdited(*node.tree, {node.range.begin, body ? body->range.begin : node.range.end}))
    c.program.freshTree(c.file());
  return c.node();
}

bool hasBody(const Call& c) {
  const auto* detached = held<Detached>(c.self);
  return detached ? detached->code().ends_with('}') : partAt(c, Role::Body) != nullptr;
}

TypeRef ownFunctionType(Call& c) {
  const auto* detached = held<Detached>(c.self);
  return detached && detached->type && detached->type->kind == Type::Kind::Function
             ? detached->type
             : declaredTypeOf(withFreshHeader(c));
}

std::vector<const Node*> mentionsOfKind(const Call& c, Kind kind) {
  refreshMentions(c.program, currentName(c.program, c.self));
  std::vector<const Node*> found = mentionsOf(c.program, c.node());
  std::erase_if(found,
                [&](const Node* node) { return node->kind != kind || c.program.originOf(*node).hidden; });
  return found;
}

std::vector<const Node*> prototypesOf(Call& c) {
  std::vector<const Node*> found = mentionsOfKind(c, Kind::Function);
  std::erase_if(found, [](const Node* node) { return node->is(Flag::Definition); });
  return found;
}

std::string declarationText(Call& c) {
  std::vector<std::string> parameters;
  for (const Node* parameter : withFreshHeader(c).children(Role::Parameter))
    parameters.push_back(c.program.textOf(*parameter));
  const Node& function = c.node();
  if (function.type->isVariadic && !isJava(function)) parameters.emplace_back("...");
  const std::string declarator = fmt::format("{}({})", function.text, joinedWith(parameters, ", "));
  const bool hasResult = !function.is(Flag::Constructor) && !function.is(Flag::Destructor);
  return c.flag(0, true) && hasResult ? function.type->element->declare(declarator) : declarator;
}

CloneOptions cloneOptionsFrom(const Call& c, std::size_t index) {
  CloneOptions options;
  const auto* given = std::get_if<Value::Object>(&c.value(index).held);
  if (!given && c.has(index)) c.reject(index, "an object");
  for (const auto& [key, value] : given ? *given : Value::Object()) {
    const Parameter parameter{key};
    const Call field{c.program, c.self, {&value, 1}, c.member, {&parameter, 1}};
    if (key == "isPrivate")
      options.isPrivate = field.flag(0);
    else if (key == "declare")
      options.declare = field.flag(0, true);
    else if (key == "recurseIntoCopy")
      options.recurseIntoCopy = field.flag(0, true);
    else if (key == "hidden")
      options.hidden = field.flag(0);
    else if (key == "before")
      options.side = field.flag(0) ? Side::Before : Side::After;
    else
      throw Error(fmt::format("'clone' has no option '{}'", key),
                  "it has isPrivate, declare, recurseIntoCopy, hidden and before");
  }
  return options;
}

JoinPoint clonePoint(Call& c) {
  const std::string name = c.text(0);
  const std::string_view type = typeOf(c.program, c.self).name;
  if (!c.flag(1, true) && !hasBody(c)) {
    Detached prototype = detachedCode(codeOf(c.program, c.self), currentName(c.program, c.self));
    prototype.name = name;
    return pointOf(type, std::move(prototype));
  }
  if (!c.flag(1, true)) return pointOf(type, detachedCode(cloneText(c.program, c.handle(), name), name));
  return declaredPoint(cloneFunction(c.program, c.handle(), name, cloneOptionsFrom(c, 2)), type, name);
}

JoinPoint cloneToFile(Call& c) {
  const std::string name = c.text(0);
  const std::string code = cloneText(c.program, c.handle(), name);
  const Node& original = c.node();
  const Tree& tree = *original.tree;
  std::string includes;
  for (const Trivia& line : triviaIn(tree, {0, original.range.begin}))
    if (line.kind == Trivia::Kind::Include) includes += c.program.textOf(tree, line.range) + "\n";
  SourceFile* file = nullptr;
  if (std::holds_alternative<JoinPoint>(c.value(1).held)) {
    file = &c.program.fileOf(nodeOf(c.program, c.point(1, "file")));
  } else {
    const std::string path =
        c.has(1) ? c.text(1) : name + (tree.universe->language == Language::Cpp ? ".cpp" : ".c");
    for (SourceFile* known : c.program.files())
      if (known->isNew() && known->path().ends_with('/' + path)) file = known;
    if (!file) file = &c.program.addFile(path, includes);
    if (path.find('/') != std::string::npos)
      c.program.requireCompileFlag("-iquote" + tree.path.substr(0, tree.path.rfind('/')));
  }
  return declaredPoint(insertAtEnd(c.program, c.program.tree(*file).root(), code), "function", name);
}

/// A parameter as its code, or as a name and a type.
std::string parameterFrom(const Call& c, std::size_t index) {
  return c.has(index + 1) ? c.type(index + 1)->declare(c.text(index)) : c.code(index);
}

const Node& parameterAt(const Call& c) {
  const std::vector<const Node*> parameters = partsAt(c, Role::Parameter);
  if (c.integer(0) < 0 || c.integer(0) >= std::ssize(parameters))
    c.reject(0, fmt::format("from 0 to below {}", parameters.size()));
  return *parameters[c.integer(0)];
}

void replaceParameter(Call& c) {
  const std::string parameter = parameterFrom(c, 1);
  parameterAt(c);
  std::vector<std::string> parameters;
  for (const Node* each : c.node().children(Role::Parameter)) parameters.push_back(c.program.textOf(*each));
  parameters[c.integer(0)] = parameter;
  if (c.node().type->isVariadic && !isJava(c.node())) parameters.emplace_back("...");
  setParameters(c.program, c.node(), parameters);
}

void replaceBody(Call& c) {
  const std::string code = statementsFrom(c, 0);
  const std::string block = code.starts_with('{') ? code : "{\n  " + Code(code).indented("  ") + "\n}";
  if (auto* detached = held<Detached>(c.self)) {
    detached->tail =
        std::string(withoutSpace(detached->tail.substr(0, detached->tail.find_first_of("{;")))) + " " + block;
  } else if (const Node& function = c.node(); !partAt(c, Role::Body)) {
    c.program.apply(*function.tree,
                    EditPlan().replace({function.range.end - 1, function.range.end}, " " + block));
  } else {
    replacePart(c, Role::Body);
  }
}

Value insertAtReturns(Call& c) {
  const Value body = partOf(c.program, partAt(c, Role::Body));
  if (!std::holds_alternative<JoinPoint>(body.held))
    refuseAt(c.program, c.node(), "can't insert at the exits of a prototype", "it has no body");
  return insertOnLeaving(c, std::get<JoinPoint>(body.held), 0);
}

void addCallable(Table& table, std::string_view type) {
  table.add(type,
            {
                attribute("body", "Body | undefined", "Its body; a prototype has none.",
                          [](Call& c) { return partOf(c.program, partAt(c, Role::Body)); })
                    .writable(replaceBody, "setBody")
                    .selectable("body"),
                attribute("params", "Param[]", "Its parameters.",
                          [](Call& c) { return partsAt(c, Role::Parameter); })
                    .writable([](Call& c) { setParameters(c.program, c.node(), c.codes(0)); }, "setParams")
                    .selectable("param", "param"),
                attribute("paramNames", "string[]", "Their names.",
                          [](Call& c) {
                            std::vector<std::string> names;
                            for (const Node* parameter : partsAt(c, Role::Parameter))
                              names.push_back(currentName(c.program, pointOf(c.program, *parameter)));
                            return names;
                          }),
                action("insertReturn", "Joinpoint | undefined",
                       "Inserts code at every exit, once the returned value is computed.",
                       {{"code", "string | Joinpoint"}}, insertAtReturns),
            });
}

void addFunctionAttributes(Table& table) {
  table.add(
      "function",
      {
          attribute("hasDefinition", "boolean", "Whether this declaration has a body.",
                    [](Call& c) { return hasBody(c); })
              .alias("isImplementation"),
          attribute("isPrototype", "boolean", "Whether it has none.", [](Call& c) { return !hasBody(c); }),
          attribute("definitionJp", "FunctionJp | undefined", "The declaration with the body, in any file.",
                    [](Call& c) { return definitionOf(c.program, c.node()); })
              .alias("definition"),
          attribute("declarationJps", "FunctionJp[]", "Its prototypes.", prototypesOf),
          attribute("declarationJp", "FunctionJp | undefined", "The first of them.",
                    [](Call& c) {
                      const std::vector<const Node*> all = prototypesOf(c);
                      return all.empty() ? nullptr : all[0];
                    }),
          query("declaration", "string", "Its name and parameters as text, by default after its result type.",
                {{"withReturnType", "boolean", true}}, declarationText)
              .alias("getDeclaration"),
          attribute("signature", "string", "Its name and the types of its parameters, without aliases.",
                    [](Call& c) {
                      const TypeRef type = ownFunctionType(c);
                      return signatureOf(currentName(c.program, c.self), *type);
                    }),
          attribute("id", "string", "Its file and signature.",
                    [](Call& c) {
                      const Node& function = withFreshHeader(c);
                      return c.file().name() + "$" + signatureOf(function.text, *function.type);
                    }),
          attribute("functionType", "FunctionType", "Its type.", ownFunctionType),
          attribute("returnType", "Type", "The type of its result.", [](Call& c) { return valueTypeOf(c); })
              .writable(setValueType, "setReturnType"),
          attribute("calls", "Call[]", "The calls of it, in every file.",
                    [](Call& c) { return mentionsOfKind(c, Kind::Call); }),
          attribute("isInline", "boolean", "Whether it is declared `inline`.",
                    [](Call& c) { return c.node().is(Flag::Inline); }),
          attribute("isConstexpr", "boolean", "Whether it is `constexpr` or `consteval`.",
                    [](Call& c) { return c.node().is(Flag::Constexpr); }),
          attribute("isVariadic", "boolean", "Whether its parameters end in `...`.",
                    [](Call& c) { return c.node().type->isVariadic; }),
          attribute("isVirtual", "boolean", "Whether it is a virtual method.",
                    [](Call& c) { return c.node().symbol->isVirtual; }),
          attribute(
              "isPure", "boolean", "Whether it is declared `= 0`, or is abstract.",
              [](Call& c) { return endsWithValue(c.node(), "0") || java::hasModifier(c.node(), "abstract"); })
              .alias("isAbstract"),
          attribute("isDelete", "boolean", "Whether it is declared `= delete`.",
                    [](Call& c) { return endsWithValue(c.node(), "delete"); }),
      });
}

void addFunctionActions(Table& table) {
  table.add(
      "function",
      {
          action("clone", "FunctionJp",
                 "Copies it under a new name. Unless `insert` is false, the copy and its prototypes go "
                 "beside the original's.",
                 {{"name", "string"},
                  {"insert", "boolean", true},
                  {"options",
                   "{isPrivate?: boolean, declare?: boolean, recurseIntoCopy?: boolean, hidden?: boolean, "
                   "before?: boolean}",
                   true}},
                 clonePoint),
          action("cloneOnFile", "FunctionJp", "Copies it to another file. A new one gets the same includes.",
                 {{"name", "string"}, {"file", "string | FileJp", true}}, cloneToFile),
          action("addParam", "void",
                 "Adds a last parameter to each declaration, and `argument`, if given, to every call.",
                 {{"nameOrCode", "string | Param"},
                  {"type", "Type | string", true},
                  {"argument", "string | Expression", true}},
                 [](Call& c) {
                   const std::string parameter = parameterFrom(c, 0), argument = c.has(2) ? c.code(2) : "";
                   addParameter(c.program, c.handle(), parameter, argument);
                 }),
          action("setParam", "void", "Replaces one parameter in each declaration.",
                 {{"index", "number"}, {"nameOrCode", "string | Param"}, {"type", "Type | string", true}},
                 replaceParameter),
          action("setParamsFromStrings", "void", "Replaces the parameters in each declaration.",
                 {{"params", "string[]"}}, [](Call& c) { setParameters(c.program, c.node(), c.codes(0)); }),
          action("setParamType", "void", "Gives one parameter another type in each declaration.",
                 {{"index", "number"}, {"type", "Type | string"}},
                 [](Call& c) { setDeclaredType(c.program, c.program.handleOf(parameterAt(c)), *c.type(1)); }),
          query("newCall", "Call", "A call of it that is in no file yet.",
                {{"...args", "(string | Expression | (string | Expression)[])[]"}},
                [](Call& c) {
                  return pointOf("call", {.name = currentName(c.program, c.self),
                                          .tail = "(" + joinedWith(c.codes(0), ", ") + ")",
                                          .type = valueTypeOf(c)});
                }),
      });
}

}  // namespace

void addFunctions(Table& table) {
  addCallable(table, "function");
  addCallable(table, "lambda");
  // A constructor's initializers lie outside its body.
  addSearches(
      table, "function",
      {"decl", "call", "memberCall", "constructExpr", "varref", "memberAccess", "arrayAccess", "lambda"});
  addFunctionAttributes(table);
  addFunctionActions(table);
  table.add("constructor",
            {
                attribute("initializers", "Expression[]", "The values that it gives its members and bases.",
                          [](Call& c) { return partsAt(c, Role::Initializer); })
                    .selectable("expression", "initializer"),
            });
}

}  // namespace weft::model
