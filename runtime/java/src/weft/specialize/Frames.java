package weft.specialize;

import java.util.ArrayList;
import java.util.Arrays;
import java.util.List;

/**
 * The frames that an instruction would have run in. Stack traces leave out the methods of a hidden class, so
 * generated code puts these in their place.
 *
 * @param caller Null for the specialized method itself.
 * @param whenNull The message for a NullPointerException, where only the instruction itself can throw one.
 */
public record Frames(StackTraceElement own, Frames caller, String whenNull) {
  Frames withMessage(String message) {
    return new Frames(own, caller, message);
  }

  /** Adds the frames to the trace of an exception that was made in or beneath the caller, and returns what to throw. */
  public static Throwable restore(Throwable caught, Frames frames) {
    Throwable thrown = caught;
    try {
      if (frames.whenNull != null && caught instanceof NullPointerException) {
        thrown = new NullPointerException(frames.whenNull);
        thrown.setStackTrace(caught.getStackTrace());
      }
      List<StackTraceElement> trace = new ArrayList<>(Arrays.asList(thrown.getStackTrace()));
      List<StackTraceElement> withThis = Arrays.asList(new Throwable().getStackTrace());
      if (withThis.isEmpty()) return thrown;
      int at = trace.size() - (withThis.size() - 1);
      if (at < 0 || !trace.subList(at, trace.size()).equals(withThis.subList(1, withThis.size()))) return thrown;
      List<StackTraceElement> missing = new ArrayList<>();
      for (Frames frame = frames; frame != null; frame = frame.caller) missing.add(frame.own);
      if (at > 0 && isSameMethod(trace.get(at - 1), missing.get(missing.size() - 1))) return thrown;
      trace.addAll(at, missing);
      thrown.setStackTrace(trace.toArray(new StackTraceElement[0]));
    } catch (RuntimeException | VirtualMachineError ignored) {
      // The program must get its own exception, with whatever trace it has.
    }
    return thrown;
  }

  private static boolean isSameMethod(StackTraceElement one, StackTraceElement other) {
    return one.getClassName().equals(other.getClassName()) && one.getMethodName().equals(other.getMethodName());
  }
}
