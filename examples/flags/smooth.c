/* Smooths a signal again and again, and prints a checksum. */
#include <stdio.h>
#include <stdlib.h>

enum { LENGTH = 4096 };

static float signal[LENGTH], smoothed[LENGTH];

static void smooth(float* restrict out, const float* restrict in, int n) {
  for (int i = 2; i < n - 2; ++i)
    out[i] = 0.1f * (in[i - 2] + in[i + 2]) + 0.2f * (in[i - 1] + in[i + 1]) + 0.4f * in[i];
}

int main(int argc, char** argv) {
  int rounds = argc > 1 ? atoi(argv[1]) : 20000;
  int n = argc > 2 ? atoi(argv[2]) : LENGTH;
  if (n < 0 || n > LENGTH) return 2;
  for (int i = 0; i < n; ++i) signal[i] = (float)(1 + i * 37 % 101);
  for (int round = 0; round < rounds; ++round) {
    smooth(smoothed, signal, n);
    smooth(signal, smoothed, n);
  }
  double sum = 0;
  for (int i = 0; i < n; ++i) sum += signal[i];
  printf("%.17g\n", sum);
  return 0;
}
