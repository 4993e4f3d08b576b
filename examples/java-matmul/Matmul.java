import java.util.Arrays;

/** Multiplies two matrices again and again. Usage: Matmul [SIZE [SECONDS]] */
public class Matmul {
  static void multiply(int[][] c, int[][] a, int[][] b, int n) {
    for (int i = 0; i < n; i++) {
      for (int j = 0; j < n; j++) {
        for (int k = 0; k < n; k++) {
          c[i][j] += a[i][k] * b[k][j];
        }
      }
    }
  }

  static int[][] matrix(int n, int seed) {
    int[][] rows = new int[n][n];
    for (int i = 0; i < n; i++) {
      int row = i;
      Arrays.setAll(rows[i], column -> (row * 31 + column * seed) % 19 - 9);
    }
    return rows;
  }

  public static void main(String[] arguments) {
    int n = arguments.length > 0 ? Integer.parseInt(arguments[0]) : 1000;
    double seconds = arguments.length > 1 ? Double.parseDouble(arguments[1]) : 15;
    int[][] a = matrix(n, 7);
    int[][] b = matrix(n, 11);
    int[][] c = new int[n][n];
    double[] latest = new double[5];
    long start = System.nanoTime();
    for (int call = 0; call < latest.length || System.nanoTime() - start < 1e9 * seconds; call++) {
      for (int[] row : c) Arrays.fill(row, 0);
      long began = System.nanoTime();
      multiply(c, a, b, n);
      latest[call % latest.length] = (System.nanoTime() - began) / 1e6;
    }
    Arrays.sort(latest);
    System.out.println("checksum " + Arrays.deepHashCode(c));
    System.err.println("the last calls took " + Math.round(latest[latest.length / 2]) + " ms each");
  }
}
