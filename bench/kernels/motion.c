/* Block matching: finds for each block of a frame the nearby block of another that differs least. */
#include <limits.h>

#include "phase.h"

void match(const uint8_t* frame, const uint8_t* before, int* moves, int w, int h, int block, int range) {
  for (int top = range; top + block + range <= h; top += block)
    for (int left = range; left + block + range <= w; left += block) {
      int best = INT_MAX;
      for (int dy = -range; dy <= range; dy++)
        for (int dx = -range; dx <= range; dx++) {
          int sum = 0;
          for (int y = top; y < top + block; y++)
            for (int x = left; x < left + block; x++)
              sum += abs(frame[y * w + x] - before[(y + dy) * w + x + dx]);
          if (sum < best) {
            best = sum;
            moves[top / block * (w / block) + left / block] = dy * w + dx;
          }
        }
    }
}

int main(void) {
  int w = at_run_time(352), h = at_run_time(288), block = at_run_time(8);
  size_t pixels = (size_t)w * h, bytes = pixels / block / block * sizeof(int);
  uint8_t* frames = malloc(2 * pixels);
  int* moves = malloc(bytes);
  for (size_t at = 0; at < 2 * pixels; at++) frames[at] = (uint8_t)noise(256);
  for (Phase p = phase("motion", moves, bytes); phase_next(&p);)
    match(frames, frames + pixels, moves, w, h, block, at_run_time(7));
  free(frames);
  free(moves);
}
