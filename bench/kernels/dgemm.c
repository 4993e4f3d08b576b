/* Textbook matrix multiplication on flat arrays. With -DBLAS, the library does it. */
#include "phase.h"

#ifdef BLAS
#include <cblas.h>

void multiply(const double* a, const double* b, double* c, int n) {
  cblas_dgemm(CblasRowMajor, CblasNoTrans, CblasNoTrans, n, n, n, 1, a, n, b, n, 0, c, n);
}
#else
void multiply(const double* a, const double* b, double* c, int n) {
  for (int i = 0; i < n; i++)
    for (int j = 0; j < n; j++) {
      double sum = 0;
      for (int k = 0; k < n; k++) sum += a[i * n + k] * b[k * n + j];
      c[i * n + j] = sum;
    }
}
#endif

static double* matrix(int n) {
  double* cells = malloc((size_t)n * n * sizeof *cells);
  for (int i = 0; i < n * n; i++) cells[i] = (double)noise(1000) / 777;
  return cells;
}

int main(void) {
  int n = at_run_time(1000);
  double *a = matrix(n), *b = matrix(n), *c = matrix(n);
  for (Phase p = phase("n=1000", c, (size_t)n * n * sizeof *c); phase_next(&p);) multiply(a, b, c, n);
  free(a);
  free(b);
  free(c);
}
