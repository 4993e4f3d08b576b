/* weft's concept tracer: says which of the program's own intents each moment belongs to.
 *
 *   WEFT_MARK(parsing, WEFT_CONCEPT, "Parse", __FILE__, __LINE__, 0, __LINE__);
 *
 *   void parse(void) {
 *     WEFT_SCOPE(scope, weft_end) = weft_begin(&parsing);
 *     ...
 *   }
 *
 * Link with -lweft. Marks are off unless `weft profile` runs the program; docs/profiling.md is the manual.
 * No function here waits, allocates, or changes errno or the floating-point state.
 * This file is C89 and C++98 for GCC and Clang, and includes nothing. Names that end in _ are private. */
#ifndef WEFT_TRACE_H
#define WEFT_TRACE_H

/* The inline functions aren't static, since C forbids an inline function of the program to call those. */
#ifdef __cplusplus
#define WEFT_TRACE_API_ extern "C" __attribute__((__visibility__("default"), __nothrow__))
#define WEFT_TRACE_INLINE_ inline __attribute__((__always_inline__))
#define WEFT_TRACE_CAST_(type, value) static_cast<type>(value)
#else
#define WEFT_TRACE_API_ extern __attribute__((__visibility__("default"), __nothrow__))
#define WEFT_TRACE_INLINE_ extern __inline__ __attribute__((__always_inline__, __gnu_inline__))
#define WEFT_TRACE_CAST_(type, value) ((type)(value))
#endif

enum weft_mark_kind {
  WEFT_CONCEPT,
  /* Concepts that nobody chose. One that proves too small to time is switched off. */
  WEFT_FUNCTION,
  WEFT_LOOP,
  /* Places where a value is counted. */
  WEFT_SIGNED_VALUE,
  WEFT_UNSIGNED_VALUE,
  WEFT_REAL_VALUE,
  WEFT_TRIP_COUNT
};

/* One stretch of source. All those of one name are one concept. */
typedef struct weft_mark {
  const char* on_;
  unsigned id_;
  int kind;
  const char* name;
  const char* file;
  unsigned line, column, end_line;
} weft_mark;

/* Defines a mark, at file scope. Several sources may define the same one, as a header's. */
#define WEFT_MARK(variable, kind, name, file, line, column, end_line)            \
  extern weft_mark variable __attribute__((__weak__, __visibility__("hidden"))); \
  weft_mark variable = {"on", 0, kind, name, file, line, column, end_line}

/* An open stretch, or 0. */
typedef int weft_scope;
/* Declares one that `end`, weft_end or a function that calls it, closes wherever its block is left. */
#define WEFT_SCOPE(variable, end) weft_scope variable __attribute__((__cleanup__(end), __unused__))

__extension__ typedef __UINT64_TYPE__ weft_bits;

WEFT_TRACE_API_ weft_scope weft_begin_(weft_mark* mark);
WEFT_TRACE_API_ void weft_end_(weft_scope scope);
WEFT_TRACE_API_ void weft_count_value_(weft_mark* mark, weft_bits bits);

/* Switches a concept off or on, for every thread and process. Stretches that are open run to their end. */
WEFT_TRACE_API_ void weft_switch_concept(const char* name, int on);

/* For setjmp: take the depth before it, and unwind to that after it returns. */
WEFT_TRACE_API_ int weft_concept_depth(void);
WEFT_TRACE_API_ void weft_unwind_concepts(int depth);

#define WEFT_IS_ON_(mark) \
  __builtin_expect(__atomic_load_n(__atomic_load_n(&(mark)->on_, __ATOMIC_RELAXED), __ATOMIC_RELAXED), 0)

WEFT_TRACE_INLINE_ weft_scope weft_begin(weft_mark* weft_mark_) {
  return WEFT_IS_ON_(weft_mark_) ? weft_begin_(weft_mark_) : -1;
}

/* Also ends whatever was begun inside it. Ending twice does no harm. */
WEFT_TRACE_INLINE_ void weft_end(weft_scope* weft_scope_) {
  if (*weft_scope_ > 0) weft_end_(*weft_scope_);
  *weft_scope_ = 0;
}

WEFT_TRACE_INLINE_ void weft_count_bits_(weft_mark* weft_mark_, weft_bits weft_bits_) {
  if (WEFT_IS_ON_(weft_mark_)) weft_count_value_(weft_mark_, weft_bits_);
}

WEFT_TRACE_INLINE_ void weft_count_real_(weft_mark* weft_mark_, double weft_real_) {
  weft_bits weft_bits_;
  __builtin_memcpy(&weft_bits_, &weft_real_, sizeof weft_bits_);
  weft_count_bits_(weft_mark_, weft_bits_);
}

#define WEFT_COUNT_INTEGER(mark, value) weft_count_bits_(mark, WEFT_TRACE_CAST_(weft_bits, value))
#define WEFT_COUNT_REAL(mark, value) weft_count_real_(mark, WEFT_TRACE_CAST_(double, value))

/* Declares a counter for a loop's body to increment. Its value is counted wherever its block is left. */
#define WEFT_TRIPS(variable, mark) \
  __extension__ weft_trips variable __attribute__((__cleanup__(weft_count_trips_))) = {mark, 0}

typedef struct weft_trips {
  weft_mark* mark_;
  weft_bits count;
} weft_trips;

WEFT_TRACE_INLINE_ void weft_count_trips_(weft_trips* weft_trips_) {
  weft_count_bits_(weft_trips_->mark_, weft_trips_->count);
}

#endif
