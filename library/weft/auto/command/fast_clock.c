/* Linked into a plain build by `weft auto`, this makes the program's clocks run fast. What it then prints
 * differently is a timing, even one so coarse that two plain runs agree on it. */
#include <sys/resource.h>
#include <sys/syscall.h>
#include <sys/time.h>
#include <time.h>
#include <unistd.h>

static const double pace = 7.3;
/* So that a seed or a date from the calendar changes too. */
static const time_t lead = 400L * 86400 + 3723;

static struct timespec origins[16];

int clock_gettime(clockid_t clock, struct timespec* time) {
  struct timespec* origin = &origins[clock & 15];
  if (syscall(SYS_clock_gettime, clock, time) != 0) return -1;
  if (origin->tv_sec == 0 && origin->tv_nsec == 0) *origin = *time;
  const double passed =
      (double)(time->tv_sec - origin->tv_sec) + 1e-9 * (double)(time->tv_nsec - origin->tv_nsec);
  const double now = 1e-9 * (double)origin->tv_nsec + pace * passed;
  time->tv_sec = origin->tv_sec + (time_t)now;
  time->tv_nsec = (long)(1e9 * (now - (double)(time_t)now));
  return 0;
}

int timespec_get(struct timespec* time, int base) {
  return clock_gettime(CLOCK_REALTIME, time) == 0 ? base : 0;
}

int gettimeofday(struct timeval* time, void* zone) {
  struct timespec now;
  (void)zone;
  clock_gettime(CLOCK_REALTIME, &now);
  time->tv_sec = now.tv_sec;
  time->tv_usec = now.tv_nsec / 1000;
  return 0;
}

time_t time(time_t* result) {
  struct timespec now;
  clock_gettime(CLOCK_REALTIME, &now);
  if (result) *result = now.tv_sec + lead;
  return now.tv_sec + lead;
}

clock_t clock(void) {
  struct timespec now;
  syscall(SYS_clock_gettime, CLOCK_PROCESS_CPUTIME_ID, &now);
  return (clock_t)(pace * CLOCKS_PER_SEC * ((double)now.tv_sec + 1e-9 * (double)now.tv_nsec));
}

int getrusage(int who, struct rusage* usage) {
  if (syscall(SYS_getrusage, who, usage) != 0) return -1;
  const double seconds = pace * ((double)usage->ru_utime.tv_sec + 1e-6 * (double)usage->ru_utime.tv_usec);
  usage->ru_utime.tv_sec = (time_t)seconds;
  usage->ru_utime.tv_usec = (long)(1e6 * (seconds - (double)(time_t)seconds));
  return 0;
}
