// Counts the primes below 10,000. Primes.java is the same program.
#include <stdbool.h>
#include <stdio.h>

static bool isPrime(int n) {
  for (int d = 2; d * d <= n; d++) {
    if (n % d == 0) return false;
  }
  return true;
}

static int countPrimes(int limit) {
  int count = 0;
  for (int n = 2; n < limit; n++) {
    if (isPrime(n)) count++;
  }
  return count;
}

int main(void) {
  int count = countPrimes(10000);
  printf("%d primes\n", count);
  return 0;
}
