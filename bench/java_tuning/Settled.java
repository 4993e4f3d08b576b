import java.util.stream.IntStream;

/** Prints the nanoseconds that a call of `tuned` takes over one of its twin, on so many threads. */
public class Settled {
  private static final int CALLS = 2_000_000;
  static volatile int sink;

  static int tuned(int k, int x) {
    return x * 31 + k;
  }

  static int twin(int k, int x) {
    return x * 31 + k;
  }

  static int slow(int k, int x) {
    return (int) Math.round(Math.cbrt(k) * 0) + x * 31 + k;
  }

  static long timeTuned(int[] keys) {
    long began = System.nanoTime();
    int x = 0;
    for (int i = 0; i < CALLS; i++) x = tuned(keys[i & 7], x);
    sink = x;
    return System.nanoTime() - began;
  }

  static long timeTwin(int[] keys) {
    long began = System.nanoTime();
    int x = 0;
    for (int i = 0; i < CALLS; i++) x = twin(keys[i & 7], x);
    sink = x;
    return System.nanoTime() - began;
  }

  static double extra(int[] keys) {
    long tuned = Long.MAX_VALUE, twin = Long.MAX_VALUE;
    for (long began = System.nanoTime(); System.nanoTime() - began < 5e9; ) {
      tuned = Math.min(tuned, timeTuned(keys));
      twin = Math.min(twin, timeTwin(keys));
    }
    return (double) (tuned - twin) / CALLS;
  }

  public static void main(String[] args) {
    int threads = Integer.parseInt(args[0]), scenarios = Integer.parseInt(args[1]);
    int[] keys = IntStream.range(0, 8).map(at -> at % scenarios).toArray();
    System.out.println(IntStream.range(0, threads).parallel().mapToDouble(thread -> extra(keys)).max().orElseThrow());
  }
}
