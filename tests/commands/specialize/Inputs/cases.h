/* CASE prints a result to standard output, which must be the plain program's. On standard error it says
 * whether the last KNOWN that ran saw a constant, as only generated code can. */
#include <stdio.h>

static int known;

#define KNOWN(value)                     \
  __extension__({                        \
    double seen = (double)(value);       \
    known = __builtin_constant_p(seen);  \
  })

#define CASE(name, result)                                           \
  do {                                                               \
    double got;                                                      \
    known = 0;                                                       \
    got = (double)(result);                                          \
    printf("%s = %a\n", name, got);                                  \
    fprintf(stderr, "%s: %s\n", name, known ? "constant" : "varies"); \
  } while (0)

/* A value that the compiler can't know. */
static inline int opaque(int value) {
  volatile int hidden = value;
  return hidden;
}
