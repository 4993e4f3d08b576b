#include "model/LiteralType.h"

#include <charconv>

#include "transform/code/Tokens.h"

namespace weft::model {
namespace {

/// A type, and those that it points to.
struct MadeType {
  Type type;
  std::vector<TypeRef> parts;
};

TypeRef finishedType(Type type, std::vector<TypeRef> parts, const Type* unqualified = nullptr) {
  const auto made = std::make_shared<MadeType>(MadeType{std::move(type), std::move(parts)});
  Type& own = made->type;
  own.spelling =
      own.afterName.empty()
          ? std::string(withoutSpace(own.beforeName))
          : std::string(own.afterName.starts_with('[') ? withoutSpace(own.beforeName) : own.beforeName) +
                own.afterName;
  own.canonical = &own;
  own.unqualified = unqualified ? unqualified : &own;
  return {made, &own};
}

TypeRef indirectType(const TypeRef& target, std::string_view sign) {
  const bool needsParentheses = target->afterName.starts_with('[') || target->afterName.starts_with('(');
  return finishedType({.kind = sign == "*" ? Type::Kind::Pointer : Type::Kind::Reference,
                       .isRvalueReference = sign == "&&",
                       .isTrivial = true,
                       .element = target.get(),
                       .beforeName = target->beforeName + (needsParentheses ? "(" : "") + std::string(sign),
                       .afterName = (needsParentheses ? ")" : "") + target->afterName},
                      {target});
}

TypeRef namedType(std::string_view spelling, const std::vector<CodeToken>& tokens) {
  Type type{.beforeName = std::string(spelling) + ' '};
  const auto has = [&](std::initializer_list<std::string_view> words) {
    return std::ranges::any_of(tokens, [&](const CodeToken& token) { return token.is(words); });
  };
  if (has({"struct", "class", "union"}))
    type.kind = Type::Kind::Record;
  else if (has({"<", "("}))
    type.kind = Type::Kind::Other;
  else if (has({"float", "double"}))
    type.kind = Type::Kind::Floating;
  else if (has({"int", "char", "short", "long", "signed", "unsigned"}))
    type.kind = Type::Kind::Integer;
  else if (has({"bool", "_Bool", "void"}))
    type.kind = has({"void"}) ? Type::Kind::Void : Type::Kind::Boolean;
  type.isSigned =
      type.kind == Type::Kind::Floating || (type.kind == Type::Kind::Integer && !has({"unsigned"}));
  // `int (*)(int)` takes its name after the star.
  if (const std::size_t hole = spelling.find("*)");
      hole != std::string_view::npos && !spelling.ends_with('>')) {
    type.kind = Type::Kind::Other;
    type.beforeName = spelling.substr(0, hole + 1);
    type.afterName = spelling.substr(hole + 1);
  }
  return finishedType(std::move(type), {});
}

}  // namespace

TypeRef literalType(std::string_view spelling) {
  spelling = withoutSpace(spelling);
  const std::vector<CodeToken> tokens = tokensOf(spelling);
  if (tokens.empty()) throw Error("a type's spelling can't be empty");
  const auto upTo = [&](const CodeToken& token) {
    return literalType(spelling.substr(0, token.range.begin));
  };
  if (tokens.size() > 1 && tokens.back().is({"*", "&", "&&"}))
    return indirectType(upTo(tokens.back()), tokens.back().text);
  if (tokens.size() > 1 && tokens.back().text == "const") return constOf(upTo(tokens.back()));
  const auto open = std::ranges::find_if(
      tokens, [](const CodeToken& token) { return token.depth == 0 && token.is({"[", "("}); });
  if (open != tokens.end() && open != tokens.begin() && open->text == "[" && tokens.back().text == "]") {
    const Range close =
        tokens[std::min(closingBracket(tokens, open - tokens.begin()), tokens.size() - 1)].range;
    return arrayOf(
        literalType(std::string(spelling.substr(0, open->range.begin)).append(spelling.substr(close.end))),
        std::string(spelling.substr(open->range.end, close.begin - open->range.end)));
  }
  if (tokens.size() > 1 && tokens[0].text == "const" && open == tokens.end())
    return constOf(literalType(spelling.substr(tokens[0].range.end)));
  return namedType(spelling, tokens);
}

TypeRef pointerTo(const TypeRef& pointee) { return indirectType(pointee, "*"); }

TypeRef arrayOf(const TypeRef& element, const std::string& length) {
  Type type{.kind = Type::Kind::Array,
            .element = element.get(),
            .beforeName = element->beforeName,
            .afterName = "[" + length + "]" + element->afterName};
  std::uint64_t count = 0;
  const char* end = length.data() + length.size();
  if (!length.empty() && std::from_chars(length.data(), end, count).ptr == end) type.length = count;
  return finishedType(std::move(type), {element});
}

TypeRef constOf(const TypeRef& type) {
  if (type->isConst) return type;
  Type constant = *type;
  constant.isConst = true;
  constant.beforeName =
      type->beforeName.ends_with('*') ? type->beforeName + "const " : "const " + type->beforeName;
  return finishedType(std::move(constant), {type}, type->unqualified);
}

TypeRef functionTypeOf(const TypeRef& result, const std::vector<TypeRef>& parameters) {
  Type type{.kind = Type::Kind::Function, .element = result.get(), .beforeName = result->beforeName};
  std::vector<std::string> spellings;
  for (const TypeRef& parameter : parameters) {
    type.parameters.push_back(parameter.get());
    spellings.push_back(parameter->spelling);
  }
  type.afterName = "(" + joinedWith(spellings, ", ") + ")" + result->afterName;
  std::vector<TypeRef> parts = parameters;
  parts.push_back(result);
  return finishedType(std::move(type), std::move(parts));
}

}  // namespace weft::model
