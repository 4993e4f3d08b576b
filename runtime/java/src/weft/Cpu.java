package weft;

/** Facts of this machine, for the ranges of knobs. A cache's size is 0 if it is unknown. */
public final class Cpu {
  public static final int CORES = Runtime.getRuntime().availableProcessors();
  public static final int LINE = Native.IS_LOADED ? bytes(0) : 64;
  public static final int CACHE1 = bytes(1), CACHE2 = bytes(2), CACHE3 = bytes(3);

  private Cpu() {}

  private static int bytes(int level) {
    return Native.IS_LOADED ? (int) Math.min(Native.cacheSize(level), Integer.MAX_VALUE) : 0;
  }
}
