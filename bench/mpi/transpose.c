/* Tunes the blocks of a transposition many times over, with a barrier after each step. In turn: rank 0 alone
 * while the others wait, every rank by itself, and all together. Prints the geometric mean of the steps that
 * each way took to settle, and after how many searches together the ranks ran different choices. */
#include <math.h>
#include <stdio.h>
#include <stdlib.h>
#include <weft/mpi.h>

enum { SIZE = 384 };
enum { ALONE, APART, TOGETHER, WAYS };

static float from[SIZE][SIZE], to[SIZE][SIZE];

static void describe(weft_tuner* tuner) {
  weft_add_knob(tuner, "height", WEFT_INT, weft_pow2(1, 128), 1);
  weft_add_knob(tuner, "width", WEFT_INT, weft_pow2(1, 128), 1);
}

static void describe_shared(weft_tuner* tuner) {
  describe(tuner);
  weft_share_search(tuner);
}

__attribute__((noinline)) static void transpose(int height, int width) {
  for (int top = 0; top < SIZE; top += height)
    for (int left = 0; left < SIZE; left += width)
      for (int y = top; y < top + height; y++)
        for (int x = left; x < left + width; x++) to[x][y] = from[y][x];
  __asm__ volatile("" : : "r"(from), "r"(to) : "memory");
}

static int rank, disagreements;

static int steps_to_settle(int way, int number) {
  struct Search {
    weft_site site;
    weft_slot slot;
    char name[16];
  }* search = calloc(1, sizeof *search);
  snprintf(search->name, sizeof search->name, "%d", number);
  search->site = (weft_site)WEFT_SITE(search->name, way == TOGETHER ? describe_shared : describe);
  for (int steps = 0, was_settled = 0;; steps++) {
    int choice = 0;
    if (way != ALONE || rank == 0) {
      const weft_call call = weft_enter(&search->site, &search->slot, NULL, 0, 0);
      const int height = (int)call.choice->integers[0], width = (int)call.choice->integers[1];
      transpose(height, width);
      weft_leave(call);
      choice = height * SIZE + width;
    }
    int least[] = {(way != TOGETHER && rank > 0) || weft_settled(&search->site), choice, -choice};
    MPI_Allreduce(MPI_IN_PLACE, least, 3, MPI_INT, MPI_MIN, MPI_COMM_WORLD);
    if (was_settled && least[0]) return disagreements += way == TOGETHER && least[1] != -least[2], steps;
    was_settled = least[0];
  }
}

int main(int argc, char** argv) {
  double logs[WAYS] = {0};
  weft_MPI_Init(&argc, &argv);
  MPI_Comm_rank(MPI_COMM_WORLD, &rank);
  const int rounds = atoi(argv[1]);
  for (int search = 0; search < rounds * WAYS; search++)
    logs[search % WAYS] += log(steps_to_settle(search % WAYS, search)) / rounds;
  if (rank == 0)
    printf("%f %f %f %d\n", exp(logs[ALONE]), exp(logs[APART]), exp(logs[TOGETHER]), disagreements);
  return MPI_Finalize();
}
