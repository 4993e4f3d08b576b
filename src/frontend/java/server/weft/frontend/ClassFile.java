package weft.frontend;

import static java.nio.charset.StandardCharsets.UTF_8;

import java.nio.ByteBuffer;

/** Reads a class file as far as a build needs, as chapter 4 of the JVM's specification lays it out. */
final class ClassFile {
  private static final int UTF8 = 1;
  private static final int CLASS = 7;
  private static final int STATIC = 0x8;
  private static final int PRIVATE = 0x2;
  /** The bytes that follow the tag of each kind of constant. */
  private static final int[] CONSTANT_SIZES = {0, 0, 0, 4, 4, 8, 8, 2, 2, 4, 4, 4, 4, 0, 0, 3, 2, 4, 4, 2, 2};

  boolean hasMain;
  private final ByteBuffer bytes;
  private final String[] texts;
  private final int[] classNames;
  private final int[] lines;

  /** Changes `bytes`, so that each line N becomes `lines[N - 1]`; unless that is null. */
  ClassFile(byte[] bytes, int[] lines) {
    this.bytes = ByteBuffer.wrap(bytes).position(8);
    this.lines = lines;
    texts = new String[next()];
    classNames = new int[texts.length];
    readConstants();
    skip(6);
    skip(2 * next());
    readMembers();
    readMembers();
  }

  boolean refersTo(String prefix) {
    for (int name : classNames) {
      if (name != 0 && texts[name].startsWith(prefix)) return true;
    }
    return false;
  }

  private int next() {
    return bytes.getChar();
  }

  private void skip(int count) {
    bytes.position(bytes.position() + count);
  }

  private void readConstants() {
    for (int at = 1; at < texts.length; at++) {
      int tag = bytes.get();
      int size = tag == UTF8 ? next() : CONSTANT_SIZES[tag];
      if (tag == UTF8) texts[at] = new String(bytes.array(), bytes.position(), size, UTF_8);
      else if (tag == CLASS) classNames[at] = bytes.getChar(bytes.position());
      else if (size == Long.BYTES) at++;
      skip(size);
    }
  }

  private void readMembers() {
    for (int left = next(); left > 0; left--) {
      int access = next();
      String signature = texts[next()] + texts[next()];
      boolean takesArguments = signature.equals("main([Ljava/lang/String;)V");
      // Since Java 25 it needs no arguments, and needs not be static.
      hasMain |= (access & PRIVATE) == 0 && (Runtime.version().feature() >= 25 ? takesArguments || signature.equals("main()V")
          : takesArguments && (access & STATIC) != 0);
      readAttributes();
    }
  }

  private void readAttributes() {
    for (int left = next(); left > 0; left--) {
      String name = texts[next()];
      int size = bytes.getInt();
      int end = bytes.position() + size;
      if (name.equals("Code")) {
        skip(4);
        skip(bytes.getInt());
        skip(8 * next());
        readAttributes();
      } else if (name.equals("LineNumberTable") && lines != null) {
        for (int at = bytes.position() + 4; at < end; at += 4) {
          bytes.putChar(at, (char) lines[Math.min(bytes.getChar(at), lines.length) - 1]);
        }
      }
      bytes.position(end);
    }
  }
}
