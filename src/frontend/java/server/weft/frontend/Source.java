package weft.frontend;

import java.io.File;
import java.nio.ByteBuffer;
import java.nio.CharBuffer;
import java.nio.charset.Charset;
import java.nio.charset.CharsetDecoder;
import java.nio.charset.CoderResult;
import java.util.ArrayList;
import java.util.Arrays;
import java.util.List;
import javax.tools.SimpleJavaFileObject;

/** One revision of a file. javac counts its UTF-16 units, and weft its bytes. */
class Source extends SimpleJavaFileObject {
  private static final char BYTE_ORDER_MARK = '\uFEFF';
  private static final char REPLACEMENT = '\uFFFD';

  final String path;
  final String text;
  /** Where bytes stood that are no character in the encoding. */
  final List<Integer> undecodable = new ArrayList<>();
  /** The qualified names of its top-level classes; null until it is parsed. */
  List<String> classes;
  /** The byte at which each unit starts; null if each is one byte. */
  private int[] offsets;

  Source(String path, byte[] bytes, Charset encoding) {
    super(new File(path).toURI(), Kind.SOURCE);
    this.path = path;
    String plain = new String(bytes, encoding);
    String decoded = plain.length() == bytes.length && plain.indexOf(REPLACEMENT) < 0 ? plain : decode(bytes, encoding);
    text = decoded.indexOf(BYTE_ORDER_MARK) == 0 ? " " + decoded.substring(1) : decoded;
  }

  int byteAt(int position) {
    return offsets == null ? position : offsets[position];
  }

  private String decode(byte[] bytes, Charset encoding) {
    CharsetDecoder decoder = encoding.newDecoder();
    ByteBuffer input = ByteBuffer.wrap(bytes);
    CharBuffer output = CharBuffer.allocate(bytes.length + 2);
    offsets = new int[bytes.length + 3];
    while (input.hasRemaining()) {
      int at = output.position();
      Arrays.fill(offsets, at, at + 2, input.position());
      CoderResult result = decoder.decode(input, output.limit(at + 1), true);
      // A pair of surrogates needs room for both.
      if (output.position() == at && result.isOverflow()) result = decoder.decode(input, output.limit(at + 2), true);
      if (output.position() == at && result.isError()) {
        undecodable.add(at);
        output.put(REPLACEMENT);
        input.position(input.position() + result.length());
      }
    }
    offsets[output.position()] = bytes.length;
    return output.flip().toString();
  }

  boolean isModule() {
    return isNameCompatible("module-info", Kind.SOURCE);
  }

  @Override
  public CharSequence getCharContent(boolean ignoreEncodingErrors) {
    return text;
  }

  @Override
  public String getName() {
    return path;
  }
}
