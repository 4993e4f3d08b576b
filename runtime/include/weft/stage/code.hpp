// Typed fragments, and the pieces that convert them. Private: include <weft/stage.hpp>.
#ifndef WEFT_STAGE_CODE_HPP
#define WEFT_STAGE_CODE_HPP
#pragma GCC system_header

#include <exception>
#include <type_traits>
#include <typeinfo>
#include <utility>

#ifndef __cpp_exceptions
#include <cstdio>
#endif

#include "abi.hpp"

// weft compiles each unit to bitcode with WEFT_BITCODE defined, and cuts out the functions with this mark.
#ifdef WEFT_BITCODE
extern "C" void weft_mark_piece(weft::stage::Word quote, const std::type_info* key, bool hasValue) noexcept;
#define WEFT_PIECE_(quote, Key, Result) weft_mark_piece(quote, &typeid(Key), !std::is_void_v<Result>)
#define WEFT_QUOTED __attribute__((__always_inline__))
#else
#define WEFT_PIECE_(quote, Key, Result) static_cast<void>(0)
#define WEFT_QUOTED
#endif

namespace weft {
namespace stage {

/// weft defines it at the end of each source.
static Unit* thisUnit() __attribute__((__unused__));

class Owner {
public:
  Owner() = default;
  explicit Owner(Shared* adopted) : shared_(adopted) {}
  Owner(const Owner& other) noexcept : shared_(other.shared_) { weft_stage_retain(shared_); }
  Owner& operator=(Owner other) noexcept { return std::swap(shared_, other.shared_), *this; }
  ~Owner() { weft_stage_release(shared_); }

  Shared* get() const { return shared_; }

private:
  Shared* shared_ = nullptr;
};

}  // namespace stage

/// A generator's mistake that shows only when it runs, such as a variable that is used outside its scope.
class StageError : public std::exception {
public:
  explicit StageError(const char* message, const stage::Owner& owner = {})
      : message_(message), owner_(owner) {}
  const char* what() const noexcept override { return message_; }

private:
  const char* message_;
  stage::Owner owner_;
};

namespace stage {

[[noreturn]] inline void fail(const char* message, const Owner& owner = {}) {
#ifdef __cpp_exceptions
  throw StageError(message, owner);
#else
  std::fprintf(stderr, "weft: %s\n", message);
  __builtin_abort();
#endif
}

/// Its mangled name tells the instantiations of a piece apart.
template <class... Parts>
struct Key {};

template <class Key, class Function>
Piece pieceOf(Word quote, Function* twin, Place place = {}) {
  return {thisUnit(), quote, typeid(Key).name(), reinterpret_cast<Address>(twin), place};
}

/// Whether a T is one value in the IR, whether it is passed or returned.
template <class T>
constexpr bool isSimple() {
  if constexpr (std::is_scalar_v<T>)
    return !std::is_member_pointer_v<T> && sizeof(T) <= sizeof(Word);
  else
    return false;
}

/// A hole returns its value as a piece does, so that the one can take the place of the other.
template <class T, int Index, class... Handed>
WEFT_QUOTED inline T callHole(Handed... handed) {
  return reinterpret_cast<T (*)(int, Handed...)>(&weft_mark_hole)(Index, handed...);
}

template <class From, class To>
To conversion(void*) {
  using Name = Key<From, To>;
  WEFT_PIECE_(0, Name, To);
  return static_cast<To>(callHole<From, 0>());
}

/// As in C++, but no reference is bound to a temporary, which would end with the conversion.
template <class From, class To>
constexpr bool converts() {
  if constexpr (std::is_reference_v<To>)
    return std::is_reference_v<From> && std::is_convertible_v<From, To> &&
           std::is_convertible_v<std::add_pointer_t<From>, std::add_pointer_t<To>>;
  else
    return std::is_void_v<To> || std::is_convertible_v<From, To>;
}

}  // namespace stage

/// A fragment of code with a value of type T; Code<void> is statements, and Code<T&> can be assigned to.
/// It never changes, is cheap to copy, and may be shared between threads.
template <class T>
class Code {
public:
  using Type = T;

  /// For Code<void>, code that does nothing. Any other can't be spliced until it is assigned.
  Code() = default;
  explicit Code(const stage::Owner& fragment) : fragment_(fragment) {}

  template <class From, class = std::enable_if_t<stage::converts<From, T>()>>
  Code(const Code<From>& other) {
    const stage::Piece piece = stage::pieceOf<stage::Key<From, T>>(0, &stage::conversion<From, T>);
    stage::Shared* const filling = other.fragment();
    fragment_ = stage::Owner(stage::weft_stage_quote(&piece, &filling, 1, 0, {}));
  }

  /// For weft's own use.
  stage::Shared* fragment() const {
    if (!std::is_void_v<T> && !fragment_.get())
      stage::fail("a weft::Code is used before it is given any code");
    return fragment_.get();
  }

private:
  stage::Owner fragment_;
};

}  // namespace weft

#endif
