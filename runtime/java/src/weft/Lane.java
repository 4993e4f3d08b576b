package weft;

import java.nio.ByteOrder;
import java.nio.LongBuffer;
import java.util.Arrays;

/** One thread's leave to run a choice in one scenario. It reads and counts in libweft's weft_lane, with no call. */
public final class Lane {
  private static final int CALLS = 0, LIMIT = 1, CHOICE = 2;
  private static final int BLOCK = 64, SINGLES = 4096;

  /** Another lane whose keys have a like hash. */
  public Lane next;

  final Thread owner = Thread.currentThread();
  private final long[][] keys;
  private final long[] scalars;
  /** Spares most sites a load. */
  private final long firstScalar;
  private long address;
  private LongBuffer memory;
  private long choiceAddress;
  /** Calls that have been counted ahead, and those still to be counted one by one. */
  private int prepaid;
  private long singles;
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
    prepaid = 0;
    singles = tuner.changesAtOnce ? Long.MAX_VALUE : SINGLES;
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
    return prepaid > 0 || isLeased() ? choice : null;
  }

  private boolean isLeased() {
    return memory.get(CHOICE) == choiceAddress && memory.get(CALLS) < memory.get(LIMIT);
  }

  /** Counts the call that {@link #choice} has just allowed, and returns its choice. */
  public Call pass(Call chosen) {
    if (prepaid > 0) prepaid--;
    else count();
    return chosen;
  }

  /** Reading the buffer costs more than all the rest, so a long lease is counted a block ahead. */
  private void count() {
    long calls = memory.get(CALLS);
    if (singles > 0) singles--;
    else prepaid = (int) Math.max(Math.min(memory.get(LIMIT) - calls, BLOCK) - 1, 0);
    memory.put(CALLS, calls + 1 + prepaid);
  }
}
