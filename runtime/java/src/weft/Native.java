package weft;

import java.io.IOException;
import java.io.InputStream;
import java.nio.ByteBuffer;
import java.nio.charset.StandardCharsets;
import java.nio.file.Files;
import java.nio.file.Path;
import java.nio.file.attribute.PosixFilePermissions;

/** libweft, which lies in this jar. Its side is in runtime/java/native. */
final class Native {
  /** If not, every site runs as written and no method below may be called. */
  static final boolean IS_LOADED = load();

  private Native() {}

  private static boolean load() {
    try {
      unpackAndLoad();
      return true;
    } catch (IOException | RuntimeException | LinkageError problem) {
      // Only someone who waits for a report needs to hear of it.
      if (System.getenv("WEFT_REPORT") != null || System.getenv("WEFT_TRACE") != null)
        System.err.println("weft: the program runs as written: its native library can't be loaded: " + problem);
      return false;
    }
  }

  @SuppressWarnings("restricted")
  private static void unpackAndLoad() throws IOException {
    // Files.createTempDirectory would first set up SecureRandom, which takes longer than all the rest.
    Path folder = Path.of(System.getProperty("java.io.tmpdir"), "weft-" + System.nanoTime()).toAbsolutePath();
    Files.createDirectory(folder, PosixFilePermissions.asFileAttribute(PosixFilePermissions.fromString("rwx------")));
    Path library = folder.resolve("libweft-java.so");
    try (InputStream packed = Native.class.getResourceAsStream("libweft-java.so")) {
      if (packed == null) throw new IOException("weft/libweft-java.so is not on the class path");
      Files.copy(packed, library);
      System.load(library.toString());
    } finally {
      Files.deleteIfExists(library);
      Files.delete(folder);
    }
  }

  static byte[] utf8(String text) {
    return text.getBytes(StandardCharsets.UTF_8);
  }

  static native long newSite(Description tuner, byte[] name);
  static native void say(long site, byte[][] texts, double[] numbers);
  static native boolean start(long site);
  static native void setRange(long space, int knob, double[] range, double initial);
  static native void setOwnValue(long space, int knob, double value);
  static native double[] knobValues(long space, int knob);
  static native long cacheSize(int level);
  static native void fail(long request, byte[] reason);

  /** These two fill in the choice, the lane, the ticket and whether the call is checked. */
  static native void enter(long site, long[][] inputs, long[] result);
  static native void startRegion(long site, long[] result);
  static native long update(long site, long[][] inputs);
  static native void leave(long ticket);
  static native void abandon(long ticket);
  static native void record(long ticket, int metric, double value);
  static native void beginCheck(long ticket);
  static native long again(long ticket, boolean differs);
  static native void guardFailed(long site);
  static native void trigger(long site);
  static native boolean settled(long site);
  static native void setState(long site, byte[] state);
  static native void setGoal(long site, byte[] goal, double value);
  static native ByteBuffer laneMemory(long lane);
  static native long[][] readChoice(long site, long choice, long[] fields, double[] knobs);

  static native long newMark(int kind, byte[] name, byte[] file, int line, int column, int endLine);
  static native ByteBuffer switchOf(long mark);
  static native int begin(long mark);
  static native void end(int scope);
  static native void count(long mark, long bits);
  static native void switchConcept(byte[] name, boolean on);
}
