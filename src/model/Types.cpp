// Types, and the `type` of every join point.
#include "model/Types.h"

#include <fmt/core.h>

#include "model/Families.h"
#include "model/LiteralType.h"
#include "transform/code/Declarator.h"
#include "transform/code/Lookup.h"
#include "transform/code/Retype.h"

namespace weft::model {
namespace {

const Type& typeIn(const Call& c) { return **held<TypeRef>(c.self); }

/// Another type of the same parse, or a part of the receiver.
TypeRef relatedType(const Call& c, const Type* type) {
  return type ? TypeRef(*held<TypeRef>(c.self), type) : nullptr;
}

/// A Java programmer knows arrays and classes, and no pointers.
Type::Kind shownKindOf(const Type& type) {
  return type.isArrayReference ? Type::Kind::Array : isJavaReference(type) ? Type::Kind::Record : type.kind;
}

TypeRef elementIf(const Call& c, std::initializer_list<Type::Kind> kinds) {
  return relatedType(
      c, std::ranges::find(kinds, shownKindOf(typeIn(c))) == kinds.end() ? nullptr : typeIn(c).element);
}

std::string typeKindOf(Call& c) {
  const Type& type = typeIn(c);
  const JoinPointType& own = typeOf(type);
  if (own.name == "arrayType") return type.length ? "ConstantArrayType" : "IncompleteArrayType";
  if (own.name == "referenceType")
    return type.isRvalueReference ? "RValueReferenceType" : "LValueReferenceType";
  return own.name == "tagType"        ? "RecordType"
         : own.name == "functionType" ? "FunctionProtoType"
                                      : std::string(own.className);
}

std::vector<std::string> templateArgumentsIn(Call& c) {
  const std::string_view spelling = typeIn(c).spelling;
  const std::size_t open = spelling.find('<');
  return spelling.ends_with('>') ? splitAtCommas(spelling.substr(open + 1, spelling.size() - open - 2))
                                 : std::vector<std::string>();
}

std::vector<double> dimensionsOf(Call& c) {
  std::vector<double> lengths;
  for (const Type* type = &typeIn(c); shownKindOf(*type) == Type::Kind::Array; type = type->element)
    lengths.push_back(type->length ? static_cast<double>(*type->length) : -1);
  return lengths;
}

const Node* declarationOfType(Call& c) {
  const Symbol* symbol = typeIn(c).symbol;
  const Node* found = nullptr;
  for (SourceFile* file : symbol ? c.program.files() : std::vector<SourceFile*>())
    for (const Node* node : nodesNamed(c.program.tree(*file), symbol->name))
      if (node->isDeclaration() && isSameSymbol(node->symbol, symbol) &&
          (!found || node->is(Flag::Definition)))
        found = node;
  return found;
}

void addTypeTests(Table& table) {
  using Kind = Type::Kind;
  table.add(
      "type",
      {
          attribute("kind", "string", "Such as `BuiltinType`, `PointerType` or `ConstantArrayType`.",
                    typeKindOf),
          attribute("name", "string", "The name of its record, enumeration or alias, or else its spelling.",
                    [](Call& c) { return typeIn(c).symbol ? typeIn(c).symbol->name : typeIn(c).spelling; }),
          attribute("isBuiltin", "boolean", "Whether it is `void`, `bool` or arithmetic, under any aliases.",
                    [](Call& c) { return typeIn(c).kind <= Kind::Floating; })
              .alias("isPrimitive"),
          attribute("isVoid", "boolean", "Whether it is `void`.",
                    [](Call& c) { return typeIn(c).kind == Kind::Void; }),
          attribute("isInteger", "boolean", "Whether it is an integer.",
                    [](Call& c) { return typeIn(c).kind == Kind::Integer; }),
          attribute("isFloat", "boolean", "Whether it is floating-point.",
                    [](Call& c) { return typeIn(c).kind == Kind::Floating; }),
          attribute("isSigned", "boolean", "Whether it is a number with a sign.",
                    [](Call& c) { return typeIn(c).isSigned; }),
          attribute("isUnsigned", "boolean", "Whether it is an integer without one.",
                    [](Call& c) { return typeIn(c).kind == Kind::Integer && !typeIn(c).isSigned; }),
          attribute("isPointer", "boolean", "Whether it is a pointer.",
                    [](Call& c) { return shownKindOf(typeIn(c)) == Kind::Pointer; }),
          attribute("isReference", "boolean", "Whether it is a reference.",
                    [](Call& c) { return typeIn(c).kind == Kind::Reference || isJavaReference(typeIn(c)); }),
          attribute("isArray", "boolean", "Whether it is an array.",
                    [](Call& c) { return shownKindOf(typeIn(c)) == Kind::Array; }),
          attribute("constant", "boolean", "Whether it is `const`.",
                    [](Call& c) { return typeIn(c).isConst; })
              .alias("isConst"),
          attribute("isVolatile", "boolean", "Whether it is `volatile`.",
                    [](Call& c) { return typeIn(c).isVolatile; }),
          attribute("hasSugar", "boolean", "Whether it is spelled with an alias.",
                    [](Call& c) { return typeIn(c).spelling != typeIn(c).canonical->spelling; }),
          attribute("hasTemplateArgs", "boolean", "Whether it is a template with arguments.",
                    [](Call& c) { return !templateArgumentsIn(c).empty(); }),
          attribute("size", "number | undefined", "In bytes, if known.",
                    [](Call& c) {
                      return typeIn(c).size && !isJavaReference(typeIn(c)) ? std::optional(typeIn(c).size)
                                                                           : std::nullopt;
                    }),
      });
}

void addTypeParts(Table& table) {
  using Kind = Type::Kind;
  table.add(
      "type",
      {
          attribute("desugar", "Type", "The same without aliases.",
                    [](Call& c) { return relatedType(c, typeIn(c).canonical); })
              .alias("desugarAll")
              .alias("normalize")
              .alias("underlyingType"),
          attribute("unqualifiedType", "Type", "The same without `const`, `volatile` and `restrict`.",
                    [](Call& c) { return relatedType(c, typeIn(c).unqualified); }),
          attribute("pointee", "Type | undefined", "What a pointer or reference leads to.",
                    [](Call& c) { return elementIf(c, {Kind::Pointer, Kind::Reference}); }),
          attribute("pointerLevels", "number", "2 for `int **`.",
                    [](Call& c) {
                      int levels = 0;
                      for (const Type* type = &typeIn(c); shownKindOf(*type) == Kind::Pointer;
                           type = type->element)
                        ++levels;
                      return levels;
                    }),
          attribute("elementType", "Type | undefined",
                    "What an array, `std::vector`, `std::array` or `std::span` holds.",
                    [](Call& c) { return elementIf(c, {Kind::Array, Kind::Sequence}); }),
          attribute("unwrap", "Type | undefined", "What it points to, holds or qualifies.",
                    [](Call& c) {
                      return typeOf(typeIn(c)).name == "qualType"
                                 ? relatedType(c, typeIn(c).unqualified)
                                 : elementIf(c, {Kind::Pointer, Kind::Reference, Kind::Array});
                    }),
          attribute("arraySize", "number", "How many elements an array has in all its dimensions, or -1.",
                    [](Call& c) {
                      double count = shownKindOf(typeIn(c)) == Kind::Array ? 1 : -1;
                      for (const double length : dimensionsOf(c))
                        count = length < 0 || count < 0 ? -1 : count * length;
                      return count;
                    }),
          attribute("arrayDims", "number[]", "The length of each dimension, or -1.", dimensionsOf),
          attribute("returnType", "Type | undefined", "What a function returns.",
                    [](Call& c) { return elementIf(c, {Kind::Function}); }),
          attribute("paramTypes", "Type[]", "What a function takes.",
                    [](Call& c) {
                      std::vector<TypeRef> types;
                      for (const Type* parameter : typeIn(c).parameters)
                        types.push_back(relatedType(c, parameter));
                      return types;
                    }),
          attribute("templateArgsStrings", "string[]", "A template's arguments.", templateArgumentsIn),
          attribute("templateArgsTypes", "Type[]", "The same as types.",
                    [](Call& c) {
                      std::vector<TypeRef> types;
                      for (const std::string& argument : templateArgumentsIn(c))
                        types.push_back(literalType(argument));
                      return types;
                    }),
          attribute("decl", "Decl | undefined",
                    "The declaration of its record, enumeration or alias, if the project has it.",
                    declarationOfType),
          query("declare", "string", "A declaration of `name` with this type, without the semicolon.",
                {{"name", "string"}}, [](Call& c) { return typeIn(c).declare(c.text(0)); }),
          query("asConst", "Type", "The same with `const`.", {},
                [](Call& c) { return constOf(*held<TypeRef>(c.self)); }),
      });
  table.add("templateSpecializationType",
            {
                attribute("templateName", "string", "What stands before the arguments.",
                          [](Call& c) { return typeIn(c).spelling.substr(0, typeIn(c).spelling.find('<')); }),
                attribute("args", "string[]", "The arguments.", templateArgumentsIn),
                attribute("numArgs", "number", "How many there are.",
                          [](Call& c) { return templateArgumentsIn(c).size(); }),
            });
}

}  // namespace

bool isJavaReference(const Type& type) {
  return type.kind == Type::Kind::Pointer &&
         (type.isArrayReference || (type.symbol && !type.symbol->keyword.empty()));
}

TypeRef declaredTypeOf(const Node& node) {
  if (!node.type) return nullptr;
  if (node.kind == Kind::Parameter && node.type->kind == Type::Kind::Pointer && !node.name.empty() &&
      !isJava(node)) {
    const std::vector<CodeToken> tokens = tokensIn(*node.tree, {node.name.end, node.range.end});
    if (!tokens.empty() && tokens[0].text == "[") {
      const Range length{tokens[0].range.end, tokens[closingBracket(tokens, 0)].range.begin};
      return arrayOf(typeRef(*node.tree, *node.type->element),
                     std::string(withoutSpace(node.tree->textOf(length))));
    }
  }
  return typeRef(*node.tree, *node.type);
}

TypeRef valueTypeOf(const Call& call) {
  if (const auto* type = held<TypeRef>(call.self)) return *type;
  TypeRef type;
  if (const auto* detached = held<Detached>(call.self)) {
    type = detached->type;
  } else if (const Node* known = findNode(call.program, call.self)) {
    // Inserted statements change no type, but replaced text may.
    const Node* rest = known->isDeclaration()
                           ? known->child(known->kind == Kind::Function ? Role::Body : Role::Init)
                           : nullptr;
    const Range range{known->range.begin, rest ? rest->range.begin : known->range.end};
    if (known->type &&
        call.program.isEdited(*known->tree, range, [&](std::string_view) { return known->isDeclaration(); }))
      call.program.freshTree(call.file());
    type = declaredTypeOf(call.node());
  }
  return type && type->kind == Type::Kind::Function && isA(typeOf(call.program, call.self), "function")
             ? TypeRef(type, type->element)
             : type;
}

void setValueType(Call& call) {
  const TypeRef type = call.type(0);
  auto* detached = held<Detached>(call.self);
  if (!detached) return setDeclaredType(call.program, call.handle(), *type);
  if (isA(*call.self.type, "declarator")) {
    const bool hadSuffix = detached->type && !isA(*call.self.type, "function") &&
                           detached->tail.starts_with(detached->type->afterName);
    detached->head = type->beforeName;
    detached->tail.replace(0, hadSuffix ? detached->type->afterName.size() : 0, type->afterName);
  }
  detached->type = type;
}

std::string signatureOf(std::string_view name, const Type& function) {
  std::vector<std::string> parameters;
  parameters.reserve(function.parameters.size() + 1);
  for (const Type* parameter : function.parameters) parameters.push_back(parameter->canonical->spelling);
  if (function.isVariadic && !parameters.empty() && function.parameters.back()->isArrayReference)
    parameters.back() = function.parameters.back()->element->spelling + "...";
  else if (function.isVariadic)
    parameters.emplace_back("...");
  return fmt::format("{}({})", name, joinedWith(parameters, ", "));
}

void addTypes(Table& table) {
  table.add("joinpoint",
            {
                attribute("type", "Type",
                          "The type of a declaration or expression, or of a function's result. Setting it "
                          "changes each declaration, or a cast.",
                          [](Call& c) { return valueTypeOf(c); })
                    .writable(setValueType, "setType"),
                attribute("hasType", "boolean", "Whether it has one.",
                          [](Call& c) { return valueTypeOf(c) != nullptr; }),
                attribute("bitWidth", "number | undefined", "The size of that type in bits, if known.",
                          [](Call& c) {
                            const TypeRef type = valueTypeOf(c);
                            return type && type->size && !isJavaReference(*type)
                                       ? std::optional(type->size * 8)
                                       : std::nullopt;
                          }),
            });
  addTypeTests(table);
  addTypeParts(table);
}

}  // namespace weft::model
