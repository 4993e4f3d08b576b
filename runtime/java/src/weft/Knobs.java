package weft;

import java.util.Map;
import java.util.concurrent.ConcurrentHashMap;

/** The values of knobs that code outside a version's copy reads. Each thread has its own. */
public final class Knobs {
  private static final Map<String, ThreadLocal<double[]>> ALL = new ConcurrentHashMap<>();

  private Knobs() {}

  /** The knob's value, or {@code initial} if this thread hasn't passed its site. */
  public static double get(String knob, double initial) {
    ThreadLocal<double[]> values = ALL.get(knob);
    double[] value = values == null ? null : values.get();
    return value == null ? initial : value[0];
  }

  public static void set(String knob, double value) {
    if (!ALL.containsKey(knob)) ALL.putIfAbsent(knob, new ThreadLocal<>());
    ThreadLocal<double[]> values = ALL.get(knob);
    double[] held = values.get();
    if (held == null) values.set(new double[] {value});
    else held[0] = value;
  }
}
