/* Finds the two stocks that move most alike, from a table of daily returns: one row a day, one column a
 * stock. */
#include <stdio.h>
#include <stdlib.h>

static void center(double* returns, int days, int stocks) {
  for (int stock = 0; stock < stocks; stock++) {
    double sum = 0;
    for (int day = 0; day < days; day++) sum += returns[day * stocks + stock];
    for (int day = 0; day < days; day++) returns[day * stocks + stock] -= sum / days;
  }
}

static void covariance(const double* returns, double* result, int days, int stocks) {
  for (int a = 0; a < stocks; a++)
    for (int b = 0; b < stocks; b++) {
      double sum = 0;
      for (int day = 0; day < days; day++) sum += returns[day * stocks + a] * returns[day * stocks + b];
      result[a * stocks + b] = sum / days;
    }
}

int main(int count, char** words) {
  const int stocks = count > 1 ? (int)strtol(words[1], NULL, 10) : 500, days = 1000;
  if (stocks < 2 || stocks > 20000) return fputs("usage: prices [STOCKS from 2 to 20000]\n", stderr), 2;
  double* returns = malloc(sizeof(double) * days * stocks);
  double* result = malloc(sizeof(double) * stocks * stocks);
  unsigned state = 1;
  for (int at = 0; at < days * stocks; at++) {
    state = state * 1664525 + 1013904223;
    returns[at] = (state >> 16) / 65536.0 - 0.5;
  }

  center(returns, days, stocks);
  covariance(returns, result, days, stocks);

  int best = 1;
  for (int at = 0; at < stocks * stocks; at++)
    if (at / stocks < at % stocks && result[at] > result[best]) best = at;
  printf("stocks %d and %d: covariance %.6f\n", best / stocks, best % stocks, result[best]);
  free(returns);
  free(result);
  return 0;
}
