/* What woven code uses to tune OpenCL kernels and to offload loops. docs/opencl.md is the manual.
 * It needs none of OpenCL's headers, and libweft looks for OpenCL's library only when a program gets here. */
#ifndef WEFT_OPENCL_H
#define WEFT_OPENCL_H

#include <weft/tune.h>

/* ---- Tuning a kernel ---- */

/* What a knob sets. */
enum {
  WEFT_CL_GROUP,   /* The work-group size in the dimension `index`. With no values, every power of two. */
  WEFT_CL_ITEMS,   /* Each work-item does the work of so many, a whole range apart, */
  WEFT_CL_WIDTH,   /* and of so many neighbours, as a vector. */
  WEFT_CL_UNROLL,  /* Of the innermost loops. */
  WEFT_CL_LOCAL,   /* 1: the parameter `subject` is read from a copy in local memory. */
  WEFT_CL_DEFINE,  /* The macro `subject`. */
  WEFT_CL_OPTIONS, /* Build options. */
  WEFT_CL_DEVICE,  /* Its values are found at run time. */
  WEFT_CL_SOURCE,  /* Picks among the texts of the version `index`. */
  WEFT_CL_FREE     /* Nothing: the geometry reads it. */
};

typedef struct weft_cl_knob {
  const char* name;
  int role, index;
  const char* subject;
  const char* const* values;
  int count, initial, is_named;
} weft_cl_knob;

/* The source with `text` in place of `length` bytes. A null text could not be made. */
typedef struct weft_cl_edit {
  weft_size offset, length;
  const char* text;
} weft_cl_edit;

/* Has an edit of `source` for each setting of its knobs, of which the last changes fastest. */
typedef struct weft_cl_version {
  const char *name, *source;
  const weft_cl_edit* edits;
} weft_cl_version;

typedef struct weft_cl_tuner {
  weft_site site; /* Named as the kernel is. */
  weft_slot* (*slot)(void);
  const weft_cl_knob* knobs;
  const weft_cl_version* versions;
  const char* const* keys; /* Integer parameters, by name, that are part of the scenario. */
  int knob_count, version_count, key_count;
  /* Null, or whether a setting may run. `size` is the host's global size. */
  int (*allows)(const double* knobs, const weft_size* size);
  /* Null, or changes the host's sizes for a setting. */
  void (*geometry)(const double* knobs, const weft_size* size, weft_size* global, weft_size* group);
} weft_cl_tuner;

/* For the site's `describe`. */
WEFT_API void weft_cl_describe(weft_tuner* tuner, const weft_cl_tuner* kernel);
WEFT_API void weft_cl_add_tuner(weft_cl_tuner* kernel);
WEFT_API void weft_cl_remove_tuner(weft_cl_tuner* kernel);
/* A program whose source holds `original` gets `woven` in its place. Both are copied. */
WEFT_API void weft_cl_add_source(const char* original, const char* woven);

/* The calls of OpenCL that weft must see. A program defines them itself with WEFT_CL_HOOKS, so that calls
 * from its libraries and from OpenCL's C++ bindings come here too. */
#define WEFT_CL_CALLS_(X)                                                                                 \
  X(int, clSetKernelArg, (void* k, unsigned at, weft_size size, const void* value), (k, at, size, value)) \
  X(int, clSetKernelArgSVMPointer, (void* k, unsigned at, const void* value), (k, at, value))             \
  X(int, clRetainKernel, (void* k), (k))                                                                  \
  X(int, clReleaseKernel, (void* k), (k))                                                                 \
  X(void*, clCreateUserEvent, (void* context, int* status), (context, status))                            \
  X(int, clSetUserEventStatus, (void* event, int status), (event, status))                                \
  X(void*, clCreateProgramWithSource,                                                                     \
    (void* context, unsigned count, const char** texts, const weft_size* lengths, int* status),           \
    (context, count, texts, lengths, status))                                                             \
  X(int, clEnqueueNDRangeKernel,                                                                          \
    (void* queue, void* k, unsigned dimensions, const weft_size* offset, const weft_size* global,         \
     const weft_size* group, unsigned count, void* const* waits, void** event),                           \
    (queue, k, dimensions, offset, global, group, count, waits, event))
#define WEFT_CL_DECLARE_(result, name, parameters, arguments) WEFT_API result weft_##name parameters;
WEFT_CL_CALLS_(WEFT_CL_DECLARE_)
#define WEFT_CL_HOOK_(result, name, parameters, arguments)                              \
  WEFT_API result weft_hook_##name parameters __asm__(#name) __attribute__((__weak__)); \
  result weft_hook_##name parameters { return weft_##name arguments; }
#define WEFT_CL_HOOKS WEFT_CL_CALLS_(WEFT_CL_HOOK_)

/* ---- Offloading a loop nest ---- */

/* Memory that the nest touches, from `begin` up to `end`. */
typedef struct weft_cl_area {
  weft_word begin, end;
  weft_word origin; /* Where subscripts count from; 0 for a scalar, which the kernel doesn't get. */
  int element_size, is_real, is_written;
} weft_cl_area;

typedef struct weft_cl_nest {
  /* Its kernel takes a buffer and an offset in bytes for each array, then a buffer that holds the values. */
  const char* source;
  int uses_double, uses_float, divides_floats;
} weft_cl_nest;

/* Runs the nest on a device, with `counts` items in each dimension, and returns 1; or changes nothing and
 * returns 0. */
WEFT_API int weft_cl_offload(const weft_cl_nest* nest, const weft_integer* counts, int dimensions,
                             const weft_cl_area* areas, int area_count, const weft_word* values,
                             int value_count);

#endif
