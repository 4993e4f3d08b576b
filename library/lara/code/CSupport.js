// What Logger, Timer and Energy put at the start of a C or C++ file. It is valid in every standard from C89 on.
//
// It includes no header, since that would fix the feature macros before the user's own are defined, could clash
// with the user's names, and under -std=c99 wouldn't declare clock_gettime. The C library is reached through
// assembler names instead. Definitions are weak, so a program has one of each and needs no library of weft's.
// All keep errno.

/** @typedef {{guard: string, code: string}} Support */

/** Two pieces in one file may come in any order, so each brings these along. */
const common = `#ifndef WEFT_SUPPORT
#define WEFT_SUPPORT
__extension__ typedef long long weft_long_long;
typedef const char *weft_text;
extern int *weft_errno(void) __asm__("__errno_location");
extern void *weft_fopen(weft_text, weft_text) __asm__("fopen");
extern int weft_dprintf(int, weft_text, ...) __asm__("dprintf");
#endif`;

/** @param {string} guard @param {string} code @returns {Support} */
export function support(guard, code) {
  return { guard, code: `${common}\n${code.trim()}` };
}

export const printSupport = support(
  "WEFT_SUPPORT_PRINT",
  String.raw`
extern int weft_vprintf(weft_text, __builtin_va_list) __asm__("vprintf");
void weft_print(weft_text format, ...);
__attribute__((weak)) void weft_print(weft_text format, ...) {
  const int saved = *weft_errno();
  __builtin_va_list values;
  __builtin_va_start(values, format);
  weft_vprintf(format, values);
  __builtin_va_end(values);
  *weft_errno() = saved;
}`,
);

/** A log is two words: its stream, and whether opening it was tried. Each line is flushed, for a crash or a fork. */
export const fileSupport = support(
  "WEFT_SUPPORT_FILE",
  String.raw`
extern int weft_vfprintf(void *, weft_text, __builtin_va_list) __asm__("vfprintf");
extern int weft_fflush(void *) __asm__("fflush");
void weft_print_to(void **stream, weft_text path, weft_text format, ...);
__attribute__((weak)) void weft_print_to(void **stream, weft_text path, weft_text format, ...) {
  static char opening;
  const int saved = *weft_errno();
  __builtin_va_list values;
  if (!__atomic_load_n(&stream[1], __ATOMIC_ACQUIRE)) {
    while (__atomic_test_and_set(&opening, __ATOMIC_ACQUIRE)) continue;
    if (!stream[1] && !(stream[0] = weft_fopen(path, "we"))) weft_dprintf(2, "weft: can't write '%s': %m\n", path);
    __atomic_store_n(&stream[1], stream, __ATOMIC_RELEASE);
    __atomic_clear(&opening, __ATOMIC_RELEASE);
  }
  if (stream[0]) {
    __builtin_va_start(values, format);
    weft_vfprintf(stream[0], format, values);
    __builtin_va_end(values);
    weft_fflush(stream[0]);
  }
  *weft_errno() = saved;
}`,
);

/** @param {string} name @returns {Support} */
export function logSupport(name) {
  return { guard: `WEFT_SUPPORT_${name}_`, code: `extern void *${name}[2];\n__attribute__((weak)) void *${name}[2];` };
}

/** Clock 1 is CLOCK_MONOTONIC, and the symbol clock_gettime fills two longs on every Linux. */
export const clockSupport = support(
  "WEFT_SUPPORT_CLOCK",
  String.raw`
extern int weft_clock_gettime(int, long *) __asm__("clock_gettime");
double weft_seconds(void);
__attribute__((weak)) double weft_seconds(void) {
  long now[2];
  weft_clock_gettime(1, now);
  return now[0] + now[1] * 1e-9;
}`,
);

/** Sums the zones named "package-N": their subzones, and "psys", count the same energy again. */
export const energySupport = support(
  "WEFT_SUPPORT_ENERGY",
  String.raw`
#define WEFT_PACKAGES 16
extern char *weft_getenv(weft_text) __asm__("getenv");
extern int weft_snprintf(char *, __SIZE_TYPE__, weft_text, ...) __asm__("snprintf");
extern int weft_fscanf(void *, weft_text, ...) __asm__("fscanf");
extern int weft_fclose(void *) __asm__("fclose");
double weft_rapl(int zone, weft_text name, weft_text format);
void weft_energy_start(double *start);
double weft_joules_since(const double *start);
__attribute__((weak)) double weft_rapl(int zone, weft_text name, weft_text format) {
  static char has_warned;
  weft_text root = weft_getenv("WEFT_POWERCAP");
  char path[4096];
  double value = -1;
  void *file;
  weft_snprintf(path, sizeof path, "%s/intel-rapl:%d/%s", root ? root : "/sys/class/powercap", zone, name);
  file = weft_fopen(path, "re");
  if (file) {
    weft_fscanf(file, format, &value);
    weft_fclose(file);
  } else if ((zone == 0 || name[0] != 'n') && !__atomic_test_and_set(&has_warned, __ATOMIC_RELAXED)) {
    weft_dprintf(2, "weft: can't measure energy: %s: %m\n", path);
    weft_dprintf(2, "help: it takes a processor with RAPL, and read access to that file, which is root's by default\n");
  }
  return value;
}
__attribute__((weak)) void weft_energy_start(double *start) {
  const int saved = *weft_errno();
  int zone;
  for (zone = 0; zone < WEFT_PACKAGES; ++zone) start[zone] = weft_rapl(zone, "name", "package-%lf");
  for (zone = 0; zone < WEFT_PACKAGES; ++zone)
    if (start[zone] >= 0) start[zone] = weft_rapl(zone, "energy_uj", "%lf");
  *weft_errno() = saved;
}
__attribute__((weak)) double weft_joules_since(const double *start) {
  const int saved = *weft_errno();
  double sum = 0;
  int zone, zones = 0;
  for (zone = 0; zone < WEFT_PACKAGES; ++zone) {
    const double now = start[zone] >= 0 ? weft_rapl(zone, "energy_uj", "%lf") : -1;
    if (now < 0) continue;
    sum += now - start[zone] + (now < start[zone] ? weft_rapl(zone, "max_energy_range_uj", "%lf") : 0);
    ++zones;
  }
  *weft_errno() = saved;
  return zones > 0 ? sum / 1e6 : __builtin_nan("");
}`,
);
