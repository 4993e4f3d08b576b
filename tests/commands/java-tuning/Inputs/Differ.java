import java.lang.invoke.MethodHandles;
import java.lang.reflect.*;
import java.util.*;
import weft.Inputs;
import weft.specialize.Specializer;

/**
 * Runs each marked method of a class as written and specialized, and compares results, exceptions with their traces,
 * arrays and fields. A method takes (int k, int[] h, int[] x, int n), and binds k, h's contents and the field size.
 */
public class Differ {
  interface Face {
    long run(Object self, int k, Object h, Object x, int n);
  }

  interface Runner {
    long run(Object self, int k, int[] h, int[] x, int n) throws Throwable;
  }

  static final int[] H = {3, -1, 0, 7, 200, Integer.MIN_VALUE, 5, 1};

  static String outcome(Class<?> type, Runner runner, int k, int shape, int n) throws Exception {
    Object self = type.getDeclaredConstructor().newInstance();
    int[] h = H.clone(), x = shape == 0 ? new Random(n).ints(12, -9, 9).toArray() : shape == 1 ? h : shape == 2 ? null : new int[2];
    String result;
    try {
      result = "" + runner.run(self, k, h, x, n);
    } catch (Throwable thrown) {
      result = thrown.getClass() + " " + thrown.getMessage();
      for (StackTraceElement frame : thrown.getStackTrace())
        if (!frame.getClassName().matches("Differ.*|j.*reflect.*|java.lang.invoke.*")) result += " " + frame.getMethodName() + ":" + frame.getLineNumber();
    }
    return result + " " + Arrays.toString(h) + Arrays.toString(x) + self;
  }

  public static void main(String[] args) throws Exception {
    for (String name : args) compare(Class.forName(name.split("\\$")[0]), Class.forName(name));
  }

  /** Runs the methods of {@code type} on objects of {@code made}. */
  static void compare(Class<?> type, Class<?> made) throws Exception {
    MethodHandles.Lookup lookup = MethodHandles.privateLookupIn(type, MethodHandles.lookup());
    Method[] methods = type.getDeclaredMethods();
    Arrays.sort(methods, Comparator.comparing(Method::getName));
    int compared = 0, differed = 0;
    for (Method method : methods) {
      if (!method.getName().startsWith("case")) continue;
      Runner plain = (self, k, h, x, n) -> {
        try {
          return (Long) method.invoke(self, k, h, x, n);
        } catch (InvocationTargetException wrapped) {
          throw wrapped.getCause();
        }
      };
      for (int k : new int[] {0, 3, 9}) {
        Face face;
        try {
          long[][] inputs = {Inputs.of(k), Inputs.of(H, k), Inputs.of(4)};
          face = (Face) Specializer.generate(lookup, method.getName() + " ", Face.class, new double[0], inputs, 0).load();
        } catch (Specializer.Unfit reason) {
          System.out.println(method.getName() + ": " + reason.getMessage());
          break;
        }
        for (int shape = 0; shape < 4; shape++)
          for (int n : new int[] {0, 1, 5, -2}) {
            String expected = outcome(made, plain, k, shape, n), got = outcome(made, face::run, k, shape, n);
            compared++;
            if (!expected.equals(got) && differed++ < 5)
              System.out.println(method.getName() + " k=" + k + " shape=" + shape + " n=" + n + "\n  " + expected + "\n  " + got);
          }
      }
    }
    System.out.println(made.getName() + ": " + compared + " compared, " + differed + " differed");
  }
}
