package weft.frontend;

import static java.nio.charset.StandardCharsets.UTF_8;

import java.io.DataInputStream;
import java.io.FileDescriptor;
import java.io.FileOutputStream;
import java.io.IOException;
import java.io.OutputStream;
import java.nio.ByteBuffer;
import java.util.ArrayList;
import java.util.Collection;
import java.util.List;

/** Numbers of 32 bits, the highest byte first, and bytes after their count. Message.h has the same for C++. */
final class Message {
  private Message() {}

  static final class Channel {
    private final DataInputStream input = new DataInputStream(System.in);
    private final OutputStream output = new FileOutputStream(FileDescriptor.out);

    In receive() throws IOException {
      byte[] bytes = new byte[input.readInt()];
      input.readFully(bytes);
      return new In(bytes);
    }

    void send(Out message) throws IOException {
      output.write(ByteBuffer.allocate(Integer.BYTES).putInt(message.buffer.position()).array());
      output.write(message.buffer.array(), 0, message.buffer.position());
    }
  }

  static final class In {
    private final ByteBuffer buffer;

    In(byte[] bytes) {
      buffer = ByteBuffer.wrap(bytes);
    }

    int number() {
      return buffer.getInt();
    }

    boolean flag() {
      return number() != 0;
    }

    byte[] bytes() {
      byte[] bytes = new byte[number()];
      buffer.get(bytes);
      return bytes;
    }

    String text() {
      return new String(bytes(), UTF_8);
    }

    List<String> texts() {
      List<String> texts = new ArrayList<>();
      for (int left = number(); left > 0; left--) texts.add(text());
      return texts;
    }
  }

  static final class Out {
    private ByteBuffer buffer = ByteBuffer.allocate(1 << 12);

    Out number(int value) {
      withRoomFor(Integer.BYTES).putInt(value);
      return this;
    }

    Out flag(boolean value) {
      return number(value ? 1 : 0);
    }

    Out text(String value) {
      byte[] bytes = value.getBytes(UTF_8);
      number(bytes.length).withRoomFor(bytes.length).put(bytes);
      return this;
    }

    Out texts(Collection<String> values) {
      number(values.size());
      for (String value : values) text(value);
      return this;
    }

    Out append(Out other) {
      withRoomFor(other.buffer.position()).put(other.buffer.array(), 0, other.buffer.position());
      return this;
    }

    private ByteBuffer withRoomFor(int count) {
      if (buffer.remaining() < count) buffer = ByteBuffer.allocate(2 * buffer.position() + count).put(buffer.flip());
      return buffer;
    }
  }
}
