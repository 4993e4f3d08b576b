/* Times a nest as it is written against its woven twin, in turns. Prints the ratio of their fastest turns. */
#include <stdio.h>
#include <stdlib.h>
#include <string.h>
#include <time.h>

#define KERNEL __attribute__((noinline, aligned(64))) void

#define PRODUCT                 \
  for (int i = 0; i < n; i++)   \
    for (int k = 0; k < n; k++) \
      for (int j = 0; j < n; j++) c[i * n + j] += a[i * n + k] * b[k * n + j];

#define FORCES                                        \
  for (int i = 0; i < n; i++) {                       \
    double force = 0;                                 \
    for (int j = 0; j < i; j++) {                     \
      const double distance = a[i] - a[j];            \
      force += b[j] / (distance * distance + 0.0625); \
    }                                                 \
    c[i] = force;                                     \
  }

typedef void Kernel(double* c, const double* a, const double* b, int n);
KERNEL product(double* c, const double* a, const double* b, int n){PRODUCT} KERNEL
    product_woven(double* c, const double* a, const double* b, int n){PRODUCT} KERNEL
    forces(double* c, const double* a, const double* b, int n){FORCES} KERNEL
    forces_woven(double* c, const double* a, const double* b, int n) {
  FORCES
}

static double now(void) {
  struct timespec time;
  clock_gettime(CLOCK_MONOTONIC, &time);
  return (double)time.tv_sec + 1e-9 * (double)time.tv_nsec;
}

int main(int argc, char** argv) {
  enum { MOST = 1 << 16 };
  static double a[MOST], b[MOST], c[2][MOST];
  if (argc != 4) return fprintf(stderr, "usage: nests product|forces SIZE CALLS\n"), 2;
  const int isProduct = !strcmp(argv[1], "product"), n = atoi(argv[2]), calls = atoi(argv[3]);
  Kernel* volatile kernels[] = {isProduct ? product : forces, isProduct ? product_woven : forces_woven};
  for (int at = 0; at < MOST; at++) a[at] = at % 97 / 8.0, b[at] = at % 13 / 4.0;
  double fastest[] = {1e9, 1e9};
  for (const double start = now(); now() - start < 1;)
    for (int which = 0; which < 2; which++) {
      memset(c[0], 0, sizeof c[0]);
      const double began = now();
      for (int call = 0; call < calls; call++) kernels[which](c[0], a, b, n);
      const double took = now() - began;
      if (took < fastest[which]) fastest[which] = took;
      if (which == 0) memcpy(c[1], c[0], sizeof c[0]);
      if (memcmp(c[0], c[1], sizeof c[0]) != 0) return fprintf(stderr, "the results differ\n"), 1;
    }
  printf("%f\n", fastest[0] / fastest[1]);
  return 0;
}
