/* What woven code needs to have a function specialized at run time. weft writes these uses itself.
 *
 * The weaver compiles each source a second time, to bitcode, with WEFT_BITCODE defined. The macros below then
 * leave marks that tell the generator which values to bind. In the user's build they cost nothing.
 * Like tune.h, this file is C89 and C++11. */
#ifndef WEFT_JIT_H
#define WEFT_JIT_H

#include "tune.h"

/* ---- What the weaver appends to a source file ---- */

/* Something of the program that generated code shares with it. */
typedef struct weft_symbol {
  const char* name;
  const volatile void* address;
} weft_symbol;

/* A function with its callees. A template has one for each instantiation. */
typedef struct weft_bitcode {
  const char* function;
  const char* instance; /* Empty if there is only one. */
  const char* bytes;
  weft_size size;
  const weft_symbol* symbols; /* Ends with a null name. */
  int layouts_agree;          /* Whether the user's compiler lays out the types as Clang did. */
} weft_bitcode;

typedef struct weft_unit {
  const char* generator;       /* The path of weft-jit. */
  const weft_bitcode* bitcode; /* Ends with a null function. */
} weft_unit;

/* Set before the program's own constructors run. */
static const weft_unit* weft_this_unit __attribute__((__unused__));

/* ---- Describing a specialized version, from a site's `describe` ---- */

typedef struct weft_kernel weft_kernel;

WEFT_API weft_kernel* weft_specialize(weft_tuner* tuner, int version, const weft_unit* unit,
                                      const char* function);
/* Each of these two supplies the value for the function's next mark, counted from 0. */
WEFT_API void weft_kernel_input(weft_kernel* kernel, int input);
WEFT_API void weft_kernel_knob(weft_kernel* kernel, int knob);
/* The input that holds WEFT_INSTANTIATION. */
WEFT_API void weft_kernel_instance(weft_kernel* kernel, int input);
/* A setting of the generator, such as "unroll". With several values it becomes a knob of the version. */
WEFT_API void weft_kernel_option(weft_kernel* kernel, const char* name, const char* const* values, int count);

/* ---- Marks, which open the body of the function ---- */

#ifdef WEFT_BITCODE
WEFT_API void weft_mark_function(const char* name);
WEFT_API void weft_mark_scalar(int mark, weft_word bits);
WEFT_API void weft_mark_array(int mark, const void* elements, weft_integer count, weft_size element_size);
WEFT_API void weft_mark_knob(int mark, double value);
WEFT_API int weft_mark_readable(int mark);
WEFT_API const char* weft_mark_instance(const void* type);
#define WEFT_SPECIALIZED(name) weft_mark_function(name);
#define WEFT_CONSTANT(mark, input) weft_mark_scalar(mark, (input).bits);
#define WEFT_CONTENTS(mark, elements, count) weft_mark_array(mark, elements, count, sizeof *(elements));
#define WEFT_CONSTANT_KNOB(mark, value) weft_mark_knob(mark, value);
/* The next mark counts only if this one's value says that no pointer on the way to it is null. */
#define WEFT_IF_READABLE(mark) if (weft_mark_readable(mark))
#else
#define WEFT_SPECIALIZED(name)
#define WEFT_CONSTANT(mark, input)
#define WEFT_CONTENTS(mark, elements, count)
#define WEFT_CONSTANT_KNOB(mark, value)
#define WEFT_IF_READABLE(mark)
#endif

/* ---- At the site ---- */

#define WEFT_ELEMENTS(elements, count) \
  weft_array(elements, WEFT_CAST_(weft_integer, count), sizeof *(elements))

WEFT_INLINE int weft_not_null(const volatile void* pointer) { return pointer != WEFT_NULL; }

/* weft_as(code, &function) is generated code, to be called as that function is. */

#if !defined __cplusplus && defined WEFT_BITCODE
#define weft_as(code, function) (function)
#elif !defined __cplusplus
#define weft_as(code, function) (1 ? (__typeof__(function))(code) : (function))
#else
extern "C++" {
#include <typeinfo>

template <class Function>
WEFT_INLINE Function* weft_as(weft_code code, Function*) {
  return reinterpret_cast<Function*>(code);
}

/* In the Itanium ABI, a method that isn't virtual is its address and an adjustment of zero. */
template <class Method, class Class>
WEFT_INLINE Method Class::* weft_as(weft_code code, Method Class::* method) {
  const weft_code parts[2] = {code, nullptr};
  __builtin_memcpy(&method, parts, sizeof method);
  return method;
}

template <class Class>
Class weft_class_of(const Class&);

/* Names an instantiation of a template alike for GCC and Clang. `tag` is a type declared inside it. */
#ifndef __GXX_RTTI
#define WEFT_INSTANTIATION(tag) ""
#elif defined WEFT_BITCODE
#define WEFT_INSTANTIATION(tag) weft_mark_instance(&typeid(tag*))
#else
#define WEFT_INSTANTIATION(tag) typeid(tag*).name()
#endif

/* For values whose type depends on a template's parameter. */
WEFT_INLINE weft_input weft_scalar(float value) { return weft_float(value); }
WEFT_INLINE weft_input weft_scalar(double value) { return weft_double(value); }
weft_input weft_scalar(long double value) = delete;
template <class T>
WEFT_INLINE weft_input weft_scalar(T value) {
  static_assert(sizeof(T) <= sizeof(weft_integer), "weft can't specialize on a value of this type");
  return weft_int(static_cast<weft_integer>(value));
}

/* The first `count` elements of an array or a container; null if a container has fewer. */
template <class T>
WEFT_INLINE const T* weft_elements(const T* elements, weft_integer) {
  return elements;
}
template <class Container>
WEFT_INLINE auto weft_elements(const Container& container, weft_integer count) -> decltype(container.data()) {
#ifdef WEFT_BITCODE
  (void)count;
#else
  if (count > static_cast<weft_integer>(container.size())) return nullptr;
#endif
  return container.data();
}
}
#endif

#endif
