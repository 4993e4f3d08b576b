#include "model/Entry.h"

#include <fmt/core.h>

#include <cmath>

#include "model/LiteralType.h"

namespace weft::model {
namespace {

std::string describeValue(Program& program, const Value& value) {
  if (const auto* point = std::get_if<JoinPoint>(&value.held))
    return fmt::format("a join point of type '{}'", typeOf(program, *point).name);
  if (const auto* text = std::get_if<std::string>(&value.held)) return fmt::format("the text \"{}\"", *text);
  if (const auto* number = std::get_if<double>(&value.held)) return fmt::format("{}", *number);
  if (const auto* flag = std::get_if<bool>(&value.held)) return *flag ? "true" : "false";
  if (std::holds_alternative<Value::List>(value.held)) return "an array";
  return std::holds_alternative<Value::Object>(value.held) ? "an object" : "undefined";
}

Member::Body bodyOf(std::string_view name, std::vector<Parameter> parameters, Run run) {
  if (!run.body) return nullptr;
  return [name, parameters = std::move(parameters), body = std::move(run.body)](
             Program& program, const JoinPoint& self, std::span<const Value> arguments) {
    Call call{program, self, arguments, name, parameters};
    return body(call);
  };
}

Select selectOf(std::string_view name, std::string_view yields, Member::Body body) {
  return {name, yields, [body = std::move(body)](Program& program, const JoinPoint& self) {
            Value found = body(program, self, {});
            std::vector<JoinPoint> points;
            if (auto* one = std::get_if<JoinPoint>(&found.held)) points.push_back(std::move(*one));
            if (auto* list = std::get_if<Value::List>(&found.held))
              for (Value& each : *list) points.push_back(std::move(std::get<JoinPoint>(each.held)));
            return points;
          }};
}

}  // namespace

const Handle& Call::handle() const {
  if (const auto* ref = held<NodeRef>(self); !ref || ref->view == NodeRef::View::Declared) node();
  return std::get<NodeRef>(self.subject->held).handle;
}

SourceFile& Call::file() const {
  if (SourceFile** file = held<SourceFile*>(self)) return **file;
  if (const auto* trivia = held<TriviaRef>(self)) return trivia->handle.file();
  return handle().file();
}

const Value& Call::value(std::size_t index) const {
  static const Value missing;
  return index < arguments.size() ? arguments[index] : missing;
}

bool Call::has(std::size_t index) const { return !std::holds_alternative<std::monostate>(value(index).held); }

void Call::reject(std::size_t index, std::string_view wanted) const {
  std::string_view name =
      parameters.empty() ? "value" : parameters[std::min(index, parameters.size() - 1)].name;
  if (name.starts_with("...")) name.remove_prefix(3);
  throw Error(fmt::format("the {} of '{}' must be {}, not {}", name, member, wanted,
                          describeValue(program, value(index))));
}

std::string Call::text(std::size_t index) const {
  if (const auto* text = std::get_if<std::string>(&value(index).held)) return *text;
  if (const auto* number = std::get_if<double>(&value(index).held)) return fmt::format("{}", *number);
  reject(index, "text");
}

std::string Call::code(std::size_t index) const {
  const auto& given = value(index).held;
  if (const auto* point = std::get_if<JoinPoint>(&given)) return codeOf(program, *point);
  if (!std::holds_alternative<std::string>(given) && !std::holds_alternative<double>(given))
    reject(index, "code or a join point");
  return text(index);
}

std::int64_t Call::integer(std::size_t index) const {
  const auto* number = std::get_if<double>(&value(index).held);
  if (!number || std::trunc(*number) != *number || std::abs(*number) > 0x1p53)
    reject(index, "a whole number");
  return static_cast<std::int64_t>(*number);
}

bool Call::flag(std::size_t index, bool otherwise) const {
  if (!has(index)) return otherwise;
  const auto* flag = std::get_if<bool>(&value(index).held);
  if (!flag) reject(index, "true or false");
  return *flag;
}

const JoinPoint& Call::point(std::size_t index, std::string_view type) const {
  const auto* point = std::get_if<JoinPoint>(&value(index).held);
  if (!point || (type != "joinpoint" && !isA(typeOf(program, *point), type)))
    reject(index, type == "joinpoint" ? "a join point" : fmt::format("a join point of type '{}'", type));
  return *point;
}

const Handle& Call::handleAt(std::size_t index, std::string_view type) const {
  const auto* node = held<NodeRef>(point(index, type));
  if (!node) reject(index, "code that is part of the program");
  return node->handle;
}

TypeRef Call::type(std::size_t index) const {
  if (const auto* spelling = std::get_if<std::string>(&value(index).held)) return literalType(*spelling);
  const auto* point = std::get_if<JoinPoint>(&value(index).held);
  if (!point || !held<TypeRef>(*point)) reject(index, "a type or its spelling");
  return *held<TypeRef>(*point);
}

Value::List Call::rest(std::size_t index) const {
  Value::List values;
  for (; index < arguments.size(); ++index) {
    if (const auto* list = std::get_if<Value::List>(&arguments[index].held))
      values.insert(values.end(), list->begin(), list->end());
    else if (has(index))
      values.push_back(arguments[index]);
  }
  return values;
}

std::vector<std::string> Call::codes(std::size_t index) const {
  const Value::List values = rest(index);
  const Call spread{program, self, values, member, parameters.last(parameters.empty() ? 0 : 1)};
  std::vector<std::string> codes;
  codes.reserve(values.size());
  for (std::size_t i = 0; i < values.size(); ++i) codes.push_back(spread.code(i));
  return codes;
}

Entry::Entry(Member::Kind kind, std::string_view name, std::string_view type, std::string_view summary,
             std::vector<Parameter> parameters, Run run)
    : member{kind, name, type, summary, bodyOf(name, parameters, std::move(run))} {
  member.parameters = std::move(parameters);
}

Entry&& Entry::alias(std::string_view name) && {
  member.aliases.push_back(name);
  return std::move(*this);
}

Entry&& Entry::writable(Run set, std::string_view actionName) && {
  member.set = bodyOf(member.name, {}, std::move(set));
  setterName = actionName;
  return std::move(*this);
}

Entry&& Entry::selectable(std::string_view type, std::string_view name) && {
  selectType = type;
  selectName = name.empty() ? member.name : name;
  return std::move(*this);
}

Entry attribute(std::string_view name, std::string_view type, std::string_view summary, Run run) {
  return {Member::Kind::Attribute, name, type, summary, {}, std::move(run)};
}

Entry query(std::string_view name, std::string_view type, std::string_view summary,
            std::vector<Parameter> parameters, Run run) {
  return {Member::Kind::Query, name, type, summary, std::move(parameters), std::move(run)};
}

Entry action(std::string_view name, std::string_view type, std::string_view summary,
             std::vector<Parameter> parameters, Run run) {
  return {Member::Kind::Action, name, type, summary, std::move(parameters), std::move(run)};
}

void Table::define(std::string_view name, std::string_view className, std::string_view parent,
                   std::string_view summary, std::string_view defaultAttribute) {
  const JoinPointType* base = parent.empty() ? nullptr : &byName.at(parent);
  if (base && defaultAttribute.empty()) defaultAttribute = base->defaultAttribute;
  types.push_back(&(byName[name] = {name, className, base, summary, defaultAttribute}));
}

void Table::add(std::string_view type, std::initializer_list<Entry> entries) {
  JoinPointType& owner = byName.at(type);
  for (const Entry& entry : entries) {
    const Member& member = entry.member;
    owner.members.push_back(member);
    if (!entry.selectType.empty())
      owner.selects.push_back(selectOf(entry.selectName, entry.selectType, member.run));
    if (!entry.setterName.empty())
      owner.members.push_back({Member::Kind::Action,
                               entry.setterName,
                               "void",
                               "Sets the attribute of that name.",
                               member.set,
                               {{"value", "any"}}});
  }
}

void Table::addSelect(std::string_view type, std::string_view name, std::string_view yields, Run run) {
  byName.at(type).selects.push_back(selectOf(name, yields, bodyOf(name, {}, std::move(run))));
}

void Table::addFunctions(std::initializer_list<Entry> entries) {
  for (const Entry& entry : entries) functions.push_back(entry.member);
}

}  // namespace weft::model
