/* main: sorts random arrays of 10 items, 100 and so on up to the first argument, each size for as many
 * seconds as the second. The including file defines make_item(key). */
#include <stdio.h>
#include <time.h>

static double now(void) {
  struct timespec t;
  clock_gettime(CLOCK_MONOTONIC, &t);
  return (double)t.tv_sec + 1e-9 * (double)t.tv_nsec;
}

/* Returns the seconds that sorting took, or less than zero if it went wrong. */
static double sort_once(Item* items, long count) {
  static unsigned long long random = 1;
  unsigned long long balance = 0;
  for (long i = 0; i < count; i++) {
    random = random * 6364136223846793005u + 1442695040888963407u;
    items[i] = make_item((unsigned)(random >> 33) % KEYS);
    balance += KEY(items[i]);
  }
  double start = now();
  sort(items, count);
  double seconds = now() - start;
  for (long i = 0; i < count; i++) {
    if (i > 0 && KEY(items[i]) < KEY(items[i - 1])) return -1;
    balance -= KEY(items[i]);
  }
  return balance == 0 ? seconds : -1;
}

int main(int argc, char** argv) {
  long most = argc > 1 ? atol(argv[1]) : 10000000;
  double seconds = argc > 2 ? atof(argv[2]) : 1;
  for (long count = 10; count <= most; count *= 10) {
    Item* items = malloc(count * sizeof *items);
    if (!items) abort();
    double start = now(), last = 0, least = 1e9;
    for (int calls = 0; last >= 0 && (calls < 12 || now() - start < seconds); calls++) {
      last = sort_once(items, count);
      if (last < least) least = last;
    }
    free(items);
    if (last < 0) {
      fprintf(stderr, "%ld items came out in the wrong order\n", count);
      return 1;
    }
    printf("%9ld items sorted, at best in %6.1f ns each\n", count, 1e9 * least / (double)count);
    fflush(stdout);
  }
  return 0;
}
