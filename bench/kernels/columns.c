/* The mean and deviation of each column of a table whose rows are allocated apart, by way of helpers. */
#include <math.h>

#include "phase.h"

typedef struct {
  int rows, columns;
  double** cells;
} Table;

static double mean_of(const Table* table, int column) {
  double sum = 0;
  for (int row = 0; row < table->rows; row++) sum += table->cells[row][column];
  return sum / table->rows;
}

static double variance_of(const Table* table, int column, double mean) {
  double sum = 0;
  for (int row = 0; row < table->rows; row++) {
    double gap = table->cells[row][column] - mean;
    sum += gap * gap;
  }
  return sum / table->rows;
}

void describe(const Table* table, double* means, double* deviations) {
  for (int column = 0; column < table->columns; column++) {
    means[column] = mean_of(table, column);
    deviations[column] = sqrt(variance_of(table, column, means[column]));
  }
}

int main(void) {
  Table table = {at_run_time(3000), at_run_time(700), NULL};
  table.cells = malloc(table.rows * sizeof *table.cells);
  for (int row = 0; row < table.rows; row++) {
    table.cells[row] = malloc(table.columns * sizeof(double));
    for (int column = 0; column < table.columns; column++) table.cells[row][column] = (double)noise(1000) / 7;
  }
  size_t bytes = 2 * sizeof(double) * table.columns;
  double* results = malloc(bytes);
  for (Phase p = phase("columns", results, bytes); phase_next(&p);)
    describe(&table, results, results + table.columns);
}
