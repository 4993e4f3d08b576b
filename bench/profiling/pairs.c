/* What marks cost. Each figure compares marked and plain rounds that alternate, and takes the fastest of
 * each. */
#include <stdio.h>
#include <stdlib.h>
#include <string.h>
#include <time.h>

static double now(void) {
  struct timespec time;
  clock_gettime(CLOCK_MONOTONIC, &time);
  return time.tv_sec * 1e9 + time.tv_nsec;
}

static inline __attribute__((always_inline)) void work(long steps) {
  unsigned long state = 1;
  for (long i = 0; i < steps; i++) {
    state = state * 3 + 1;
    __asm__ volatile("" : "+r"(state));
  }
  __asm__ volatile("");
}

static __attribute__((noinline)) double marked(long pairs, long steps) {
  const double start = now();
  for (long i = 0; i < pairs; i++) {
    /* @concept_begin Step */
    work(steps);
    /* @concept_end Step */
  }
  return (now() - start) / pairs;
}

static __attribute__((noinline)) double plain(long pairs, long steps) {
  const double start = now();
  for (long i = 0; i < pairs; i++) work(steps);
  return (now() - start) / pairs;
}

static void compare(long pairs, long steps) {
  double with = 1e18, without = 1e18;
  for (int round = 0; round < 300; round++) {
    const double first = marked(pairs, steps), second = plain(pairs, steps);
    if (first < with) with = first;
    if (second < without) without = second;
  }
  printf("%f %f\n", with, without);
}

int main(int count, char** words) {
  if (count < 2) return 2;
  if (strcmp(words[1], "pair") == 0) {
    compare(20000, 0);
  } else if (strcmp(words[1], "rate") == 0) {
    double step = 1e18;
    for (int round = 0; round < 50; round++) {
      const double one = plain(10, 10000) / 10000;
      if (one < step) step = one;
    }
    compare(100, (long)(10000 / step));
  } else {
    marked(atol(words[1]), 0);
  }
  return 0;
}
