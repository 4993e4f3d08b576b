#pragma once

#include <concepts>
#include <optional>

#include "model/Subject.h"

/// For writing the table's entries. A family of join points is one file with one function, which is declared
/// in Families.h and called in Table.cpp:
///
///   void addCalls(Table& table) {
///     table.add("call", {
///       attribute("numArgs", "number", "How many arguments it passes.",
///                 [](Call& c) { return c.node().children(Role::Argument).size(); }),
///       action("setName", "void", "Calls another function.", {{"name", "string"}},
///              [](Call& c) { renameUse(c.program, c.node(), c.text(0)); }),
///     });
///   }
///
/// `make reference` then brings docs/join-points.md and library/joinpoints.d.ts up to date.
namespace weft::model {

/// One use of an attribute or action. A getter throws Error, naming the parameter, for a wrong argument.
class Call {
public:
  Program& program;
  const JoinPoint& self;
  std::span<const Value> arguments;
  std::string_view member;
  std::span<const Parameter> parameters;

  /// The receiver in the latest tree, which doesn't show queued edits. It costs no parse.
  const Node& node() const { return nodeOf(program, self); }
  /// The receiver with the edits inside it parsed. Nodes of its file got earlier may be dead after this.
  const Node& freshNode() const { return freshNodeOf(program, self); }
  /// The receiver for an action: a nest plan that holds it is printed first.
  const Node& target() const { return nodeToEdit(program, self); }
  /// The receiver's handle, which may be a reserved one.
  const Handle& handle() const;
  /// The file that the receiver is or lies in.
  SourceFile& file() const;

  /// Whether the argument was given, and is neither null nor undefined.
  bool has(std::size_t index) const;
  const Value& value(std::size_t index) const;
  /// A string, or a number as it is written.
  std::string text(std::size_t index) const;
  /// The same, or a join point's code.
  std::string code(std::size_t index) const;
  std::int64_t integer(std::size_t index) const;
  bool flag(std::size_t index, bool otherwise = false) const;
  /// A join point that is a `type`.
  const JoinPoint& point(std::size_t index, std::string_view type = "joinpoint") const;
  const Handle& handleAt(std::size_t index, std::string_view type = "joinpoint") const;
  /// A type, or its spelling.
  TypeRef type(std::size_t index) const;
  /// The arguments from `index` on, with arrays spread.
  Value::List rest(std::size_t index) const;
  /// The same as code.
  std::vector<std::string> codes(std::size_t index) const;
  [[noreturn]] void reject(std::size_t index, std::string_view wanted) const;

  // What an entry's function may return. Null and nullopt become undefined.
  static Value toValue(Value value) { return value; }
  static Value toValue(bool value) { return {value}; }
  static Value toValue(std::string value) { return {std::move(value)}; }
  static Value toValue(std::string_view value) { return {std::string(value)}; }
  static Value toValue(const char* value) { return {std::string(value)}; }
  static Value toValue(JoinPoint value) { return {std::move(value)}; }
  static Value toValue(double value) { return {value}; }
  static Value toValue(std::integral auto value) { return {static_cast<double>(value)}; }
  static Value toValue(const Handle& value) { return value ? toValue(pointOf(value)) : Value{}; }
  static Value toValue(const TypeRef& value) { return value ? toValue(pointOf(value)) : Value{}; }
  static Value toValue(SourceFile* value) { return value ? toValue(pointOf(*value)) : Value{}; }
  Value toValue(const Node* value) const { return value ? toValue(pointOf(program, *value)) : Value{}; }
  template <class T>
  Value toValue(const std::optional<T>& value) const {
    return value ? toValue(*value) : Value{};
  }
  template <class T>
  Value toValue(const std::vector<T>& values) const {
    Value::List list;
    list.reserve(values.size());
    for (const T& value : values) list.push_back(toValue(value));
    return {std::move(list)};
  }
};

/// A function of a Call, or a lambda that captures nothing.
class Run {
public:
  /// For an action that library/weft/actions implements.
  Run(std::nullptr_t) {}
  template <class Result>
  Run(Result (*function)(Call&))
      : body([function](Call& call) {
          if constexpr (std::is_void_v<Result>)
            return function(call), Value{};
          else
            return call.toValue(function(call));
        }) {}
  template <std::invocable<Call&> Lambda>
    requires std::is_class_v<Lambda>
  Run(Lambda lambda) : Run(+lambda) {}
  explicit Run(std::function<Value(Call&)> function) : body(std::move(function)) {}

  std::function<Value(Call&)> body;
};

class Entry {
public:
  Entry(Member::Kind kind, std::string_view name, std::string_view type, std::string_view summary,
        std::vector<Parameter> parameters, Run run);

  Entry&& alias(std::string_view name) &&;
  /// Makes an attribute writable. With `actionName`, that action does the same.
  Entry&& writable(Run set, std::string_view actionName = {}) &&;
  /// Makes it also a select, of join points of `type`, under its own name or `name`.
  Entry&& selectable(std::string_view type, std::string_view name = {}) &&;

  Member member;
  std::string_view setterName;
  std::string_view selectType;
  std::string_view selectName;
};

/// Types are in TypeScript's notation, with the class names of Hierarchy.cpp.
Entry attribute(std::string_view name, std::string_view type, std::string_view summary, Run run);
Entry query(std::string_view name, std::string_view type, std::string_view summary,
            std::vector<Parameter> parameters, Run run);
Entry action(std::string_view name, std::string_view type, std::string_view summary,
             std::vector<Parameter> parameters, Run run);

/// The table while it is being filled.
class Table {
public:
  void define(std::string_view name, std::string_view className, std::string_view parent,
              std::string_view summary, std::string_view defaultAttribute = {});
  void add(std::string_view type, std::initializer_list<Entry> entries);
  /// `run` gives a join point, several or none.
  void addSelect(std::string_view type, std::string_view name, std::string_view yields, Run run);
  void addFunctions(std::initializer_list<Entry> entries);

  std::vector<const JoinPointType*> types;
  std::map<std::string_view, JoinPointType> byName;
  std::vector<Member> functions;
};

}  // namespace weft::model
