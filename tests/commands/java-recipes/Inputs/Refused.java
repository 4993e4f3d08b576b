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

  void threads(int[][] c, int[][] a, int[][] b, int n) {
    // do: l[0].parallelize()
    for (int i = 0; i < n; i++) c[0][i] = i;
  }
}
