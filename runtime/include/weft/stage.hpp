// Staged generators: C++ that builds code while the program runs. docs/staging.md is the manual.
//
//   auto power = weft::compile<long(long)>([n](weft::Code<long> x) {
//     weft::Code<long> product = $< 1L >$;
//     for (int i = 0; i < n; i++) product = $< `product * `x >$;
//     return product;
//   });
//
// A source that includes this file is built through weft, which compiles its quotes and links libweft-stage.
#ifndef WEFT_STAGE_HPP
#define WEFT_STAGE_HPP
#pragma GCC system_header

#if !defined __cplusplus || __cplusplus < 201703L
#error "staged generators need C++17 or later"
#elif !defined __cpp_rtti
#error "staged generators need typeid: leave out -fno-rtti"
#endif

#include "stage/quotes.hpp"

namespace weft {

enum class Tier {
  /// Unoptimized code, made in a fraction of a millisecond.
  quick,
  /// As -O3 for this processor.
  optimized
};

template <class Signature>
class Function;

/// Generated code. Copies share it, and it is freed with the last of them.
template <class Result, class... Parameters>
class Function<Result(Parameters...)> {
public:
  using Pointer = Result (*)(Parameters...);

  Function() = default;
  Function(const stage::Owner& owner, Pointer code) : owner_(owner), code_(code) {}

  Result operator()(Parameters... arguments) const { return code_(static_cast<Parameters&&>(arguments)...); }
  /// Valid for as long as this or a copy lives.
  Pointer get() const { return code_; }
  /// Valid until the process ends.
  Pointer keepForever() const { return stage::weft_stage_keep(owner_.get()), code_; }
  explicit operator bool() const { return code_ != nullptr; }

private:
  stage::Owner owner_;
  Pointer code_ = nullptr;
};

namespace stage {

template <class Signature>
struct Entry;

template <class Result, class... Parameters>
struct Entry<Result(Parameters...)> {
  static Result piece(Parameters... parameters) {
    WEFT_PIECE_(0, Entry, Result);
    return callHole<Result, 0>(__builtin_addressof(parameters)..., valueIfSimple<Parameters>(parameters)...);
  }

  template <class T>
  WEFT_QUOTED static auto valueIfSimple([[maybe_unused]] T& parameter) {
    if constexpr (isSimple<T>())
      return parameter;
    else
      return 0;
  }

  /// Nothing can assign to it, so it needn't be loaded for each use.
  template <class T>
  static Code<T> unchanging(Word scope, unsigned index) {
    if constexpr (isSimple<T>())
      return Code<T>(Owner(weft_stage_parameter({scope, unsigned{sizeof...(Parameters)} + index})));
    else
      return Code<T&>(Owner(weft_stage_parameter({scope, index})));
  }

  template <class Generator, Size... Indexes>
  static auto generate(Generator& generator, [[maybe_unused]] Word scope, std::index_sequence<Indexes...>) {
    if constexpr (std::is_invocable_v<Generator&, Code<Parameters>...>)
      return generator(unchanging<Parameters>(scope, Indexes)...);
    else
      return generator(Code<Parameters&>(Owner(weft_stage_parameter({scope, Indexes})))...);
  }

  template <class Generator>
  static Function<Result(Parameters...)> compile(Generator& generator, Tier tier) {
    const Word scope = weft_stage_scopes(1);
    const auto generated = generate(generator, scope, std::index_sequence_for<Parameters...>());
    static_assert(std::is_convertible_v<decltype(generated), Code<Result>>,
                  "the code that this generator returns doesn't have the function's result type");
    const Code<Result> body = generated;
    const Piece entry = pieceOf<Entry>(0, &piece);
    Shared* const filling = body.fragment();
    const Owner function(weft_stage_quote(&entry, &filling, 1, scope, {}));
    const Outcome outcome = weft_stage_compile(function.get(), tier == Tier::optimized);
    const Owner owner(outcome.owner);
    if (outcome.failure) fail(outcome.failure, owner);
    return {owner, reinterpret_cast<Result (*)(Parameters...)>(outcome.code)};
  }
};

}  // namespace stage

/// Calls `generator` with a Code for each parameter, and compiles the Code that it returns as the function's
/// body. Several threads may do so at once. Throws StageError.
template <class Signature, class Generator>
Function<Signature> compile(Generator&& generator, Tier tier = Tier::optimized) {
  return stage::Entry<Signature>::compile(generator, tier);
}

}  // namespace weft

#endif
