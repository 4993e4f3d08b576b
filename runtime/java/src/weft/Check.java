package weft;

import java.lang.reflect.Array;
import java.util.ArrayList;
import java.util.List;
import java.util.Objects;

/** Compares what a candidate writes and returns with what the original does from the same start. */
public final class Check {
  private static final class Region {
    final Object array;
    final int count;
    Object copy;

    Region(Object array, int count) {
      this.array = array;
      this.count = count;
      copy = snapshot();
    }

    Object snapshot() {
      Object elements = Array.newInstance(array.getClass().getComponentType(), count);
      System.arraycopy(array, 0, elements, 0, count);
      return elements;
    }
  }

  private final List<Region> regions = new ArrayList<>();
  /** Each variable's value at the start and, once restored, the candidate's. */
  private final List<Object> values = new ArrayList<>();
  private int restored, compared;
  private boolean isRewound, differs;

  Check() {}

  /** Names the first so many elements along each dimension of an array, and all along the others. */
  public void array(Object array, long... counts) {
    add(array, counts, 0);
  }

  private void add(Object array, long[] counts, int dimension) {
    if (array == null || !array.getClass().isArray()) return;
    int count = Inputs.clamped(array, dimension < counts.length ? counts[dimension] : Long.MAX_VALUE);
    regions.add(new Region(array, count));
    if (array instanceof Object[] rows) for (int row = 0; row < count; row++) add(rows[row], counts, dimension + 1);
  }

  /** Names a variable by its value. The next two must take the variables in the same order. */
  public void variable(Object value) {
    values.add(value);
  }

  /** Takes what the candidate left in a variable, and returns what was there before. */
  @SuppressWarnings("unchecked")
  public <T> T restore(T value) {
    return (T) values.set(restored++, value);
  }

  /** Takes what the original left in a variable. */
  public void compare(Object value) {
    compare(values.get(compared++), value);
  }

  public void compare(Object result, Object expected) {
    differs |= !Objects.deepEquals(result, expected);
  }

  void fail() {
    differs = true;
  }

  boolean isRewound() {
    return isRewound;
  }

  void rewind() {
    isRewound = true;
    // Regions may overlap, so every result is kept before any is undone.
    List<Object> results = new ArrayList<>();
    for (Region region : regions) results.add(region.snapshot());
    for (int at = 0; at < regions.size(); at++) {
      Region region = regions.get(at);
      System.arraycopy(region.copy, 0, region.array, 0, region.count);
      region.copy = results.get(at);
    }
  }

  boolean isSame() {
    for (Region region : regions) compare(region.copy, region.snapshot());
    return !differs;
  }
}
