/* Tables of a pure function's results, which switch themselves on and off. docs/memoization.md is the manual.
 *
 *   double f(double x) {
 *     static const weft_memo_shape shape = {"f", sizeof x, sizeof(double), 1024, 1 << 20, 0};
 *     static weft_memo memo = WEFT_MEMO(&shape);
 *     static WEFT_THREAD weft_memo_lane* lane;
 *     if (weft_memo_wanted(&memo, &lane)) {
 *       WEFT_MEMO_CALL(call, sizeof x);
 *       double result;
 *       weft_memo_add(&(call), &x, sizeof x);
 *       if (weft_memo_find(&(call), lane, &result, 0)) return result;
 *       result = compute(x);
 *       weft_memo_store(&(call), &result);
 *       return result;
 *     }
 *     return compute(x);
 *   }
 *
 * Like tune.h, this file is C89 and C++11. */
#ifndef WEFT_MEMO_H
#define WEFT_MEMO_H

#include "tune.h"

enum {
  WEFT_MEMO_RECURSIVE = 1, /* A hit saves more than a miss is seen to cost, so the hit rate alone decides. */
  WEFT_MEMO_ALWAYS = 2     /* It never switches itself off. */
};

typedef struct weft_memo_shape {
  const char* name;
  weft_size key_bytes, result_bytes;
  weft_word least_entries, most_entries;
  int flags;
} weft_memo_shape;

typedef struct weft_memo {
  const weft_memo_shape* shape;
  void* state_;
} weft_memo;
#define WEFT_MEMO(shape) {shape, WEFT_NULL}

/* One thread's way into one memo. */
typedef struct weft_memo_lane {
  weft_word calls_, resume_at_;
  /* The far half of the thread's stack. */
  weft_word deep_stack_, deep_bytes_;
} weft_memo_lane;

typedef struct weft_memo_call {
  weft_word* key_;
  weft_size room_, used_;
  /* From a miss until its result is stored. */
  weft_memo_lane* open_;
  void* table_;
  weft_word hash_;
  double began_;
  int errno_, raised_;
} weft_memo_call;

WEFT_API weft_memo_lane* weft_memo_lane_(weft_memo* memo);
WEFT_API void weft_memo_close_(weft_memo_call* call);

/* Counts a call, and says whether to look it up. */
WEFT_INLINE int weft_memo_wanted(weft_memo* memo, weft_memo_lane** own) {
  weft_word calls;
  if (WEFT_RARELY_(!*own)) {
    *own = weft_memo_lane_(memo);
    if (!*own) return 0;
  }
  calls = __atomic_load_n(&(*own)->calls_, __ATOMIC_RELAXED);
  __atomic_store_n(&(*own)->calls_, calls + 1, __ATOMIC_RELAXED);
  return calls >= __atomic_load_n(&(*own)->resume_at_, __ATOMIC_RELAXED);
}

/* After weft_memo_wanted: whether WEFT_MODE=off asks for the code as written. */
WEFT_INLINE int weft_memo_as_written(const weft_memo_lane* lane) {
  return lane && __atomic_load_n(&lane->resume_at_, __ATOMIC_RELAXED) + 1 == 0;
}

/* With WEFT_MEMO_RECURSIVE: whether half of the thread's stack is used. */
WEFT_INLINE int weft_memo_is_deep(const weft_memo_lane* lane) {
  return lane &&
         WEFT_RARELY_(WEFT_ADDRESS_(__builtin_frame_address(0)) - lane->deep_stack_ < lane->deep_bytes_);
}

WEFT_INLINE weft_memo_call weft_memo_open_(weft_word* key, weft_size room) {
  weft_memo_call call;
  call.key_ = key;
  call.room_ = room;
  call.used_ = 0;
  call.open_ = WEFT_NULL;
  return call;
}

WEFT_INLINE void weft_memo_leave_(weft_memo_call* call) {
  if (WEFT_RARELY_(call->open_ != WEFT_NULL)) weft_memo_close_(call);
}

/* Declares a call with an empty key. An exception may end it. */
#define WEFT_MEMO_CALL(name, key_bytes)                  \
  weft_word name##_key[((key_bytes) + 7) / 8 + 1] = {0}; \
  __attribute__((__cleanup__(weft_memo_leave_))) weft_memo_call name = weft_memo_open_(name##_key, key_bytes)

/* Keys are compared bit for bit. A call whose key outgrows its room is computed and not stored. */
WEFT_INLINE void weft_memo_add(weft_memo_call* call, const void* value, weft_size bytes) {
  if (bytes <= call->room_ && call->used_ <= call->room_ - bytes) {
    void* key = call->key_;
    __builtin_memcpy(WEFT_CAST_(char*, key) + call->used_, value, bytes);
    call->used_ += bytes;
  } else {
    call->used_ = call->room_ + 1;
  }
}

WEFT_INLINE void weft_memo_add_word_(weft_memo_call* call, weft_word value) {
  weft_memo_add(call, &value, sizeof value);
}

WEFT_INLINE void weft_memo_add_float_(weft_memo_call* call, float value) {
  weft_memo_add(call, &value, sizeof value);
}

/* The x87's 80 bits are followed by padding. */
WEFT_INLINE void weft_memo_add_long_double_(weft_memo_call* call, long double value) {
  weft_memo_add(call, &value, __LDBL_MANT_DIG__ == 64 ? 10 : sizeof value);
}

WEFT_INLINE void weft_memo_add_array_(weft_memo_call* call, weft_input array) {
  weft_memo_add_word_(call, array.bits);
  if (array.data) weft_memo_add(call, array.data, WEFT_CAST_(weft_size, array.bits));
}

#define WEFT_MEMO_INTEGER(call, value) weft_memo_add_word_(&(call), WEFT_CAST_(weft_word, value))
#define WEFT_MEMO_ADDRESS(call, pointer) weft_memo_add_word_(&(call), WEFT_ADDRESS_(pointer))
#define WEFT_MEMO_FLOAT(call, value) weft_memo_add_float_(&(call), value)
#define WEFT_MEMO_DOUBLE(call, value) weft_memo_add_word_(&(call), weft_double(value).bits)
#define WEFT_MEMO_LONG_DOUBLE(call, value) weft_memo_add_long_double_(&(call), value)
#define WEFT_MEMO_BYTES(call, object) weft_memo_add(&(call), &(object), sizeof(object))
#define WEFT_MEMO_ARRAY(call, elements, count) \
  weft_memo_add_array_(&(call), weft_array(elements, WEFT_CAST_(weft_integer, count), sizeof *(elements)))
#define WEFT_MEMO_ENTRIES(count) WEFT_CAST_(weft_word, count)

/* For approximate keys: the nearest multiple of `step`, and the nearest number with so many leading bits. */
WEFT_INLINE double weft_memo_round_step(double value, double step) {
  double steps = step > 0 ? value / step : 1e18;
  if (!__builtin_isless(__builtin_fabs(steps), 4e15)) return value;
  return WEFT_CAST_(double, WEFT_CAST_(weft_integer, steps + (steps < 0 ? -0.5 : 0.5))) * step;
}

WEFT_INLINE double weft_memo_round_bits(double value, int bits) {
  weft_word unit = WEFT_CAST_(weft_word, 1) << (53 - bits);
  if (!__builtin_isless(__builtin_fabs(value), 8e307)) return value;
  return weft_as_double(weft_unsigned((weft_double(value).bits + unit / 2) & ~(unit - 1)));
}

/* Returns 1 with the result, and errno and the floating-point flags as computing it would have left them.
 * `entries` is the size of the table to use, or 0 to leave that to the runtime. */
WEFT_API int weft_memo_find(weft_memo_call* call, weft_memo_lane* lane, void* result, weft_word entries);
/* Follows a weft_memo_find that returned 0. */
WEFT_API void weft_memo_store(weft_memo_call* call, const void* result);

#endif
