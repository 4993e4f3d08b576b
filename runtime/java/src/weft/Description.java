package weft;

import java.util.ArrayList;
import java.util.Arrays;
import java.util.List;

/**
 * The describing half of weft/tune.h. It keeps C's names, so that the weaver writes one description for every
 * language and docs/c-api.md is the manual of both. Callbacks are methods to override.
 */
public abstract class Description {
  protected static final int WEFT_INT = 0, WEFT_UNSIGNED = 1, WEFT_DOUBLE = 2, WEFT_FLOAT = 3, WEFT_BOOL = 4;
  protected static final int WEFT_MINIMIZE = 0, WEFT_MAXIMIZE = 1, WEFT_LINEAR = 0, WEFT_GEOMETRIC = 2;
  protected static final int WEFT_BUDGET_SHARE = 0, WEFT_BUDGET_SECONDS = 1, WEFT_MARGIN = 2, WEFT_WARM_UP = 3,
      WEFT_BACKGROUND = 4, WEFT_CHECK = 5, WEFT_EVERY_CALLS = 6, WEFT_EVERY_MS = 7, WEFT_ON_TRIGGER = 8,
      WEFT_UPDATE_APART = 9, WEFT_MEASURE_APART = 10;

  /** The weft_site; 0 without the native library. */
  long site;
  int keyCount;
  /** Whether a trigger, an update or a new goal must show in the very next call. */
  boolean changesAtOnce;
  double[] initialKnobs = {};
  final List<Kernel> kernels = new ArrayList<>();

  Description() {}

  /** Runs once, before the first call. */
  protected abstract void describe(Description tuner);

  /** For weft_set_filter. */
  protected boolean allows(int version, double[] knobs, long[][] inputs) {
    return true;
  }

  /** For weft_set_ranges. */
  protected void ranges(long space, long[][] inputs) {}

  /** For weft_set_rule. */
  protected int rule(double[] knobs, long[][] inputs) {
    return -1;
  }

  /** For weft_set_own_search. {@code values} lists each knob's, and {@code trials} the settings tried. */
  protected boolean search(double[][] values, int version, double[][] trials, double[] costs, double[] knobs) {
    return false;
  }

  private void say(String[] texts, double... numbers) {
    if (site == 0) return;
    byte[][] encoded = new byte[texts.length][];
    for (int at = 0; at < texts.length; at++) encoded[at] = Native.utf8(texts[at]);
    Native.say(site, encoded, numbers);
  }

  private void say(String statement, String text, double... numbers) {
    say(new String[] {statement, text}, numbers);
  }

  private static double[] joined(double[] first, double... second) {
    double[] all = Arrays.copyOf(first, first.length + second.length);
    System.arraycopy(second, 0, all, first.length, second.length);
    return all;
  }

  protected static int WEFT_ARRAY(int elementType, int elementSize) {
    return elementType | elementSize << 8;
  }

  protected static void weft_add_key(Description tuner, String name, int type) {
    tuner.keyCount++;
    tuner.say("key", name, type);
  }

  protected static void weft_add_input(Description tuner, String name, int type) {
    tuner.say("input", name, type);
  }

  protected static void weft_add_version(Description tuner, String name) {
    tuner.say("version", name);
  }

  /** Says that the version's settings run different copies, each of which must warm up. */
  protected static void weft_set_copies(Description tuner, int version) {
    tuner.say("copies", "", version);
  }

  /** Says that no handler abandons the calls that throw. */
  protected static void weft_set_unguarded(Description tuner) {
    tuner.say("unguarded", "");
  }

  protected static void weft_add_measurement(Description tuner, double[] key, int version, double seconds) {
    tuner.say("measurement", "", joined(new double[] {version, seconds}, Arrays.copyOf(key, tuner.keyCount)));
  }

  /** Knowledge is kept under this and the JVM's version. */
  protected static void weft_set_identity(Description tuner, String identity) {
    String machine = System.getProperty("java.vm.version") + " " + System.getProperty("java.vm.info");
    tuner.say("identity", identity + " " + machine);
  }

  protected static double[] weft_linear(double low, double high, double step) {
    return new double[] {0, low, high, step};
  }

  protected static double[] weft_pow2(double low, double high) {
    return new double[] {1, low, high};
  }

  protected static double[] weft_list(double[] values, int count) {
    return joined(new double[] {2}, Arrays.copyOf(values, count));
  }

  protected static void weft_add_knob(Description tuner, String name, int type, double[] range, double initial) {
    tuner.initialKnobs = joined(tuner.initialKnobs, initial);
    tuner.say("knob", name, joined(new double[] {type, initial}, range));
  }

  protected static void weft_add_named_knob(Description tuner, String name, String[] names, int count, int initial) {
    tuner.initialKnobs = joined(tuner.initialKnobs, initial);
    List<String> texts = new ArrayList<>(List.of("named_knob", name));
    texts.addAll(Arrays.asList(names).subList(0, count));
    tuner.say(texts.toArray(new String[0]), initial);
  }

  protected static void weft_scope_knob(Description tuner, int knob, int version) {
    tuner.say("scope", "", knob, version);
  }

  protected static void weft_set_filter(Description tuner) {
    tuner.say("filter", "");
  }

  protected static void weft_set_ranges(Description tuner) {
    tuner.say("ranges", "");
  }

  protected static void weft_set_range(long space, int knob, double[] range, double initial) {
    Native.setRange(space, knob, range, initial);
  }

  protected static void weft_set_own_value_(long space, int knob, double value) {
    Native.setOwnValue(space, knob, value);
  }

  protected static void weft_set_rule(Description tuner) {
    tuner.say("rule", "");
  }

  protected static void weft_set_search(Description tuner, String name) {
    tuner.say("search", name);
  }

  protected static void weft_set_own_search(Description tuner) {
    tuner.say("own_search", "");
  }

  protected static void weft_add_point(Description tuner, int version, double[] knobs) {
    tuner.say("point", "", joined(new double[] {version}, Arrays.copyOf(knobs, tuner.initialKnobs.length)));
  }

  protected static void weft_add_metric(Description tuner, String name) {
    tuner.say("metric", name);
  }

  protected static void weft_add_state(Description tuner, String name) {
    tuner.changesAtOnce = true;
    tuner.say("state", name);
  }

  protected static void weft_set_rank(Description tuner, int how) {
    tuner.say("rank", "", how);
  }

  protected static void weft_add_term(Description tuner, String field, double coefficient) {
    tuner.say("term", field, coefficient);
  }

  protected static void weft_add_constraint(
      Description tuner, String goal, String field, String comparison, double value, double confidence, int priority) {
    tuner.changesAtOnce = true;
    tuner.say(new String[] {"constraint", goal, field, comparison}, value, confidence, priority);
  }

  protected static void weft_load_points(Description tuner, String path) {
    tuner.say("points", path);
  }

  protected static void weft_set_option(Description tuner, int option, double value) {
    tuner.changesAtOnce |= option >= WEFT_EVERY_CALLS;
    tuner.say("option", "", option, value);
  }

  /** Has the version's code made at run time. */
  protected static void weft_specialize(Description tuner, int version, Kernel kernel) {
    while (tuner.kernels.size() <= version) tuner.kernels.add(null);
    tuner.kernels.set(version, kernel);
    tuner.say("generator", "", version);
    for (int input : kernel.inputs()) tuner.say("bind", "", version, input);
  }

  protected static void weft_keep_versions(Description tuner, int version, int count) {
    tuner.say("keep", "", version, count);
  }

  protected static long weft_as_int(long[] input) {
    return input[0];
  }

  protected static boolean weft_as_bool(long[] input) {
    return input[0] != 0;
  }

  protected static double weft_as_double(long[] input) {
    return Double.longBitsToDouble(input[0]);
  }

  protected static float weft_as_float(long[] input) {
    return Float.intBitsToFloat((int) input[0]);
  }

  // What the native side calls.

  final int callAllows(int version, double[] knobs, long[][] inputs) {
    return allows(version, knobs, inputs) ? 1 : 0;
  }

  final int callRanges(long space, long[][] inputs) {
    ranges(space, inputs);
    return 0;
  }

  final int callRule(double[] knobs, long[][] inputs) {
    return rule(knobs, inputs);
  }

  /** Each row of the table has a trial's knobs and then its cost. */
  final int callSearch(long space, int version, double[] table, double[] knobs) {
    double[][] values = new double[knobs.length][];
    for (int knob = 0; knob < knobs.length; knob++) values[knob] = Native.knobValues(space, knob);
    double[] costs = new double[table.length / (knobs.length + 1)];
    double[][] trials = new double[costs.length][];
    for (int trial = 0, at = 0; trial < costs.length; trial++, at += knobs.length + 1) {
      trials[trial] = Arrays.copyOfRange(table, at, at + knobs.length);
      costs[trial] = table[at + knobs.length];
    }
    return search(values, version, trials, costs, knobs) ? 1 : 0;
  }

  final int callGenerator(long request, int version, double[] knobs, long[][] inputs) {
    return kernels.get(version).answer(request, site, knobs, inputs);
  }
}
