/* Removes salt-and-pepper noise from a picture with a median filter.
 *
 *   denoise [PICTURE [RESULT.png [SECONDS]]]
 *
 * With no PICTURE, or "-", it draws a noisy one and saves that as noisy.png. As a preview would while a
 * slider moves, it filters with each window size in turn, for SECONDS each. The result has the smallest
 * window that leaves almost no specks.
 */
#include <math.h>
#include <stb/stb_image.h>
#include <stb/stb_image_write.h>
#include <stdio.h>
#include <stdlib.h>
#include <string.h>
#include <time.h>

#include "median.h"

enum { CHANNELS = 3, BORDER = LARGEST_WINDOW / 2, BAND = 32 };

/* Each channel is a plane of its own, with the edge pixels repeated all around. */
typedef struct {
  int width, height, stride;
  Pixel* planes[CHANNELS];
} Picture;

static void* allocate(size_t bytes) {
  void* memory = calloc(bytes, 1);
  if (memory) return memory;
  fputs("denoise: out of memory\n", stderr);
  exit(1);
}

static int clamp(int value, int last) { return value < 0 ? 0 : value > last ? last : value; }

static Picture split(const Pixel* rgb, int width, int height) {
  Picture picture = {width, height, width + 2 * BORDER, {0}};
  for (int c = 0; c < CHANNELS; c++) {
    Pixel* at = picture.planes[c] = allocate((size_t)picture.stride * (height + 2 * BORDER));
    for (int y = -BORDER; y < height + BORDER; y++)
      for (int x = -BORDER; x < width + BORDER; x++)
        *at++ = rgb[((size_t)clamp(y, height - 1) * width + clamp(x, width - 1)) * CHANNELS + c];
  }
  return picture;
}

static Pixel* at(const Picture* picture, int channel, int x, int y) {
  return picture->planes[channel] + (size_t)(y + BORDER) * picture->stride + x + BORDER;
}

static void join(const Picture* picture, Pixel* rgb) {
  for (int y = 0; y < picture->height; y++)
    for (int x = 0; x < picture->width; x++)
      for (int c = 0; c < CHANNELS; c++) *rgb++ = *at(picture, c, x, y);
}

static void filter(const Picture* in, const Picture* out, int k) {
  for (int c = 0; c < CHANNELS; c++)
    for (int y = 0; y < in->height; y += BAND) {
      /* The last band overlaps the one before, so that all are of one height. */
      int rows = in->height < BAND ? in->height : BAND, top = clamp(y, in->height - rows);
      median_filter(at(in, c, -k / 2, top - k / 2), at(out, c, 0, top), in->stride, in->width, rows, k);
    }
}

/* The share of pixels that stand out sharply from their neighbours on both sides. */
static double specks(const Picture* picture) {
  long count = 0;
  for (int y = 0; y < picture->height; y++)
    for (int x = 2; x < picture->width - 2; x++) {
      const Pixel* green = at(picture, 1, x, y);
      count += (*green == 0 || *green == 255) && abs(*green - green[-2]) > 60 && abs(*green - green[2]) > 60;
    }
  return (double)count / picture->width / picture->height;
}

/* A sunset over hills, with a quarter of its pixels turned black or white. */
static Pixel* draw(int width, int height) {
  Pixel *rgb = allocate((size_t)width * height * CHANNELS), *pixel = rgb;
  unsigned long long random = 1;
  for (int y = 0; y < height; y++)
    for (int x = 0; x < width; x++, pixel += CHANNELS) {
      double u = (double)x / width, v = (double)y / height;
      double colour[] = {70 + 300 * v, 90 + 130 * v, 190 - 150 * v};
      if (hypot((u - 0.68) * width / height, v - 0.4) < 0.13)
        colour[0] = 250, colour[1] = 235, colour[2] = 160;
      for (int hill = 0; hill < 3; hill++)
        if (v > 0.55 + 0.13 * hill + 0.05 * sin(u * (7 + 2 * hill) + 2 * hill) + 0.012 * sin(u * 31 + hill))
          colour[0] = 95 - 35 * hill, colour[1] = 95 - 15 * hill, colour[2] = 130 - 38 * hill;
      random = random * 6364136223846793005u + 1442695040888963407u;
      for (int c = 0; c < CHANNELS; c++)
        pixel[c] = (Pixel)(random >> 62 == 0 ? 255 * (int)(random >> 61 & 1) : clamp((int)colour[c], 255));
    }
  return rgb;
}

static void save(const char* path, const Pixel* rgb, int width, int height) {
  if (stbi_write_png(path, width, height, CHANNELS, rgb, width * CHANNELS)) return;
  fprintf(stderr, "denoise: can't write '%s'\n", path);
  exit(1);
}

static double now(void) {
  struct timespec t;
  clock_gettime(CLOCK_MONOTONIC, &t);
  return (double)t.tv_sec + 1e-9 * (double)t.tv_nsec;
}

int main(int argc, char** argv) {
  const char* result = argc > 2 ? argv[2] : "cleaned.png";
  double seconds = argc > 3 ? atof(argv[3]) : 3;
  int width = 640, height = 400, chosen = 0, is_drawn = argc < 2 || strcmp(argv[1], "-") == 0;
  Pixel* rgb = is_drawn ? draw(width, height) : stbi_load(argv[1], &width, &height, NULL, CHANNELS);
  if (!rgb) {
    fprintf(stderr, "denoise: can't read '%s' as a PNG or JPEG: %s\n", argv[1], stbi_failure_reason());
    return 1;
  }
  if (is_drawn) save("noisy.png", rgb, width, height);

  Picture in = split(rgb, width, height), out = split(rgb, width, height);
  for (int k = 3; k <= LARGEST_WINDOW; k += 2) {
    double start = now(), first = 0, fastest = 0, last = start;
    do {
      filter(&in, &out, k);
      double frame = now() - last;
      last += frame;
      if (first == 0) first = fastest = frame;
      if (frame < fastest) fastest = frame;
    } while (last - start < seconds);
    printf("%dx%d window: %8.2f ms for the first frame, %8.2f ms for the fastest\n", k, k, 1e3 * first,
           1e3 * fastest);
    fflush(stdout);
    if (!chosen && (specks(&out) < 1e-4 || k == LARGEST_WINDOW)) {
      chosen = k;
      join(&out, rgb);
    }
  }
  save(result, rgb, width, height);
  printf("Wrote %s, with the %dx%d window.\n", result, chosen, chosen);
  for (int c = 0; c < CHANNELS; c++) free(in.planes[c]), free(out.planes[c]);
  free(rgb);
}
