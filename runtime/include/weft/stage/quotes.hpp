// What quotes are translated to; src/program/Quotes.cpp shows how. Private: include <weft/stage.hpp>.
//
// A quote is a lambda that never runs, and each of its splices is a lambda that does. A quote inside a splice
// is written at the outer quote's hole, where it can capture that quote's variables; only the type of its
// closure travels to the splice, in a Scope.
#ifndef WEFT_STAGE_QUOTES_HPP
#define WEFT_STAGE_QUOTES_HPP
#pragma GCC system_header

#include "code.hpp"

#ifdef WEFT_BITCODE
extern "C" void weft_mark_end() noexcept;
#define WEFT_QUOTE_END weft_mark_end();
#else
#define WEFT_QUOTE_END
#endif

namespace weft::stage {

template <Size Index, class... All>
struct At;
template <Size Index, class First, class... Rest>
struct At<Index, First, Rest...> : At<Index - 1, Rest...> {};
template <class First, class... Rest>
struct At<0, First, Rest...> {
  using Type = First;
};

// ---- Splices ----

template <class T>
Code<T> splice(const Code<T>& code) {
  return code;
}

/// A plain value becomes a constant.
template <class T>
auto splice(const T& value) {
  if constexpr (std::is_function_v<T>) {
    return splice(&value);
  } else if constexpr (isSimple<T>()) {
    const std::remove_cv_t<T> copy = value;
    return Code<std::remove_cv_t<T>>(Owner(weft_stage_scalar(&copy, sizeof copy)));
  } else {
    static_assert(std::is_trivially_copyable_v<T>,
                  "only a weft::Code or a trivially copyable value can be spliced; splice a pointer to this");
    return Code<const T&>(Owner(weft_stage_object(__builtin_addressof(value), sizeof value, alignof(T))));
  }
}

/// Given to a splice that has quotes in it. `Bodies` are their closure types.
template <class OuterKey, class... Bodies>
struct Scope {
  Word number;
};

/// Only the hole knows a splice's Scope, so it is there that this function gets its definition.
template <class Splice>
struct Opening {
  friend Owner evaluate(Opening, Splice& splice, Word scope);
};

inline Owner share(Shared* fragment) { return weft_stage_retain(fragment), Owner(fragment); }

template <class Splice, class Scope>
struct Filling {
  using Type = typename std::invoke_result_t<Splice&, Scope>::Type;
  friend Owner evaluate(Opening<Splice>, Splice& splice, Word scope) {
    return share(splice(Scope{scope}).fragment());
  }
};

/// A splice with no quote in it takes no Scope, and its type is known before its quote is read.
template <class Splice, class = void>
struct PlainSplice {
  using Type = void;
  static Owner fill(Splice& splice, Word scope) { return evaluate(Opening<Splice>{}, splice, scope); }
};
template <class Splice>
struct PlainSplice<Splice, std::void_t<std::invoke_result_t<Splice&>>> {
  using Type = typename std::invoke_result_t<Splice&>::Type;
  static Owner fill(Splice& splice, Word) { return share(splice().fragment()); }
};

// ---- Holes ----

/// `Context` names the instantiation of the code around the quote.
template <class Context, class... Splices>
struct Holes {
  using Name = Key<Context, typename PlainSplice<Splices>::Type...>;
  static constexpr bool hasObject = ((std::is_class_v<typename PlainSplice<Splices>::Type> ||
                                      std::is_union_v<typename PlainSplice<Splices>::Type>) ||
                                     ...);
  template <int Index>
  using Splice = typename At<Index, Splices...>::Type;
};

// Here and below, a type that is a template's parameter reads plainly in an error message.
template <class Holes, int Index,
          class T = typename PlainSplice<typename Holes::template Splice<Index>>::Type>
WEFT_QUOTED inline T hole() {
  return callHole<T, Index>();
}

template <class Holes, int Index, class... Bodies,
          class T = typename Filling<typename Holes::template Splice<Index>,
                                     Scope<typename Holes::Name, Bodies...>>::Type>
WEFT_QUOTED inline T holeAround(const Bodies&... bodies) {
  return callHole<T, Index>(&bodies...);
}

// ---- Quotes ----

template <class T>
struct Kept {
  T value;
};

/// An expression is quoted as `(expression), Keep<Holes>{}`, which is valid for a void one too.
template <class Holes>
struct Keep {
  /// An lvalue stays a reference, unless it may be a temporary's: a constant number, as std::max returns, or
  /// anything where an object is spliced by value. Those are copied while the temporaries still live.
  template <class T, class Plain = std::decay_t<T>, class Object = std::remove_reference_t<T>>
  using Type =
      std::conditional_t<std::is_lvalue_reference_v<T> && !Holes::hasObject && !std::is_function_v<Object> &&
                             !(std::is_const_v<Object> && std::is_scalar_v<Plain>),
                         T, Plain>;

  template <class T>
  WEFT_QUOTED friend Kept<Type<T>> operator,(T&& value, Keep) {
    return {static_cast<T&&>(value)};
  }
};

template <class Returned>
struct ValueOf {
  using Type = Returned;
};
template <class Holes>
struct ValueOf<Keep<Holes>> {
  using Type = void;
};
template <class T>
struct ValueOf<Kept<T>> {
  using Type = T;
};

template <Word Quote, class Body, class Holes, class Returned = std::invoke_result_t<const Body&, Holes>,
          class T = typename ValueOf<Returned>::Type>
T quoted(void* closure) {
  WEFT_PIECE_(Quote, typename Holes::Name, T);
  const Body& body = *static_cast<const Body*>(closure);
  if constexpr (std::is_same_v<Returned, Kept<T>>)
    return body(Holes{}).value;
  else
    return static_cast<T>(body(Holes{}));
}

template <Word Quote, class Body, class Holes, class... Splices,
          class T = typename ValueOf<std::invoke_result_t<const Body&, Holes>>::Type>
Code<T> join(Place place, Variable closure, Splices&... splices) {
  const Piece piece = pieceOf<typename Holes::Name>(Quote, &quoted<Quote, Body, Holes>, place);
  constexpr Size count = sizeof...(Splices);
  const Word scopes = weft_stage_scopes(count);
  [[maybe_unused]] Word scope = scopes;
  const Owner owners[count + 1] = {PlainSplice<Splices>::fill(splices, scope++)...};
  Shared* fillings[count + 1];
  for (Size index = 0; index <= count; ++index) fillings[index] = owners[index].get();
  return Code<T>(Owner(weft_stage_quote(&piece, fillings, count, scopes, closure)));
}

template <Word Quote, class Holes, class Body, class... Splices>
auto quote(Place place, const Body&, Splices&... splices) {
  return join<Quote, Body, Holes>(place, {}, splices...);
}

/// The quote that is the `Index`th in a splice. One that captures nothing may be spliced anywhere.
template <Word Quote, unsigned Index, class OuterKey, class... Bodies, class... Splices>
auto quoteInside(Place place, Scope<OuterKey, Bodies...> scope, Splices&... splices) {
  using Body = typename At<Index, Bodies...>::Type;
  const Variable closure{std::is_empty_v<Body> ? 0 : scope.number, Index};
  return join<Quote, Body, Holes<OuterKey, Splices...>>(place, closure, splices...);
}

}  // namespace weft::stage

#endif
