#pragma once

#include <functional>
#include <map>
#include <memory>
#include <span>
#include <string>
#include <string_view>
#include <variant>
#include <vector>

namespace weft {
class Program;
}

/// The join point model as one table. The script bindings, the reference page and the .d.ts all come from it.
namespace weft::model {

struct JoinPointType;
/// What a join point stands for: a node, a file, a type, a comment. Only the model looks inside.
struct Subject;

struct JoinPoint {
  /// Null for freshly inserted text, whose type takes a parse to learn: ask `typeOf`, and only when needed.
  const JoinPointType* type = nullptr;
  std::shared_ptr<Subject> subject;
};

/// What passes between a script and the model. Strings are bytes: UTF-8, with any other bytes kept.
struct Value {
  using List = std::vector<Value>;
  using Object = std::vector<std::pair<std::string, Value>>;
  std::variant<std::monostate, bool, double, std::string, JoinPoint, List, Object> held;
};

struct Parameter {
  std::string_view name;
  /// In TypeScript's notation.
  std::string_view type;
  bool optional = false;
};

/// An attribute or an action. It throws Error, or Refusal, for what can't be done.
struct Member {
  enum class Kind {
    /// Read as a property.
    Attribute,
    /// An attribute with parameters, so called as a method. It changes nothing.
    Query,
    Action,
  };
  using Body =
      std::function<Value(Program& program, const JoinPoint& self, std::span<const Value> arguments)>;

  Kind kind;
  std::string_view name;
  /// In TypeScript's notation.
  std::string_view type;
  std::string_view summary;
  Body run = nullptr;
  /// The last may be a rest parameter, named "...name".
  std::vector<Parameter> parameters;
  /// Sets a writable attribute to its one argument.
  Body set = nullptr;
  /// Other spellings, such as today's Clava's.
  std::vector<std::string_view> aliases;
};

/// A step of a select chain.
struct Select {
  std::string_view name;
  /// The join point type that it yields.
  std::string_view type;
  std::function<std::vector<JoinPoint>(Program& program, const JoinPoint& self)> run;
};

struct JoinPointType {
  /// As in LARA: "function".
  std::string_view name;
  /// As in JavaScript: "FunctionJp".
  std::string_view className;
  /// Null for "joinpoint", from which all others descend.
  const JoinPointType* parent = nullptr;
  std::string_view summary;
  /// What a filter with no attribute compares; empty if there is none.
  std::string_view defaultAttribute;
  /// Its own, without those inherited. Omitted steps are inferred in this order.
  std::vector<Select> selects;
  std::vector<Member> members;
};

/// Parents come before their children.
const std::vector<const JoinPointType*>& joinPointTypes();
/// Null if there is none of that name.
const JoinPointType* findType(std::string_view name);
/// Functions of no join point, such as the factories of ClavaJoinPoints. Their `self` is the root.
const std::vector<Member>& freeFunctions();

/// The "program" join point.
JoinPoint root();
const JoinPointType& typeOf(Program& program, const JoinPoint& point);
/// Whether both stand for the same thing.
bool same(Program& program, const JoinPoint& a, const JoinPoint& b);
/// Equal for join points that are the same, for as long as their file is not parsed again.
std::string identityOf(Program& program, const JoinPoint& point);

}  // namespace weft::model
