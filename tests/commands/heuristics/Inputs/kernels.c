#include <stdio.h>
#include <stdlib.h>
#include <string.h>

#define KERNEL(name) void name(int n, int m, const double* a, const double* b, double* c)

void product(int n, int m, const double* a, const double* b, double* c) {
  // facts: {trips: [800, 800, 800]}
  for (int i = 0; i < n; i++)
    for (int j = 0; j < n; j++) {
      double sum = 0;
      for (int k = 0; k < m; k++) sum += a[i * m + k] * b[k * n + j];
      c[i * n + j] = sum;
    }
}

void filter(int n, int m, const double* a, const double* b, double* c) {
  // facts: {trips: [50000, 5], scalars: {m: 5, n: 50000}, arrays: ["b[m]"], canSpecialize: true}
  for (int i = 0; i < n; i++) {
    double sum = 0;
    for (int k = 0; k < m; k++) sum += b[k] * a[i + k];
    c[i] = sum;
  }
}

void clamped(int n, int m, const double* a, const double* b, double* c) {
  // facts: {trips: [50000, 11]}
  for (int i = 0; i < n; i++) {
    c[i] = 0;
    for (int k = -m; k <= m; k++)
      if (i + k >= 0 && i + k < n) c[i] += a[i + k] * b[k + m];
  }
}

static double column_sum(const double* cells, int rows, int columns, int column) {
  double sum = 0;
  for (int row = 0; row < rows; row++) sum += cells[row * columns + column];
  return sum;
}

void means(int n, int m, const double* a, const double* b, double* c) {
  // facts: {trips: [900], seconds: 0.005}
  for (int j = 0; j < m; j++) c[j] = column_sum(a, n, m, j) / n + b[j];
}

void twice(int n, int m, const double* a, const double* b, double* c) {
  // facts: {trips: [2000, 2000, 2000, 2000], acrossNests: true}
  for (int i = 0; i < n; i++)
    for (int j = 0; j < m; j++) c[i] += a[i * m + j] * b[j];
  for (int j = 0; j < m; j++)
    for (int i = 0; i < n; i++) c[n + j] += a[i * m + j] * b[i];
}

void steps(int n, int m, const double* a, const double* b, double* c) {
  // facts: {trips: [100, 1000, 1000]}
  for (int t = 0; t < 3; t++)
    for (int i = 1; i < n - 1; i++)
      for (int j = 1; j < m - 1; j++)
        c[i * m + j] = (c[(i - 1) * m + j] + c[i * m + j - 1] + c[i * m + j + 1] + c[(i + 1) * m + j]) / 4;
}

void paths(int n, int m, const double* a, const double* b, double* c) {
  // facts: {trips: [500, 500, 500]}
  for (int k = 0; k < n; k++)
    for (int i = 0; i < n; i++)
      for (int j = 0; j < n; j++)
        c[i * n + j] = c[i * n + j] < c[i * n + k] + c[k * n + j] ? c[i * n + j] : c[i * n + k] + c[k * n + j];
}

void shared(int n, int m, const double* a, const double* b, double* c) {
  // facts: {trips: [3000, 3000], threads: true}
  for (int i = 0; i < n; i++)
    for (int j = 0; j < m; j++) c[i * m + j] = a[i * m + j] / b[j];
}

void chase(int n, int m, const double* a, const double* b, double* c) {
  // facts: {trips: [1e6]}
  for (int at = 0; at < n; at += 1 + (a[at] > b[at])) c[0] += a[at];
}

void unused(int n, int m, const double* a, const double* b, double* c) {
  // facts: {trips: [0, 0]}
  for (int j = 0; j < m; j++)
    for (int i = 0; i < n; i++) c[j] += a[i * m + j];
}

enum { CELLS = 80 * 80 };

static void compare(KERNEL((*original)), KERNEL((*candidate)), const char* name) {
  static double inputs[2][CELLS], results[2][CELLS];
  static const int sizes[][2] = {{0, 0}, {1, 1}, {3, 9}, {71, 5}, {37, 70}};
  int same = 1;
  for (int size = 0; size < 5; size++) {
    for (int at = 0; at < CELLS; at++) {
      for (int input = 0; input < 2; input++) inputs[input][at] = (rand() % 999 + 1) / 7.0;
      results[0][at] = results[1][at] = rand() % 999 / 3.0;
    }
    original(sizes[size][0], sizes[size][1], inputs[0], inputs[1], results[0]);
    candidate(sizes[size][0], sizes[size][1], inputs[0], inputs[1], results[1]);
    same &= memcmp(results[0], results[1], sizeof results[0]) == 0;
  }
  printf("%s: %s\n", name, same ? "same" : "DIFFERS");
}

int main(void) { return 0; }
