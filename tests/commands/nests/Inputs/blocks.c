#include "harness.h"

KERNEL(product_of_rows) {
  // do: l[0].registerTile({rows: 2, vectors: 2, depth: 4, width: 8})
  for (int i = 0; i < n; i++)
    for (int j = 0; j < m; j++)
      for (int k = 0; k < n; k++) A[i][j] += B[i][k] * C[k][j];
  return 0;
}

KERNEL(scaled_triangle_on_threads) {
  // do: l[0].registerTile({rows: 3, vectors: 1, depth: 5, width: 4})[1].parallelize()
  const double scale = m / 3.0;
  for (int i = 0; i < n; i++) {
    for (int j = 0; j <= i; j++) z[i * n + j] *= scale;
    for (int k = 0; k < m; k++)
      for (int j = 0; j <= i; j++) z[i * n + j] += x[j * m + k] * scale * y[i * m + k] + y[j * m + k] * x[i * m + k];
  }
  return 0;
}

KERNEL(tensor_in_a_scalar) {
  // do: l[0].registerTile({rows: 2, vectors: 1, inPlace: true})
  for (int i = 0; i < n; i++)
    for (int j = 0; j < m; j++) {
      double sum = 0;
      for (int p = 0; p < 2; p++)
        for (int k = 0; k < n; k++) sum += x[(p * n + k) * n + i] * y[(k * 2 + p) * m + j];
      z[i * m + j] = sum / 3;
    }
  return 0;
}

KERNEL(factorization) {
  // do: l[0].registerTile({rows: 3, vectors: 1})
  for (int i = 0; i < n; i++) {
    for (int j = 0; j < i; j++) {
      for (int k = 0; k < j; k++) grid[i][j] = grid[i][j] * 3 - grid[i][k] * grid[k][j];
      grid[i][j] /= grid[j][j] | 1;
    }
    for (int j = i; j < n; j++)
      for (int k = 0; k < i; k++) grid[i][j] = grid[i][j] * 3 - grid[i][k] * grid[k][j];
  }
  return 0;
}

KERNEL(best_of_two_parts) {
  // do: l[0].registerTile({rows: 2, vectors: 1})
  for (int i = n - 1; i >= 0; i--)
    for (int j = i + 1; j < n; j++)
      for (int k = i + 1; k < j; k++) grid[i][j] = MIN(grid[i][j], grid[i][k] + grid[k + 1][j]);
  return 0;
}

KERNEL(substitution) {
  // do: l[0].registerTile({rows: 4})
  for (int i = 0; i < n; i++) {
    z[i] = y[i];
    for (int j = 0; j < i; j++) z[i] -= x[i * n + j] * z[j];
    z[i] /= 1000;
  }
  return 0;
}

KERNEL(clamped_window) {
  // do: l[0].vectorize(2)
  for (int i = 0; i < n; i++) {
    int first = MAX(i - 2, 0), last = MIN(i + 2, n - 1), at = MAX(0, 2 - i);
    z[i] = 0;
    for (int k = first; k <= last; k++) z[i] += x[k] * y[at++];
  }
  return 0;
}

KERNEL(bytes_and_quotients) {
  // do: l[0].vectorize(1)
  const signed char *in = (const signed char *)b;
  unsigned char *out = (unsigned char *)a;
  for (int i = n; i > 0; i--) {
    int sum = i, most = -200;
    for (int k = 0; k < m; k++) {
      int step = in[i + k] - in[2 * i];
      sum += step > 0 ? step * 7 : abs(step) >> 1;
      if (step > most) most = step;
    }
    out[i] = (unsigned char)(sum / (m + 3) - most * 3 / (i + 1) + (sum > 100 && !(most & 1)));
  }
  return 0;
}

KERNEL(recurrence_in_each_row) {
  // do: l[0].vectorize(2)
  for (int i = 0; i < n; i++) {
    double last = 0;
    for (int j = m - 1; j >= 0; j--) {
      z[i * m + j] = sqrt(fabs(x[i * m + j] - last)) + (float)y[j];
      last = z[i * m + j];
    }
  }
  return 0;
}

KERNEL(jammed_and_vectorized) {
  // do: l[0].unrollAndJam(2); l[1].vectorize(1)
  for (int i = 0; i < n; i++)
    for (int j = 0; j < m; j++) {
      u sum = 1;
      for (int k = 0; k < 3; k++) sum = sum * 3 + B[i][j + k] + C[i][MAX(j - k, 0)];
      A[i][j] = sum;
    }
  return 0;
}

KERNEL(lanes_that_wait) {
  // do: l[0].vectorize(1)
  for (int i = 1; i < n; i++) {
    a[i] = a[i] * 3 + b[i - 1];
    b[i] = a[i + 1] + c[i];
  }
  return 0;
}

KERNEL(stencil_in_time) {
  // do: l[0].schedule({tile: [2, 4]})
  for (int t = 0; t < m; t++) {
    for (int i = 1; i < n - 1; i++)
      for (int j = 1; j < n - 1; j++) other[i][j] = grid[i - 1][j] + grid[i][j + 1] * 3 + grid[i + 1][j - 1];
    for (int i = 1; i < n - 1; i++)
      for (int j = 1; j < n - 1; j++) grid[i][j] = other[i][j] / 2;
  }
  return 0;
}

KERNEL(sweep_in_place) {
  // do: l[0].wavefront(3)
  for (int i = 1; i < n - 1; i++)
    for (int j = 1; j < m - 1; j++) z[i * m + j] = (z[(i - 1) * m + j + 1] + z[i * m + j - 1] + z[(i + 1) * m + j]) / 3;
  return 0;
}

KERNEL(shortest_paths) {
  // do: l[2].splitAtDependences(); l[0].markIndependent()
  for (int k = 0; k < n; k++)
    for (int i = 0; i < n; i++)
      for (int j = 0; j < n; j++) A[i][j] = A[i][j] * 3 + A[i][k] + A[k][j];
  return 0;
}
