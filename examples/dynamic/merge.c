/* Sorts arrays of growing size. */
#include <stdio.h>
#include <string.h>

enum { MOST = 5000 };

static int cutoff = 8;

static void merge(int* items, int* spare, int count) {
  int half = count / 2, left = 0, right = half;
  for (int at = 0; at < count; at++)
    spare[at] =
        right == count || (left < half && items[left] <= items[right]) ? items[left++] : items[right++];
  memcpy(items, spare, count * sizeof *items);
}

static void sort(int* items, int* spare, int count) {
  if (count > cutoff) {
    sort(items, spare, count / 2);
    sort(items + count / 2, spare, count - count / 2);
    merge(items, spare, count);
    return;
  }
  for (int next = 1; next < count; next++) {
    int item = items[next], at = next;
    for (; at > 0 && items[at - 1] > item; at--) items[at] = items[at - 1];
    items[at] = item;
  }
}

int main(void) {
  static int items[MOST], spare[MOST];
  for (int count = 50; count <= MOST; count *= 10) {
    for (int at = 0; at < count; at++) items[at] = at * 7919 % count;
    sort(items, spare, count);
    printf("%d items, with the median %d\n", count, items[count / 2]);
  }
  return 0;
}
