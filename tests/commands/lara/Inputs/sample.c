int limit = 3;

int twice(int x) { return 2 * x; }

void fill(int *a, int n) {
  for (int i = 0; i < n; i++)
    for (int j = 0; j < n; j++) {
      int k = 0;
      while (k < limit) a[i * n + j] += twice(k++);
    }
}

int main(void) {
  int a[4] = {0};
  if (twice(1) > 0) fill(a, 2);
  return a[0] - 6;
}
