// The functions behind clava.ClavaJoinPoints: types, and code that is in no file yet.
#include <fmt/core.h>

#include <ranges>

#include "model/Edits.h"
#include "model/Families.h"
#include "model/LiteralType.h"
#include "model/Types.h"
#include "transform/code/Code.h"

namespace weft::model {
namespace {

constexpr std::string_view anyType = "Type | string";
constexpr std::string_view anyCode = "Joinpoint | string | number";
constexpr std::string_view anyCodes = "(Joinpoint | string | number | (Joinpoint | string | number)[])[]";

JoinPoint made(std::string_view type, std::string code, TypeRef valueType = nullptr) {
  return pointOf(type, {.tail = std::move(code), .type = std::move(valueType)});
}

JoinPoint madeDeclaration(std::string_view kind, const std::string& name, const TypeRef& type,
                          const std::string& rest = {}) {
  return pointOf(kind,
                 {.head = type->beforeName, .name = name, .tail = type->afterName + rest, .type = type});
}

TypeRef typeOfArgument(const Call& c, std::size_t index) {
  const auto* point = std::get_if<JoinPoint>(&c.value(index).held);
  return point ? valueTypeOf({c.program, *point}) : nullptr;
}

/// The type given at `index`, or else that of the expression at `otherwise`.
TypeRef givenOrInferred(const Call& c, std::size_t index, std::size_t otherwise) {
  return c.has(index) ? c.type(index) : typeOfArgument(c, otherwise);
}

std::string nameOrText(const Call& c, std::size_t index) {
  const auto* point = std::get_if<JoinPoint>(&c.value(index).held);
  return point ? currentName(c.program, *point) : c.text(index);
}

std::string asOperand(const Call& c, std::size_t index) {
  const std::string code = c.code(index);
  return Code(code).isPrimaryExpression() ? code : "(" + code + ")";
}

std::string asClause(const Call& c, std::size_t index) {
  std::string code = c.has(index) ? std::string(withoutSpace(c.code(index))) : "";
  if (code.ends_with(';')) code.pop_back();
  return code;
}

Detached blockOf(const std::string& statements) {
  return {.tail = "{" + (statements.empty() ? "" : "\n  " + Code(statements).indented("  ")),
          .closing = "\n}",
          .contents = 1};
}

std::string asBlock(const Call& c, std::size_t index) {
  if (!c.has(index)) return "{}";
  const std::string code =
      statementsFrom({c.program, c.self, c.arguments.first(index + 1), c.member, c.parameters}, index);
  return code.starts_with('{') ? code : blockOf(code).code();
}

std::string signOf(const std::string& name, bool isUnary) {
  for (const OperatorName& each : operatorNames())
    if ((each.name == name || each.sign == name) && each.isUnary == isUnary) return std::string(each.sign);
  throw Error(fmt::format("'{}' is no {} operator", name, isUnary ? "unary" : "binary"));
}

std::vector<TypeRef> typesFrom(const Call& c, std::size_t index) {
  const Value::List values = c.rest(index);
  const Call spread{c.program, c.self, values, c.member, c.parameters.last(1)};
  std::vector<TypeRef> types;
  types.reserve(values.size());
  for (std::size_t i = 0; i < values.size(); ++i) types.push_back(spread.type(i));
  return types;
}

JoinPoint madeFile(const std::string& name, const std::string& folder, std::string source) {
  return pointOf(
      "file",
      {.tail = std::move(source), .contents = 0, .path = folder.empty() ? name : folder + "/" + name});
}

JoinPoint madeFunction(const std::string& name, const TypeRef& result,
                       const std::vector<std::string>& parameters) {
  return pointOf("function", {.head = result->beforeName,
                              .name = name,
                              .tail = "(" + joinedWith(parameters, ", ") + ")" + result->afterName,
                              .type = result});
}

JoinPoint madeCall(const std::string& name, TypeRef result, const std::vector<std::string>& arguments) {
  return pointOf("call",
                 {.name = name, .tail = "(" + joinedWith(arguments, ", ") + ")", .type = std::move(result)});
}

Entry factory(std::string_view name, std::string_view type, std::string_view summary,
              std::vector<Parameter> parameters, Run run) {
  return query(name, type, summary, std::move(parameters), std::move(run));
}

void addTypeFactories(Table& table) {
  table.addFunctions({
      factory("type", "Type", "A type from its spelling, or that of a join point.",
              {{"source", "Joinpoint | string"}},
              [](Call& c) { return typeOfArgument(c, 0) ? typeOfArgument(c, 0) : c.type(0); })
          .alias("builtinType")
          .alias("typeLiteral"),
      factory("pointer", "Type", "A pointer type.", {{"pointee", anyType}},
              [](Call& c) { return pointerTo(c.type(0)); })
          .alias("pointerFromBuiltin"),
      factory("constArrayType", "Type", "An array type with these lengths.",
              {{"element", anyType}, {"...lengths", anyCodes}},
              [](Call& c) {
                TypeRef type = c.type(0);
                const std::vector<std::string> lengths = c.codes(1);
                for (const std::string& length : std::views::reverse(lengths)) type = arrayOf(type, length);
                return type;
              })
          .alias("variableArrayType"),
      factory("functionType", "Type", "A function type.",
              {{"result", anyType}, {"...params", "(Type | string | (Type | string)[])[]"}},
              [](Call& c) { return functionTypeOf(c.type(0), typesFrom(c, 1)); }),
      factory("typedefType", "Type", "The type that an alias names.", {{"alias", "TypedefDecl"}},
              [](Call& c) { return literalType(nameOrText(c, 0)); }),
      factory("structType", "Type", "The type of a struct.", {{"struct", "RecordJp"}},
              [](Call& c) { return literalType("struct " + nameOrText(c, 0)); }),
  });
}

void addDeclarationFactories(Table& table) {
  const Parameter name{"name", "string"};
  table.addFunctions({
      factory("file", "FileJp", "An empty file, for `addFile`.", {name, {"folder", "string", true}},
              [](Call& c) { return madeFile(c.text(0), c.has(1) ? c.text(1) : "", ""); }),
      factory("fileWithSource", "FileJp", "A file with this text.",
              {name, {"source", "string"}, {"folder", "string", true}},
              [](Call& c) {
                return madeFile(c.text(0), c.has(2) ? c.text(2) : "",
                                c.text(1) + (c.text(1).ends_with('\n') ? "" : "\n"));
              }),
      factory("varDecl", "Vardecl", "A variable with the type of its initializer.",
              {name, {"init", "Expression"}},
              [](Call& c) {
                const TypeRef type = typeOfArgument(c, 1);
                if (!type) c.reject(1, "an expression with a type");
                return madeDeclaration(
                    "vardecl", c.text(0),
                    type->kind == Type::Kind::Array ? pointerTo(TypeRef(type, type->element)) : type,
                    " = " + c.code(1));
              }),
      factory("varDeclNoInit", "Vardecl", "A variable.", {name, {"type", anyType}},
              [](Call& c) { return madeDeclaration("vardecl", c.text(0), c.type(1)); }),
      factory("param", "Param", "A parameter.", {name, {"type", anyType}},
              [](Call& c) { return madeDeclaration("param", c.text(0), c.type(1)); }),
      factory("field", "Field", "A data member.", {name, {"type", anyType}},
              [](Call& c) { return madeDeclaration("field", c.text(0), c.type(1), ";"); }),
      factory("typedefDecl", "TypedefDecl", "An alias.", {{"type", anyType}, name},
              [](Call& c) {
                const TypeRef type = c.type(0);
                return pointOf("typedefDecl", {.head = "typedef " + type->beforeName,
                                               .name = c.text(1),
                                               .tail = type->afterName + ";",
                                               .type = type});
              }),
      factory("functionDecl", "FunctionJp", "A prototype; `setBody` makes it a definition.",
              {name, {"result", anyType}, {"...params", anyCodes}},
              [](Call& c) { return madeFunction(c.text(0), c.type(1), c.codes(2)); }),
      factory("functionDeclFromType", "FunctionJp", "A prototype of this type.", {name, {"type", "Type"}},
              [](Call& c) { return madeDeclaration("function", c.text(0), c.type(1)); }),
      factory("classDecl", "Class", "A class.", {name, {"...members", anyCodes}},
              [](Call& c) {
                const Detached block = blockOf(c.rest(1).empty() ? "" : statementsFrom(c, 1));
                return pointOf("class", {.head = "class ",
                                         .name = c.text(0),
                                         .tail = " " + block.tail,
                                         .closing = "\n};",
                                         .contents = 2});
              }),
      factory("accessSpecifier", "Decl", "`public:` or the like.", {{"access", "string"}},
              [](Call& c) { return made("decl", c.text(0) + ":"); }),
      factory("declLiteral", "Decl", "A declaration from its text.", {{"code", "string"}},
              [](Call& c) { return made("decl", c.text(0)); }),
      factory("comment", "Comment", "A comment.", {{"text", "string"}},
              [](Call& c) {
                std::string text = "//" + c.text(0);
                for (std::size_t at = 0; (at = text.find('\n', at)) != std::string::npos;)
                  text.insert(++at, "//");
                return made("comment", withoutSpace(text).ends_with('\\') ? text + " ." : text);
              }),
      factory("omp", "Omp", "An OpenMP directive.", {{"kind", "string"}},
              [](Call& c) { return made("omp", "#pragma omp " + c.text(0)); }),
  });
}

void addStatementFactories(Table& table) {
  const Parameter condition{"cond", anyCode}, body{"body", anyCode, true};
  table.addFunctions({
      factory("stmtLiteral", "Statement", "A statement from its text.", {{"code", "string"}},
              [](Call& c) { return made("statement", c.text(0)); }),
      factory("emptyStmt", "Statement", "A lone semicolon.", {},
              [](Call&) { return made("emptyStmt", ";"); }),
      factory("exprStmt", "ExprStmt", "An expression as a statement.", {{"expr", anyCode}},
              [](Call& c) { return made("exprStmt", asClause(c, 0) + ";"); }),
      factory("declStmt", "DeclStmt", "Declarations as statements.", {{"...decls", anyCodes}},
              [](Call& c) { return made("declStmt", statementsFrom(c, 0)); }),
      factory("returnStmt", "ReturnStmt", "A `return`.", {{"expr", anyCode, true}},
              [](Call& c) { return made("returnStmt", c.has(0) ? "return " + c.code(0) + ";" : "return;"); }),
      factory(
          "scope", "Scope", "A block.", {{"...stmts", anyCodes}},
          [](Call& c) { return pointOf("scope", blockOf(c.rest(0).empty() ? "" : statementsFrom(c, 0))); }),
      factory("ifStmt", "If", "An `if`.", {condition, {"then", anyCode, true}, {"otherwise", anyCode, true}},
              [](Call& c) {
                return made("if", fmt::format("if ({}) {}{}", asClause(c, 0), asBlock(c, 1),
                                              c.has(2) ? " else " + asBlock(c, 2) : ""));
              }),
      factory("forStmt", "Loop", "A `for` loop.",
              {{"init", anyCode, true}, {"cond", anyCode, true}, {"step", anyCode, true}, body},
              [](Call& c) {
                return made("loop", fmt::format("for ({}; {}; {}) {}", asClause(c, 0), asClause(c, 1),
                                                asClause(c, 2), asBlock(c, 3)));
              }),
      factory(
          "whileStmt", "Loop", "A `while` loop.", {condition, body},
          [](Call& c) { return made("loop", fmt::format("while ({}) {}", asClause(c, 0), asBlock(c, 1))); }),
      factory("switchStmt", "Switch", "A `switch`, from pairs of a value and a statement.",
              {condition, {"...cases", anyCodes}},
              [](Call& c) {
                const std::vector<std::string> parts = c.codes(1);
                if (parts.size() % 2 != 0)
                  throw Error("the cases of 'switchStmt' must be pairs of a value and a statement");
                std::string cases;
                for (std::size_t i = 0; i < parts.size(); i += 2)
                  cases += fmt::format("case {}:\n  {}\n  break;\n", parts[i], parts[i + 1]);
                return made("switch", fmt::format("switch ({}) {}", asClause(c, 0), blockOf(cases).code()));
              }),
      factory("labelDecl", "NamedDecl", "A label's name.", {{"name", "string"}},
              [](Call& c) { return pointOf("namedDecl", {.name = c.text(0)}); }),
      factory("labelStmt", "LabelStmt", "A label.", {{"label", anyCode}},
              [](Call& c) { return pointOf("labelStmt", {.name = nameOrText(c, 0), .tail = ":;"}); }),
      factory("gotoStmt", "GotoStmt", "A `goto`.", {{"label", anyCode}},
              [](Call& c) {
                return pointOf("gotoStmt", {.head = "goto ", .name = nameOrText(c, 0), .tail = ";"});
              }),
  });
}

void addExpressionFactories(Table& table) {
  const Parameter type{"type", anyType, true}, left{"left", anyCode}, right{"right", anyCode},
      sign{"op", "string"}, arguments{"...args", anyCodes};
  table.addFunctions({
      factory("exprLiteral", "Expression", "An expression from its text.", {{"code", "string"}, type},
              [](Call& c) { return made("expression", c.text(0), c.has(1) ? c.type(1) : nullptr); }),
      factory("integerLiteral", "Expression", "An integer.", {{"value", "string | number"}},
              [](Call& c) { return made("intLiteral", c.text(0), literalType("int")); }),
      factory("doubleLiteral", "Expression", "A `double`.", {{"value", "string | number"}},
              [](Call& c) {
                return made("floatLiteral",
                            c.text(0) + (c.text(0).find_first_of(".eE") == std::string::npos ? ".0" : ""),
                            literalType("double"));
              }),
      factory("varRef", "Varref", "A use of a declaration, or of a name.",
              {{"decl", "Joinpoint | string"}, type},
              [](Call& c) {
                return pointOf("varref", {.name = nameOrText(c, 0), .type = givenOrInferred(c, 1, 0)});
              })
          .alias("varRefFromDecl"),
      factory("call", "Call", "A call of a function.", {{"callee", "FunctionJp"}, arguments},
              [](Call& c) { return madeCall(nameOrText(c, 0), typeOfArgument(c, 0), c.codes(1)); }),
      factory("callFromName", "Call", "A call by name.", {{"name", "string"}, {"result", anyType}, arguments},
              [](Call& c) { return madeCall(c.text(0), c.type(1), c.codes(2)); }),
      factory("cxxConstructExpr", "Expression", "A use of a constructor.", {{"type", anyType}, arguments},
              [](Call& c) {
                return made("constructExpr", c.type(0)->spelling + "(" + joinedWith(c.codes(1), ", ") + ")",
                            c.type(0));
              }),
      factory("assign", "BinaryOp", "An assignment.", {left, right},
              [](Call& c) { return made("binaryOp", c.code(0) + " = " + c.code(1), typeOfArgument(c, 0)); }),
      factory("binaryOp", "BinaryOp",
              "An operator, by its sign or its `kind`. Operands get the parentheses that they may need.",
              {sign, left, right, type},
              [](Call& c) {
                return made(
                    "binaryOp",
                    fmt::format("{} {} {}", asOperand(c, 1), signOf(c.text(0), false), asOperand(c, 2)),
                    givenOrInferred(c, 3, 1));
              })
          .alias("compoundAssign"),
      factory("unaryOp", "UnaryOp", "The same with one operand.", {sign, {"operand", anyCode}, type},
              [](Call& c) {
                const std::string written = signOf(c.text(0), true);
                return made(
                    "unaryOp",
                    c.text(0).starts_with("post_") ? asOperand(c, 1) + written : written + asOperand(c, 1),
                    givenOrInferred(c, 2, 1));
              }),
      factory("ternaryOp", "TernaryOp", "`cond ? left : right`.", {{"cond", anyCode}, left, right, type},
              [](Call& c) {
                return made("ternaryOp",
                            fmt::format("{} ? {} : {}", asOperand(c, 0), asOperand(c, 1), asOperand(c, 2)),
                            givenOrInferred(c, 3, 1));
              }),
      factory("parenthesis", "ParenExpr", "An expression in parentheses.", {{"expr", anyCode}},
              [](Call& c) { return made("parenExpr", "(" + c.code(0) + ")", typeOfArgument(c, 0)); }),
      factory(
          "cStyleCast", "Cast", "A cast.", {{"type", anyType}, {"expr", anyCode}},
          [](Call& c) { return made("cast", "(" + c.type(0)->spelling + ")" + asOperand(c, 1), c.type(0)); }),
  });
}

}  // namespace

void addFactories(Table& table) {
  addTypeFactories(table);
  addDeclarationFactories(table);
  addStatementFactories(table);
  addExpressionFactories(table);
}

}  // namespace weft::model
