/* A site whose calls take made-up times on a clock of its own.
 *
 *   simulated CALLS [KEY...]
 *
 * Prints the last choice for each key. "tiled" with block 16 and order "columns" is the fastest. */
#include <stdio.h>
#include <stdlib.h>
#include <weft/tune.h>

#ifndef NAME
#define NAME "solve"
#endif

static double now;
static const char *const versions[] = {"original", "slow", "tiled"};
static const char *const orders[] = {"rows", "columns"};

static double simulated_clock(void) { return now; }

static void describe(weft_tuner *tuner) {
  weft_set_clock(tuner, simulated_clock);
  weft_set_identity(tuner, getenv("IDENTITY") ? getenv("IDENTITY") : "first");
  weft_add_key(tuner, "n", WEFT_INT);
  weft_add_version(tuner, versions[1]);
  weft_add_version(tuner, versions[2]);
  weft_scope_knob(tuner, weft_add_knob(tuner, "block", WEFT_INT, weft_pow2(4, 32), 4), 2);
  weft_scope_knob(tuner, weft_add_named_knob(tuner, "order", orders, 2, 0), 2);
  if (getenv("METRIC")) weft_add_term(tuner, getenv("METRIC"), 1);
}

static const weft_choice *solve(int n) {
  static weft_site site = WEFT_SITE(NAME, describe);
  static WEFT_THREAD weft_slot slot;
  weft_input key = weft_int(n);
  weft_call call = weft_enter(&site, &slot, &key, 1, 1);
  const weft_choice *choice = call.choice;
  double tiled = (choice->integers[0] == 16 ? 1 : 2) * (choice->integers[1] == 1 ? 1 : 2);
  now += 1e-3 * (choice->version == 0 ? 8 : choice->version == 1 ? 800 : tiled);
  weft_leave(call);
  return choice;
}

int main(int count, char **words) {
  int at, call;
  for (at = 2; at < count; ++at) {
    const weft_choice *choice = solve(atoi(words[at]));
    for (call = 1; call < atoi(words[1]); ++call) choice = solve(atoi(words[at]));
    printf("%s: %s %d %s\n", words[at], versions[choice->version], (int)choice->integers[0],
           orders[choice->integers[1]]);
  }
  return 0;
}
