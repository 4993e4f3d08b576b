/* Prints how many nanoseconds a call of `tuned` takes more than one of its twin, on the slowest of N threads.
 */
#include <pthread.h>
#include <stdio.h>
#include <stdlib.h>
#include <time.h>

enum { CALLS = 1000000, ROUNDS = 100, MOST_THREADS = 16 };

unsigned direct(unsigned value, int shift) { return value >> shift; }
unsigned tuned(unsigned value, int shift) { return value >> shift; }
__attribute__((noinline)) unsigned twin(unsigned value, int shift) { return value >> shift; }
unsigned by_division(unsigned value, int shift) { return value / (1u << shift); }

static double now(void) {
  struct timespec t;
  clock_gettime(CLOCK_MONOTONIC, &t);
  return 1e9 * (double)t.tv_sec + (double)t.tv_nsec;
}

static double per_call(unsigned (*function)(unsigned, int)) {
  unsigned (*volatile hidden)(unsigned, int) = function;
  unsigned (*call)(unsigned, int) = hidden;
  double start = now();
  for (unsigned i = 0; i < CALLS; i++) call(i, 3);
  return (now() - start) / CALLS;
}

static void* compare(void* extra) {
  double least_direct = 1e9, least_tuned = 1e9;
  for (int round = 0; round < ROUNDS; round++) {
    double a = per_call(direct), b = per_call(tuned);
    if (a < least_direct) least_direct = a;
    if (b < least_tuned) least_tuned = b;
  }
  *(double*)extra = least_tuned - least_direct;
  return NULL;
}

int main(int argc, char** argv) {
  int count = argc > 1 ? atoi(argv[1]) : 1;
  pthread_t threads[MOST_THREADS];
  double extra[MOST_THREADS], most = -1e9;
  if (count < 1 || count > MOST_THREADS) return 2;
  for (int i = 0; i < count; i++) pthread_create(&threads[i], NULL, compare, &extra[i]);
  for (int i = 0; i < count; i++) {
    pthread_join(threads[i], NULL);
    if (extra[i] > most) most = extra[i];
  }
  printf("%f\n", most);
}
