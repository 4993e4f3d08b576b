#include "transform/offload/KernelPrinter.h"

#include <fmt/core.h>

#include <algorithm>
#include <array>
#include <bit>
#include <utility>

#include "analysis/Liveness.h"
#include "tree/Tree.h"

namespace weft {
namespace {

Obstacle unfitForDevice(const Node& node, const std::string& what) {
  return Obstacle("a kernel can't have " + what, {{&node, "here"}});
}

bool holdsElements(const Type* type) {
  return type && (type->kind == Type::Kind::Pointer || type->kind == Type::Kind::Array ||
                  type->kind == Type::Kind::Sequence);
}

std::string hostCodeOf(const Node& node) { return std::string(node.tree->textOf(node.range)); }

/// The variable, or null for `this`, and then the fields that lead to what `node` names.
std::vector<const Symbol*> symbolsLeadingTo(const Node& given) {
  const Node& node = given.withoutParens();
  if (node.kind == Kind::Name) return {node.symbol};
  if (node.kind == Kind::This) return {nullptr};
  if (node.kind != Kind::Member)
    throw unfitForDevice(node, "a member of what changes from one iteration to the next");
  const Node* base = node.child(Role::Base);
  std::vector<const Symbol*> symbols = base ? symbolsLeadingTo(*base) : std::vector<const Symbol*>{nullptr};
  symbols.push_back(node.symbol);
  return symbols;
}

std::vector<const Symbol*> symbolsLeadingTo(const Path& path) {
  std::vector<const Symbol*> symbols{path.variable};
  for (const Step& step : path.steps)
    if (step.field) symbols.push_back(step.field);
  return symbols;
}

}  // namespace

KernelPrinter::KernelPrinter(const Nest& nest, std::set<const Symbol*> own)
    : nest_(nest), own_(std::move(own)) {}

bool KernelPrinter::isOwn(const Symbol* variable) const { return own_.contains(variable); }

std::string KernelPrinter::typeName(const Type* type, const Node& place) {
  if (!type || type->isVolatile || type->isAtomic) throw unfitForDevice(place, "what is volatile or atomic");
  const bool isWhole = type->kind == Type::Kind::Integer || type->kind == Type::Kind::Enum;
  if (isWhole && std::has_single_bit(type->size) && type->size <= 8)
    return (type->isSigned ? "" : "u") +
           std::string(std::array{"char", "short", "int", "long"}[std::countr_zero(type->size)]);
  if (type->kind == Type::Kind::Boolean) return "bool";
  if (type->kind == Type::Kind::Floating && type->size == 4) return usesFloat = true, "float";
  if (type->kind == Type::Kind::Floating && type->size == 8) return usesDouble = true, "double";
  throw unfitForDevice(place, "the type '" + type->spelling + "'");
}

std::string KernelPrinter::declaration(const Symbol& variable, const Node& place) {
  if (variable.storage != Symbol::Storage::Automatic) throw unfitForDevice(place, "a static variable");
  own_.insert(&variable);
  const Type* type = variable.type;
  return type->kind == Type::Kind::Pointer
             ? fmt::format("__global {} *{}_", typeName(type->element, place), variable.name)
             : fmt::format("{} {}_", typeName(type, place), variable.name);
}

std::string KernelPrinter::value(const std::string& hostCode, const Type* type, const Node& place) {
  const auto [entry, isNew] = valueNames_.try_emplace(hostCode, fmt::format("value{}", values.size()));
  if (!isNew) return entry->second;
  const std::string name = type ? typeName(type, place) : "long",
                    bits = fmt::format("values[{}]", values.size());
  const bool isReal = name == "double" || name == "float";
  values.push_back(isReal ? fmt::format("weft_{}({}).bits", name, hostCode)
                          : fmt::format("WEFT_CAST_(weft_word, {})", hostCode));
  valueDeclarations.push_back(fmt::format("const {} {} = {};", name, entry->second,
                                          name == "double"  ? "as_double(" + bits + ")"
                                          : name == "float" ? "as_float((uint)" + bits + ")"
                                                            : "(" + name + ")" + bits));
  return entry->second;
}

/// A variable or member from outside the nest, which the nest doesn't change.
std::string KernelPrinter::fromHost(const Node& node) {
  const std::vector<const Symbol*> symbols = symbolsLeadingTo(node);
  if (isOwn(symbols.front())) throw unfitForDevice(node, "a struct");
  const bool isBlock = node.type->kind == Type::Kind::Array || node.type->kind == Type::Kind::Sequence;
  if (node.is(Flag::Written) && !isBlock)
    throw unfitForDevice(node, "a variable that all its iterations write");
  if (!holdsElements(node.type)) return value(hostCodeOf(node), node.type, node);

  const auto isItsArea = [&](const Area& area) {
    return !area.subscripts.empty() || area.isWholeSequence ? symbolsLeadingTo(area.origin) == symbols
                                                            : false;
  };
  if (std::ranges::count_if(nest_.areas, isItsArea) != 1)
    throw unfitForDevice(node, "an array that is not one block of numbers");
  const int area = static_cast<int>(std::ranges::find_if(nest_.areas, isItsArea) - nest_.areas.begin());
  if (const auto known = std::ranges::find(arrays, area, &Array::area); known != arrays.end())
    return known->name;
  const Type* held = node.type->element;
  while (held->kind == Type::Kind::Array) held = held->element;
  if (held->kind == Type::Kind::Pointer) throw unfitForDevice(node, "an array of pointers to rows");
  if (typeName(held, node) == "bool") throw unfitForDevice(node, "an array of bool");
  const std::string origin = hostCodeOf(node) + (node.type->kind == Type::Kind::Sequence ? ".data()" : "");
  return arrays.emplace_back(area, fmt::format("{}_{}", symbols.back()->name, arrays.size()), origin, held)
      .name;
}

/// Rows may have a length that only the host knows, so every array is flat.
std::string KernelPrinter::element(const Node& node) {
  const Node& base = *node.child(Role::Base);
  if (!holdsElements(base.type)) throw unfitForDevice(node, "this kind of subscript");
  const bool hasRows = base.type->element->kind == Type::Kind::Array;
  const Kind kind = base.withoutParens().kind;
  const bool isNamed = kind == Kind::Name || kind == Kind::Member;
  const std::string array = hasRows && isNamed ? fromHost(base.withoutParens()) : expression(base);
  const Type* type = base.type;
  std::string index, part = "(" + hostCodeOf(base) + ")";
  for (const Node* subscript : node.children(Role::Subscript)) {
    type = type->element;
    part += "[0]";
    index += (index.empty() ? "" : " + ") + ("(long)" + expression(*subscript));
    std::string first = part;
    for (const Type* inner = type; inner->kind == Type::Kind::Array; inner = inner->element) first += "[0]";
    if (first != part)
      index += " * " + value(fmt::format("sizeof {} / sizeof {}", part, first), nullptr, node);
  }
  if (type->kind != Type::Kind::Array) return fmt::format("{}[{}]", array, index);
  typeName(type->element, node);
  return fmt::format("({} + {})", array, index);
}

/// Only these are exact on every device.
std::string KernelPrinter::call(const Node& node) {
  const std::vector<const Node*> arguments = node.children(Role::Argument);
  std::string name = node.symbol && node.symbol->isSystem ? node.symbol->name : "";
  if (name.ends_with('f')) name.pop_back();
  constexpr std::array exact{"sqrt", "fabs", "floor", "ceil", "trunc", "abs"};
  if (arguments.size() != 1 || std::ranges::count(exact, name) == 0)
    throw Obstacle(node.symbol && node.symbol->isSystem
                       ? fmt::format("a device's '{}' may not give the same bits", node.symbol->name)
                       : "a kernel can't call the program's functions, unless they are inlined first",
                   {{&node, "called here"}});
  const std::string type = typeName(node.type, node);
  if (name == "abs" && node.type->kind == Type::Kind::Floating) name = "fabs";
  dividesFloats |= name == "sqrt" && type == "float";
  const auto isErrno = [](const Node& other) {
    return other.kind == Kind::Name && other.text == "__errno_location";
  };
  if (name == "sqrt" && std::ranges::any_of(node.enclosingCallable()->descendants(), isErrno))
    throw unfitForDevice(node, "a function that sets errno");
  return fmt::format("({0}){1}(({0}){2})", type, name, expression(*arguments[0]));
}

std::string KernelPrinter::operation(const Node& node) {
  if (node.kind == Kind::Unary) {
    const Node& operand = *node.child(Role::Operand);
    const bool isPlain = node.text.find_first_not_of("+-!~*") == std::string_view::npos;
    if (!isPlain && (node.text != "&" || operand.withoutParens().kind != Kind::ArrayAccess))
      throw unfitForDevice(node, fmt::format("this '{}'", node.text));
    if (node.text == "!" && holdsElements(operand.type)) throw unfitForDevice(node, "a test of a pointer");
    return node.is(Flag::Postfix) ? fmt::format("({}{})", expression(operand), node.text)
                                  : fmt::format("({}{})", node.text, expression(operand));
  }
  const Node &left = *node.child(Role::Left), &right = *node.child(Role::Right);
  if ((holdsElements(left.type) || holdsElements(right.type)) && !holdsElements(node.type))
    throw unfitForDevice(node, "a comparison of pointers");
  const auto isFloat = [](const Type* type) {
    return type && type->kind == Type::Kind::Floating && type->size == 4;
  };
  dividesFloats |= node.text.starts_with('/') && (isFloat(left.type) || isFloat(right.type));
  return fmt::format("({} {} {})", expression(left), node.text, expression(right));
}

std::string KernelPrinter::expression(const Node& node) {
  if (node.is(Flag::HiddenEffects))
    throw unfitForDevice(node, "a conversion or default argument that runs code");
  if (holdsElements(node.type)) {
    if (node.type->element->kind == Type::Kind::Array) throw unfitForDevice(node, "a pointer to rows");
    if (node.role == Role::Condition || (node.converted && !holdsElements(node.converted)))
      throw unfitForDevice(node, "a test of a pointer");
  } else {
    const std::string type = typeName(node.type, node);
    if (node.constant)
      return fmt::format("(({}){}{})", type, *node.constant, std::in_range<int>(*node.constant) ? "" : "L");
  }
  switch (node.kind) {
    case Kind::Literal:
      if (node.type->kind == Type::Kind::Floating) return std::string(node.text);
      if (node.type->kind != Type::Kind::Integer) break;
      // Only a number past the range of `long` is no constant of the tree.
      return fmt::format("{}UL", node.text.substr(0, node.text.find_first_of("uUlL")));
    case Kind::Name: return isOwn(node.symbol) ? node.symbol->name + "_" : fromHost(node);
    case Kind::Member: return fromHost(node);
    case Kind::ArrayAccess: return element(node);
    case Kind::Call: return call(node);
    case Kind::Unary:
    case Kind::Binary: return operation(node);
    case Kind::Paren: return expression(*node.child(Role::Operand));
    case Kind::Cast:
      if (holdsElements(node.child(Role::Operand)->type) || node.is(Flag::LValue)) break;
      return fmt::format("(({}){})", typeName(node.type, node), expression(*node.child(Role::Operand)));
    case Kind::Conditional:
      if (!node.child(Role::Then)) break;
      return fmt::format("({} != 0 ? {} : {})", expression(*node.child(Role::Condition)),
                         expression(*node.child(Role::Then)), expression(*node.child(Role::Else)));
    default: break;
  }
  throw unfitForDevice(node, "'" + excerptOf(node) + "'");
}

std::string KernelPrinter::declarations(const Node& node) {
  std::string text;
  for (const Node& variable : node.children()) {
    if (variable.kind != Kind::Variable || variable.is(Flag::HiddenEffects))
      throw unfitForDevice(variable, "this declaration");
    text += (text.empty() ? "" : " ") + declaration(*variable.symbol, variable);
    if (const Node* init = variable.child(Role::Init)) text += " = " + expression(*init);
    text += ";";
  }
  return text;
}

std::string KernelPrinter::statement(const Node& node, const std::string& indentation) {
  const std::string inner = indentation + "  ";
  const auto part = [&](Role role) { return node.child(role) ? expression(*node.child(role)) : ""; };
  const auto body = [&](Role role) {
    const Node& child = *node.child(role);
    return child.kind == Kind::Block ? statement(child, indentation)
                                     : "{\n" + inner + statement(child, inner) + "\n" + indentation + "}";
  };
  switch (node.kind) {
    case Kind::Block: {
      std::string text = "{\n";
      for (const Node& child : node.children()) text += inner + statement(child, inner) + "\n";
      return text + indentation + "}";
    }
    case Kind::ExpressionStatement: return part(Role::Operand) + ";";
    case Kind::DeclarationStatement: return declarations(node);
    case Kind::If: {
      if (node.child(Role::Init)) break;
      const std::string head = "if (" + part(Role::Condition) + ") ", then = body(Role::Then);
      return head + then + (node.child(Role::Else) ? " else " + body(Role::Else) : "");
    }
    case Kind::For: {
      const std::string init = node.child(Role::Init) ? statement(*node.child(Role::Init), indentation) : "";
      const std::string head =
          fmt::format("{{ {} for (; {}; {}) ", init, part(Role::Condition), part(Role::Step));
      return head + body(Role::Body) + " }";
    }
    case Kind::While: return fmt::format("while ({}) {}", part(Role::Condition), body(Role::Body));
    case Kind::DoWhile: return fmt::format("do {} while ({});", body(Role::Body), part(Role::Condition));
    case Kind::Break: return "break;";
    case Kind::Continue: return "continue;";
    case Kind::Empty: return ";";
    default: break;
  }
  throw unfitForDevice(node, "this kind of statement");
}

}  // namespace weft
