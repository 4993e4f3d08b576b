public class Refused {
  Object[][] things;

  void dependent(int[][] c, int[][] a, int[][] b, int n) {
    // do: l[0].interchange(l[1])
    for (int i = 1; i < n; i++)
      for (int j = 0; j < n; j++) c[i][j] = c[i - 1][j + 1];
  }

  void gathers(int[][] c, int[][] a, int[][] b, int n) {
    // do: l[0].interchange(l[1])
    for (int i = 0; i < n; i++)
      for (int j = 0; j < n; j++) c[i][j] = a[0][b[i][j]];
  }

  void divides(int[][] c, int[][] a, int[][] b, int n) {
    // do: l[1].tile(8, l[0])
    for (int i = 0; i < n; i++)
      for (int j = 0; j < n; j++) c[i][j] /= a[i][j];
  }

  void stores(int[][] c, int[][] a, int[][] b, int n) {
    // do: l[0].interchange(l[1])
    Object same = this;
    for (int i = 0; i < n; i++)
      for (int j = 0; j < n; j++) things[i][j] = same;
  }

  static class Noisy {
    static int[] weights = new int[9];
    static int count = Integer.getInteger("count", 9);
  }

  static class Plain {
    static int count = 2 * 4;
    static final int[] WEIGHTS = {1, -2, 3, 4, 5, 6, 7, 8}, ZEROS = new int[8];
  }

  void initializes(int[][] c, int[][] a, int[][] b, int n) {
    // do: l[0].interchange(l[1])
    for (int i = 0; i < n; i++)
      for (int j = 0; j < n; j++) if (a[i][j] > 0) c[i][j] = Noisy.weights[j];
  }

  void initializesInBound(int[][] c, int[][] a, int[][] b, int n) {
    // do: l[0].interchange(l[1])
    for (int i = 0; i < n; i++)
      for (int j = 0; j < Noisy.count; j++) c[i][j] = 1;
  }

  void fitsAfterUse(int[][] c, int[][] a, int[][] b, int n) {
    // do: l[0].interchange(l[1])
    int count = Noisy.count;
    for (int i = 0; i < count; i++)
      for (int j = 0; j < n; j++) c[i][j] = Noisy.weights[j];
  }

  void fitsPlainValues(int[][] c, int[][] a, int[][] b, int n) {
    // do: l[0].interchange(l[1])
    for (int i = 0; i < n; i++)
      for (int j = 0; j < Plain.count; j++) c[i][j] = Plain.WEIGHTS[j];
  }

  void threads(int[][] c, int[][] a, int[][] b, int n) {
    // do: l[0].parallelize()
    for (int i = 0; i < n; i++) c[0][i] = i;
  }
}
