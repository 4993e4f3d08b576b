/* Prints the nanoseconds that a settled call costs over a direct one.
 *
 *   settled SCENARIOS THREADS
 *
 * The scenarios come in turn, and their number is a power of two. */
#include <pthread.h>
#include <stdio.h>
#include <stdlib.h>
#include <time.h>
#include <weft/tune.h>

enum { CALLS = 1000000, ROUNDS = 60 };

static int mask;

#define OPAQUE __attribute__((noinline, aligned(64)))

OPAQUE static int direct(int value, int factor) {
  __asm__ volatile("");
  return value * factor;
}

OPAQUE static int other(int value, int factor) {
  for (volatile int delay = 0; delay < 30; ++delay) continue;
  return value * factor;
}

static void describe(weft_tuner* tuner) {
  weft_add_key(tuner, "factor", WEFT_INT);
  weft_add_version(tuner, "other");
}

OPAQUE static int tuned(int value, int factor) {
  static weft_site site = WEFT_SITE("scale", describe);
  static WEFT_THREAD weft_slot slot;
  weft_input key = weft_int(factor);
  weft_call call;
  if (weft_try(&slot, &key, 1, 1, &call))
    return call.choice->version ? other(value, factor) : direct(value, factor);
  call = weft_enter_slowly(&site, &slot, &key, 1, 1);
  int result = call.choice->version ? other(value, factor) : direct(value, factor);
  weft_leave(call);
  return result;
}

OPAQUE static double nanoseconds(int (*function)(int, int)) {
  struct timespec began, ended;
  clock_gettime(CLOCK_THREAD_CPUTIME_ID, &began);
  for (int call = 0; call < CALLS; ++call) function(call & 255, 3 + 2 * (call & mask));
  clock_gettime(CLOCK_THREAD_CPUTIME_ID, &ended);
  return ((double)(ended.tv_sec - began.tv_sec) * 1e9 + (double)(ended.tv_nsec - began.tv_nsec)) / CALLS;
}

static void* measure(void* extra) {
  double least[2] = {1e9, 1e9};
  for (int round = 0; round < ROUNDS; ++round) {
    double time = nanoseconds(round % 2 ? tuned : direct);
    if (time < least[round % 2]) least[round % 2] = time;
  }
  *(double*)extra = least[1] - least[0];
  return NULL;
}

int main(int count, char** words) {
  if (count != 3) return 2;
  mask = atoi(words[1]) - 1;
  int threads = atoi(words[2]) > 1 ? 2 : 1;
  pthread_t ids[2];
  double extra[2] = {0, 0};
  for (int at = 0; at < threads; ++at) pthread_create(&ids[at], NULL, measure, &extra[at]);
  for (int at = 0; at < threads; ++at) pthread_join(ids[at], NULL);
  printf("%f\n", extra[0] > extra[1] ? extra[0] : extra[1]);
  return 0;
}
