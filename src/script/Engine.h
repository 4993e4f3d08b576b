#pragma once

#include <cstdint>
#include <deque>
#include <exception>
#include <functional>
#include <initializer_list>
#include <optional>
#include <span>
#include <string>
#include <string_view>
#include <vector>

#include "base/Diagnostic.h"

struct OpaqueJSValue;
struct OpaqueJSContext;
struct OpaqueJSClass;

namespace weft::script {

/// A JavaScript value. The collector sees the stack, but not the heap: `keep` one before storing it there.
class Js {
public:
  enum class Type { Nothing, Boolean, Number, String, Array, Object };

  Js() = default;

  /// Null and undefined are Nothing.
  Type type() const;
  bool isNothing() const { return type() == Type::Nothing; }
  bool toBool() const;
  double toNumber() const;
  std::uint32_t toIndex() const { return static_cast<std::uint32_t>(toNumber()); }
  /// As bytes; see Utf16.h.
  std::string toString() const;
  std::vector<std::string> toStrings() const;

  /// Of an object or array.
  Js get(std::string_view name) const;
  Js at(size_t index) const;
  size_t length() const { return get("length").toIndex(); }
  std::vector<std::string> keys() const;
  void set(std::string_view name, Js value) const;
  void put(size_t index, Js value) const;

  /// Of a function.
  Js call(std::initializer_list<Js> arguments) const;
  /// Keeps the value alive for as long as the engine.
  Js keep() const;

private:
  friend class Engine;
  friend class Arguments;
  Js(const OpaqueJSContext* context, const OpaqueJSValue* value) : context_(context), value_(value) {}

  OpaqueJSValue* object() const;
  void rethrow(const OpaqueJSValue* exception) const;

  const OpaqueJSContext* context_ = nullptr;
  const OpaqueJSValue* value_ = nullptr;
};

/// What a script threw, on its way through C++.
struct Thrown {
  Js value;
};

class Arguments {
public:
  Arguments(const OpaqueJSContext* context, std::span<const OpaqueJSValue* const> values)
      : context_(context), values_(values) {}
  size_t size() const { return values_.size(); }
  /// Undefined past the end.
  Js operator[](size_t index) const;

private:
  const OpaqueJSContext* context_;
  std::span<const OpaqueJSValue* const> values_;
};

/// JavaScriptCore, which no other file includes.
class Engine {
public:
  using Function = std::function<Js(const Arguments&)>;
  struct SyntaxError {
    unsigned line;
    std::string message;
  };

  Engine();
  ~Engine();
  Engine(const Engine&) = delete;
  Engine& operator=(const Engine&) = delete;

  /// Runs a script in the global scope. Its frames bear `name` in stack traces.
  Js evaluate(std::u16string_view code, const std::string& name);
  std::optional<SyntaxError> checkSyntax(std::u16string_view code);
  /// The running script's frames, a line each: `function@name:line:column`.
  std::string stackTrace();

  Js global();
  Js undefined();
  Js boolean(bool value);
  Js number(double value);
  Js string(std::string_view bytes);
  Js strings(const std::vector<std::string>& list);
  Js array();
  Js object();
  /// A Uint32Array with a copy of `values`.
  Js indices(std::span<const std::uint32_t> values);
  /// `body` may throw. An Error reaches the script as what `convertErrorsWith` makes of it; any other
  /// exception is a fault of weft's, which the script can't swallow: see `rethrowFault`.
  Js function(Function body);

  void convertErrorsWith(std::function<Js(const Error&)> convert) { convertError_ = std::move(convert); }
  void rethrowFault() const;
  /// `callback` gets a promise and its reason, when it is rejected and nobody handles that.
  void onUnhandledRejection(Js callback);

private:
  struct Callback {
    Engine* engine;
    Function body;
  };
  static const OpaqueJSValue* dispatch(const OpaqueJSContext* context, OpaqueJSValue* function,
                                       OpaqueJSValue* self, size_t count,
                                       const OpaqueJSValue* const* arguments,
                                       const OpaqueJSValue** exception);

  OpaqueJSContext* context_ = nullptr;
  OpaqueJSClass* functionClass_ = nullptr;
  std::deque<Callback> callbacks_;
  std::function<Js(const Error&)> convertError_;
  std::exception_ptr fault_;
};

}  // namespace weft::script
