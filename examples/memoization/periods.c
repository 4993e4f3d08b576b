/* Answers queries for the period of a pendulum. Usage: periods PHASE..., each "repeated" or "fresh". */
#include <math.h>
#include <stdio.h>
#include <string.h>
#include <time.h>

enum { QUERIES = 60000, USUAL_QUERIES = 500, STEPS = 400 };

double gravity = 9.81;

/* The elliptic integral, by the midpoint rule. */
double period(double length, double amplitude) {
  double k = sin(amplitude / 2), sum = 0;
  for (int i = 0; i < STEPS; i++) {
    double s = k * sin((i + 0.5) * M_PI_2 / STEPS);
    sum += 1 / sqrt(1 - s * s);
  }
  return 4 * sqrt(length / gravity) * sum * M_PI_2 / STEPS;
}

static double now(void) {
  struct timespec time;
  clock_gettime(CLOCK_MONOTONIC, &time);
  return time.tv_sec + time.tv_nsec * 1e-9;
}

int main(int count, char** phases) {
  unsigned long long random = 1;
  for (int phase = 1; phase < count; phase++) {
    int repeats = strcmp(phases[phase], "repeated") == 0;
    double total = 0, start = now();
    for (int query = 0; query < QUERIES; query++) {
      random = random * 6364136223846793005ULL + 1442695040888963407ULL;
      double share =
          repeats ? (double)((random >> 33) % USUAL_QUERIES) / USUAL_QUERIES : (random >> 11) * 0x1p-53;
      total += period(1 + share, 3 * share);
    }
    printf("%s: the periods add up to %.17g\n", phases[phase], total);
    fprintf(stderr, "%s: %.6f s\n", phases[phase], now() - start);
  }
  return 0;
}
