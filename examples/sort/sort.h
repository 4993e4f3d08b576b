/* Three ways to sort items by a small whole key. The including file defines Item and KEY(item). */
#include <stdlib.h>

enum { KEYS = 1 << 16 };

/* What a program would fix in its source, or read from a configuration file. */
static int sort_threads = 2;

static void swap(Item* a, Item* b) {
  Item held = *a;
  *a = *b;
  *b = held;
}

void quicksort(Item* items, long count) {
  while (count > 16) {
    unsigned pivot = KEY(items[count / 2]);
    long i = 0, j = count - 1;
    while (i <= j) {
      while (KEY(items[i]) < pivot) i++;
      while (KEY(items[j]) > pivot) j--;
      if (i <= j) swap(&items[i++], &items[j--]);
    }
    quicksort(items, j + 1);
    items += i;
    count -= i;
  }
  for (long i = 1; i < count; i++)
    for (long j = i; j > 0 && KEY(items[j]) < KEY(items[j - 1]); j--) swap(&items[j], &items[j - 1]);
}

/* Each of `parts` threads counts, and then places, its own stretch of the items. */
static void count_and_place(Item* items, long count, int parts) {
  Item* copy = malloc(count * sizeof *copy);
  unsigned(*places)[KEYS] = calloc(parts, sizeof *places);
  if (!copy || !places) abort();
#pragma omp parallel for num_threads(parts) if (parts > 1)
  for (int part = 0; part < parts; part++)
    for (long i = count * part / parts; i < count * (part + 1) / parts; i++) {
      copy[i] = items[i];
      places[part][KEY(items[i])]++;
    }
  unsigned next = 0;
  for (int key = 0; key < KEYS; key++)
    for (int part = 0; part < parts; part++) {
      unsigned here = places[part][key];
      places[part][key] = next;
      next += here;
    }
#pragma omp parallel for num_threads(parts) if (parts > 1)
  for (int part = 0; part < parts; part++)
    for (long i = count * part / parts; i < count * (part + 1) / parts; i++)
      items[places[part][KEY(copy[i])]++] = copy[i];
  free(places);
  free(copy);
}

void counting_sort(Item* items, long count) { count_and_place(items, count, 1); }

void parallel_counting_sort(Item* items, long count) { count_and_place(items, count, sort_threads); }

void sort(Item* items, long count) { quicksort(items, count); }
