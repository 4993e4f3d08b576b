#include "harness.h"

KERNEL(flat_transpose) {
  // do: l[0].interchange(l[1])
  for (int i = 0; i < n; i++)
    for (int j = 0; j < m; j++) a[i * m + j] = b[j * n + i] * 3 + 1;
  return 0;
}

KERNEL(rows_of_pointers) {
  // do: l[1].interchange(l[2]); l[2].tile("m - 2", l[0]); l[1].tile(4, l[0]); l[2].unrollAndJam(3)
  for (int i = 0; i < n; i++)
    for (int j = 0; j < n; j++)
      for (int k = 0; k < m; k++) A[i][j] += B[i][k] * C[k][j];
  return 0;
}

KERNEL(real_sum_expanded) {
  // do: l[1].interchange(l[2])
  for (int i = 0; i < n; i++)
    for (int j = 0; j < m; j++) {
      double sum = 0; /* starts afresh */
      for (int k = 0; k < n; k++) sum += x[i * n + k] * y[k * m + j];
      // The one store.
      z[i * m + j] = sum;
    }
  return 0;
}

KERNEL(real_sum_jammed) {
  // do: l[0].unrollAndJam(2); l[1].unrollAndJam(3)
  int i, j, k;
  double sum;
  for (i = 0; i < n; i++)
    for (j = 0; j < m; j++) {
      sum = 0;
      for (k = 0; k < n; k++) sum += x[i * n + k] * y[k * m + j];
      z[i * m + j] = sum;
    }
  return 0;
}

KERNEL(expanded_under_tiles) {
  // do: l[2].tile(4, l[0]); l[1].tile(3, l[0])
  for (int i = 0; i < n; i++)
    for (int j = 0; j < m; j++) {
      u sum = c[j];
      for (int k = 0; k < n; k++) sum = sum * 3 + b[i * n + k];
      a[i * m + j] = sum;
    }
  return 0;
}

KERNEL(triangle) {
  // do: l[0].interchange(l[1]); l[0].tile(3, l[1]); l[1].tile(2)
  for (int i = 0; i < n; i++)
    for (int j = i; j < m; j++) grid[i][j] = grid[i][j] * 5 + other[j][i];
  return 0;
}

KERNEL(triangle_jammed) {
  // do: l[0].unrollAndJam(4)
  for (int i = 0; i < n; i++)
    for (int j = 0; j <= i; j++) a[i] = a[i] * 3 + grid[i][j];
  return 0;
}

KERNEL(downward) {
  // do: l[0].interchange(l[1]); l[0].tile(4, l[1]); l[1].unrollAndJam(2)
  for (int i = n - 1; i >= 1; i--)
    for (int j = m; j > 0; --j) grid[i - 1][j] = grid[i][j] * 3 + grid[i - 1][j + 1];
  return 0;
}

KERNEL(steps) {
  // do: l[0].interchange(l[1]); l[0].tile(2)
  for (int i = 1; i <= n; i += 3)
    for (int j = m; j > i; j -= 2) grid[i][j] += (u)(i * j);
  return 0;
}

KERNEL(counters_after) {
  // do: l[0].permute(l[2], l[0], l[1])
  int i = -7, j = -8, k = -9;
  for (i = 0; i < n; i++)
    for (j = i; j < m; j++)
      for (k = 2; k < n - j; k++) grid[i][j] ^= other[k][j];
  return (u)(i * 10000 + j * 100 + k);
}

KERNEL(counter_goes_on) {
  // do: l[0].tile(3)
  int i = m;
  for (; i < n; i++) a[i] = b[i - 1] + 1;
  return (u)i;
}

KERNEL(running_index) {
  // do: l[0].interchange(l[1])
  int at = 3;
  for (int i = 0; i < n; i++)
    for (int j = 0; j < m; j++) a[at++] = b[i + j] + 1;
  return (u)at;
}

KERNEL(walking_pointers) {
  // do: l[0].interchange(l[1])
  u *to = a;
  for (int i = 0; i < n; i++) {
    const u *from = b + i * m;
    for (int j = 0; j < m; j++) *to++ = from[j] * 7;
  }
  return (u)(to - a);
}

KERNEL(pointer_counter) {
  // do: l[0].tile(4); l[0].unrollAndJam(2)
  for (u *p = a; p < a + n; p++) *p = *p * 3 + p[1];
  return 0;
}

KERNEL(while_loops) {
  // do: l[0].interchange(l[1])
  int i = 0;
  while (i < n) {
    int j = 0;
    while (j != 5) {
      grid[j][i] += (u)i;
      j++;
    }
    i++;
  }
  return 0;
}

KERNEL(two_counters) {
  // do: l[0].interchange(l[1])
  for (int i = 0, back = n; i < n && i < 12; i++, back--)
    for (int j = 0; 2 * j < m; j++) grid[back][j] = other[i][2 * j];
  return 0;
}

KERNEL(unsigned_counters) {
  // do: l[0].interchange(l[1]); l[1].tile(3)
  const size_t rows = (size_t)MAX(n, 1);
  const unsigned columns = (unsigned)MAX(m, 0);
  for (size_t i = 0; i < rows - 1; i++)
    for (unsigned j = columns; j-- > 0;) a[i * columns + j] += b[j];
  return 0;
}

KERNEL(unsigned_index) {
  // do: l[0].interchange(l[1])
  const unsigned rows = (unsigned)MAX(n, 0), columns = (unsigned)m;
  for (unsigned i = 0; i < rows; i++)
    for (unsigned j = 1; j <= columns; j++) a[i * columns + j - 1] = a[i * columns + j - 1] * 3 + j;
  return 0;
}

KERNEL(narrow_counter_wraps) {
  // do: l[0].tile(4); l[0].interchange(l[1])
  const unsigned char from = (unsigned char)(245 + m), to = (unsigned char)(from + MAX(n, 0));
  for (unsigned char i = from; i != to; i++)
    for (short j = 0; j < 3; j++) a[i * 3 + j] += i;
  return 0;
}

KERNEL(near_the_limits) {
  // do: l[0].tile(7); l[0].unrollAndJam(4); l[1].tile(5)
  const int top = INT_MAX - MAX(n, 0), bottom = INT_MIN + m;
  for (int i = top; i < INT_MAX; i++) a[i - top] += (u)i;
  for (int i = bottom; i > INT_MIN; i--) b[bottom - i] += (u)i;
  return 0;
}

KERNEL(images) {
  // do: l[0].interchange(l[1])
  for (int j = 0; j < n; j++)
    for (int i = 0; i < Q->width - 1; i++) AT(P, j, i) = AT(Q, j, i + 1) * 3 + AT(P, j, i);
  return 0;
}

KERNEL(image_written_sometimes) {
  // do: l[0].interchange(l[1])
  for (int i = 0; i < n; i++)
    for (int j = 0; j < P->width; j++) {
      assert(i < n && j >= 0);
      if (c[i + j] & 4) AT(P, i, j) = AT(P, i, j) * 3 + 1;
    }
  return 0;
}

KERNEL(bound_in_memory) {
  // do: l[0].interchange(l[1])
  b[0] = (u)m;
  const u *limit = b;
  for (int i = 0; i < n; i++)
    for (u j = 0; j < *limit; j++) a[i * 20 + (int)j] = (u)i + 2;
  return 0;
}

KERNEL(neighbours_by_offset) {
  // do: l[0].interchange(l[1])
  for (int i = 1; i < n - 1; i++)
    for (int j = 1; j < m - 1; j++) {
      const int at = i * m + j;
      a[at] = a[at - m] + a[at + m] * 3 + a[at - 1] * 5 + a[at + 1];
    }
  return 0;
}

KERNEL(three_dimensions) {
  // do: l[0].permute(l[2], l[1], l[0])
  for (int i = 0; i < 3; i++)
    for (int j = 0; j < n; j++)
      for (int k = 0; k < m; k++) a[(i * n + j) * m + k] = a[(i * n + j) * m + k] * 3 + (u)(i - k);
  return 0;
}

KERNEL(channels) {
  // do: l[0].interchange(l[1])
  for (int i = 0; i < n; i++)
    for (int j = 0; j < m; j++)
      for (int k = 0; k < 3; k++) a[7 + (i * m + j) * 3 + k] += b[k];
  return 0;
}

KERNEL(distance_at_run_time) {
  // do: l[0].interchange(l[1])
  const int d = n % 3 - 1;
  for (int i = 1; i < n; i++)
    for (int j = 1; j < m; j++) grid[i][j] = grid[i - 1][j + d] * 3 + 1;
  return 0;
}

KERNEL(variable_length_rows) {
  // do: l[0].interchange(l[1])
  u(*rows)[m + 1] = (u(*)[m + 1])a;
  for (int i = 0; i < n; i++)
    for (int j = 0; j < m; j++) rows[i][j] = rows[i][j] * 3 + b[j];
  return 0;
}

typedef struct {
  u first, second;
} Pair;

KERNEL(fields) {
  // do: l[0].interchange(l[1])
  Pair *pairs = (Pair *)a;
  for (int i = 1; i < n; i++)
    for (int j = 0; j < m - 1; j++) pairs[i * m + j].first = pairs[(i - 1) * m + j + 1].second + 1;
  return 0;
}

static int index_of(int row, int column, int width) { return row * width + column; }
static u scaled(const u *values, int at) { return values[at] * 3; }
static void add_to(u *cell, u amount) { *cell += amount; }

KERNEL(callees) {
  // do: l[0].interchange(l[1])
  for (int i = 0; i < n; i++)
    for (int j = 0; j < m; j++) add_to(&a[index_of(i, j, m)], scaled(b, i + j) + (u)sqrt(j));
  return 0;
}

static int gi, gj;

KERNEL(global_counters) {
  // do: l[0].interchange(l[1])
  for (gi = 0; gi < n; gi++)
    for (gj = 0; gj < m; gj++) a[gj * n + gi] += (u)gi;
  return (u)(gi * 100 + gj);
}

KERNEL(skipping) {
  // do: l[0].interchange(l[1]); l[1].unrollAndJam(2)
  for (int i = 0; i < n; i++)
    for (int j = 0; j < m; j++) {
      if (i == j) continue;
      grid[i][j] += 1;
      if (other[i][j] & 2) continue;
      grid[i][j] *= 3;
    }
  return 0;
}

KERNEL(inner_search) {
  // do: l[0].interchange(l[1])
  int k;
  for (int i = 0; i < n; i++)
    for (int j = 0; j < m; j++) {
      for (k = 0; k < 9; k++)
        if (b[i + j + k] % 5 == 0) break;
      a[i * m + j] = (u)k;
    }
  return 0;
}

KERNEL(signed_sum) {
  // do: l[0].interchange(l[1])
  int sum = 0, most = 0;
  for (int i = 0; i < n; i++)
    for (int j = 0; j < 2; j++) {
      sum += j ? -INT_MAX : INT_MAX;
      if ((int)b[i + j] > most) most = (int)b[i + j];
    }
  return (u)(sum + most);
}

KERNEL(last_value) {
  // do: l[0].interchange(l[1])
  u last = 77;
  for (int i = 0; i < n; i++)
    for (int j = 0; j < m - i; j++) {
      last = other[i][j] * 3;
      grid[j][i] = last;
    }
  return last;
}

KERNEL(same_names) {
  // do: l[0].fuse(l[1])
  const u j = 9, t = 4;
  for (int i = 0; i < n; i++) {
    u t = b[i] + j;
    a[i] = t;
  }
  for (int j = 0; j < m; j++) c[j] = a[j] + t;
  return 0;
}

KERNEL(shifted_and_fused) {
  // do: l[1].shift(1); l[0].fuse(l[1])
  for (int i = 0; i < n; i++) a[i] = b[i] * 3;
  for (int i = 0; i < n - 1; i++) c[i] = a[i + 1] - a[i];
  return 0;
}

KERNEL(fused_twice) {
  // do: l[0].fuse(l[2]); l[1].fuse(l[3]); l[0].interchange(l[3])
  for (int i = 0; i < n; i++)
    for (int j = 0; j < m; j++) grid[i][j] += a[j];
  for (int p = 0; p < n; p++)
    for (int q = 0; q < m; q++) other[p][q] = grid[p][q] * 3;
  return 0;
}

KERNEL(distributed_backward) {
  // do: if (l[0].fission().length != 2) throw new Error("two loops")
  for (int i = 1; i < n; i++) {
    u before = b[i - 1];
    a[i] = before * 3;
    b[i] = c[i] + 1;
  }
  return 0;
}

KERNEL(distributed_with_temporary) {
  // do: l[0].fission()
  for (int i = 0; i < n; i++) {
    const u t = b[i] * 3;
    a[i] = t + a[i + 1];
  }
  return 0;
}

KERNEL(wavefront) {
  // do: l[1].skew(l[0]); l[1].tile(4, l[0]); l[0].tile(3); l[1].interchange(l[0])
  for (int i = 1; i < n; i++)
    for (int j = 1; j < m; j++) grid[i][j] = grid[i - 1][j + 1] * 3 + grid[i][j - 1];
  return 0;
}

KERNEL(stencil_in_time) {
  // do: l[2].shift(1); l[1].fuse(l[2]); l[1].skew(l[0], 2); l[1].tile(5, l[0])
  for (int t = 0; t < m; t++) {
    for (int i = 1; i < n - 1; i++) b[i] = a[i - 1] + a[i] * 3 + a[i + 1];
    for (int i = 1; i < n - 1; i++) a[i] = b[i - 1] + b[i] * 5 + b[i + 1];
  }
  return 0;
}

KERNEL(clamped_window) {
  // do: l[0].split("m", "n - m")
  for (int i = 0; i < n; i++) {
    int first = MAX(i - m, 0), last = MIN(i + m, n - 1), at = MAX(0, m - i);
    a[i] = 0;
    for (int k = first; k <= last; k++) a[i] += b[k] * c[at++];
  }
  return 0;
}

#define W 2
KERNEL(split_by_pragma) {
  // do: if (l[1].split({distribute: true}).length != 3) throw new Error("three pieces")
  for (int i = 0; i < n; i++)
#pragma clava data intervals: [{startValue: "0", endValue: "W"}, {startValue: "W", endValue: "m - W"}, {startValue: "m - W", endValue: "m"}]
    for (int j = 0; j < m; j++) {
      if (j < W || j >= m - W) grid[i][j] = 0;
      else grid[i][j] = other[i][j - W] + (j > 0 && b[j] > 9 ? other[i][MIN(j + W, m - 1)] : 1);
    }
  return 0;
}

KERNEL(split_in_disorder) {
  // do: l[0].split("m * m", "n / 2", -4)[1].tile(2)
  for (int i = n; i > -3; i -= 2) printf("%d ", i > m ? i : -i);
  return 0;
}

KERNEL(split_at_diagonal) {
  // do: l[1].split("i", "i + 1")
  for (int i = 0; i < n; i++)
    for (int j = 0; j < m; j++) grid[i][j] = j < i ? grid[j][i] : j == i ? 1 : grid[i][j] + 2;
  return 0;
}

KERNEL(scalars_replaced) {
  // do: l[0].replaceScalars()
  for (int i = 0; i < n; i++)
    for (int j = 0; j < m; j++) a[i] = a[i] * 3 + b[j] * c[i];
  return 0;
}

KERNEL(scalar_expanded) {
  // do: l[0].expandScalar("t")
  u t;
  for (int i = 2; i < n; i++) {
    t = b[i];
    a[i] = t * t;
  }
  return 0;
}

KERNEL(window_reused) {
  // do: l[1].reuse()
  for (int i = 1; i < n; i++)
    for (int j = 2; j < m; j++) a[i * m + j] = b[i * m + j - 2] + b[i * m + j + 1] * 3 + b[(i - 1) * m + j] + b[(i - 1) * m + j - 1];
  return 0;
}

KERNEL(window_in_place) {
  // do: l[0].reuse()
  for (int i = n; i > 0; i--) a[i] = a[i - 1] + a[i] * 3 + a[i + 1] * 5 + b[i];
  return 0;
}

KERNEL(threads) {
  // do: l[0].parallelize({minWork: 0})
  int i, j, count = 0;
  u t = 5, sum = 0;
  for (i = 0; i < n; i++) {
    t = b[i];
    for (j = 0; j < m; j++) a[i * m + j] += t;
    sum += t;
    if (t & 1) count++;
  }
  return sum + t * 3 + (u)(count + i);
}

KERNEL(threads_on_tiles) {
  // do: l[0].tile(4).parallelize({minWork: 0}); l[0].interchange(l[1])
  for (int i = 0; i < n; i++) {
    u sum = 1;
    for (int j = 0; j < m; j++) sum = sum * 3 + B[j][i];
    a[i] = sum;
  }
  return 0;
}

KERNEL(table_by_byte) {
  // do: l[0].interchange(l[1])
  for (int i = 0; i < n; i++)
    for (int j = 0; j < m; j++) a[i * m + j] = b[(unsigned char)c[i + j]];
  return 0;
}

KERNEL(tiles_then_unrolled) {
  // do: l[1].tile(4, l[0]); l[1].unroll(2); l[0].peel(1)
  for (int i = 0; i < n; i++)
    for (int j = 0; j < m; j++) a[i * m + j] += b[j * n + i];
  return 0;
}

#define EACH(i, n) for (int i = 0; i < (n); i++)
KERNEL(loops_in_macros) {
  // do: l[0].interchange(l[1])
  if (n > 1)
    EACH(i, n) EACH(j, m) AT(P, i, j) += (u)j;
  else
    a[0] = 1;
  return 0;
}
