import java.lang.reflect.InvocationTargetException;
import java.lang.reflect.Method;
import java.util.Arrays;
import java.util.Comparator;

/** Runs each kernel on sound and on faulty data, and prints what it threw and left behind. */
public class Harness {
  static int planned;

  static class Cell {
    int x, y;
    int[] data;
  }

  static int[][] table(int rows, int seed) {
    int[][] table = new int[rows][rows];
    for (int[] row : table) Arrays.setAll(row, at -> seed * 1234567 + at * at * 7919 + rows);
    for (int at = 0; at < rows; at++) table[at][at] = at * seed;
    return table;
  }

  static void spoil(int fault, int[][][] tables, int n) {
    int last = Math.max(n - 1, 0);
    switch (fault) {
      case 1 -> tables[1] = tables[0];
      case 2 -> tables[0][1] = tables[0][0];
      case 3 -> tables[1][last] = tables[0][0];
      case 4 -> tables[1][last] = null;
      case 5 -> tables[0][last] = Arrays.copyOf(tables[0][last], last);
      case 6 -> tables[2] = Arrays.copyOf(tables[2], last);
      case 7 -> tables[2] = null;
      case 8 -> tables[1][0] = new int[1];
      case 9 -> tables[2][last] = Arrays.copyOf(tables[2][last], n / 2);
      case 10 -> tables[1][0] = tables[0][0];
      case 11 -> tables[0][0] = null;
      default -> { }
    }
  }

  public static void main(String[] arguments) throws ReflectiveOperationException {
    Class<?> kernels = Class.forName(arguments[0]);
    Method[] methods = kernels.getDeclaredMethods();
    Arrays.sort(methods, Comparator.comparing(Method::getName));
    for (Method kernel : methods) {
      if (kernel.getParameterCount() != 4) continue;
      planned = 0;
      for (int n : new int[] {-1, 0, 1, 2, 3, 5, 8, 11}) {
        for (int fault = 0; fault < 12; fault++) {
          int[][][] tables = {table(12, 1), table(12, 2), table(12, 3)};
          spoil(fault, tables, n);
          Object self = kernels.getDeclaredConstructor().newInstance();
          Object outcome;
          try {
            outcome = kernel.invoke(self, tables[0], tables[1], tables[2], n);
          } catch (InvocationTargetException thrown) {
            Throwable cause = thrown.getCause();
            outcome = cause instanceof NullPointerException ? "null" : cause;
          }
          System.out.println(kernel.getName() + " " + n + " " + fault + ": " + outcome + " " + Arrays.deepHashCode(tables) + " " + self);
        }
      }
      if (arguments.length > 1 && planned == 0) System.out.println(kernel.getName() + ": the guard never passed");
    }
  }
}
