/* weft's tuner: picks, for each kind of input, the best of several ways to run a piece of code.
 *
 *   static void describe(weft_tuner *tuner) {
 *     weft_add_key(tuner, "n / 1024", WEFT_INT);
 *     weft_add_version(tuner, "counting");
 *   }
 *
 *   void sort(int *a, int n) {
 *     static weft_site site = WEFT_SITE("sort", describe);
 *     static WEFT_THREAD weft_slot slot;
 *     weft_input key = weft_int(n / 1024);
 *     weft_call call = weft_enter(&site, &slot, &key, 1, 1);
 *     if (call.choice->version == 1) counting_sort(a, n); else quicksort(a, n);
 *     weft_leave(call);
 *   }
 *
 * Link with -lweft. docs/c-api.md is the manual. No function here changes errno or the floating-point state.
 * This file is C89 and C++11 for GCC and Clang, and includes nothing. Names that end in _ are private. */
#ifndef WEFT_TUNE_H
#define WEFT_TUNE_H

#ifdef __cplusplus
#define WEFT_API extern "C" __attribute__((__visibility__("default")))
#define WEFT_NULL nullptr
#define WEFT_CAST_(type, value) static_cast<type>(value)
#define WEFT_ADDRESS_(pointer) reinterpret_cast<__UINTPTR_TYPE__>(pointer)
#else
#define WEFT_API extern __attribute__((__visibility__("default")))
#define WEFT_NULL ((void*)0)
#define WEFT_CAST_(type, value) ((type)(value))
#define WEFT_ADDRESS_(pointer) ((__UINTPTR_TYPE__)(pointer))
#endif
#define WEFT_INLINE static __inline__ __attribute__((__always_inline__, __unused__))
#define WEFT_THREAD __thread
#define WEFT_RARELY_(condition) __builtin_expect(condition, 0)

__extension__ typedef __INT64_TYPE__ weft_integer;
__extension__ typedef __UINT64_TYPE__ weft_word;
typedef __SIZE_TYPE__ weft_size;
typedef void (*weft_code)(void);

/* ---- Inputs: what a call tells the tuner. They are compared bit for bit. ---- */

typedef struct weft_input {
  const void* data; /* An array's contents; null for a scalar and for an empty array. */
  weft_word bits;   /* A scalar's bits, or an array's size in bytes. */
} weft_input;

WEFT_INLINE weft_input weft_unsigned(weft_word value) {
  weft_input input;
  input.data = WEFT_NULL;
  input.bits = value;
  return input;
}

WEFT_INLINE weft_input weft_int(weft_integer value) { return weft_unsigned(WEFT_CAST_(weft_word, value)); }

WEFT_INLINE weft_input weft_double(double value) {
  weft_word bits;
  __builtin_memcpy(&bits, &value, sizeof bits);
  return weft_unsigned(bits);
}

WEFT_INLINE weft_input weft_float(float value) {
  __UINT32_TYPE__ bits;
  __builtin_memcpy(&bits, &value, sizeof bits);
  return weft_unsigned(bits);
}

/* A null array, or a count below one, is the empty array and is not read. */
WEFT_INLINE weft_input weft_array(const void* elements, weft_integer count, weft_size element_size) {
  weft_input input = weft_unsigned(0);
  if (elements && count > 0) {
    input.data = elements;
    input.bits = WEFT_CAST_(weft_word, count) * element_size;
  }
  return input;
}

/* For callbacks, which get the inputs back. */
WEFT_INLINE weft_integer weft_as_int(weft_input input) { return WEFT_CAST_(weft_integer, input.bits); }

WEFT_INLINE double weft_as_double(weft_input input) {
  double value;
  __builtin_memcpy(&value, &input.bits, sizeof value);
  return value;
}

WEFT_INLINE float weft_as_float(weft_input input) {
  __UINT32_TYPE__ bits = WEFT_CAST_(__UINT32_TYPE__, input.bits);
  float value;
  __builtin_memcpy(&value, &bits, sizeof value);
  return value;
}

/* ---- Describing a tuner. Call these only from the site's `describe`, which runs once, at its first use.
 * Text and arrays are copied. Inputs, versions, knobs and metrics are numbered in the order they are added.
 * After a mistake here the site runs the code as written, and the report says why. ---- */

typedef struct weft_tuner weft_tuner;

/* The types of inputs and knobs. */
enum { WEFT_INT, WEFT_UNSIGNED, WEFT_DOUBLE, WEFT_FLOAT, WEFT_BOOL };
#define WEFT_ARRAY(element_type, element_size) ((element_type) | WEFT_CAST_(int, element_size) << 8)

/* Each distinct tuple of keys is a scenario, tuned apart. Keys come before the other inputs. */
WEFT_API int weft_add_key(weft_tuner* tuner, const char* name, int type);
/* An input that is no part of the scenario, for weft_bind or for callbacks. */
WEFT_API int weft_add_input(weft_tuner* tuner, const char* name, int type);

/* Version 0 is "original", the code as written, so the first one added is 1. */
WEFT_API int weft_add_version(weft_tuner* tuner, const char* name);

/* Text that changes whenever the code, its flags or the strategy do. Knowledge is kept under it.
 * The default is the identity of the executable or library that holds the site. */
WEFT_API void weft_set_identity(weft_tuner* tuner, const char* identity);

/* The values of a knob, ends included. */
typedef struct weft_range {
  double low, high, step;
  const double* values;
  int count;
  int kind_;
} weft_range;
WEFT_API weft_range weft_linear(double low, double high, double step);
WEFT_API weft_range weft_pow2(double low, double high);
WEFT_API weft_range weft_list(const double* values, int count);

/* `type` is WEFT_INT, WEFT_DOUBLE or WEFT_BOOL. The original with the initial values is the baseline. */
WEFT_API int weft_add_knob(weft_tuner* tuner, const char* name, int type, weft_range range, double initial);
/* A knob that reads as an index into `names`. */
WEFT_API int weft_add_named_knob(weft_tuner* tuner, const char* name, const char* const* names, int count,
                                 int initial);
/* A knob lives in every version until this names the ones it lives in. Elsewhere it has its initial value. */
WEFT_API void weft_scope_knob(weft_tuner* tuner, int knob, int version);

/* In callbacks, `knobs` has a value for every knob and `inputs` are those of the scenario's first call. */

/* Constraints between knobs: settings for which `allows` returns 0 are never run. */
WEFT_API void weft_set_filter(weft_tuner* tuner,
                              int (*allows)(int version, const double* knobs, const weft_input* inputs));

/* Ranges that depend on run-time values: `shape` calls weft_set_range for each new scenario.
 * An initial value outside the range moves to the nearest one inside; an empty range is that value alone. */
typedef struct weft_space weft_space;
WEFT_API void weft_set_ranges(weft_tuner* tuner, void (*shape)(weft_space* space, const weft_input* inputs));
WEFT_API void weft_set_range(weft_space* space, int knob, weft_range range, double initial);
WEFT_API int weft_knob_count(const weft_space* space, int knob);
WEFT_API double weft_knob_value(const weft_space* space, int knob, int index);

/* The processors that this process may use, and the bytes of a data cache (level 1 to 3; 0 if unknown). */
WEFT_API int weft_cpu_cores(void);
WEFT_API weft_integer weft_cpu_cache(int level);
WEFT_API int weft_cpu_line(void);

/* A fixed choice. `rule` returns a version and may change `knobs`, or returns -1 to leave it to the search.
 */
WEFT_API void weft_set_rule(weft_tuner* tuner, int (*rule)(double* knobs, const weft_input* inputs));

/* "model" (default), "exhaustive", "random", "around", "steepest", "coordinate", "list" or "none". */
WEFT_API void weft_set_search(weft_tuner* tuner, const char* name);
/* Adds to the list that the search "list" tries. `knobs` has a value for every knob, so add those first. */
WEFT_API void weft_add_point(weft_tuner* tuner, int version, const double* knobs);

typedef struct weft_trial {
  const double* knobs;
  double cost; /* Less is better; infinite where it failed. */
} weft_trial;
/* Your own search, asked for each version that has knobs. `trials` are that version's so far, oldest first.
 * It changes `knobs`, which holds the best of them, and returns 1; or it returns 0 to end. */
typedef int (*weft_search)(const weft_space* space, int version, const weft_trial* trials, int count,
                           double* knobs);
WEFT_API void weft_set_own_search(weft_tuner* tuner, weft_search search);

/* A metric that you measure and pass to weft_record. These are built in: "time" (seconds; metric 0),
 * "throughput" (calls a second), "cpu_time" (seconds), "memory" (bytes) and "energy" (joules).
 * A goal may name them as they are; adding one puts it in the report. */
WEFT_API int weft_add_metric(weft_tuner* tuner, const char* name);

/* Starts a named state, to which the terms and constraints that follow belong. The first one is active.
 * With no call of this there is one state, and with no terms a state's goal is least time. */
WEFT_API void weft_add_state(weft_tuner* tuner, const char* name);
enum { WEFT_MINIMIZE = 0, WEFT_MAXIMIZE = 1, WEFT_LINEAR = 0, WEFT_GEOMETRIC = 2 };
/* For example WEFT_MAXIMIZE | WEFT_GEOMETRIC. */
WEFT_API void weft_set_rank(weft_tuner* tuner, int how);
/* `field` names a metric or a knob. A linear rank sums coefficient * field; a geometric one multiplies
 * powers. */
WEFT_API void weft_add_term(weft_tuner* tuner, const char* field, double coefficient);
/* `comparison` is "<", "<=", ">" or ">=", tested `confidence` standard deviations from the mean. The smaller
 * priority wins where not all can be met. `goal` is the name for weft_set_goal; if null, it is `field`. */
WEFT_API void weft_add_constraint(weft_tuner* tuner, const char* goal, const char* field,
                                  const char* comparison, double value, double confidence, int priority);
/* Operating points measured elsewhere: a report, or what `weft report --json` made of mARGOt's files. */
WEFT_API void weft_load_points(weft_tuner* tuner, const char* path);
/* What a call of a version took in an earlier experiment; `key` has a value for every key, so add those
 * first. That scenario starts settled on the fastest, and any other starts with the nearest one's. */
WEFT_API void weft_add_measurement(weft_tuner* tuner, const double* key, int version, double seconds);

enum {
  WEFT_BUDGET_SHARE,   /* The share of the run that exploring may lose. Default 0.01. */
  WEFT_BUDGET_SECONDS, /* A cap on what it may lose in one run. Default none. */
  WEFT_MARGIN,         /* By how much a winner must win. Default 0.02. */
  WEFT_WARM_UP,      /* Calls of each candidate that don't count. Default 0: a slow first call is outvoted. */
  WEFT_BACKGROUND,   /* 1: search on a thread of the runtime. */
  WEFT_CHECK,        /* 1: compare each candidate's first result with the original's; see weft_again. */
  WEFT_EVERY_CALLS,  /* Adapt only at every so many passes of the update point, */
  WEFT_EVERY_MS,     /* or so many milliseconds apart, */
  WEFT_ON_TRIGGER,   /* or (1) only after weft_trigger. */
  WEFT_UPDATE_APART, /* 1: the update point is weft_update, not the site. */
  WEFT_MEASURE_APART /* 1: measure from weft_start to weft_leave, not the site. */
};
WEFT_API void weft_set_option(weft_tuner* tuner, int option, double value);

/* Replaces this tuner's clock with one that returns seconds. */
WEFT_API void weft_set_clock(weft_tuner* tuner, double (*now)(void));

/* Code made at run time. There is one request for each scenario, knob setting and set of bound values. It
 * stays at one address, with its inputs and knobs, until the process ends. */
typedef struct weft_request {
  const char *tuner, *version;
  const weft_input* inputs; /* All the inputs, arrays copied. Only keys and bound ones are compared later. */
  int input_count;
  const double* knobs;
  int knob_count;
  int hot;             /* 0: the site has not yet earned a compile, so answer only with code already made. */
  void* job;           /* The generator's own; null at first. */
  weft_code code;      /* Set with WEFT_READY. */
  const char* failure; /* Set with WEFT_FAILED: the reason, which is copied. */
  struct weft_site* site;
} weft_request;
enum { WEFT_PENDING, WEFT_READY, WEFT_FAILED };
/* Asked ahead of need, and again every so often while it answers WEFT_PENDING. It runs on a thread that is
 * calling the site, one at a time for each tuner, and should not wait. */
typedef int (*weft_generator)(const void* data, weft_request* request);
WEFT_API void weft_set_generator(weft_tuner* tuner, int version, weft_generator generate, const void* data);
/* The version's code holds this input as a constant, so it runs only for calls that bring the same bits. */
WEFT_API void weft_bind(weft_tuner* tuner, int version, int input);
/* How many sets of bound values get code in one scenario; default 16. With 1, a new set replaces the old. */
WEFT_API void weft_keep_versions(weft_tuner* tuner, int version, int count);

/* ---- Running ---- */

typedef struct weft_site {
  const char* name;
  void (*describe)(weft_tuner* tuner);
  const char* instance;
  weft_tuner* tuner_;
} weft_site;
#define WEFT_SITE(name, describe) {name, describe, WEFT_NULL, WEFT_NULL}
/* For a site in a template: with __PRETTY_FUNCTION__ as `instance`, it is named like "sum [T = float]". */
#define WEFT_INSTANCE(name, instance, describe) {name, describe, instance, WEFT_NULL}

/* What to run. It never changes and is never freed. */
typedef struct weft_choice {
  int version;
  int as_written;               /* 1 where nothing is tuned, so the program's own variables are left alone. */
  weft_code code;               /* Generated code, for a version that has a generator. */
  const weft_integer* integers; /* Each knob's value as an integer, */
  const double* reals;          /* and as a real. */
  weft_word bound_;
  const weft_input* inputs_;
  const struct weft_choice* next_;
} weft_choice;

/* One thread's leave to run a choice in one scenario, until `calls_` reaches `limit_`. */
typedef struct weft_lane {
  weft_word calls_, limit_;
  const weft_choice* choice_;
  const weft_input* key_;
} weft_lane;

/* A thread's recent scenarios. Each site needs a `static WEFT_THREAD weft_slot`. */
typedef struct weft_slot {
  weft_word mix_;
  weft_lane* lanes_[32];
} weft_slot;

typedef struct weft_call {
  const weft_choice* choice;
  weft_lane* lane_;
  weft_word ticket_;
} weft_call;

WEFT_API weft_call weft_enter_slowly(weft_site* site, weft_slot* slot, const weft_input* inputs, int keys,
                                     int count);
WEFT_API void weft_leave_(weft_word ticket);
WEFT_API const weft_choice* weft_again_(weft_word ticket);
WEFT_API int weft_checked_(weft_word ticket);
WEFT_API void weft_check_(weft_word ticket, void* region, weft_size bytes);
WEFT_API void weft_record_(weft_word ticket, int metric, double value);
WEFT_API void weft_guard_failed_(weft_lane* lane, weft_word ticket);

WEFT_INLINE int weft_same_(weft_input given, const weft_input* known) {
  return given.bits == known->bits &&
         (!given.data || __builtin_memcmp(given.data, known->data, WEFT_CAST_(weft_size, given.bits)) == 0);
}

/* An array's address stands for its contents here: a poor guess only costs a slower look-up. */
WEFT_INLINE weft_lane** weft_home_(weft_slot* slot, const weft_input* inputs, int keys) {
  weft_word hash = 0;
  int at;
  for (at = 0; at < keys; ++at) hash = hash * 1000003 + inputs[at].bits + WEFT_ADDRESS_(inputs[at].data);
  return &slot->lanes_[hash * slot->mix_ >> 59];
}

/* The first choice in the chain whose bound values are this call's. */
WEFT_INLINE const weft_choice* weft_match_(const weft_choice* choice, const weft_input* inputs, int keys,
                                           int count) {
  for (; keys < count && choice; choice = choice->next_) {
    int at = keys;
    while (at < count && (!(choice->bound_ >> at & 1) || weft_same_(inputs[at], choice->inputs_ + at))) ++at;
    if (at == count) break;
  }
  return choice;
}

/* Fills in `call` if the lane lets this call run with no more ado. */
WEFT_INLINE int weft_pass_(weft_lane* lane, const weft_input* inputs, int keys, int count, weft_call* call) {
  weft_word calls = __atomic_load_n(&lane->calls_, __ATOMIC_RELAXED);
  weft_word differs = 0;
  int at;
  if (WEFT_RARELY_(calls >= __atomic_load_n(&lane->limit_, __ATOMIC_RELAXED))) return 0;
  for (at = 0; at < keys; ++at) differs |= inputs[at].bits ^ lane->key_[at].bits;
  if (WEFT_RARELY_(differs != 0)) return 0;
  for (at = 0; at < keys; ++at)
    if (inputs[at].data && WEFT_RARELY_(!weft_same_(inputs[at], lane->key_ + at))) return 0;
  call->choice = weft_match_(__atomic_load_n(&lane->choice_, __ATOMIC_ACQUIRE), inputs, keys, count);
  if (keys < count && WEFT_RARELY_(!call->choice)) return 0;
  __atomic_store_n(&lane->calls_, calls + 1, __ATOMIC_RELAXED);
  call->lane_ = lane;
  call->ticket_ = 0;
  return 1;
}

/* The quick part of weft_enter. If it returns 1, `call` is filled in and needs no weft_leave, so the version
 * can be a tail call. If it returns 0, go on with weft_enter_slowly. */
WEFT_INLINE int weft_try(weft_slot* slot, const weft_input* inputs, int keys, int count, weft_call* call) {
  weft_lane* lane = *weft_home_(slot, inputs, keys);
  return WEFT_RARELY_(!lane) ? 0 : weft_pass_(lane, inputs, keys, count, call);
}

/* Chooses for one call. `inputs` holds `count` values, of which the first `keys` are the keys. */
WEFT_INLINE weft_call weft_enter(weft_site* site, weft_slot* slot, const weft_input* inputs, int keys,
                                 int count) {
  weft_call call;
  if (weft_try(slot, inputs, keys, count, &call)) return call;
  return weft_enter_slowly(site, slot, inputs, keys, count);
}

/* Ends the call, on the thread that began it. A call left by longjmp or an exception is simply no sample. */
WEFT_INLINE void weft_leave(weft_call call) {
  if (WEFT_RARELY_(call.ticket_ != 0)) weft_leave_(call.ticket_);
}

/* Ends a call that gave no result, in place of weft_leave. It is no sample. */
WEFT_API void weft_abandon(weft_call call);

/* Whether this call is measured, so that a metric is worth computing. */
WEFT_INLINE int weft_measured(weft_call call) { return WEFT_RARELY_(call.ticket_ != 0) != 0; }

/* Stops the clock, so that computing a metric isn't counted. weft_leave must still follow. */
WEFT_INLINE void weft_stop(weft_call call) {
  if (weft_measured(call)) weft_record_(call.ticket_, -1, 0);
}

/* Gives a metric's value for this call, before weft_leave. Metric 0 replaces the measured time. */
WEFT_INLINE void weft_record(weft_call call, int metric, double value) {
  if (weft_measured(call)) weft_record_(call.ticket_, metric, value);
}

/* Says that the choice didn't apply and the original ran instead: the call is counted, and is no sample. */
WEFT_INLINE void weft_guard_failed(weft_call call) { weft_guard_failed_(call.lane_, call.ticket_); }
/* The same from inside a version, where the call isn't at hand. With a null site, it is the innermost one. */
WEFT_API void weft_guard_failed_at(weft_site* site);

/* In a measured call: it is no sample, and that counts against nothing. */
WEFT_API void weft_discard(weft_call call);
/* In a measured call: drops the choice for good, with a reason for the report. It is copied. */
WEFT_API void weft_drop(weft_call call, const char* reason);
/* In a measured call: charges the budget for work that is no part of the choice's time, such as a compile. */
WEFT_API void weft_charge(weft_call call, double seconds);

/* With WEFT_CHECK, name what the site writes, and end with weft_again instead of weft_leave:
 *
 *   if (weft_checked(call)) { weft_check(call, out, bytes); weft_check(call, &result, sizeof result); }
 *   do result = run(call.choice); while (weft_again(&call));
 *
 * A checked call runs the candidate and then, with the regions restored, the original. */
WEFT_INLINE int weft_checked(weft_call call) { return weft_measured(call) && weft_checked_(call.ticket_); }

WEFT_INLINE void weft_check(weft_call call, void* region, weft_size bytes) {
  if (weft_measured(call)) weft_check_(call.ticket_, region, bytes);
}

WEFT_INLINE int weft_again(weft_call* call) {
  const weft_choice* original = weft_measured(*call) ? weft_again_(call->ticket_) : WEFT_NULL;
  if (original) call->choice = original;
  return original != WEFT_NULL;
}

/* Points apart from the site. The site still calls weft_enter and weft_leave, and on every thread gets the
 * choice of the last update. */

/* With WEFT_ON_TRIGGER: adapt at the next update point. */
WEFT_API void weft_trigger(weft_site* site);
/* With WEFT_UPDATE_APART: a new choice may take effect here. Returns it, for knobs that are the program's own
 * variables: for these inputs or, if they are null, for the scenario that the site saw last. */
WEFT_API const weft_choice* weft_update(weft_site* site, const weft_input* inputs);
/* With WEFT_MEASURE_APART: starts a measurement, which weft_leave ends. Without WEFT_UPDATE_APART it is the
 * update point too. */
WEFT_API weft_call weft_start(weft_site* site);

/* These return 0 if there is no such state or goal. */
WEFT_API int weft_set_state(weft_site* site, const char* state);
WEFT_API int weft_set_goal(weft_site* site, const char* goal, double value);

/* Describes the site and reads its knowledge now, which its first call would otherwise do. */
WEFT_API void weft_prepare(weft_site* site);
/* Whether the site has been called and all its scenarios are settled. */
WEFT_API int weft_settled(weft_site* site);
/* Saves the knowledge and writes the report now, as happens at exit. */
WEFT_API void weft_flush(void);

#endif
