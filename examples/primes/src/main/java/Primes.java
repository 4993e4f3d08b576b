/** Counts the primes below 10,000. primes.c is the same program. */
public class Primes {
  static boolean isPrime(int n) {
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

  public static void main(String[] args) {
    int count = countPrimes(10000);
    System.out.println(count + " primes");
  }
}
