/* Takes a few microseconds, and has no loop that could be a hot spot. */
#define DAWDLE_4(step) step step step step
static inline void dawdle(void) {
  volatile unsigned spin = 1;
  DAWDLE_4(DAWDLE_4(DAWDLE_4(DAWDLE_4(spin = spin / 1u * 3u + 1u;))))
}
