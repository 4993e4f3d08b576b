/* Takes a few microseconds, and has no loop that could be a hot spot. */
static __inline__ void dawdle(void) { __asm__ volatile(".rept 50000\nnop\n.endr"); }
