/* Spends about 50%, 30% and 15% of each thread's time in three concepts, and 5% in none. Other load stretches
 * those times, so it prints what its own clock saw. */
#include <pthread.h>
#include <stdio.h>
#include <stdlib.h>
#include <time.h>

typedef struct {
  double solve, parse, write, other;
} Seconds;

static double now(void) {
  struct timespec time;
  clock_gettime(CLOCK_MONOTONIC, &time);
  return time.tv_sec + time.tv_nsec * 1e-9;
}

static double spend(double seconds) {
  const double start = now();
  double spent = 0;
  while (spent < seconds) spent = now() - start;
  return spent;
}

static void* rounds(void* result) {
  Seconds* spent = result;
  for (int round = 0; round < 2000; round++) {
    spent->other += spend(50e-6);
    // @concept_begin Solve
    spent->solve += spend(500e-6);
    // @concept_begin Parse
    spent->parse += spend(300e-6);
    // @concept_end Parse
    // @concept_end Solve
    // @concept_begin Write
    spent->write += spend(150e-6);
    // @concept_end Write
  }
  return NULL;
}

int main(int count, char** words) {
  const int threads = count > 1 && atoi(words[1]) == 2 ? 2 : 1;
  pthread_t started[2];
  Seconds spent[2] = {0};
  for (int i = 0; i < threads; i++)
    if (pthread_create(&started[i], NULL, rounds, &spent[i]) != 0) return 1;
  for (int i = 0; i < threads; i++) pthread_join(started[i], NULL);
  printf("{\"Solve\": %f, \"Parse\": %f, \"Write\": %f, \"unmarked\": %f}\n", spent[0].solve + spent[1].solve,
         spent[0].parse + spent[1].parse, spent[0].write + spent[1].write, spent[0].other + spent[1].other);
  return 0;
}
