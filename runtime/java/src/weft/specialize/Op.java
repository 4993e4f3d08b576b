package weft.specialize;

import java.lang.invoke.MethodHandle;
import java.util.ArrayList;
import java.util.List;
import org.objectweb.asm.Label;
import org.objectweb.asm.tree.AbstractInsnNode;

/** An instruction that is left for the generated code, with its operands named. */
final class Op {
  /** A way to a label, on which values are handed over. */
  static final class Edge {
    /** Edges are numbered as they are made. */
    final int serial;
    final State state;
    final List<Value> from = new ArrayList<>(), to = new ArrayList<>();
    Op source, target;
    /** For the way to a handler: the exception, and the class that is caught, or null for all. */
    Value caught;
    String catchType;

    Edge(int serial, State state) {
      this.serial = serial;
      this.state = state;
    }
  }

  /** Null for a label. A constructor's call stands for the whole of {@code new}. */
  final AbstractInsnNode instruction;
  Label label;
  final List<Value> inputs;
  Value result;
  /** A jump's targets, with a switch's default last; or else the handlers around it. */
  final List<Edge> edges = new ArrayList<>();
  /** Null if it can't throw. */
  Frames frames;
  /** It can be left out if its result isn't used. */
  boolean isPure;
  /** It makes an exception, whose stack trace needs the frames. */
  boolean makesThrowable;
  /** Does the instruction's work where only the method's own class may. */
  MethodHandle handle;

  Op(AbstractInsnNode instruction, List<Value> inputs) {
    this.instruction = instruction;
    this.inputs = inputs;
    label = instruction == null ? new Label() : null;
  }

  static Op newLabel() {
    return new Op(null, List.of());
  }

  /** ASM can place a label only once. */
  void renewLabel() {
    if (label != null) label = new Label();
  }

  int opcode() {
    return instruction == null ? -1 : instruction.getOpcode();
  }
}
