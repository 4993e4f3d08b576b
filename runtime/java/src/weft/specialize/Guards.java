package weft.specialize;

import java.lang.reflect.Array;
import java.lang.reflect.Method;
import java.util.Set;
import weft.Inputs;

/** Tests that the entry of generated code makes. */
public final class Guards {
  private Guards() {}

  public static boolean isSame(int value, int bound) {
    return value == bound;
  }

  public static boolean isSame(long value, long bound) {
    return value == bound;
  }

  public static boolean isSame(float value, float bound) {
    return Inputs.bits(value) == Inputs.bits(bound);
  }

  public static boolean isSame(double value, double bound) {
    return Inputs.bits(value) == Inputs.bits(bound);
  }

  public static boolean startsWith(Object array, long[] words) {
    return Array.getLength(array) >= words.length && Inputs.startsWith(array, words, 0, words.length);
  }

  public static boolean isApart(Object written, Object bound) {
    return written != bound;
  }

  public static boolean hasRowsApart(Object written, Object bound) {
    if (written instanceof Object[] rows) for (Object row : rows) if (row == bound) return false;
    return true;
  }

  public static boolean inherits(Object receiver, Heirs heirs) {
    return receiver.getClass() == heirs.host || heirs.get(receiver.getClass());
  }

  /** Whether a subclass of the host leaves some of its methods as they are. */
  public static final class Heirs extends ClassValue<Boolean> {
    private final Class<?> host;
    private final Set<String> names;

    Heirs(Class<?> host, Set<String> names) {
      this.host = host;
      this.names = Set.copyOf(names);
    }

    @Override
    protected Boolean computeValue(Class<?> heir) {
      try {
        for (Class<?> type = heir; type != host; type = type.getSuperclass()) {
          if (type == null) return false;
          for (Method method : type.getDeclaredMethods()) if (names.contains(method.getName())) return false;
        }
        return true;
      } catch (LinkageError unknown) {
        return false;
      }
    }
  }
}
