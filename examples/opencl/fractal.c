/* Draws Julia sets, in plain C. Usage: fractal [FRAMES [SIDE]] */
#include <stdio.h>
#include <stdlib.h>

static void draw(unsigned char* image, int side, float real, float imaginary) {
  for (int y = 0; y < side; ++y)
    for (int x = 0; x < side; ++x) {
      float a = 3.0f * x / side - 1.5f, b = 3.0f * y / side - 1.5f;
      int steps = 0;
      while (steps < 255 && a * a + b * b < 4) {
        float next = a * a - b * b + real;
        b = 2 * a * b + imaginary;
        a = next;
        ++steps;
      }
      image[y * side + x] = (unsigned char)steps;
    }
}

int main(int argc, char** argv) {
  const int frames = argc > 1 ? atoi(argv[1]) : 100, side = argc > 2 ? atoi(argv[2]) : 512;
  unsigned char* image = malloc((size_t)side * side);
  unsigned long sum = 0;
  if (!image) return 1;
  for (int frame = 0; frame < frames; ++frame) {
    draw(image, side, -0.8f, 0.156f + 1e-5f * frame);
    for (int at = 0; at < side * side; ++at) sum = sum * 31 + image[at];
  }
  printf("checksum %lu\n", sum);
  free(image);
  return 0;
}
