// What the code that `addGenerator` weaves needs. Private.
#ifndef WEFT_STAGE_CANDIDATE_HPP
#define WEFT_STAGE_CANDIDATE_HPP
#pragma GCC system_header

#include "../stage.hpp"
#include "../tune.h"

namespace weft::stage {

/// A scenario's or a knob's value, which becomes whatever number or enumeration the generator takes.
template <class T>
struct Number {
  T value;
  template <class To, class = std::enable_if_t<std::is_arithmetic_v<To> || std::is_enum_v<To>>>
  operator To() const {
    return static_cast<To>(value);
  }
};
template <class T>
Number(T) -> Number<T>;

/// The code of a Function, which is never freed, since another thread may be in it when the program ends.
template <class Signature>
Address keep(const Function<Signature>& function) {
  return reinterpret_cast<Address>(function.keepForever());
}

/// `Generated` is what the generator returns, and `Signature` is the site's.
template <class Generated, class Signature>
Signature* as(Address code) {
  static_assert(std::is_same_v<Generated, Function<Signature>>,
                "the generator must return a weft::Function with the signature of the site");
  return reinterpret_cast<Signature*>(code);
}

/// A tuner's weft_generator. If the generator throws, its candidate is dropped.
template <class Generate>
int answer(weft_request* request, Generate generate) {
  if (!request->hot) return WEFT_PENDING;
#ifdef __cpp_exceptions
  try {
    request->code = keep(generate());
  } catch (const std::exception& error) {
    static thread_local char reason[512];
    request->failure = __builtin_strncpy(reason, error.what(), sizeof reason - 1);
  } catch (...) {
    request->failure = "the generator threw an exception";
  }
#else
  request->code = keep(generate());
#endif
  return request->code ? WEFT_READY : WEFT_FAILED;
}

}  // namespace weft::stage

#endif
