package weft;

import java.lang.invoke.MethodHandle;
import java.lang.invoke.MethodHandles;
import java.lang.invoke.MethodType;
import java.lang.ref.SoftReference;
import java.util.Map;
import java.util.concurrent.ConcurrentHashMap;
import java.util.function.Supplier;

/**
 * A tuned site. The weaver writes a subclass for each, whose {@code enter} compares the call's inputs with the
 * thread's lanes and, only where none lets it pass, asks {@link #enterSlowly}.
 */
public abstract class Tuner extends Description {
  private static final int BUCKETS = 64, SHORTCUTS = 256, LONGEST_CHAIN = 8;

  /**
   * {@link #ask}, which is hot while a site explores. Were it inlined, the site would be too large to be inlined in
   * its turn. The JVM doesn't look through a handle that isn't final.
   */
  private static MethodHandle askOutOfLine;

  static {
    try {
      askOutOfLine = MethodHandles.lookup()
          .findVirtual(Tuner.class, "ask", MethodType.methodType(Call.class, long.class, long[][].class));
    } catch (ReflectiveOperationException impossible) {
      throw new IllegalStateException(impossible);
    }
  }

  /** What one thread has at this site. */
  private static final class Slot {
    final Lane[] lanes = new Lane[BUCKETS];
    boolean isInside;
  }

  private final ThreadLocal<Slot> slots = new ThreadLocal<>();
  /** The heads of buckets, of whichever thread came last. They spare most calls the look-up in {@link #slots}. */
  private final Lane[] shortcuts = new Lane[SHORTCUTS];
  /** By address. They are soft so that the generated classes of losers can be unloaded. */
  private final Map<Long, SoftReference<Call>> choices = new ConcurrentHashMap<>();
  private Call asWritten;
  private boolean isIdle;
  private volatile String followedState;
  private final Map<String, Double> followedGoals = new ConcurrentHashMap<>();

  protected Tuner() {}

  /** Describes the tuner and returns it. Call it once, for a static final field. */
  protected static <T extends Tuner> T start(T made, String name) {
    Tuner tuner = made;
    if (Native.IS_LOADED) tuner.site = Native.newSite(tuner, Native.utf8(name));
    tuner.describe(tuner);
    tuner.asWritten = new Call(0, true, tuner.initialKnobs, null, null, null);
    tuner.isIdle = tuner.site == 0 || !Native.start(tuner.site);
    return made;
  }

  private Slot slot() {
    Slot slot = slots.get();
    return slot != null ? slot : newSlot();
  }

  /** Also lets go of threads that have ended, and of the generated classes that their lanes hold. */
  private Slot newSlot() {
    for (int at = 0; at < SHORTCUTS; at++) {
      Lane lane = shortcuts[at];
      if (lane != null && !lane.owner.isAlive()) shortcuts[at] = null;
    }
    Slot slot = new Slot();
    slots.set(slot);
    return slot;
  }

  private static int bucketOf(long hash) {
    return (int) (hash * 0x9e3779b97f4a7c15L >>> 58);
  }

  /** No two buckets of a thread have the same. */
  private static int shortcutOf(Thread thread, long hash) {
    return bucketOf(hash) + 5 * (int) thread.getId() & SHORTCUTS - 1;
  }

  /** The first of this thread's lanes that may have keys with this hash, or null. */
  protected final Lane lanes(long hash) {
    Thread thread = Thread.currentThread();
    Lane lane = shortcuts[shortcutOf(thread, hash)];
    return lane == null || lane.owner == thread ? lane : slot().lanes[bucketOf(hash)];
  }

  /** Whether every call runs the code as written. */
  protected final boolean isIdle() {
    return isIdle;
  }

  /** The code as written, for a call that the tuner doesn't see. */
  public final Call asWritten() {
    return asWritten;
  }

  /** The same if the inputs can't be read, such as through a null. It is for places that can't hold a try. */
  public final Call orAsWritten(Supplier<Call> enter) {
    try {
      return enter.get();
    } catch (RuntimeException unreadable) {
      return asWritten;
    }
  }

  /** Makes an expression one that may stand as a statement. */
  public static <T> T same(T value) {
    return value;
  }

  /** Chooses for a call that no lane lets pass. {@link Inputs} makes the inputs. */
  protected final Call enterSlowly(long hash, long[]... inputs) {
    try {
      return (Call) askOutOfLine.invokeExact(this, hash, inputs);
    } catch (RuntimeException | Error unchecked) {
      throw unchecked;
    } catch (Throwable impossible) {
      throw new IllegalStateException(impossible);
    }
  }

  private Call ask(long hash, long[][] inputs) {
    Slot slot = slot();
    long[] result = new long[4];
    Native.enter(site, inputs, result);
    if (result[2] != 0) return new Call(this, choiceAt(result[0]), result[2], result[3] != 0);
    if (result[1] != 0) {
      laneAt(slot.lanes, bucketOf(hash), result[1], inputs).follow(this);
      shortcuts[shortcutOf(Thread.currentThread(), hash)] = slot.lanes[bucketOf(hash)];
    }
    return choiceAt(result[0]);
  }

  private Lane laneAt(Lane[] lanes, int bucket, long address, long[][] inputs) {
    int length = 0;
    for (Lane lane = lanes[bucket]; lane != null; lane = lane.next) {
      if (lane.hasKeys(inputs)) return lane.at(address);
      if (++length == LONGEST_CHAIN) lane.next = null;
    }
    return lanes[bucket] = new Lane(inputs, keyCount, lanes[bucket]).at(address);
  }

  final Call choiceAt(long address) {
    SoftReference<Call> known = choices.get(address);
    Call choice = known == null ? null : known.get();
    if (choice != null) return choice;
    long[] fields = new long[4];
    double[] knobs = new double[initialKnobs.length];
    long[][] bound = Native.readChoice(site, address, fields, knobs);
    int version = (int) fields[0];
    Object code = fields[2] == 0 ? null : kernels.get(version).codeOf(fields[2]);
    choice = new Call(version, fields[1] != 0, knobs, code, bound, fields[3] == 0 ? null : choiceAt(fields[3]));
    choices.put(address, new SoftReference<>(choice));
    return choice;
  }

  /** For a site that may be reached from inside itself: whether this call is the outermost. */
  public final boolean descend() {
    Slot slot = slot();
    return !slot.isInside && (slot.isInside = true);
  }

  /** Ends the outermost call. */
  public final void ascend() {
    slot().isInside = false;
  }

  /** weft_start: begins a measurement apart from the site. */
  public final Call measure() {
    if (isIdle) return asWritten;
    long[] result = new long[4];
    Native.startRegion(site, result);
    return result[2] == 0 ? choiceAt(result[0]) : new Call(this, choiceAt(result[0]), result[2], false);
  }

  /** weft_update: a new choice may take effect. With no inputs it is for the scenario that the site saw last. */
  public final Call update(long[]... inputs) {
    return isIdle ? asWritten : choiceAt(Native.update(site, inputs.length == 0 ? null : inputs));
  }

  public final void trigger() {
    if (!isIdle) Native.trigger(site);
  }

  /** This and the next tell libweft only of changes. */
  public final void setState(String state) {
    if (isIdle || state.equals(followedState)) return;
    followedState = state;
    Native.setState(site, Native.utf8(state));
  }

  public final void setGoal(String goal, double value) {
    Double followed = followedGoals.get(goal);
    if (isIdle || (followed != null && followed == value)) return;
    followedGoals.put(goal, value);
    Native.setGoal(site, Native.utf8(goal), value);
  }

  /** Whether the site has been called and all its scenarios are settled. */
  public final boolean isSettled() {
    return isIdle || Native.settled(site);
  }

  /** Says that the innermost site's version found that it doesn't apply, and ran the original. */
  public static void guardFailed() {
    if (Native.IS_LOADED) Native.guardFailed(0);
  }
}
