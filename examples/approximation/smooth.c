/* Smooths the frames of a film with an edge-preserving filter. Usage: smooth FRAMES SCENE..., each "calm" or
 * "busy". With SMOOTH_OUTPUT set, it writes the frames to that file. */
#include <math.h>
#include <stdio.h>
#include <stdlib.h>
#include <string.h>
#include <time.h>

enum { WIDTH = 64, HEIGHT = 48, RADIUS = 3, SIDE = 2 * RADIUS + 1 };

static double likeness(double difference) { return exp(-difference * difference / 2000); }

/* Within 0.06 of `likeness`, with no call. */
static double rough_likeness(double difference) {
  double x = difference * difference / 2000;
  return 1 / (1 + x * (1 + x * (0.5 + x / 4)));
}

static int clamped(int at, int size) { return at < 0 ? 0 : at >= size ? size - 1 : at; }

void smooth(const float* in, float* out, int width, int height) {
  for (int y = 0; y < height; y++)
    for (int x = 0; x < width; x++) {
      double sum = 0, weights = 0;
      for (int tap = 0; tap < SIDE * SIDE; tap++) {
        double value =
            in[clamped(y + tap / SIDE - RADIUS, height) * width + clamped(x + tap % SIDE - RADIUS, width)];
        double weight = likeness(value - in[y * width + x]);
        sum += weight * value;
        weights += weight;
      }
      out[y * width + x] = sum / weights;
    }
}

static void shoot(float* frame, int number, double grain) {
  static unsigned long long random = 1;
  for (int at = 0; at < WIDTH * HEIGHT; at++) {
    random = random * 6364136223846793005ULL + 1442695040888963407ULL;
    double light = 128 + 40 * sin((at % WIDTH + number) * 0.03) * cos(at / WIDTH * 0.04);
    frame[at] = light + grain * ((random >> 11) * 0x1p-52 - 1);
  }
}

static double now(void) {
  struct timespec time;
  clock_gettime(CLOCK_MONOTONIC, &time);
  return time.tv_sec + time.tv_nsec * 1e-9;
}

int main(int count, char** words) {
  static float in[WIDTH * HEIGHT], out[WIDTH * HEIGHT];
  const char* path = getenv("SMOOTH_OUTPUT");
  FILE* film = path ? fopen(path, "wb") : NULL;
  if (count < 3 || (path && !film)) return fputs("usage: smooth FRAMES SCENE...\n", stderr), 2;
  for (int scene = 2; scene < count; scene++) {
    double seconds = 0;
    for (int frame = 0; frame < atoi(words[1]); frame++) {
      shoot(in, frame, strcmp(words[scene], "calm") == 0 ? 2 : 60);
      seconds -= now();
      smooth(in, out, WIDTH, HEIGHT);
      seconds += now();
      if (film) fwrite(out, sizeof out, 1, film);
    }
    fprintf(stderr, "%s: %.6f s\n", words[scene], seconds);
  }
  return film && fclose(film) != 0;
}
