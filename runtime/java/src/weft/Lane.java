package weft;

import java.nio.ByteOrder;
import java.nio.LongBuffer;
import java.util.Arrays;

/** One thread's leave to run a choice in one scenario. It reads and counts in libweft's weft_lane, with no call. */
public final class Lane {
  private static final int CALLS = 0, LIMIT = 1, CHOICE = 2;

  /** Another lane whose keys have a like hash. */
  public Lane next;

  private final long[][] keys;
  private final long[] scalars;
  /** Spares most sites a load. */
  private final long firstScalar;
  private long address;
  private LongBuffer memory;
  private long choiceAddress, calls;
  private Call choice;

  Lane(long[][] inputs, int keyCount, Lane next) {
    this.next = next;
    keys = Arrays.copyOf(inputs, keyCount);
    scalars = new long[keyCount];
    for (int at = 0; at < keyCount; at++) if (keys[at].length > 0) scalars[at] = keys[at][0];
    firstScalar = keyCount > 0 ? scalars[0] : 0;
  }

  boolean hasKeys(long[][] inputs) {
    for (int at = 0; at < keys.length; at++) if (!Arrays.equals(keys[at], inputs[at])) return false;
    return true;
  }

  /** A virtual thread has another weft_lane on each carrier. */
  Lane at(long now) {
    if (now != address) memory = Native.laneMemory(now).order(ByteOrder.LITTLE_ENDIAN).asLongBuffer();
    address = now;
    return this;
  }

  void follow(Tuner tuner) {
    long now = memory.get(CHOICE);
    if (now == choiceAddress) return;
    choice = tuner.choiceAt(now);
    choiceAddress = now;
  }

  public boolean has(int key, long bits) {
    return (key == 0 ? firstScalar : scalars[key]) == bits;
  }

  public boolean has(int key, Object array, long count) {
    return Inputs.same(keys[key], array, count);
  }

  public boolean has(int key, Object[] rows, long height, long width) {
    return Inputs.same(keys[key], rows, height, width);
  }

  /** The head of the chain of choices that the lease covers; null once it is over. */
  public Call choice() {
    LongBuffer lane = memory;
    return lane.get(CHOICE) == choiceAddress && (calls = lane.get(CALLS)) < lane.get(LIMIT) ? choice : null;
  }

  /** Counts the call that {@link #choice} has just allowed, and returns its choice. */
  public Call pass(Call chosen) {
    memory.put(CALLS, calls + 1);
    return chosen;
  }
}
