/* 100 runs of six versions of about 1 ms under 25% noise of the given kind, on a simulated clock. Prints how
 * many picked within 5% of the best, how many started over, and the most calls that one took to move on. */
#include <math.h>
#include <stdio.h>
#include <stdlib.h>
#include <string.h>
#include <weft/tune.h>

enum { VERSIONS = 6, RUNS = 100 };

static const char* kind;
static double now, seconds[VERSIONS];

static double simulated_clock(void) { return now; }

static double noise(void) {
  double normal = sqrt(-2 * log(1 - drand48())) * cos(2 * M_PI * drand48());
  if (strcmp(kind, "uniform") == 0) return 0.75 + drand48() / 2;
  if (strcmp(kind, "spikes") == 0) return 1 + 0.03 * normal + (drand48() < 0.1 ? 0.83 : 0);
  return fmax(1 + 0.25 * normal, 0.05);
}

static void describe(weft_tuner* tuner) {
  weft_set_clock(tuner, simulated_clock);
  for (char name[] = "1"; name[0] < '0' + VERSIONS; ++name[0]) weft_add_version(tuner, name);
}

static int call(weft_site* site, weft_slot* slot) {
  weft_call call = weft_enter(site, slot, NULL, 0, 0);
  now += seconds[call.choice->version] * noise();
  weft_leave(call);
  return call.choice->version;
}

int main(int count, char** words) {
  static weft_site sites[RUNS];
  static weft_slot slots[RUNS];
  const double times[VERSIONS] = {1.00e-3, 1.03e-3, 1.06e-3, 1.10e-3, 1.20e-3, 1.50e-3};
  int good = 0, restarted = 0, slowest_move = 0;
  if (count != 2) return 2;
  kind = words[1];
  for (int run = 0; run < RUNS; ++run) {
    weft_site* site = &sites[run];
    weft_slot* slot = &slots[run];
    *site = (weft_site)WEFT_SITE("noisy", describe);
    for (int version = 0; version < VERSIONS; ++version) seconds[version] = times[(version + run) % VERSIONS];
    do call(site, slot);
    while (!weft_settled(site));
    int winner = call(site, slot), started_over = 0;
    good += seconds[winner] <= 1.05e-3;
    for (int calls = 0; calls < 20000; ++calls) {
      winner = call(site, slot);
      started_over |= !weft_settled(site);
    }
    restarted += started_over;

    /* It has moved once the old winner is no longer run at all. */
    seconds[winner] *= 2;
    int last_seen = 0;
    for (int calls = 1; calls <= 2000; ++calls)
      if (call(site, slot) == winner) last_seen = calls;
    if (last_seen > slowest_move) slowest_move = last_seen;
  }
  printf("%d %d %d\n", good, restarted, slowest_move);
  return 0;
}
