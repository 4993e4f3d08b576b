#include "script/Bindings.h"

#include <fmt/core.h>

#include <utility>

#include "lara/Translate.h"
#include "model/Subject.h"
#include "script/Diagnostics.h"

namespace weft::script {
namespace {

template <typename Items, typename Describe>
std::string jsonList(const Items& items, Describe describe) {
  std::string text;
  for (const auto& item : items) text += (text.empty() ? "" : ",") + describe(item);
  return '[' + text + ']';
}

std::string_view kindName(model::Member::Kind kind) {
  using MemberKind = model::Member::Kind;
  return kind == MemberKind::Attribute ? "attribute" : kind == MemberKind::Query ? "query" : "action";
}

}  // namespace

Bindings::Bindings(Engine& engine, std::shared_future<Program&> program, Js native,
                   std::function<Location()> locate)
    : engine_(engine), program_(std::move(program)), locate_(std::move(locate)) {
  native.set("model", engine.string(describeModel()));
  native.set("root",
             engine.function([this](const Arguments&) { return toScript(model::Value{model::root()}); }));
  native.set("run", engine.function([this](const Arguments& arguments) { return run(arguments, false); }));
  native.set("set", engine.function([this](const Arguments& arguments) { return run(arguments, true); }));
  native.set("nameAction", engine.function([this](const Arguments& arguments) {
    return engine_.string(std::exchange(libraryAction_, arguments[0].toString()));
  }));
  native.set("select", engine.function([this](const Arguments& arguments) {
    const auto found =
        selects_.at(arguments[0].toIndex())->run(program_.get(), points_.at(arguments[1].toIndex()));
    std::vector<const model::JoinPoint*> points;
    points.reserve(found.size());
    for (const model::JoinPoint& point : found) points.push_back(&point);
    return toScript(points);
  }));
  native.set("typeOf", engine.function([this](const Arguments& arguments) {
    model::JoinPoint& point = points_.at(arguments[0].toIndex());
    point.type = &model::typeOf(program_.get(), point);
    return engine_.number(indexOf(point.type));
  }));
  native.set("locationOf", engine.function([this](const Arguments& arguments) {
    const model::Place place = model::placeOf(program_.get(), points_.at(arguments[0].toIndex()));
    return scriptLocation(engine_,
                          place.tree ? program_.get().locationOf(*place.tree, place.range) : Location{});
  }));
}

// The program outlives the engine that `locate_` asks.
Bindings::~Bindings() {
  if (causedIn_) causedIn_->setCause("strategy", nullptr);
}

void Bindings::connect(Js wrap, Js wrapAll) {
  wrap_ = wrap.keep();
  wrapAll_ = wrapAll.keep();
}

std::string Bindings::describeModel() {
  const auto describeSelect = [&](const model::Select& select) {
    selects_.push_back(&select);
    return fmt::format(R"({{"name":"{}","type":"{}","index":{}}})", select.name, select.type,
                       selects_.size() - 1);
  };
  const std::string types = jsonList(model::joinPointTypes(), [&](const model::JoinPointType* type) {
    typeIndices_.emplace(type, typeIndices_.size());
    return fmt::format(
        R"({{"name":"{}","className":"{}","parent":"{}","defaultAttribute":"{}","selects":{},"members":{}}})",
        type->name, type->className, type->parent ? type->parent->name : "", type->defaultAttribute,
        jsonList(type->selects, describeSelect), describe(type->members));
  });
  return fmt::format(R"({{"types":{},"functions":{}}})", types, describe(model::freeFunctions()));
}

std::string Bindings::describe(const std::vector<model::Member>& members) {
  const auto describeParameter = [](const model::Parameter& parameter) {
    return fmt::format(R"({{"name":"{}","type":{},"optional":{}}})", parameter.name,
                       lara::stringLiteral(parameter.type), parameter.optional);
  };
  return jsonList(members, [&](const model::Member& member) {
    members_.push_back(&member);
    return fmt::format(
        R"({{"name":"{}","index":{},"kind":"{}","isList":{},"inLibrary":{},"writable":{},"aliases":{},"parameters":{}}})",
        member.name, members_.size() - 1, kindName(member.kind), member.type.ends_with("[]"), !member.run,
        static_cast<bool>(member.set), jsonList(member.aliases, lara::stringLiteral),
        jsonList(member.parameters, describeParameter));
  });
}

/// The arguments are the member, the receiver, and then the member's own.
Js Bindings::run(const Arguments& arguments, bool sets) {
  const model::Member& member = *members_.at(arguments[0].toIndex());
  const model::JoinPoint& self = points_.at(arguments[1].toIndex());
  std::vector<model::Value> values;
  for (size_t index = 2; index < arguments.size(); ++index) values.push_back(toModel(arguments[index]));
  if (sets || member.kind == model::Member::Kind::Action)
    (causedIn_ = &program_.get())
        ->setCause(libraryAction_.empty() ? (sets ? "def " : "") + std::string(member.name) : libraryAction_,
                   locate_);
  return toScript((sets ? member.set : member.run)(program_.get(), self, values));
}

/// One past the last type stands for a type that isn't known yet.
std::uint32_t Bindings::indexOf(const model::JoinPointType* type) const {
  return type ? typeIndices_.at(type) : typeIndices_.size();
}

Js Bindings::toScript(const model::Value& value) {
  if (const auto* text = std::get_if<std::string>(&value.held)) return engine_.string(*text);
  if (const auto* number = std::get_if<double>(&value.held)) return engine_.number(*number);
  if (const auto* flag = std::get_if<bool>(&value.held)) return engine_.boolean(*flag);
  if (const auto* point = std::get_if<model::JoinPoint>(&value.held))
    return wrap_.call({engine_.number(points_.add(*point)), engine_.number(indexOf(point->type))});
  if (const auto* fields = std::get_if<model::Value::Object>(&value.held)) {
    const Js object = engine_.object();
    for (const auto& [name, field] : *fields) object.set(name, toScript(field));
    return object;
  }
  const auto* list = std::get_if<model::Value::List>(&value.held);
  if (!list) return engine_.undefined();
  std::vector<const model::JoinPoint*> points;
  for (const model::Value& element : *list)
    if (const auto* point = std::get_if<model::JoinPoint>(&element.held)) points.push_back(point);
  if (points.size() == list->size()) return toScript(points);
  const Js array = engine_.array();
  for (size_t index = 0; index < list->size(); ++index) array.put(index, toScript((*list)[index]));
  return array;
}

/// In one call, since each call into the engine takes its lock.
Js Bindings::toScript(const std::vector<const model::JoinPoint*>& points) {
  if (points.empty()) return engine_.array();
  std::vector<std::uint32_t> pairs;
  pairs.reserve(2 * points.size());
  for (const model::JoinPoint* point : points) {
    pairs.push_back(points_.add(*point));
    pairs.push_back(indexOf(point->type));
  }
  return wrapAll_.call({engine_.indices(pairs)});
}

/// The library has made a join point `{point}` and any other object `{keys, values}`.
model::Value Bindings::toModel(Js value) {
  switch (value.type()) {
    case Js::Type::Nothing: return {};
    case Js::Type::Boolean: return {value.toBool()};
    case Js::Type::Number: return {value.toNumber()};
    case Js::Type::String: return {value.toString()};
    case Js::Type::Array: {
      model::Value::List list(value.length());
      for (size_t index = 0; index < list.size(); ++index) list[index] = toModel(value.at(index));
      return {std::move(list)};
    }
    case Js::Type::Object: break;
  }
  if (const Js point = value.get("point"); !point.isNothing()) return {points_.at(point.toIndex())};
  model::Value::Object fields;
  const Js values = value.get("values");
  for (const std::string& key : value.get("keys").toStrings())
    fields.emplace_back(key, toModel(values.at(fields.size())));
  return {std::move(fields)};
}

}  // namespace weft::script
