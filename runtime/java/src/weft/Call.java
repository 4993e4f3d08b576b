package weft;

/** What one call of a site runs. Calls that aren't measured share one of these, which never changes. */
public final class Call {
  /** The next choice of the chain, whose code holds other values. */
  public final Call next;

  private int version;
  private boolean isAsWritten;
  private double[] reals;
  private long[] integers;
  private Object code;
  /** For each input, what the code holds it to be; null where it is free. */
  private final long[][] bound;

  private Tuner tuner;
  private long ticket;
  private Check check;

  Call(int version, boolean isAsWritten, double[] knobs, Object code, long[][] bound, Call next) {
    this.version = version;
    this.isAsWritten = isAsWritten;
    this.code = code;
    this.bound = bound;
    this.next = next;
    reals = knobs;
    integers = new long[knobs.length];
    for (int at = 0; at < knobs.length; at++) integers[at] = Math.round(knobs[at]);
  }

  /** A call that is measured or checked. */
  Call(Tuner tuner, Call choice, long ticket, boolean isChecked) {
    this.tuner = tuner;
    this.ticket = ticket;
    next = null;
    bound = null;
    if (isChecked) check = new Check();
    take(choice);
  }

  private void take(Call choice) {
    version = choice.version;
    isAsWritten = choice.isAsWritten;
    reals = choice.reals;
    integers = choice.integers;
    code = choice.code;
  }

  public int version() {
    return version;
  }

  /** Whether nothing is tuned, so that the program's own variables are left alone. */
  public boolean isAsWritten() {
    return isAsWritten;
  }

  public long integer(int knob) {
    return integers[knob];
  }

  public double real(int knob) {
    return reals[knob];
  }

  /** The generated code of a specialized version. */
  public Object code() {
    return code;
  }

  public boolean holds(int input, long bits) {
    return bound[input] == null || bound[input][0] == bits;
  }

  public boolean holds(int input, Object array, long count) {
    return bound[input] == null || Inputs.same(bound[input], array, count);
  }

  public boolean holds(int input, Object[] rows, long height, long width) {
    return bound[input] == null || Inputs.same(bound[input], rows, height, width);
  }

  /** Ends the call, unless it has been ended. */
  public void leave() {
    if (ticket != 0) Native.leave(takeTicket());
  }

  /** Ends a call that threw. It is no sample. */
  public void abandon() {
    if (ticket != 0) Native.abandon(takeTicket());
  }

  private long takeTicket() {
    long taken = ticket;
    ticket = 0;
    return taken;
  }

  /** Whether a metric is worth computing. */
  public boolean isMeasured() {
    return ticket != 0;
  }

  /** Stops the clock, so that computing a metric isn't counted. */
  public void stop() {
    record(-1, 0);
  }

  public void record(int metric, double value) {
    if (ticket != 0) Native.record(ticket, metric, value);
  }

  /** Whether the candidate's result is to be compared with the original's. */
  public boolean isChecked() {
    return check != null;
  }

  /** What a checked call compares. */
  public Check check() {
    return check;
  }

  /** Starts a checked call's clock again, once its regions have been named. */
  public void beginCheck() {
    Native.beginCheck(ticket);
  }

  /**
   * After a checked call's first run: restores the regions, becomes the original's choice and returns true. After
   * the second: ends the call with the verdict. Other calls are left open.
   */
  public boolean again() {
    if (check == null) return false;
    if (check.isRewound()) {
      Native.again(takeTicket(), !check.isSame());
      check = null;
      return false;
    }
    long original = Native.again(ticket, false);
    take(original == 0 ? tuner.asWritten() : tuner.choiceAt(original));
    check.rewind();
    return true;
  }

  /** Whether a checked call is in its second run, the original's. */
  public boolean isRepeated() {
    return check != null && check.isRewound();
  }

  /** Notes that a checked candidate threw, and returns whether the original is yet to run in its place. */
  public boolean forgives() {
    if (check == null || check.isRewound()) return false;
    check.fail();
    return true;
  }
}
