/* Contracts two tensors of rank four over two of their indices. */
#include "phase.h"

void contract(const double* x, const double* y, double* z, int n, int m) {
  for (int a = 0; a < n; a++)
    for (int b = 0; b < n; b++)
      for (int i = 0; i < m; i++)
        for (int j = 0; j < m; j++) {
          double sum = 0;
          for (int c = 0; c < n; c++)
            for (int k = 0; k < m; k++)
              sum += x[((a * m + i) * n + c) * m + k] * y[((c * n + b) * m + k) * m + j];
          z[((a * n + b) * m + i) * m + j] = sum;
        }
}

int main(void) {
  int n = at_run_time(14), m = at_run_time(26);
  size_t count = (size_t)n * n * m * m;
  double *x = malloc(count * sizeof *x), *y = malloc(count * sizeof *y), *z = malloc(count * sizeof *z);
  for (size_t at = 0; at < count; at++) {
    x[at] = (double)noise(1000) / 3;
    y[at] = (double)noise(1000) / 7;
  }
  for (Phase p = phase("tensor", z, count * sizeof *z); phase_next(&p);) contract(x, y, z, n, m);
  free(x);
  free(y);
  free(z);
}
