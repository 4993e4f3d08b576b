/* Draws the Mandelbrot set at a few sizes, again and again. Rows through the set take far longer than others.
 */
#include <stdio.h>
#include <stdlib.h>
#include <time.h>

static int escape_time(double x, double y) {
  double re = 0, im = 0;
  int steps = 0;
  while (steps < 255 && re * re + im * im < 4) {
    const double next = re * re - im * im + x;
    im = 2 * re * im + y;
    re = next;
    steps++;
  }
  return steps;
}

/* Returns how many pixels lie in the set. */
long draw(unsigned char* image, int size) {
  long inside = 0;
  for (int row = 0; row < size; row++)
    for (int column = 0; column < size; column++) {
      const int steps = escape_time(3.0 * column / size - 2, 1.5 * row / size);
      image[row * size + column] = (unsigned char)steps;
      inside += steps == 255;
    }
  return inside;
}

static double now(void) {
  struct timespec time;
  clock_gettime(CLOCK_MONOTONIC, &time);
  return (double)time.tv_sec + 1e-9 * (double)time.tv_nsec;
}

int main(int argc, char** argv) {
  static unsigned char image[256 * 256];
  const double seconds = argc > 1 ? atof(argv[1]) : 2;
  for (int size = 4; size <= 256; size *= 8) {
    const double began = now();
    long frames = 0, inside;
    do inside = draw(image, size), frames++;
    while (now() - began < seconds);
    printf("%d x %d: %ld pixels inside\n", size, size, inside);
    fprintf(stderr, "  %.0f frames a second\n", (double)frames / (now() - began));
  }
  return 0;
}
