/* Linked into a program, prints its peak resident memory in kilobytes as it exits. */
#include <stdio.h>

/* getrusage would count the process that forked this one. */
__attribute__((destructor)) static void print_peak(void) {
  FILE* status = fopen("/proc/self/status", "r");
  char line[256];
  long kilobytes;
  if (!status) return;
  while (fgets(line, sizeof line, status))
    if (sscanf(line, "VmHWM: %ld", &kilobytes) == 1) printf("%ld\n", kilobytes);
  fclose(status);
}
