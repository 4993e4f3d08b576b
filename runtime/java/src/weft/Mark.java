package weft;

import java.nio.ByteBuffer;
import java.util.Map;
import java.util.concurrent.ConcurrentHashMap;

/**
 * Concepts and counted values, as in weft/trace.h. A mark is named by one constant string, such as
 * {@code "CONCEPT 12:5-20 Parse\tsrc/Main.java"}: its kind, line, column, last line, name and file.
 */
public final class Mark {
  /** Outside {@code weft profile} the JVM compiles marks to nothing, and libweft isn't loaded for them. */
  private static final boolean IS_TRACED = System.getenv("WEFT_TRACE") != null && Native.IS_LOADED;
  private static final Map<String, Mark> ALL = new ConcurrentHashMap<>();

  private enum Kind { CONCEPT, FUNCTION, LOOP, SIGNED_VALUE, UNSIGNED_VALUE, REAL_VALUE, TRIP_COUNT }

  private final long address;
  /** libweft's switch for this mark; null until its first use. */
  private volatile ByteBuffer isOn;

  private Mark(String text) {
    String[] fields = text.split("[ :-]", 5);
    int tab = fields[4].indexOf('\t');
    address = Native.newMark(Kind.valueOf(fields[0]).ordinal(), Native.utf8(fields[4].substring(0, tab)),
        Native.utf8(fields[4].substring(tab + 1)), Integer.parseInt(fields[1]), Integer.parseInt(fields[2]),
        Integer.parseInt(fields[3]));
  }

  private static Mark named(String text) {
    Mark mark = ALL.get(text);
    if (mark != null) return mark;
    ALL.putIfAbsent(text, new Mark(text));
    return ALL.get(text);
  }

  /** Returns what {@link #end} takes, which is never 0. */
  public static int begin(String mark) {
    return IS_TRACED ? named(mark).open() : -1;
  }

  private int open() {
    ByteBuffer known = isOn;
    if (known != null && known.get(0) == 0) return -1;
    int scope = Native.begin(address);
    if (known == null) isOn = Native.switchOf(address);
    return scope;
  }

  /** Also ends whatever was begun inside it. Returns 0, which may be ended with no harm. */
  public static int end(int scope) {
    if (IS_TRACED && scope > 0) Native.end(scope);
    return 0;
  }

  public static void count(String mark, long value) {
    if (IS_TRACED) Native.count(named(mark).address, value);
  }

  public static void count(String mark, double value) {
    count(mark, Inputs.bits(value));
  }

  public static void count(String mark, boolean value) {
    count(mark, Inputs.bits(value));
  }

  /** Switches a concept off or on, for every thread. */
  public static void switchConcept(String name, boolean on) {
    if (IS_TRACED) Native.switchConcept(Native.utf8(name), on);
  }
}
