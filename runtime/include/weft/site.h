/* What the code that weft weaves at a tuned site needs besides tune.h. Like that file, it is C89 and C++11.
 */
#ifndef WEFT_SITE_H
#define WEFT_SITE_H

#include "approx.h"
#include "jit.h"

#define WEFT_COUNT(value) WEFT_CAST_(weft_integer, value)
#define WEFT_REAL(value) WEFT_CAST_(double, value)

/* A site that points in other functions name. Its header may be in several sources. */
#define WEFT_SHARED __attribute__((__weak__, __visibility__("hidden")))
#define WEFT_SHARED_DECLARATION extern __attribute__((__visibility__("hidden")))

#ifdef __cplusplus
extern "C++" {
#include <exception>
#include <type_traits>

#ifdef __cpp_lib_uncaught_exceptions
#define WEFT_UNWINDING_() (std::uncaught_exceptions() > 0)
#else
#define WEFT_UNWINDING_() std::uncaught_exception()
#endif

/* Results are compared with == where they have it, but for reals, whose bits count. */
template <class T>
auto weft_same_result_(const T& a, const T& b, int) -> decltype(static_cast<bool>(a == b)) {
  return static_cast<bool>(a == b);
}
template <class T>
bool weft_same_result_(const T& a, const T& b, long) {
  static_assert(std::is_trivially_copyable<T>::value,
                ".check needs an operator== for the type of the result");
  return __builtin_memcmp(&a, &b, sizeof a) == 0;
}
inline bool weft_same_result_(float a, float b, int) { return weft_float(a).bits == weft_float(b).bits; }
inline bool weft_same_result_(double a, double b, int) { return weft_double(a).bits == weft_double(b).bits; }
#define WEFT_SAME(a, b) weft_same_result_(a, b, 0)

/* A region whose type depends on a template's: a container's elements, or else the object. */
template <class T>
auto weft_check_object(weft_call call, T& object, int) -> decltype(object.data(), object.size(), void()) {
  weft_check(call, object.data(), object.size() * sizeof *object.data());
}
template <class T>
void weft_check_object(weft_call call, T& object, long) {
  static_assert(std::is_trivially_copyable<T>::value, "this region can't be compared and restored as bytes");
  weft_check(call, &object, sizeof object);
}

/* An argument that is passed by value: a copy while the call may have to run again, and else the object. */
template <class T>
T weft_lend(T& argument, int needed_again) {
  if (needed_again) return argument;
  return static_cast<T&&>(argument);
}
}
#else
#define WEFT_UNWINDING_() 0
#if defined __has_builtin
#if __has_builtin(__builtin_clear_padding)
#define WEFT_CLEAR_PADDING_(object) __builtin_clear_padding(&(object))
#endif
#endif
#ifndef WEFT_CLEAR_PADDING_
#define WEFT_CLEAR_PADDING_(object) ((void)0)
#endif
#define WEFT_SAME(a, b) \
  (WEFT_CLEAR_PADDING_(a), WEFT_CLEAR_PADDING_(b), !__builtin_memcmp(&(a), &(b), sizeof(a)))
#endif

/* After weft_set_range: the value that the program gave a knob's variable, which may lie outside the range.
 */
WEFT_API void weft_set_own_value_(weft_space* space, int knob, double value);

/* A knob's variable as the program left it, and the note that a tuner is about to change it. */
WEFT_API double weft_own_value_(weft_word address, double now);
WEFT_API void weft_overwrite_(weft_word address, double now, double given);
#define WEFT_OWN_VALUE(variable) weft_own_value_(WEFT_ADDRESS_(&(variable)), WEFT_REAL(variable))
#define WEFT_OVERWRITE(variable, value)                                                \
  (weft_overwrite_(WEFT_ADDRESS_(&(variable)), WEFT_REAL(variable), WEFT_REAL(value)), \
   (void)((variable) = (value)))

/* A call that an exception cuts short is no sample. */
WEFT_INLINE void weft_leave_scope_(const weft_call* call) {
  if (weft_measured(*call) && !WEFT_UNWINDING_()) weft_leave(*call);
}

/* Before the declaration of a weft_call: it ends wherever its scope is left. */
#define WEFT_SCOPED __attribute__((__cleanup__(weft_leave_scope_), __unused__))

WEFT_INLINE void weft_check_array_(weft_call call, void* elements, weft_integer count,
                                   weft_size element_size) {
  if (elements && count > 0) weft_check(call, elements, WEFT_CAST_(weft_size, count) * element_size);
}
#define WEFT_CHECK_ARRAY(call, elements, count) \
  weft_check_array_(call, elements, WEFT_COUNT(count), sizeof *(elements))

/* These two tell the tuner only of changes, so that a settled call takes no lock. A goal starts at zero. */
#define WEFT_FOLLOW_GOAL(site, goal, value)                       \
  do {                                                            \
    static weft_word weft_seen_;                                  \
    weft_follow_goal_(site, &weft_seen_, goal, WEFT_REAL(value)); \
  } while (0)

#define WEFT_FOLLOW_STATE(site, state)            \
  do {                                            \
    static const char* weft_seen_;                \
    weft_follow_state_(site, &weft_seen_, state); \
  } while (0)

WEFT_INLINE void weft_follow_goal_(weft_site* site, weft_word* seen, const char* goal, double value) {
  if (__atomic_load_n(seen, __ATOMIC_RELAXED) == weft_double(value).bits) return;
  __atomic_store_n(seen, weft_double(value).bits, __ATOMIC_RELAXED);
  weft_set_goal(site, goal, value);
}

WEFT_INLINE void weft_follow_state_(weft_site* site, const char** seen, const char* state) {
  if (__atomic_load_n(seen, __ATOMIC_RELAXED) == state) return;
  __atomic_store_n(seen, state, __ATOMIC_RELAXED);
  weft_set_state(site, state);
}

#endif
