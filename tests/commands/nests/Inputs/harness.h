/* Runs every KERNEL on many sizes, with its arrays apart and overlapping, and prints a checksum for each. */
#include <assert.h>
#include <limits.h>
#include <math.h>
#include <stdio.h>
#include <stdlib.h>
#include <string.h>

typedef unsigned u;
typedef struct {
  int width, height;
  u *data;
} Image;
#define AT(image, row, column) (image)->data[(row) * (image)->width + (column)]
#define MIN(a, b) ((a) < (b) ? (a) : (b))
#define MAX(a, b) ((a) > (b) ? (a) : (b))

enum { CELLS = 1536, ROWS = 24 };
static u cells[3][CELLS], grid[ROWS][ROWS], other[ROWS][ROWS];
static double reals[3][CELLS];
/* Rows of a, b and c, and images of them. They are null where a kernel's loops are empty. */
static u **A, **B, **C;
static Image *P, *Q;
static double *x, *y, *z;
/* The strategy makes each transformed nest count its runs here. */
static long planned;

typedef u (*Kernel)(u *a, u *b, u *c, int n, int m);
static struct {
  const char *name;
  Kernel run;
} kernels[256];
static int kernel_count;

#define KERNEL(kernel)                                          \
  static u kernel(u *a, u *b, u *c, int n, int m);              \
  __attribute__((constructor)) static void add_##kernel(void) { \
    kernels[kernel_count].name = #kernel;                       \
    kernels[kernel_count++].run = kernel;                       \
  }                                                             \
  static u kernel(u *a, u *b, u *c, int n, int m)

static u mixed(u sum, const void *data, size_t bytes) {
  for (size_t at = 0; at < bytes; at += sizeof sum) {
    u word;
    memcpy(&word, (const char *)data + at, sizeof word);
    sum = (sum ^ word) * 16777619u + (sum >> 13);
  }
  return sum;
}

static u run_once(Kernel run, int n, int m, int aliasing) {
  static u *rows[3][ROWS];
  for (u at = 0; at < CELLS; at++)
    for (u k = 0; k < 3; k++) reals[k][at] = (cells[k][at] = (at * 2654435761u + k * 40503u) >> 9) % 1000 / 7.0;
  memcpy(grid, cells[1], sizeof grid);
  memcpy(other, cells[2], sizeof other);
  u *a = cells[0] + 200, *b = aliasing == 1 ? a : aliasing == 2 ? a + 1 : cells[1] + 200;
  u *c = aliasing == 3 ? a - 2 : cells[2] + 200;
  x = reals[0] + 200, y = reals[1] + 200;
  z = aliasing == 1 ? x : aliasing == 2 ? y + 1 : reals[2] + 200;
  for (int row = 0; row < ROWS; row++) {
    rows[0][row] = a + (aliasing == 4 && row == 2 ? 0 : row) * ROWS;
    rows[1][row] = b + row * 7 % ROWS * (ROWS + 1);
    rows[2][row] = c + (ROWS - row) * (aliasing == 4 ? 2 : ROWS);
  }
  Image first = {aliasing == 4 ? m - 1 : m, n, a}, second = {m + 1, n, b};
  const int is_empty = n <= 0;
  A = is_empty ? NULL : rows[0], B = is_empty ? NULL : rows[1], C = is_empty ? NULL : rows[2];
  P = is_empty ? NULL : &first, Q = is_empty ? NULL : &second;
  u sum = run(a, b, c, n, m);
  P = Q = NULL;
  sum = mixed(mixed(sum, grid, sizeof grid), other, sizeof other);
  for (int k = 0; k < 3; k++) sum = mixed(mixed(sum, cells[k], sizeof cells[k]), reals[k], sizeof reals[k]);
  return sum;
}

int main(void) {
  static const int sizes[][2] = {{0, 0}, {-2, 5}, {5, 0}, {1, 1}, {2, 3}, {4, 4}, {9, 5}, {6, 13}, {17, 17}};
  for (int at = 0; at < kernel_count; at++) {
    u sum = 0;
    planned = 0;
    for (size_t size = 0; size < sizeof sizes / sizeof *sizes; size++)
      for (int aliasing = 0; aliasing < 5; aliasing++)
        sum = sum * 31 + run_once(kernels[at].run, sizes[size][0], sizes[size][1], aliasing);
    printf("%s %u\n", kernels[at].name, sum);
    if (planned == 0) fprintf(stderr, "%s ran only as written\n", kernels[at].name);
  }
  return 0;
}
