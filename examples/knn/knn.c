/* A nearest-neighbour classifier, scored on batches of noisy samples.
 *
 *   knn [LEAST_ACCURACY [SECONDS]]
 *
 * More neighbours outvote more wrong labels, but cost more to keep in order.
 */
#include <stdio.h>
#include <stdlib.h>
#include <time.h>

enum { FEATURES = 2, CLASSES = 4, KNOWN = 1000, BATCH = 200, MOST_NEIGHBOURS = 127 };

typedef struct {
  float features[FEATURES];
  int label;
} Sample;

static int neighbours = 101;
static double least_accuracy = 0.9;

static float uniform(void) {
  static unsigned long long state = 1;
  state = state * 6364136223846793005u + 1442695040888963407u;
  return (float)(state >> 40) / (1 << 24);
}

/* A point of the unit square, whose class is its quadrant. */
static Sample sample(float share_mislabelled) {
  Sample made;
  for (int f = 0; f < FEATURES; f++) made.features[f] = uniform();
  made.label = (made.features[0] > 0.5f) + 2 * (made.features[1] > 0.5f);
  if (uniform() < share_mislabelled) made.label = (int)(uniform() * CLASSES);
  return made;
}

static int classify(const Sample* known, const float* features, int k) {
  float distances[MOST_NEIGHBOURS];
  int labels[MOST_NEIGHBOURS], kept = 0, votes[CLASSES] = {0}, best = 0;
  for (int i = 0; i < KNOWN; i++) {
    float distance = 0;
    for (int f = 0; f < FEATURES; f++)
      distance += (known[i].features[f] - features[f]) * (known[i].features[f] - features[f]);
    if (kept == k && distance >= distances[k - 1]) continue;
    int at = kept < k ? kept++ : k - 1;
    for (; at > 0 && distances[at - 1] > distance; at--) {
      distances[at] = distances[at - 1];
      labels[at] = labels[at - 1];
    }
    distances[at] = distance;
    labels[at] = known[i].label;
  }
  for (int i = 0; i < kept; i++)
    if (++votes[labels[i]] > votes[best]) best = labels[i];
  return best;
}

/* The share of the batch that is classified rightly. */
double score(const Sample* known, const Sample* batch) {
  int right = 0;
  for (int i = 0; i < BATCH; i++) right += classify(known, batch[i].features, neighbours) == batch[i].label;
  return (double)right / BATCH;
}

int main(int argc, char** argv) {
  static Sample known[KNOWN], batch[BATCH];
  if (argc > 1) least_accuracy = atof(argv[1]);
  double seconds = argc > 2 ? atof(argv[2]) : 3, accuracy;
  for (int i = 0; i < KNOWN; i++) known[i] = sample(0.4f);
  for (int i = 0; i < BATCH; i++) batch[i] = sample(0);

  long batches = 0;
  do {
    accuracy = score(known, batch);
    batches++;
  } while ((double)clock() / CLOCKS_PER_SEC < seconds);
  printf("%ld batches; in the end %d neighbours, with an accuracy of %.3f where %.3f is wanted\n", batches,
         neighbours, accuracy, least_accuracy);
}
