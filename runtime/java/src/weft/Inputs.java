package weft;

import java.lang.reflect.Array;

/** What a call tells the tuner, as words that are compared bit for bit: one for a scalar and for each element. */
public final class Inputs {
  /** libweft binds no larger array. */
  private static final int MOST_BYTES = 1 << 16;

  private Inputs() {}

  public static long bits(boolean value) {
    return value ? 1 : 0;
  }

  public static long bits(float value) {
    return Integer.toUnsignedLong(Float.floatToRawIntBits(value));
  }

  public static long bits(double value) {
    return Double.doubleToRawLongBits(value);
  }

  public static long[] of(long bits) {
    return new long[] {bits};
  }

  /** The first {@code count} elements, or as many as there are; null if they are too many to bind. */
  public static long[] of(Object array, long count) {
    int length = clamped(array, count);
    if (isTooLarge(array, length)) return null;
    long[] words = new long[length];
    for (int at = 0; at < length; at++) words[at] = wordAt(array, at);
    return words;
  }

  /** A rectangle, row by row. It is empty unless the rows have all of it. */
  public static long[] of(Object[] rows, long height, long width) {
    if (!covers(rows, height, width)) return new long[0];
    if (isTooLarge(rows[0], height * width)) return null;
    long[] words = new long[(int) (height * width)];
    for (int row = 0; row < height; row++)
      System.arraycopy(of(rows[row], width), 0, words, (int) (row * width), (int) width);
    return words;
  }

  static int clamped(Object array, long count) {
    return array == null ? 0 : (int) Math.max(Math.min(count, Array.getLength(array)), 0);
  }

  private static boolean covers(Object[] rows, long height, long width) {
    if (height < 1 || width < 1 || clamped(rows, height) < height) return false;
    for (int row = 0; row < height; row++) if (clamped(rows[row], width) < width) return false;
    return true;
  }

  private static boolean isTooLarge(Object array, long count) {
    boolean isWide = array instanceof long[] || array instanceof double[];
    boolean isUsual = array instanceof int[] || array instanceof float[];
    return count * (isWide ? 8 : isUsual ? 4 : array instanceof short[] || array instanceof char[] ? 2 : 1) > MOST_BYTES;
  }

  private static long wordAt(Object array, int at) {
    if (array instanceof int[] ints) return ints[at];
    if (array instanceof float[] floats) return bits(floats[at]);
    if (array instanceof double[] doubles) return bits(doubles[at]);
    if (array instanceof long[] longs) return longs[at];
    if (array instanceof byte[] bytes) return bytes[at];
    if (array instanceof short[] shorts) return shorts[at];
    if (array instanceof char[] chars) return chars[at];
    return bits(((boolean[]) array)[at]);
  }

  /** Whether the array starts with these words. It must be long enough. */
  public static boolean startsWith(Object array, long[] known, int from, int count) {
    for (int at = 0; at < count; at++) if (wordAt(array, at) != known[from + at]) return false;
    return true;
  }

  static boolean same(long[] known, Object array, long count) {
    return clamped(array, count) == known.length && startsWith(array, known, 0, known.length);
  }

  static boolean same(long[] known, Object[] rows, long height, long width) {
    if (!covers(rows, height, width)) return known.length == 0;
    if (height * width != known.length) return false;
    for (int row = 0; row < height; row++)
      if (!startsWith(rows[row], known, (int) (row * width), (int) width)) return false;
    return true;
  }
}
