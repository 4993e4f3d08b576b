import static weft.Kernel.*;

import java.util.*;
import java.util.function.*;

/** Methods that a careless specializer gets wrong. MARKS stands for the marks of weft.Kernel. */
class Tricky extends AbstractList<Integer> {
  private int size = 4;
  volatile int flag;
  final StringBuilder log = new StringBuilder();
  int[] kept;
  long wide;

  @Override public Integer get(int index) { return index; }
  @Override public int size() { return size; }
  @Override public String toString() { return " " + size + " " + flag + " " + log + " " + wide + " " + modCount + Arrays.toString(kept); }

  static class Heir extends Tricky {
    @Override int weight(int at) { return -at; }
  }

  static final class Other {
    private int secret = 2;
    int twice(int v) { return v * secret; }
  }

  static class Late {
    static { System.setProperty("late", "1"); }
    static int one() { return 1; }
  }

  int weight(int at) { return at + size; }
  int note(int v) { log.append(v).append(','); return v; }
  private static int divide(int a, int b) { return a / b; }
  private static int deeper(int[] a, int at) { return divide(a[at], at - 2); }
  static int sum(int... values) { int s = 0; for (int v : values) s += v; return s; }
  static int fib(int n) { return n < 2 ? n : fib(n - 1) + fib(n - 2); }
  synchronized void grow() { size++; }
  static void checked(int v) throws java.io.IOException { if (v > 2) throw new java.io.IOException("v " + v); }

  long caseFir(int k, int[] h, int[] x, int n) { MARKS
    for (int i = 0; i < n; i++) { int s = 0; for (int t = 0; t < k; t++) s += h[t] * x[i + t]; x[i] = s; }
    return 0;
  }
  long caseWritesBound(int k, int[] h, int[] x, int n) { MARKS
    long s = h[0];
    for (int i = 0; i < n; i++) { s += h[1]; h[1] += i + 1; }
    return s + h[1];
  }
  long caseAliasByChoice(int k, int[] h, int[] x, int n) { MARKS
    int[] target = n > 0 ? h : x;
    int before = h[0];
    target[0] = 77;
    return before * 1000L + h[0];
  }
  long caseAliasThroughCall(int k, int[] h, int[] x, int n) { MARKS
    int before = h[2];
    Arrays.fill(x, n);
    return before + h[2];
  }
  long caseAliasThroughRows(int k, int[] h, int[] x, int n) { MARKS
    int[][] rows = {x, h};
    rows[n & 1][0] = 9;
    return h[0];
  }
  long caseFieldChanges(int k, int[] h, int[] x, int n) { MARKS
    long s = 0;
    for (int i = 0; i < size && i < 20; i++) { s += size; if (i < n) size++; }
    grow();
    return s + size;
  }
  long caseVolatile(int k, int[] h, int[] x, int n) { MARKS
    for (int i = 0; i < size; i++) flag += h[i];
    return flag;
  }
  long caseOrder(int k, int[] h, int[] x, int n) { MARKS
    int i = 0;
    int[] a = new int[4];
    a[i++] = i++ + note(k) * note(n);
    a[i] += (i = 1) + a[0]++;
    x[note(k)] = note(n) / k;
    return a[0] + 10 * a[1] + 100 * a[2];
  }
  long caseArithmetic(int k, int[] h, int[] x, int n) { MARKS
    long s = h[5] / -1 + (1 << k + 30) + (1L << k + 60) + (-k >>> 1) + (-7 % (k + 1)) + (byte) h[4] + (char) -k + (short) (k << 14);
    s += (long) (k / 0.0) + (int) (k * 1e10) + (int) (0.0f / k) + (long) (float) (Long.MAX_VALUE / (k + 7)) + Math.floorMod(-k, 4);
    s += Double.doubleToRawLongBits(-(k * 0.0)) + Float.floatToRawIntBits(0.1f * k + 0.2f) + (0.0 / k < 1 ? 1 : 2) + (0.0f / k > 1 ? 4 : 8);
    return s + Math.abs(h[5]) + Math.round(k / 2.0) + Math.addExact(h[5], 2 - k) + 10 / k;
  }
  long caseNarrowArrays(int k, int[] h, int[] x, int n) { MARKS
    byte[] b = new byte[2]; char[] c = new char[2]; short[] s = new short[1]; boolean[] z = new boolean[2]; double[] d = {k, n}; long[] l = new long[k + 1];
    for (int i = 0; i < n; i++) { b[0] += 100; c[1] -= k; s[0] += 30000; z[1] ^= true; d[0] /= 3; l[k]++; wide += l[0]--; }
    return b[0] + c[1] + s[0] + (z[1] ? 1 : 0) + (long) (d[0] * 1e6) + l[k];
  }
  long caseArrayEscapes(int k, int[] h, int[] x, int n) { MARKS
    int[] a = new int[3], b = new int[3], c = new int[k], d = new int[k - 1];
    a[0] = n; kept = a; a[1] = k;
    b[Math.abs(n) % 3] = 5;
    c[2] = 1;
    return b[1] + c[2] + d.length + (a == b ? 1 : 0);
  }
  long caseArraysSwap(int k, int[] h, int[] x, int n) { MARKS
    int[] a = {1, 2}, b = {3, 4}, last = null;
    for (int i = 0; i < n; i++) { int[] t = a; a = b; b = t; a[0] += b[1]; int[] fresh = {i}; if (last != null) a[1] += last[0]; last = fresh; }
    return a[0] * 100 + a[1] * 10 + b[0];
  }
  long caseRotates(int k, int[] h, int[] x, int n) { MARKS
    int[] w = new int[3];
    long a = 1, b = 2;
    for (int i = 0; i < n; i++) { int t = w[0]; w[0] = w[1]; w[1] = w[2]; w[2] = t + x[i]; long u = a; a = b; b = u; }
    return w[0] + 31 * w[1] + 961 * w[2] + a * 5 + b;
  }
  long caseCatches(int k, int[] h, int[] x, int n) { MARKS
    int[] seen = new int[2];
    for (int i = 0; i < k; i++) {
      try { seen[0]++; seen[1] += deeper(x, i); checked(i); }
      catch (ArithmeticException | java.io.IOException e) { log.append(e.getMessage()).append(i); if (n == 1) continue; if (n == 5) break; }
      finally { seen[1] *= 2; note(seen[0]); }
    }
    return seen[1];
  }
  @SuppressWarnings("finally")
  long caseFinally(int k, int[] h, int[] x, int n) { MARKS
    int r = k;
    try { try { r++; return x[n]; } finally { r *= 2; if (n == 1) return r; } }
    catch (NullPointerException e) { throw new IllegalStateException("r " + r, e); }
  }
  long caseThrowsChecked(int k, int[] h, int[] x, int n) throws java.io.IOException { MARKS
    for (int i = 0; i < k; i++) { x[i] = i; checked(i + n); }
    return deeper(x, n + 1);
  }
  long caseLabels(int k, int[] h, int[] x, int n) { MARKS
    long s = 0;
    outer: for (int i = 0; i < k; i++) { int j = 0; while (true) { if (j > i) continue outer; if (x[j] == n) break outer; s += h[j++ % 3]; } }
    int m = n;
    while (m < 9) { m++; while (m % 3 != 0) m++; }
    do { do s++; while (s % 4 != 0); } while (--k > 0);
    return s + m;
  }
  long caseSwitches(int k, int[] h, int[] x, int n) { MARKS
    long s = 0;
    for (int i = 0; i <= k; i++) {
      switch (i) { case 0: s++; case 1: s *= 3; break; case 1000: s--; default: s += 2; }
      int t = switch (n + i) { case 1, 2 -> 5; case 3 -> { try { yield x[n]; } catch (RuntimeException e) { yield -1; } } default -> i; };
      s += t;
      switch ("v" + i) { case "v2" -> s <<= 1; default -> s ^= 1; }
    }
    return s;
  }
  long caseVirtual(int k, int[] h, int[] x, int n) { MARKS
    long s = 0;
    Other other = n > 0 ? new Other() : null;
    for (int i = 0; i < k; i++) s += weight(i) + fib(i) + sum(i, k, n);
    return s + other.twice(k);
  }
  long caseInherited(int k, int[] h, int[] x, int n) { MARKS
    modCount += k;
    return super.hashCode() + super.subList(0, Math.min(k, size)).size() + modCount;
  }
  long caseLambdas(int k, int[] h, int[] x, int n) { MARKS
    int[] total = {0};
    IntConsumer add = v -> { total[0] += v * k; size++; h[0]++; };
    Supplier<List<Object>> lists = ArrayList::new;
    for (int i = 0; i < k; i++) add.accept(h[0] + size);
    Object o = n > 0 ? lists.get() : "text";
    return total[0] + (o instanceof List<?> list ? list.size() : ((CharSequence) o).length()) + ((List<?>) o).size() + Late.one();
  }
  long caseConstructs(int k, int[] h, int[] x, int n) { MARKS
    log.append(new StringBuilder(n > 0 ? "a" : "b").append(new String(new char[] {(char) ('a' + k)})));
    int[][] grid = new int[k][n];
    return grid.length + x.clone().length;
  }
  synchronized long caseSynchronized(int k, int[] h, int[] x, int n) { MARKS
    return (Thread.holdsLock(this) ? 1 : 0) + x[k];
  }
  long caseLocksInside(int k, int[] h, int[] x, int n) { MARKS
    synchronized (log) { return k; }
  }
  static Tricky nobody;
  Tricky next;
  Tricky find(String name, int[][] rows, Object other) { return next; }
  static int first(long pad, int[] a) { return a[0]; }
  long caseNullMessages(int k, int[] h, int[] x, int n) { MARKS
    int[][] rows = {null, x};
    String text = x == null ? null : "a";
    Function<String, Integer> length = String::length;
    for (int i = 0; i < 16; i++) {
      try {
        switch (i) {
          case 0 -> rows[0][k]++;
          case 1 -> next.next.wide = 1;
          case 2 -> nobody.wide = 1L;
          case 3 -> note(find("", rows, h).kept.length);
          case 4 -> next.find(text, rows, x);
          case 5 -> note(((Comparable<String>) text).compareTo("b"));
          case 6 -> note(first(1, rows[h[2]]));
          case 7 -> note(length.apply(text));
          case 8 -> throw (RuntimeException) (Object) next;
          case 9 -> note((n > 0 ? kept : rows[0]).length);
          case 10 -> rows[n & 0][1] = 2;
          case 11 -> next.modCount++;
          case 12 -> { Integer boxed = x == null ? null : i; note(boxed + x.clone()[0]); }
          case 13 -> throw new NullPointerException();
          case 14 -> note(Objects.requireNonNull(text).length());
          default -> { x = rows[0]; note(x.length); }
        }
      } catch (NullPointerException e) { log.append(e.getMessage()).append('\n'); }
    }
    return 0;
  }
  long caseSerializable(int k, int[] h, int[] x, int n) { MARKS
    return ((IntSupplier & java.io.Serializable) () -> n).getAsInt();
  }
  long caseLongLoops(int k, int[] h, int[] x, int n) { MARKS
    long s = 0;
    for (int i = 0; i < 100 * k; i++) for (int j = 0; j < k; j++) s = s * 31 + h[j % 8] + n;
    return s;
  }
  long caseLargeNetwork(int k, int[] h, int[] x, int n) { MARKS
    int count = k * k + k + 1;
    int[] v = new int[count];
    for (int i = 0; i < count; i++) v[i] = x[i % 2] * i * 7919 % 101 + n;
    for (int p = 1; p < count; p *= 2)
      for (int q = p; q > 0; q /= 2)
        for (int j = q % p; j + q < count; j += 2 * q)
          for (int i = 0; i < q && i + j + q < count; i++)
            if ((i + j) / (2 * p) == (i + j + q) / (2 * p)) {
              int a = v[i + j], b = v[i + j + q];
              v[i + j] = Math.min(a, b);
              v[i + j + q] = Math.max(a, b);
            }
    return v[count / 2] * 1000L + v[0] + v[count - 1];
  }
}
