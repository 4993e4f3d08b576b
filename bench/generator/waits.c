/* Times the calls of a function that takes next to no time itself. Prints milliseconds. */
#include <stdio.h>
#include <stdlib.h>
#include <string.h>
#include <time.h>
#include <unistd.h>

static int is_generated;
static volatile double sink;

static double polynomial(const double* terms, int count, double x) {
  double value = 0;
  for (int i = 0; i < count; i++) value = value * x + terms[i];
  is_generated = __builtin_constant_p(count);
  return value;
}

static double milliseconds(void) {
  struct timespec now;
  clock_gettime(CLOCK_MONOTONIC, &now);
  return 1e3 * (double)now.tv_sec + 1e-6 * (double)now.tv_nsec;
}

static double timed_call(int count) {
  static const double terms[] = {3, 1, 4, 1, 5, 9, 2, 6, 5, 3};
  volatile int hidden = count;
  double start = milliseconds();
  sink = polynomial(terms, hidden, sink);
  return milliseconds() - start;
}

int main(int count, char** words) {
  if (count > 2) {
    timed_call(4);
    usleep(atoi(words[2]));
    timed_call(4);
    puts("exiting");
  } else if (strcmp(words[1], "first") == 0) {
    double start = milliseconds();
    while (!is_generated) timed_call(4);
    printf("%f\n", milliseconds() - start);
  } else {
    double longest = 0;
    for (int terms = 2; terms < 10; terms++)
      for (is_generated = 0; !is_generated; usleep(100)) {
        double took = timed_call(terms);
        if (took > longest) longest = took;
      }
    printf("%f\n", longest);
  }
}
