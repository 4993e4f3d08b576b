public class Nests {
  int total, width = 3;
  int[] flat = new int[100];
  static final int[] SQUARES = java.util.stream.IntStream.range(0, 256).map(x -> x * x).toArray();

  @Override
  public String toString() {
    return total + " " + java.util.Arrays.hashCode(flat);
  }

  static int twice(int[] row, int at) {
    return 2 * row[at];
  }

  void product(int[][] c, int[][] a, int[][] b, int n) {
    // do: l[1].interchange(l[2]); l[2].tile('n / 2', l[0]); l[1].tile(4, l[0])
    for (int i = 0; i < n; i++)
      for (int j = 0; j < n; j++)
        for (int k = 0; k < n; k++) c[i][j] += a[i][k] * b[k][j];
  }

  void jammed(int[][] c, int[][] a, int[][] b, int n) {
    // do: l[1].interchange(l[2]); l[2].unrollAndJam(3)
    for (int i = 0; i < n; i++)
      for (int j = 0; j < n; j++)
        for (int k = 0; k < n; k++) c[i][j] += a[i][k] * b[k][j];
  }

  void summed(int[][] c, int[][] a, int[][] b, int n) {
    // do: l[1].interchange(l[2])
    for (int i = 0; i < n; i++)
      for (int j = 0; j < n; j++) {
        double sum = 0.5;
        for (int k = 0; k < n; k++) sum += a[i][k] / 3.0 * b[k][j];
        c[i][j] = (int) (sum % 1000);
      }
  }

  void lengths(int[][] c, int[][] a, int[][] b, int n) {
    // do: l[0].interchange(l[1])
    for (int i = 0; i < c.length; i++)
      for (int j = 0; j < c[i].length; j++) c[i][j] += a[j][i] + b[0].length;
  }

  void rows(int[][] c, int[][] a, int[][] b, int n) {
    // do: l[1].tile(2, l[0])
    for (int i = 0; i < n; i++) {
      final int[] to = c[i], from = a[i], unused = b[i];
      for (int j = 0; j < n; j++) to[j] ^= from[j];
    }
  }

  int outerVariables(int[][] c, int[][] a, int[][] b, int n) {
    // do: l[0].interchange(l[1]); l[1].unrollAndJam(2)
    int i, j = -5, t, sum = 0;
    for (i = 0; i < n; i++)
      for (j = n - 1; j >= 0; j--) {
        t = a[i][j] * 3;
        c[j][i] = t + i;
        sum += t;
      }
    return sum + 100 * i + j;
  }

  void fields(int[][] c, int[][] a, int[][] b, int n) {
    // do: l[0].interchange(l[1])
    for (int x = 0; x < width; x++)
      for (int y = 0; y < n * 4; y++) {
        flat[y * width + x] += SQUARES[a[x][y / 4] & 255] + twice(b[x], y / 4);
        total += x;
      }
  }

  void divides(int[][] c, int[][] a, int[][] b, int n) {
    // do: l[0].interchange(l[1])
    for (int i = 0; i < 4; i++)
      for (int j = 0; j < 4; j++) c[i][j] = a[i][j] / (n - 2) + 60 / (j + n);
  }

  void wraps(int[][] c, int[][] a, int[][] b, int n) {
    // do: l[0].interchange(l[1])
    int start = n == 3 ? Integer.MAX_VALUE - 1 : 0;
    for (int i = 0; i < n; i++)
      for (int j = start; j < start + 3; j++) c[i][j - start] += i;
  }

  int caught(int[][] c, int[][] a, int[][] b, int n) {
    // do: l[0].interchange(l[1])
    int i = 0, last = 0;
    try {
      for (int j = 0; j < n; j++)
        for (int k = 0; k < n; k++) c[j][k] = a[k][j];
    } catch (RuntimeException thrown) {
      return -1;
    }
    return i + last;
  }

  void border(int[][] c, int[][] a, int[][] b, int n) {
    // do: l[1].split(1, 'n - 1')
    for (int i = 0; i < n; i++)
      for (int j = 0; j < n; j++) c[i][j] = a[i][Math.max(j - 1, 0)] + (j + 1 < n ? a[i][j + 1] : 0);
  }

  String splitOnData(int[][] c, int[][] a, int[][] b, int n) {
    // do: l[0].split('n / 2')
    int i = 0;
    StringBuilder text = new StringBuilder();
    for (i = 0; i < n; i++) {
      if (i == 0) continue;
      flat[a[i][i] * 7]++;
      text.append(i);
    }
    return text + " " + i;
  }

  void fused(int[][] c, int[][] a, int[][] b, int n) {
    // do: l[1].shift(1); l[0].fuse(l[1])
    for (int i = 0; i < n; i++) c[0][i] = a[0][i] * 3;
    for (int i = 0; i < n - 1; i++) b[1][i] = c[0][i + 1] - c[0][i];
  }

  void parted(int[][] c, int[][] a, int[][] b, int n) {
    // do: l[0].fission()
    int[] x = c[0], y = a[0];
    for (int i = 1; i < n; i++) {
      x[i] = y[i - 1] * 3;
      y[i] = b[2][i] + 1;
    }
  }

  void skewed(int[][] c, int[][] a, int[][] b, int n) {
    // do: l[1].skew(l[0]); l[0].interchange(l[1])
    for (int i = 1; i < n; i++)
      for (int j = 0; j < n; j += 2) c[i][j] = c[i - 1][j] + (j >> 1);
  }

  void window(int[][] c, int[][] a, int[][] b, int n) {
    // do: l[0].reuse()
    int[] x = c[0], y = a[0];
    for (int i = 1; i < n; i++) x[i] = y[i - 1] + y[i] + y[i + 1];
  }

  int objects(int[][] c, int[][] a, int[][] b, int n) {
    // do: l[0].interchange(l[1])
    Harness.Cell[] cells = new Harness.Cell[11];
    java.util.Arrays.setAll(cells, at -> new Harness.Cell());
    java.util.Arrays.asList(cells).forEach(cell -> cell.data = a[1]);
    if (b == null) cells[2] = cells[0];
    if (a == c) cells[1] = null;
    for (int i = 0; i < n; i++)
      for (int j = 0; j < n; j++) cells[i].x = cells[i].x * 3 + c[j][i] + cells[i].data[j];
    return cells[0].x + cells[2].x;
  }
}
