package weft.specialize;

import static org.objectweb.asm.Opcodes.*;

import java.lang.invoke.MethodHandle;
import java.util.ArrayList;
import java.util.Arrays;
import java.util.HashMap;
import java.util.LinkedHashMap;
import java.util.List;
import java.util.Map;
import org.objectweb.asm.Label;
import org.objectweb.asm.MethodVisitor;
import org.objectweb.asm.Type;
import org.objectweb.asm.tree.*;
import weft.specialize.Op.Edge;

/** Writes a routine as bytecode. */
final class Emitter {
  /** HotSpot's HugeMethodLimit: it only interprets a larger method. */
  private static final int MOST_BYTES = 8000;

  private final ClassMaker maker;
  private final MethodVisitor out;
  private final List<Op> ops;
  private final Map<Value, Integer> uses, locals;
  /** Ops that are written where their one user needs the result. */
  private final Map<Value, Op> nested = new HashMap<>();
  /** Handlers that only mend the stack trace. */
  private final Map<Frames, Label> menders = new LinkedHashMap<>();
  /** Code for the end of the method. */
  private final List<Runnable> landings = new ArrayList<>();

  Emitter(ClassMaker maker, MethodVisitor out, Routine routine) {
    this.maker = maker;
    this.out = out;
    ops = routine.ops();
    uses = routine.uses();
    nest();
    locals = Registers.assign(routine, nested.keySet());
  }

  /** Finds the ops that come just before their user, in its order, so that no op changes its place. */
  private void nest() {
    int[] starts = new int[ops.size()];
    for (int at = 0; at < ops.size(); at++) {
      List<Value> inputs = ops.get(at).inputs;
      int start = at;
      for (int input = inputs.size() - 1; input >= 0 && start > 0; input--) {
        Op before = ops.get(start - 1);
        if (before.result != inputs.get(input) || uses.get(before.result) > 1 || !before.edges.isEmpty()) continue;
        nested.put(before.result, before);
        start = starts[start - 1];
      }
      starts[at] = start;
    }
  }

  void emit() {
    for (int at = 0; at < ops.size(); at++) {
      Op op = ops.get(at);
      if (op.label != null) out.visitLabel(op.label);
      else if (op.opcode() == GOTO) follow(op.edges.get(0), at + 1 < ops.size() ? ops.get(at + 1) : null);
      else if (op.instruction instanceof JumpInsnNode) branch(op);
      else if (op.opcode() == TABLESWITCH || op.opcode() == LOOKUPSWITCH) select(op);
      else if (!nested.containsKey(op.result)) store(evaluate(op));
    }
    landings.forEach(Runnable::run);
    menders.forEach((frames, label) -> {
      out.visitLabel(label);
      mend(frames);
      out.visitInsn(ATHROW);
    });
    Label end = new Label();
    out.visitLabel(end);
    if (end.getOffset() > MOST_BYTES) throw new Specializer.TooLarge();
    out.visitMaxs(0, 0);
  }

  static void push(MethodVisitor out, Value constant) {
    if (constant == Value.NULL) out.visitInsn(ACONST_NULL);
    else if (!(constant.constant instanceof Integer number)
        || number != number.shortValue()) out.visitLdcInsn(constant.constant);
    else if (number >= -1 && number <= 5) out.visitInsn(ICONST_0 + number);
    else out.visitIntInsn(number == number.byteValue() ? BIPUSH : SIPUSH, number);
  }

  private void load(Value value) {
    if (value.isKnown()) push(out, value);
    else if (nested.containsKey(value)) evaluate(nested.get(value));
    else out.visitVarInsn(value.type.getOpcode(ILOAD), locals.get(value));
  }

  private void store(Value value) {
    if (value == null) return;
    if (uses.containsKey(value)) out.visitVarInsn(value.type.getOpcode(ISTORE), locals.get(value));
    else out.visitInsn(value.type.getSize() == 2 ? POP2 : POP);
  }

  /** Leaves the result on the stack, and returns it. */
  private Value evaluate(Op op) {
    if (op.handle != null) maker.loadConstant(out, op.handle, MethodHandle.class);
    if (op.instruction instanceof MethodInsnNode call && call.name.equals("<init>")) {
      out.visitTypeInsn(NEW, call.owner);
      out.visitInsn(DUP);
    }
    op.inputs.forEach(this::load);
    Label start = new Label(), end = new Label();
    if (op.frames != null) {
      protect(op, start, end);
      out.visitLabel(start);
    }
    if (op.handle == null) op.instruction.accept(out);
    else out.visitMethodInsn(INVOKEVIRTUAL, "java/lang/invoke/MethodHandle", "invokeExact", op.handle.type()
        .descriptorString(), false);
    if (op.frames != null) out.visitLabel(end);
    if (op.handle != null && op.result != null
        && op.result.type == Value.OBJECT) out.visitTypeInsn(CHECKCAST, declaredResultOf(op).getInternalName());
    if (op.opcode() == NEW) out.visitInsn(POP);
    if (op.makesThrowable) {
      out.visitInsn(DUP);
      mend(op.frames);
      out.visitInsn(POP);
    }
    return op.result;
  }

  private static Type declaredResultOf(Op op) {
    return op.instruction instanceof FieldInsnNode field ? Type.getType(field.desc)
        : Type.getReturnType(((MethodInsnNode) op.instruction).desc);
  }

  private void protect(Op op, Label start, Label end) {
    for (Edge edge : op.edges) {
      Label landing = new Label();
      out.visitTryCatchBlock(start, end, landing, edge.catchType);
      landings.add(() -> {
        out.visitLabel(landing);
        mend(op.frames);
        if (edge.catchType != null) out.visitTypeInsn(CHECKCAST, edge.catchType);
        store(edge.caught);
        follow(edge, null);
      });
      if (edge.catchType == null) return;
    }
    out.visitTryCatchBlock(start, end, menders.computeIfAbsent(op.frames, key -> new Label()), null);
  }

  /** Replaces the exception on top of the stack. */
  private void mend(Frames frames) {
    maker.loadConstant(out, frames, Frames.class);
    Type throwable = Type.getType(Throwable.class);
    String descriptor = Type.getMethodDescriptor(throwable, throwable, Type.getType(Frames.class));
    out.visitMethodInsn(INVOKESTATIC, Type.getInternalName(Frames.class), "restore", descriptor, false);
  }

  /** All the values are read before any is written. */
  private void follow(Edge edge, Op next) {
    List<Value> written = new ArrayList<>();
    for (int at = 0; at < edge.to.size(); at++) {
      if (edge.from.get(at) == edge.to.get(at)) continue;
      load(edge.from.get(at));
      written.add(0, edge.to.get(at));
    }
    written.forEach(this::store);
    if (edge.target != next) out.visitJumpInsn(GOTO, edge.target.label);
  }

  private void branch(Op op) {
    op.inputs.forEach(this::load);
    Edge edge = op.edges.get(0);
    int opcode = op.opcode();
    if (edge.to.isEmpty()) {
      out.visitJumpInsn(opcode, edge.target.label);
      return;
    }
    Label otherwise = new Label();
    out.visitJumpInsn(opcode >= IFNULL ? opcode ^ 1 : (opcode + 1 ^ 1) - 1, otherwise);
    follow(edge, null);
    out.visitLabel(otherwise);
  }

  private void select(Op op) {
    load(op.inputs.get(0));
    Label[] labels = op.edges.stream().map(edge -> edge.to.isEmpty() ? edge.target.label : new Label()).toArray(Label[]::new);
    Label otherwise = labels[labels.length - 1];
    Label[] cases = Arrays.copyOf(labels, labels.length - 1);
    if (op.instruction instanceof TableSwitchInsnNode table) out.visitTableSwitchInsn(table.min, table.max, otherwise, cases);
    else out.visitLookupSwitchInsn(otherwise, Flow.keysOf(op.instruction), cases);
    for (int at = 0; at < labels.length; at++) {
      if (op.edges.get(at).to.isEmpty()) continue;
      out.visitLabel(labels[at]);
      follow(op.edges.get(at), null);
    }
  }
}
