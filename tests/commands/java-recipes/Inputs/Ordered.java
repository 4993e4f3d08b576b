public class Ordered {
  int total;

  @Override
  public String toString() {
    return "" + total;
  }

  int jumpsUnrolled(int[][] c, int[][] a, int[][] b, int n) {
    // do: l[0].unroll(3)
    int count = 0;
    outer:
    for (int i = 1; i < n; i++) {
      if (a[i][i] == 4) continue;
      for (int j = 0; j < n; j++) {
        if (j > i) continue outer;
        if (i + j == 15) break outer;
        c[i][j] += count++;
      }
      if (i == 9) break;
      count += 100;
    }
    return count;
  }

  int abruptUnrolled(int[][] c, int[][] a, int[][] b, int n) {
    // do: l[0].unroll(3)
    for (int i = 1; i < n; i += 2) {
      c[i][0]++;
      return i;
    }
    return -1;
  }

  int wrappingUnrolled(int[][] c, int[][] a, int[][] b, int n) {
    // do: l[0].unroll(3)
    int steps = 0;
    int last = Integer.MAX_VALUE - Math.abs(n) % 4;
    for (int i = last - 9; i <= last; i += 3) {
      total += i;
      if (++steps > 20) break;
    }
    return steps;
  }

  long wideUnrolled(int[][] c, int[][] a, int[][] b, int n) {
    // do: l[0].unroll(3)
    long i, end = Long.MIN_VALUE + n + 1;
    for (i = Long.MAX_VALUE - 3; i != end; i++) total = total * 3 + (int) i;
    return i;
  }

  String lettersUnrolled(int[][] c, int[][] a, int[][] b, int n) {
    // do: l[0].unroll(3)
    String text = "";
    for (char letter = 'a'; letter < 'a' + n; letter++) text += letter + "" + (n > 3 ? letter : 'z');
    return text;
  }

  int caughtUnrolled(int[][] c, int[][] a, int[][] b, int n) {
    // do: l[0].unroll(3)
    int i = -7;
    try {
      for (i = n; i > 0; i--) c[i - 1][i - 1] += a[i - 1][i - 1];
    } catch (RuntimeException thrown) {
      return 1000 + i;
    }
    return i;
  }

  int jumpsPeeled(int[][] c, int[][] a, int[][] b, int n) {
    // do: l[0].peel(2)
    int count = 0;
    outer:
    for (int i = 1; i < n; i++) {
      if (a[i][i] == 4) continue;
      for (int j = 0; j < n; j++) {
        if (j > i) continue outer;
        if (i + j == 15) break outer;
        c[i][j] += count++;
      }
      if (i == 9) break;
      count += 100;
    }
    return count;
  }

  int abruptPeeled(int[][] c, int[][] a, int[][] b, int n) {
    // do: l[0].peel(2)
    for (int i = 1; i < n; i += 2) {
      c[i][0]++;
      return i;
    }
    return -1;
  }

  int wrappingPeeled(int[][] c, int[][] a, int[][] b, int n) {
    // do: l[0].peel(2)
    int steps = 0;
    int last = Integer.MAX_VALUE - Math.abs(n) % 4;
    for (int i = last - 9; i <= last; i += 3) {
      total += i;
      if (++steps > 20) break;
    }
    return steps;
  }

  long widePeeled(int[][] c, int[][] a, int[][] b, int n) {
    // do: l[0].peel(2)
    long i, end = Long.MIN_VALUE + n + 1;
    for (i = Long.MAX_VALUE - 3; i != end; i++) total = total * 3 + (int) i;
    return i;
  }

  String lettersPeeled(int[][] c, int[][] a, int[][] b, int n) {
    // do: l[0].peel(2)
    String text = "";
    for (char letter = 'a'; letter < 'a' + n; letter++) text += letter + "" + (n > 3 ? letter : 'z');
    return text;
  }

  int caughtPeeled(int[][] c, int[][] a, int[][] b, int n) {
    // do: l[0].peel(2)
    int i = -7;
    try {
      for (i = n; i > 0; i--) c[i - 1][i - 1] += a[i - 1][i - 1];
    } catch (RuntimeException thrown) {
      return 1000 + i;
    }
    return i;
  }

  int jumpsPeeledLast(int[][] c, int[][] a, int[][] b, int n) {
    // do: l[0].peel(-2)
    int count = 0;
    outer:
    for (int i = 1; i < n; i++) {
      if (a[i][i] == 4) continue;
      for (int j = 0; j < n; j++) {
        if (j > i) continue outer;
        if (i + j == 15) break outer;
        c[i][j] += count++;
      }
      if (i == 9) break;
      count += 100;
    }
    return count;
  }

  int abruptPeeledLast(int[][] c, int[][] a, int[][] b, int n) {
    // do: l[0].peel(-2)
    for (int i = 1; i < n; i += 2) {
      c[i][0]++;
      return i;
    }
    return -1;
  }

  int wrappingPeeledLast(int[][] c, int[][] a, int[][] b, int n) {
    // do: l[0].peel(-2)
    int steps = 0;
    int last = Integer.MAX_VALUE - Math.abs(n) % 4;
    for (int i = last - 9; i <= last; i += 3) {
      total += i;
      if (++steps > 20) break;
    }
    return steps;
  }

  long widePeeledLast(int[][] c, int[][] a, int[][] b, int n) {
    // do: l[0].peel(-2)
    long i, end = Long.MIN_VALUE + n + 1;
    for (i = Long.MAX_VALUE - 3; i != end; i++) total = total * 3 + (int) i;
    return i;
  }

  String lettersPeeledLast(int[][] c, int[][] a, int[][] b, int n) {
    // do: l[0].peel(-2)
    String text = "";
    for (char letter = 'a'; letter < 'a' + n; letter++) text += letter + "" + (n > 3 ? letter : 'z');
    return text;
  }

  int caughtPeeledLast(int[][] c, int[][] a, int[][] b, int n) {
    // do: l[0].peel(-2)
    int i = -7;
    try {
      for (i = n; i > 0; i--) c[i - 1][i - 1] += a[i - 1][i - 1];
    } catch (RuntimeException thrown) {
      return 1000 + i;
    }
    return i;
  }

  int jumpsNormalized(int[][] c, int[][] a, int[][] b, int n) {
    // do: l[0].normalize()
    int count = 0;
    outer:
    for (int i = 1; i < n; i++) {
      if (a[i][i] == 4) continue;
      for (int j = 0; j < n; j++) {
        if (j > i) continue outer;
        if (i + j == 15) break outer;
        c[i][j] += count++;
      }
      if (i == 9) break;
      count += 100;
    }
    return count;
  }

  int abruptNormalized(int[][] c, int[][] a, int[][] b, int n) {
    // do: l[0].normalize()
    for (int i = 1; i < n; i += 2) {
      c[i][0]++;
      return i;
    }
    return -1;
  }

  int wrappingNormalized(int[][] c, int[][] a, int[][] b, int n) {
    // do: l[0].normalize()
    int steps = 0;
    int last = Integer.MAX_VALUE - Math.abs(n) % 4;
    for (int i = last - 9; i <= last; i += 3) {
      total += i;
      if (++steps > 20) break;
    }
    return steps;
  }

  long wideNormalized(int[][] c, int[][] a, int[][] b, int n) {
    // do: l[0].normalize()
    long i, end = Long.MIN_VALUE + n + 1;
    for (i = Long.MAX_VALUE - 3; i != end; i++) total = total * 3 + (int) i;
    return i;
  }

  String lettersNormalized(int[][] c, int[][] a, int[][] b, int n) {
    // do: l[0].normalize()
    String text = "";
    for (char letter = 'a'; letter < 'a' + n; letter++) text += letter + "" + (n > 3 ? letter : 'z');
    return text;
  }

  int caughtNormalized(int[][] c, int[][] a, int[][] b, int n) {
    // do: l[0].normalize()
    int i = -7;
    try {
      for (i = n; i > 0; i--) c[i - 1][i - 1] += a[i - 1][i - 1];
    } catch (RuntimeException thrown) {
      return 1000 + i;
    }
    return i;
  }

  int endless(int[][] c, int[][] a, int[][] b, int n) {
    // do: l[0].peel(2); l[0].unroll(2)
    int at = 0;
    while (true) {
      if (++at > n) return at;
      assert at > 0;
    }
  }

  int commas(int[][] c, int[][] a, int[][] b, int n) {
    // do: l[0].peel(1); l[0].unroll(2)
    int i, j;
    for (i = 0, j = n; i < j; i++, j--) c[0][i] = a[0][j];
    return i + j;
  }

  String whole(int[][] c, int[][] a, int[][] b, int n) {
    // do: l[0].unroll()
    String text = "";
    for (int i = 0; i < 3; i++) {
      int copy = i;
      java.util.function.IntSupplier later = () -> copy;
      if (i == n) break;
      text += (n > 3 ? 'x' : i) + " " + later.getAsInt();
      while (i > 5) total++;
    }
    return text;
  }

  void twin(int[][] c, int[][] a, int[][] b, int n) {
    // do: l[0].version('n > 4').unroll(2)
    for (int i = 0; i < n; i++) c[0][i] += i;
  }
}
