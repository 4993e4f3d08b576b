/* Follows a chain of indices. Each step waits for the one before, so nothing can be gained. */
#include "phase.h"

unsigned chase(const unsigned* next, int steps) {
  unsigned at = 0, hash = 0;
  for (int step = 0; step < steps; step++) {
    at = next[at];
    hash = hash * 31 + at;
  }
  return hash;
}

int main(void) {
  static unsigned next[4096];
  for (unsigned at = 0; at < 4096; at++) next[at] = (at * 40505 + at_run_time(1)) % 4096;
  unsigned hash = 0;
  for (Phase p = phase("chase", &hash, sizeof hash); phase_next(&p);) hash = chase(next, at_run_time(500000));
}
