// Which join point type a node, a line or a type has.
#include <array>

#include "analysis/Liveness.h"
#include "model/Subject.h"
#include "model/Types.h"
#include "transform/code/Declarator.h"
#include "transform/code/Lookup.h"

namespace weft::model {
namespace {

constexpr std::size_t kindCount = static_cast<std::size_t>(Kind::OtherExpression) + 1;

constexpr std::pair<Kind, std::string_view> typeNames[] = {
    {Kind::File, "file"},
    {Kind::Function, "function"},
    {Kind::Parameter, "param"},
    {Kind::Variable, "vardecl"},
    {Kind::Field, "field"},
    {Kind::Record, "struct"},
    {Kind::Enum, "enumDecl"},
    {Kind::Enumerator, "enumeratorDecl"},
    {Kind::Alias, "typedefDecl"},
    {Kind::Namespace, "namespace"},
    {Kind::OtherDeclaration, "decl"},
    {Kind::Block, "scope"},
    {Kind::ExpressionStatement, "exprStmt"},
    {Kind::DeclarationStatement, "declStmt"},
    {Kind::If, "if"},
    {Kind::For, "loop"},
    {Kind::ForEach, "loop"},
    {Kind::While, "loop"},
    {Kind::DoWhile, "loop"},
    {Kind::Switch, "switch"},
    {Kind::Case, "case"},
    {Kind::Label, "labelStmt"},
    {Kind::Return, "returnStmt"},
    {Kind::Break, "break"},
    {Kind::Continue, "continue"},
    {Kind::Goto, "gotoStmt"},
    {Kind::Try, "try"},
    {Kind::Catch, "catch"},
    {Kind::Empty, "emptyStmt"},
    {Kind::OtherStatement, "statement"},
    {Kind::Literal, "literal"},
    {Kind::Name, "varref"},
    {Kind::This, "this"},
    {Kind::Member, "memberAccess"},
    {Kind::ArrayAccess, "arrayAccess"},
    {Kind::Call, "call"},
    {Kind::Construct, "constructExpr"},
    {Kind::Unary, "unaryOp"},
    {Kind::Binary, "binaryOp"},
    {Kind::Conditional, "ternaryOp"},
    {Kind::Cast, "cast"},
    {Kind::Paren, "parenExpr"},
    {Kind::InitList, "initList"},
    {Kind::SizeOf, "unaryExprOrType"},
    {Kind::New, "newExpr"},
    {Kind::Delete, "deleteExpr"},
    {Kind::Throw, "throwExpr"},
    {Kind::Lambda, "lambda"},
    {Kind::StatementExpression, "expression"},
    {Kind::OtherExpression, "expression"},
};
static_assert(std::size(typeNames) == kindCount);

std::string_view javaTypeName(const Node& node) {
  switch (node.kind) {
    case Kind::Record: return node.is(Flag::Interface) ? "interface" : "";
    case Kind::OtherDeclaration: return "initializerBlock";
    case Kind::Goto:
      return node.is(Flag::Yields) ? "yieldStmt" : jumpKindOf(node) == Kind::Break ? "break" : "continue";
    case Kind::OtherStatement:
      return node.text == "assert" ? "assertStmt" : node.text == "synchronized" ? "synchronizedStmt" : "";
    case Kind::OtherExpression:
      return node.text == "switch"       ? "switchExpr"
             : node.text == "::"         ? "methodRef"
             : node.text == "instanceof" ? "instanceOfExpr"
                                         : "";
    default: return {};
  }
}

/// The name of a narrower type than the node's kind gives, or nothing.
std::string_view refinedTypeName(const Node& node) {
  if (const std::string_view name = isJava(node) ? javaTypeName(node) : ""; !name.empty()) return name;
  switch (node.kind) {
    case Kind::Function:
      if (node.is(Flag::Constructor)) return "constructor";
      if (node.is(Flag::Destructor)) return "destructor";
      return isMethod(node) ? "method" : "";
    case Kind::Record: return node.is(Flag::Class) ? "class" : node.is(Flag::Union) ? "record" : "";
    case Kind::Block: return isBodyOrBranch(node) ? "body" : "";
    case Kind::Call: {
      const Node* callee = node.child(Role::Callee);
      const bool namesMember = callee && callee->withoutParens().kind == Kind::Member;
      return namesMember && node.tree->universe->language != Language::C &&
                     (node.symbol || node.is(Flag::Templated))
                 ? "memberCall"
                 : "";
    }
    case Kind::Literal:
      if (node.type->kind == Type::Kind::Boolean) return "boolLiteral";
      if (node.type->kind == Type::Kind::Floating) return "floatLiteral";
      return node.type->kind == Type::Kind::Integer && !node.text.ends_with('\'') ? "intLiteral" : "";
    default: return {};
  }
}

}  // namespace

bool isA(const JoinPointType& type, std::string_view name) {
  const JoinPointType* each = &type;
  while (each && each->name != name) each = each->parent;
  return each != nullptr;
}

const JoinPointType& typeOf(const Node& node) {
  static const auto byKind = [] {
    std::array<const JoinPointType*, kindCount> types{};
    for (const auto& [kind, name] : typeNames) types.at(static_cast<std::size_t>(kind)) = &typeNamed(name);
    return types;
  }();
  const std::string_view refined = refinedTypeName(node);
  return refined.empty() ? *byKind.at(static_cast<std::size_t>(node.kind)) : typeNamed(refined);
}

const JoinPointType& typeOf(const Node& node, NodeRef::View view) {
  if (view == NodeRef::View::Body) return typeNamed("body");
  return view == NodeRef::View::Header ? typeNamed(node.isExpression() ? "exprStmt" : "declStmt")
                                       : typeOf(node);
}

NodeRef::View outerViewOf(const Node& node) {
  if (node.role == Role::None) return NodeRef::View::Plain;
  if (node.kind != Kind::Block && isBodyOrBranch(node)) return NodeRef::View::Body;
  const bool isInHeader = node.role == Role::Condition || node.role == Role::Step;
  return isInHeader && node.parent->isLoop() ? NodeRef::View::Header : NodeRef::View::Plain;
}

const JoinPointType& typeOf(const Tree& tree, const Trivia& trivia) {
  if (trivia.kind != Trivia::Kind::Pragma)
    return typeNamed(trivia.kind == Trivia::Kind::Include ? "include" : "comment");
  const std::string text = pragmaText(tree, trivia) + ' ';
  if (text.starts_with("lara marker ")) return typeNamed("marker");
  if (text.starts_with("lara tag ")) return typeNamed("tag");
  return typeNamed(text.starts_with("omp ") ? "omp" : "pragma");
}

std::string syntaxNameOf(Program& program, const JoinPoint& point) {
  static const std::map<std::string_view, std::string_view> names = {{"program", "App"},
                                                                     {"file", "TranslationUnit"},
                                                                     {"function", "FunctionDecl"},
                                                                     {"method", "CXXMethodDecl"},
                                                                     {"constructor", "CXXConstructorDecl"},
                                                                     {"destructor", "CXXDestructorDecl"},
                                                                     {"vardecl", "VarDecl"},
                                                                     {"param", "ParmVarDecl"},
                                                                     {"field", "FieldDecl"},
                                                                     {"record", "RecordDecl"},
                                                                     {"struct", "RecordDecl"},
                                                                     {"class", "CXXRecordDecl"},
                                                                     {"include", "IncludeDecl"},
                                                                     {"scope", "CompoundStmt"},
                                                                     {"body", "CompoundStmt"},
                                                                     {"if", "IfStmt"},
                                                                     {"switch", "SwitchStmt"},
                                                                     {"case", "CaseStmt"},
                                                                     {"break", "BreakStmt"},
                                                                     {"continue", "ContinueStmt"},
                                                                     {"emptyStmt", "NullStmt"},
                                                                     {"call", "CallExpr"},
                                                                     {"memberCall", "CXXMemberCallExpr"},
                                                                     {"varref", "DeclRefExpr"},
                                                                     {"memberAccess", "MemberExpr"},
                                                                     {"arrayAccess", "ArraySubscriptExpr"},
                                                                     {"binaryOp", "BinaryOperator"},
                                                                     {"unaryOp", "UnaryOperator"},
                                                                     {"ternaryOp", "ConditionalOperator"},
                                                                     {"cast", "CStyleCastExpr"},
                                                                     {"initList", "InitListExpr"},
                                                                     {"intLiteral", "IntegerLiteral"},
                                                                     {"floatLiteral", "FloatingLiteral"},
                                                                     {"lambda", "LambdaExpr"},
                                                                     {"this", "CXXThisExpr"}};
  const JoinPointType& type = typeOf(program, point);
  if (const Node* loop = type.name == "loop" ? findNode(program, point) : nullptr)
    return std::array{"ForStmt", "CXXForRangeStmt", "WhileStmt", "DoStmt"}.at(static_cast<int>(loop->kind) -
                                                                              static_cast<int>(Kind::For));
  if (const Node* cast = type.name == "cast" ? findNode(program, point) : nullptr) {
    static const std::map<std::string_view, std::string_view> casts = {
        {"(", "CStyleCastExpr"},
        {"static_cast", "CXXStaticCastExpr"},
        {"const_cast", "CXXConstCastExpr"},
        {"dynamic_cast", "CXXDynamicCastExpr"},
        {"reinterpret_cast", "CXXReinterpretCastExpr"}};
    for (const auto& [start, name] : casts)
      if (cast->tree->textOf(cast->range).starts_with(start)) return std::string(name);
    return "CXXFunctionalCastExpr";
  }
  const auto found = names.find(type.name);
  return std::string(found == names.end() ? type.className : found->second);
}

const JoinPointType& typeOf(const Type& type) {
  if (type.isArrayReference) return typeNamed("arrayType");
  // Java's `final` is no part of a type's spelling.
  if (type.unqualified->spelling != type.spelling && type.kind != Type::Kind::Array)
    return typeNamed("qualType");
  if (type.spelling.ends_with('>')) return typeNamed("templateSpecializationType");
  if (type.symbol && type.symbol != type.canonical->symbol) return typeNamed("typedefType");
  switch (type.kind) {
    case Type::Kind::Void:
    case Type::Kind::Boolean:
    case Type::Kind::Integer:
    case Type::Kind::Floating: return typeNamed("builtinType");
    case Type::Kind::Enum: return typeNamed("enumType");
    case Type::Kind::Pointer: return typeNamed(isJavaReference(type) ? "tagType" : "pointerType");
    case Type::Kind::Reference: return typeNamed("referenceType");
    case Type::Kind::Array:
      return typeNamed(type.length || type.afterName.starts_with("[]") ? "arrayType" : "variableArrayType");
    case Type::Kind::Record: return typeNamed("tagType");
    case Type::Kind::Function: return typeNamed("functionType");
    default: return typeNamed("type");
  }
}

}  // namespace weft::model
