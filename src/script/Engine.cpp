#include "script/Engine.h"

#include <JavaScriptCore/JavaScript.h>

#include <algorithm>
#include <cstdlib>
#include <stdexcept>

#include "script/Utf16.h"

// The one call from outside the public headers: without it, an error in an async function would be lost. It
// is weak, so that a release of the library without it still loads.
extern "C" __attribute__((weak)) void JSGlobalContextSetUnhandledRejectionCallback(JSGlobalContextRef,
                                                                                   JSObjectRef, JSValueRef*);

namespace weft::script {
namespace {

class OwnedString {
public:
  explicit OwnedString(JSStringRef adopted) : string_(adopted) {}
  explicit OwnedString(std::u16string_view text)
      : string_(JSStringCreateWithCharacters(reinterpret_cast<const JSChar*>(text.data()), text.size())) {}
  explicit OwnedString(std::string_view bytes) : OwnedString(std::u16string_view(toUtf16(bytes))) {}
  OwnedString(const OwnedString&) = delete;
  OwnedString& operator=(const OwnedString&) = delete;
  ~OwnedString() {
    if (string_) JSStringRelease(string_);
  }

  operator JSStringRef() const { return string_; }
  std::string bytes() const {
    return toBytes(
        {reinterpret_cast<const char16_t*>(JSStringGetCharactersPtr(string_)), JSStringGetLength(string_)});
  }

private:
  JSStringRef string_;
};

}  // namespace

void Js::rethrow(JSValueRef exception) const {
  if (exception) throw Thrown{Js(context_, exception).keep()};
}

JSObjectRef Js::object() const {
  JSValueRef exception = nullptr;
  JSObjectRef object = JSValueToObject(context_, value_, &exception);
  rethrow(exception);
  return object;
}

Js::Type Js::type() const {
  switch (JSValueGetType(context_, value_)) {
    case kJSTypeUndefined:
    case kJSTypeNull: return Type::Nothing;
    case kJSTypeBoolean: return Type::Boolean;
    case kJSTypeNumber: return Type::Number;
    case kJSTypeObject: return JSValueIsArray(context_, value_) ? Type::Array : Type::Object;
    default: return Type::String;
  }
}

bool Js::toBool() const { return JSValueToBoolean(context_, value_); }

double Js::toNumber() const {
  JSValueRef exception = nullptr;
  const double number = JSValueToNumber(context_, value_, &exception);
  rethrow(exception);
  return number;
}

std::string Js::toString() const {
  JSValueRef exception = nullptr;
  const OwnedString text(JSValueToStringCopy(context_, value_, &exception));
  rethrow(exception);
  return text.bytes();
}

std::vector<std::string> Js::toStrings() const {
  std::vector<std::string> list(length());
  for (size_t index = 0; index < list.size(); ++index) list[index] = at(index).toString();
  return list;
}

Js Js::get(std::string_view name) const {
  JSValueRef exception = nullptr;
  const Js value(context_, JSObjectGetProperty(context_, object(), OwnedString(name), &exception));
  rethrow(exception);
  return value;
}

Js Js::at(size_t index) const {
  JSValueRef exception = nullptr;
  const Js value(context_, JSObjectGetPropertyAtIndex(context_, object(), index, &exception));
  rethrow(exception);
  return value;
}

std::vector<std::string> Js::keys() const {
  JSPropertyNameArrayRef names = JSObjectCopyPropertyNames(context_, object());
  std::vector<std::string> list(JSPropertyNameArrayGetCount(names));
  for (size_t index = 0; index < list.size(); ++index)
    list[index] = OwnedString(JSStringRetain(JSPropertyNameArrayGetNameAtIndex(names, index))).bytes();
  JSPropertyNameArrayRelease(names);
  return list;
}

void Js::set(std::string_view name, Js value) const {
  JSValueRef exception = nullptr;
  JSObjectSetProperty(context_, object(), OwnedString(name), value.value_, kJSPropertyAttributeNone,
                      &exception);
  rethrow(exception);
}

void Js::put(size_t index, Js value) const {
  JSValueRef exception = nullptr;
  JSObjectSetPropertyAtIndex(context_, object(), index, value.value_, &exception);
  rethrow(exception);
}

Js Js::call(std::initializer_list<Js> arguments) const {
  // The caller's list keeps them on the stack.
  std::vector<JSValueRef> values;
  for (const Js& argument : arguments) values.push_back(argument.value_);
  JSValueRef exception = nullptr;
  const JSValueRef result =
      JSObjectCallAsFunction(context_, object(), nullptr, values.size(), values.data(), &exception);
  rethrow(exception);
  if (!result) throw std::logic_error("called a value that is no function");
  return {context_, result};
}

Js Js::keep() const {
  JSValueProtect(context_, value_);
  return *this;
}

Js Arguments::operator[](size_t index) const {
  return {context_, index < size() ? values_[index] : JSValueMakeUndefined(context_)};
}

Engine::Engine() {
  // A tail call would drop the strategy's frame from stack traces, and make runaway recursion an endless
  // loop. The option is read once, with the first context, and must not reach the programs that weft starts.
  setenv("JSC_useTailCalls", "false", 1);
  context_ = JSGlobalContextCreate(nullptr);
  unsetenv("JSC_useTailCalls");
  JSClassDefinition definition = kJSClassDefinitionEmpty;
  definition.className = "Function";
  definition.callAsFunction = dispatch;
  functionClass_ = JSClassCreate(&definition);
}

Engine::~Engine() {
  JSGlobalContextRelease(context_);
  JSClassRelease(functionClass_);
}

Js Engine::evaluate(std::u16string_view code, const std::string& name) {
  JSValueRef exception = nullptr;
  const Js result(context_,
                  JSEvaluateScript(context_, OwnedString(code), nullptr, OwnedString(name), 1, &exception));
  result.rethrow(exception);
  return result;
}

std::optional<Engine::SyntaxError> Engine::checkSyntax(std::u16string_view code) {
  JSValueRef exception = nullptr;
  if (JSCheckScriptSyntax(context_, OwnedString(code), nullptr, 1, &exception)) return std::nullopt;
  const Js error(context_, exception);
  const Js line = error.get("line");
  return SyntaxError{line.isNothing() ? 0 : line.toIndex(), error.get("message").toString()};
}

std::string Engine::stackTrace() {
  return Js(context_, JSObjectMakeError(context_, 0, nullptr, nullptr)).get("stack").toString();
}

Js Engine::global() { return {context_, JSContextGetGlobalObject(context_)}; }
Js Engine::undefined() { return {context_, JSValueMakeUndefined(context_)}; }
Js Engine::boolean(bool value) { return {context_, JSValueMakeBoolean(context_, value)}; }
Js Engine::number(double value) { return {context_, JSValueMakeNumber(context_, value)}; }
Js Engine::string(std::string_view bytes) {
  return {context_, JSValueMakeString(context_, OwnedString(bytes))};
}
Js Engine::array() { return {context_, JSObjectMakeArray(context_, 0, nullptr, nullptr)}; }
Js Engine::object() { return {context_, JSObjectMake(context_, nullptr, nullptr)}; }

Js Engine::strings(const std::vector<std::string>& list) {
  const Js result = array();
  for (size_t index = 0; index < list.size(); ++index) result.put(index, string(list[index]));
  return result;
}

Js Engine::indices(std::span<const std::uint32_t> values) {
  auto* copy = new std::uint32_t[values.size() + 1];
  std::ranges::copy(values, copy);
  const auto release = [](void* bytes, void*) { delete[] static_cast<std::uint32_t*>(bytes); };
  return {context_, JSObjectMakeTypedArrayWithBytesNoCopy(context_, kJSTypedArrayTypeUint32Array, copy,
                                                          values.size_bytes(), release, nullptr, nullptr)};
}

Js Engine::function(Function body) {
  callbacks_.push_back({this, std::move(body)});
  return {context_, JSObjectMake(context_, functionClass_, &callbacks_.back())};
}

JSValueRef Engine::dispatch(JSContextRef context, JSObjectRef function, JSObjectRef /*self*/, size_t count,
                            const JSValueRef* arguments, JSValueRef* exception) {
  const auto& callback = *static_cast<Callback*>(JSObjectGetPrivate(function));
  Engine& engine = *callback.engine;
  try {
    try {
      engine.rethrowFault();
      return callback.body(Arguments(context, {arguments, count})).value_;
    } catch (const Error& error) {
      *exception = engine.convertError_(error).value_;
    }
  } catch (const Thrown& thrown) {
    *exception = thrown.value.value_;
  } catch (...) {
    engine.fault_ = std::current_exception();
    *exception = engine.string("weft has failed").value_;
  }
  return nullptr;
}

void Engine::rethrowFault() const {
  if (fault_) std::rethrow_exception(fault_);
}

void Engine::onUnhandledRejection(Js callback) {
  JSValueRef exception = nullptr;
  if (JSGlobalContextSetUnhandledRejectionCallback)
    JSGlobalContextSetUnhandledRejectionCallback(context_, callback.object(), &exception);
  callback.rethrow(exception);
}

}  // namespace weft::script
