/* Several fields diffuse on a ring of strips, one strip a rank. Each step swaps border rows and then relaxes.
 */
#include <mpi.h>
#include <stdio.h>
#include <stdlib.h>
#include <string.h>

enum { FIELDS = 8, ROWS = 64, COLUMNS = 256 };
/* Rows 0 and ROWS + 1 are the neighbours'. */
typedef float Strip[FIELDS][ROWS + 2][COLUMNS];

static int above, below;

static void shift(const float* out, float* in, int count, int to, int from) {
  MPI_Sendrecv(out, count, MPI_FLOAT, to, 0, in, count, MPI_FLOAT, from, 0, MPI_COMM_WORLD,
               MPI_STATUS_IGNORE);
}

void exchange(Strip strip) {
  for (int field = 0; field < FIELDS; field++) {
    shift(strip[field][1], strip[field][ROWS + 1], COLUMNS, above, below);
    shift(strip[field][ROWS], strip[field][0], COLUMNS, below, above);
  }
}

/* The same in two messages. A rank that runs this can't talk to one that runs `exchange`. */
void exchange_packed(Strip strip) {
  float out[FIELDS][COLUMNS], in[FIELDS][COLUMNS];
  for (int up = 0; up < 2; up++) {
    for (int field = 0; field < FIELDS; field++) memcpy(out[field], strip[field][up ? 1 : ROWS], sizeof *out);
    shift(*out, *in, FIELDS * COLUMNS, up ? above : below, up ? below : above);
    for (int field = 0; field < FIELDS; field++)
      memcpy(strip[field][up ? ROWS + 1 : 0], in[field], sizeof *in);
  }
}

void relax(Strip next, Strip now) {
  for (int field = 0; field < FIELDS; field++)
    for (int x = 1; x < COLUMNS - 1; x++)
      for (int y = 1; y <= ROWS; y++)
        next[field][y][x] = 0.25f * (now[field][y - 1][x] + now[field][y + 1][x] + now[field][y][x - 1] +
                                     now[field][y][x + 1]);
}

int main(int argc, char** argv) {
  static Strip strips[2];
  int rank, size;
  MPI_Init(&argc, &argv);
  MPI_Comm_rank(MPI_COMM_WORLD, &rank);
  MPI_Comm_size(MPI_COMM_WORLD, &size);
  above = (rank + size - 1) % size;
  below = (rank + 1) % size;
  for (int field = 0; field < FIELDS; field++)
    for (int y = 1; y <= ROWS; y++)
      for (int x = 0; x < COLUMNS; x++) strips[0][field][y][x] = (float)(1 + (rank * 7 + field + y * x) % 23);

  const int steps = argc > 1 ? atoi(argv[1]) : 10000;
  for (int step = 0; step < steps; step++) {
    exchange(strips[step % 2]);
    relax(strips[(step + 1) % 2], strips[step % 2]);
  }
  const double own = strips[steps % 2][0][1][COLUMNS / 2];
  double warmest;
  MPI_Reduce(&own, &warmest, 1, MPI_DOUBLE, MPI_MAX, 0, MPI_COMM_WORLD);
  if (rank == 0) printf("after %d steps the warmest probe reads %.7g\n", steps, warmest);
  return MPI_Finalize();
}
