/* What `weft auto` weaves into the builds that it measures. No program that it delivers includes this.
 * Like tune.h, it is C89 and C++11. */
#ifndef WEFT_TRIAL_H
#define WEFT_TRIAL_H

#include "tune.h"

/* ---- The census: where the time goes, and with which values. It is written at exit, to $WEFT_CENSUS. ----
 */

/* Takes `count` weft_inputs, and returns a ticket above 0. A nest too short to time at every run sets `skips`
 * to the number of runs that may pass untimed. */
WEFT_API int weft_nest_enter(int nest, int* skips, int count, ...);
WEFT_API void weft_nest_leave(int ticket);
WEFT_API void weft_nest_count(int ticket, int loop, weft_word iterations);

/* An empty array stays an array, so that the values keep their places. */
WEFT_INLINE weft_input weft_nest_array(const void* elements, weft_integer count, weft_size element_size) {
  weft_input input = weft_array(elements, count, element_size);
  if (!input.data) input.data = "";
  return input;
}

typedef struct weft_iterations {
  int ticket, loop;
  weft_word count;
} weft_iterations;

WEFT_INLINE void weft_nest_end_(const int* ticket) {
  if (*ticket) weft_nest_leave(*ticket);
}

/* The counter's address goes nowhere, so compilers work its value out after the loop. */
WEFT_INLINE void weft_iterations_end_(const weft_iterations* counter) {
  if (counter->ticket) weft_nest_count(counter->ticket, counter->loop, counter->count);
}

/* `entry` is a call of weft_nest_enter that passes &weft_skips. */
/* NOLINTBEGIN(bugprone-macro-parentheses): these arguments are declared. */
#define WEFT_NEST(ticket, entry)     \
  static WEFT_THREAD int weft_skips; \
  const int ticket __attribute__((__cleanup__(weft_nest_end_))) = --weft_skips < 0 ? (entry) : 0
#define WEFT_ITERATIONS(counter, ticket, loop) \
  weft_iterations counter __attribute__((__cleanup__(weft_iterations_end_))) = {ticket, loop, 0}
/* NOLINTEND(bugprone-macro-parentheses) */

/* ---- Trials: a result that lies in the site's own frame is compared through a metric. ---- */

WEFT_API double weft_digest(const void* data, weft_size bytes);

WEFT_INLINE double weft_digest_word(weft_word value) { return weft_digest(&value, sizeof value); }

#endif
