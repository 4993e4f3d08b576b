/* A tuner whose candidates may differ from the original, within a bound. docs/approximation.md is the manual.
 *
 *   weft_audit(tuner, WEFT_RELATIVE, 0);                            in `describe`
 *   weft_add_constraint(tuner, NULL, "error", "<=", 0.01, 0, 0);
 *
 *   if (weft_checked(call)) {                                       at the site
 *     weft_compare_as(call, WEFT_ARRAY(WEFT_FLOAT, sizeof *out));
 *     weft_check(call, out, n * sizeof *out);
 *   }
 *   do run(call.choice); while (weft_again(&call));
 *
 * Like tune.h, this file is C89 and C++11. */
#ifndef WEFT_APPROX_H
#define WEFT_APPROX_H

#include "tune.h"

enum {
  WEFT_RELATIVE, /* The length of the difference over the length of the exact result. */
  WEFT_RMS,      /* The root of the mean square difference. */
  WEFT_MEAN,     /* The mean absolute difference. */
  WEFT_MAX       /* The largest absolute difference. */
};

/* Adds the metric "error", which is measured by running a call both ways. At most `every` calls run between
 * two such audits; 0 leaves that to the runtime. It takes the place of WEFT_CHECK. */
WEFT_API void weft_audit(weft_tuner* tuner, int norm, int every);

/* Besides WEFT_ARRAY(type, size): regions that must be the same bit for bit, and ones that may differ. */
enum { WEFT_BYTES = -1, WEFT_RESTORED = -2 };

WEFT_API void weft_compare_as_(weft_word ticket, int type);
WEFT_API void weft_compare_results_(weft_word ticket, long double given, long double exact);

/* The regions that weft_check names from here on are one result, with elements of this type. */
WEFT_INLINE void weft_compare_as(weft_call call, int type) {
  if (weft_measured(call)) weft_compare_as_(call.ticket_, type);
}

/* Before the second weft_again: the numbers that the candidate and the original returned. */
#define WEFT_COMPARE_RESULTS(call, given, exact) \
  weft_compare_results_((call).ticket_, WEFT_CAST_(long double, given), WEFT_CAST_(long double, exact))

#ifdef __cplusplus
extern "C++" {
#include <type_traits>

/* A container's element, or else the object. */
template <class T>
auto weft_element_(T& object, int) -> decltype(*object.data());
template <class T>
T& weft_element_(T& object, long);

template <class T, class Plain = typename std::decay<T>::type>
constexpr int weft_type_of_() {
  static_assert(std::is_arithmetic<Plain>::value, "an error can be measured only between numbers");
  return WEFT_ARRAY(std::is_floating_point<Plain>::value ? WEFT_DOUBLE
                    : std::is_signed<Plain>::value       ? WEFT_INT
                                                         : WEFT_UNSIGNED,
                    sizeof(Plain));
}
#define WEFT_TYPE_OF(element) weft_type_of_<decltype(weft_element_(element, 0))>()
}
#endif

#endif
