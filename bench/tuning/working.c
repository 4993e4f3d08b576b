/* A site whose versions do real work in given amounts, on the real clock.
 *
 *   working useless|useful|hopeless|drift SECONDS_A_CALL
 */
#include <stdio.h>
#include <stdlib.h>
#include <string.h>
#include <time.h>
#include <weft/tune.h>

static double amounts[4];
static long steps, runs[4];
static int halve_budget;

static double now(void) {
  struct timespec time;
  clock_gettime(CLOCK_MONOTONIC, &time);
  return (double)time.tv_sec + 1e-9 * (double)time.tv_nsec;
}

__attribute__((noinline)) static void work(long count) {
  for (unsigned long state = 1; count > 0; --count) {
    state = state * 6364136223846793005u + 1;
    __asm__ volatile("" : "+r"(state));
  }
}

static void describe(weft_tuner* tuner) {
  if (halve_budget) weft_set_option(tuner, WEFT_BUDGET_SHARE, 0.005);
  const char* names[] = {"", "first", "second", "third"};
  for (int version = 1; version < 4 && amounts[version] > 0; ++version)
    weft_add_version(tuner, names[version]);
}

static int tuned(void) {
  static weft_site site = WEFT_SITE("work", describe);
  static WEFT_THREAD weft_slot slot;
  weft_call call = weft_enter(&site, &slot, NULL, 0, 0);
  work((long)(amounts[call.choice->version] * (double)steps));
  ++runs[call.choice->version];
  weft_leave(call);
  return call.choice->version;
}

static double cpu_seconds(void) { return (double)clock() / CLOCKS_PER_SEC; }

/* Tuned and plain stretches take turns, so that the machine's moods touch both. The tuner's budget would grow
 * during the plain ones, so its share is halved to match. */
static double slowdown(double seconds) {
  long stretch = (long)(0.1 / seconds + 0.5);
  double spent[2] = {0, 0};
  halve_budget = 1;
  for (int turn = 0; turn < 100; ++turn) {
    double began = cpu_seconds();
    for (long call = 0; call < stretch; ++call) turn % 2 ? work(steps) : (void)tuned();
    spent[turn % 2] += cpu_seconds() - began;
  }
  return spent[0] / spent[1] - 1;
}

static void set_amounts(double first, double second, double third) {
  const double all[4] = {1, first, second, third};
  memcpy(amounts, all, sizeof all);
}

int main(int count, char** words) {
  if (count != 3) return 2;
  double seconds = atof(words[2]), least = 1;
  for (int round = 0; round < 20; ++round) {
    double began = now();
    work(200000);
    if (now() - began < least) least = now() - began;
  }
  steps = (long)(200000 * seconds / least);

  if (strcmp(words[1], "useless") == 0) {
    set_amounts(2, 1.05, 1);
    printf("%f\n", slowdown(seconds));
  } else if (strcmp(words[1], "hopeless") == 0) {
    set_amounts(100, 0, 0);
    for (double end = now() + 1; now() < end;) tuned();
    printf("%ld\n", runs[1]);
  } else {
    set_amounts(0.5, 0.7, 0.55);
    int winner = 0, last_seen = 0;
    for (int call = 0; call < 1000; ++call) winner = tuned();
    if (strcmp(words[1], "drift") != 0) return 0;
    amounts[winner] *= 2;
    for (int call = 1; call <= 1000; ++call)
      if (tuned() == winner) last_seen = call;
    printf("%d\n", last_seen);
  }
  return 0;
}
