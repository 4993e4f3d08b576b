/* Indexes documents. Parsing one builds a large tree, of which only a summary is kept. */
#include <gc.h>
#include <stdio.h>
#include <stdlib.h>

typedef struct Node {
  struct Node *left, *right;
  unsigned word;
} Node;

static unsigned seed = 1;
static Node* summaries;

static Node* node(Node* left, Node* right, unsigned word) {
  Node* made = GC_NEW(Node);
  *made = (Node){left, right, word};
  return made;
}

static Node* parse(int depth) {
  if (depth == 0) return NULL;
  Node* left = parse(depth - 1);
  Node* right = parse(depth - 1);
  return node(left, right, seed = seed * 1664525 + 1013904223);
}

static unsigned digest(const Node* tree) {
  return tree ? digest(tree->left) * 31 + digest(tree->right) + tree->word : 0;
}

/* @concept_begin Read */
static __attribute__((noinline)) void read_document(int depth) {
  summaries = node(NULL, summaries, digest(parse(depth)));
}
/* @concept_end Read */

static unsigned rank(void) {
  unsigned best = 0;
  /* @concept_begin Rank */
  for (int round = 0; round < 2000; round++)
    for (const Node* one = summaries; one; one = one->right) best = best * 33 + (one->word >> round % 16);
  /* @concept_end Rank */
  return best;
}

static unsigned handle_batch(void) {
  unsigned result = 0;
  for (int i = 0; i < 10; i++) {
    read_document(17);
    result ^= rank();
  }
  summaries = NULL;
  return result;
}

int main(int count, char** words) {
  const int batches = count > 1 ? atoi(words[1]) : 100;
  unsigned result = 0;
  GC_INIT();
  GC_start_performance_measurement();
  for (int i = 0; i < batches; i++) result ^= handle_batch();
  printf("result %u\n", result);
  printf("%lu ms in %lu collections, heap %lu MB\n", GC_get_full_gc_total_time(),
         (unsigned long)GC_get_gc_no(), (unsigned long)(GC_get_heap_size() >> 20));
  return 0;
}
