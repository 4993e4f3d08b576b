package weft.specialize;

import static org.objectweb.asm.Opcodes.*;

import java.lang.invoke.MethodHandle;
import java.lang.reflect.Modifier;
import java.util.Arrays;
import java.util.List;
import java.util.Set;
import org.objectweb.asm.Type;
import org.objectweb.asm.tree.*;

/**
 * The half of the evaluation that follows data. An instruction is worked out where its result is known and it can't
 * throw; otherwise it is left over. Bound memory counts as known until something may have changed it.
 */
final class Evaluator {
  private static final int MOST_ELEMENTS = 128, MOST_CELLS = 4096;
  private static final Set<Object> EVERYTHING = Set.of(State.EVERYTHING);

  private final Flow flow;
  private final Linker linker;
  private final Bindings bindings;
  /** Where arrays are made that an earlier evaluation couldn't keep in cells. */
  private final Set<String> escaping;

  Evaluator(Flow flow, Linker linker, Bindings bindings, Set<String> escaping) {
    this.flow = flow;
    this.linker = linker;
    this.bindings = bindings;
    this.escaping = escaping;
  }

  List<Value> pop(int count) {
    Value[] values = new Value[count];
    for (int at = count - 1; at >= 0; at--) values[at] = flow.state.pop();
    return List.of(values);
  }

  /** Leaves the instruction over, and pushes its result. */
  private Op leave(AbstractInsnNode instruction, List<Value> inputs, Type result, boolean isPure) {
    int opcode = instruction.getOpcode();
    MethodHandle handle = linker.memberOf(instruction) == null ? null : linker.memberOf(instruction).handle();
    boolean takesObject = opcode == GETFIELD || opcode == PUTFIELD || opcode == ARRAYLENGTH
        || (opcode >= IALOAD && opcode <= SALOAD) || (opcode >= IASTORE && opcode <= SASTORE);
    if (takesObject && handle != null) requireNonNull(inputs.get(0));
    Op op = flow.add(new Op(instruction, inputs));
    op.isPure = isPure;
    op.handle = handle;
    if (!isPure) flow.addHandlers(op);
    if (!isPure && takesObject && !inputs.get(0).isNonNull) explainNull(op);
    if (result != Type.VOID_TYPE) flow.state.push(op.result = Value.unknown(result));
    return op;
  }

  private void explainNull(Op op) {
    op.frames = op.frames.withMessage(flow.frame.body.nullMessageAt(flow.frame.at));
  }

  /** A test of its own tells this instruction's NullPointerException from one that only passes through it. */
  private void requireNonNull(Value object) {
    if (object.isNonNull) return;
    MethodInsnNode test = new MethodInsnNode(INVOKEVIRTUAL, "java/lang/Object", "getClass", "()Ljava/lang/Class;");
    explainNull(leave(test, List.of(object), Value.OBJECT, false));
    flow.state.pop();
  }

  void step(AbstractInsnNode instruction) {
    State state = flow.state;
    int opcode = instruction.getOpcode();
    Value constant = opcode == ACONST_NULL ? Value.NULL : Arithmetic.constantOf(instruction);
    if (constant != null) {
      state.push(constant);
    } else if (instruction instanceof VarInsnNode variable) {
      if (opcode <= ALOAD) state.push(state.slots[variable.var]);
      else state.store(variable.var, state.pop());
    } else if (instruction instanceof IincInsnNode step) {
      state.store(step.var, compute(IADD, List.of(state.slots[step.var], Value.of(step.incr))));
    } else if (opcode >= IADD && opcode <= DCMPG) {
      state.push(compute(opcode, pop(Arithmetic.operandsOf(opcode))));
    } else if (opcode >= POP && opcode <= SWAP) {
      shuffle(opcode, state);
    } else if (opcode >= IALOAD && opcode <= SALOAD) {
      loadElement(instruction, pop(2));
    } else if (opcode >= IASTORE && opcode <= SASTORE) {
      storeElement(instruction, pop(3));
    } else if (instruction instanceof FieldInsnNode field) {
      access(field);
    } else if (instruction instanceof MethodInsnNode call) {
      invoke(call, pop(Type.getArgumentTypes(call.desc).length + (opcode == INVOKESTATIC ? 0 : 1)));
    } else {
      stepOnObjects(instruction, state);
    }
  }

  private void stepOnObjects(AbstractInsnNode instruction, State state) {
    switch (instruction.getOpcode()) {
      case NOP -> {}
      case LDC -> leave(instruction, List.of(), Value.OBJECT, true).result.isNonNull = true;
      case NEW -> allocate((TypeInsnNode) instruction);
      case NEWARRAY, ANEWARRAY -> newArray(instruction, state.pop());
      case MULTIANEWARRAY -> leave(instruction, pop(((MultiANewArrayInsnNode) instruction).dims), Value.OBJECT, false)
          .result.isNonNull = true;
      case ARRAYLENGTH -> {
        Value array = state.pop();
        Value known = array.path != null ? bindings.scalarAt(array.path.then(Path.LENGTH)) : array.length;
        if (known != null) state.push(known);
        else leave(instruction, List.of(array), Type.INT_TYPE, array.isNonNull);
      }
      case INSTANCEOF -> leave(instruction, pop(1), Type.INT_TYPE, true);
      case CHECKCAST -> {
        Value object = state.pop(), cast = leave(instruction, List.of(object), Value.OBJECT, false).result;
        cast.path = object.path;
        cast.isNonNull = object.isNonNull;
      }
      case ATHROW -> {
        Value thrown = state.pop();
        requireNonNull(thrown);
        leave(instruction, List.of(thrown), Type.VOID_TYPE, false);
        flow.state = null;
      }
      case INVOKEDYNAMIC -> {
        String descriptor = ((InvokeDynamicInsnNode) instruction).desc;
        state.change(EVERYTHING);
        leave(instruction, pop(Type.getArgumentTypes(descriptor).length), Type.getReturnType(descriptor), false);
      }
      default -> throw new Specializer.Unfit("it has an instruction with the opcode " + instruction.getOpcode());
    }
  }

  private Value compute(int opcode, List<Value> operands) {
    Value known = Arithmetic.fold(opcode, operands);
    if (known != null) return known;
    Number right = operands.get(operands.size() - 1).constant;
    if (right instanceof Integer number && number == (opcode == IMUL ? 1 : 0)
        && (opcode == IADD || opcode == ISUB || opcode == IMUL))
      return operands.get(0);
    leave(new InsnNode(opcode), operands, Arithmetic.resultOf(opcode), !Arithmetic.mayThrow(opcode, operands));
    return flow.state.pop();
  }

  private static void shuffle(int opcode, State state) {
    Value[] slots = state.slots;
    int top = state.top;
    if (opcode <= POP2) {
      state.top -= opcode == POP ? 1 : 2;
      Arrays.fill(slots, state.top, top, null);
    } else if (opcode == SWAP) {
      Value upper = slots[top - 1];
      slots[top - 1] = slots[top - 2];
      slots[top - 2] = upper;
    } else {
      int copied = opcode < DUP2 ? 1 : 2, moved = copied + (opcode - DUP) % 3;
      System.arraycopy(slots, top - moved, slots, top - moved + copied, moved);
      System.arraycopy(slots, top, slots, top - moved, copied);
      state.top += copied;
    }
  }

  private void newArray(AbstractInsnNode instruction, Value length) {
    int count = length.constant == null ? -1 : length.constant.intValue();
    boolean isSmall = count >= 0 && count <= MOST_ELEMENTS && flow.cellCount + count <= MOST_CELLS;
    Value array;
    if (isSmall && instruction instanceof IntInsnNode primitive && !escaping.contains(flow.frame.place())) {
      flow.state.push(array = Value.unknown(Value.OBJECT));
      array.origin = flow.frame.place();
      array.element = Type.getType(String.valueOf("ZCFDBSIJ".charAt(primitive.operand - T_BOOLEAN)));
      array.firstCell = flow.cellCount;
      flow.state.fillCells(array.firstCell, count, Value.ofBits(array.element, 0));
      flow.cellCount += count;
    } else {
      array = leave(instruction, List.of(length), Value.OBJECT, false).result;
    }
    array.isNonNull = array.isFresh = true;
    array.length = length;
  }

  /** -1 unless the element is kept in one. An access that is left over shows that the array can't be. */
  private int cellOf(Value array, Value index) {
    if (array.origin == null || index.constant == null) return -1;
    int at = index.constant.intValue();
    return at >= 0 && at < array.length.constant.intValue() ? array.firstCell + at : -1;
  }

  private void loadElement(AbstractInsnNode instruction, List<Value> operands) {
    Value array = operands.get(0), index = operands.get(1);
    int opcode = instruction.getOpcode(), cell = cellOf(array, index);
    boolean isAsAtEntry = array.path != null && !flow.state.mayHaveChanged(opcode + (IASTORE - IALOAD));
    Value known = cell >= 0 ? flow.state.cells[cell]
        : isAsAtEntry && index.constant != null ? bindings.elementAt(array.path, index.constant.intValue()) : null;
    if (known != null) {
      flow.state.push(known);
      return;
    }
    Type type = opcode == AALOAD ? Value.OBJECT : Type.getType(String.valueOf("IJFD-III".charAt(opcode - IALOAD)));
    Value element = leave(instruction, operands, type, false).result;
    if (opcode != AALOAD || !isAsAtEntry) return;
    if (index.constant != null) element.path = array.path.then(index.constant);
    else element.rowOf = array.path;
  }

  private void storeElement(AbstractInsnNode instruction, List<Value> operands) {
    Value array = operands.get(0), value = operands.get(2);
    int opcode = instruction.getOpcode(), cell = cellOf(array, operands.get(1));
    if (cell >= 0) {
      boolean narrows = opcode >= BASTORE && array.element != Type.BOOLEAN_TYPE;
      flow.state.cells[cell] = narrows ? compute(I2B + opcode - BASTORE, List.of(value)) : value;
      return;
    }
    leave(instruction, operands, Type.VOID_TYPE, false);
    if (array.isFresh || flow.state.mayHaveChanged(opcode)) return;
    if (opcode == AASTORE || !bindings.keepApart(array, opcode)) flow.state.change(Set.of(opcode));
  }

  private boolean mayInitialize(Class<?> type) {
    return linker.mayInitialize(type, flow.frame.body.owner);
  }

  private void access(FieldInsnNode instruction) {
    int opcode = instruction.getOpcode();
    Linker.Field field = linker.fieldOf(instruction);
    boolean isStatic = opcode <= PUTSTATIC, isRead = opcode == GETSTATIC || opcode == GETFIELD;
    List<Value> operands = pop((isStatic ? 0 : 1) + (isRead ? 0 : 1));
    // After either of these, what other code has written may show.
    boolean isPlain = !Modifier.isVolatile(field.modifiers()) && !(isStatic && mayInitialize(field.declaring()));
    if (!isPlain) flow.state.change(EVERYTHING);
    if (!isRead) {
      leave(instruction, operands, Type.VOID_TYPE, false);
      flow.state.change(Set.of(field));
      return;
    }
    isPlain &= linker.memberOf(instruction).handle() == null;
    boolean isAsAtEntry = isPlain && (Modifier.isFinal(field.modifiers()) || !flow.state.mayHaveChanged(field));
    Path base = isStatic ? null : operands.get(0).path;
    Path path = isAsAtEntry && (isStatic || base != null) ? new Path(base, field) : null;
    Value known = path == null ? null : bindings.scalarAt(path);
    if (known != null) flow.state.push(known);
    else leave(instruction, operands, field.type(), isPlain && (isStatic || operands.get(0).isNonNull)).result.path = path;
  }

  /** The object is made where its constructor is called, but its class is initialized here. */
  private void allocate(TypeInsnNode instruction) {
    if (mayInitialize(linker.classOf(instruction.desc))) {
      flow.state.change(EVERYTHING);
      leave(instruction, List.of(), Type.VOID_TYPE, false);
    }
    flow.state.push(Value.unknown(Value.OBJECT));
  }

  private void construct(MethodInsnNode call, List<Value> arguments) {
    State state = flow.state;
    state.change(EVERYTHING);
    Op op = leave(call, arguments.subList(1, arguments.size()), Value.OBJECT, false);
    op.makesThrowable = Throwable.class.isAssignableFrom(linker.classOf(call.owner));
    state.pop().isNonNull = true;
    for (int at = 0; at < state.top; at++) if (state.slots[at] == arguments.get(0)) state.slots[at] = op.result;
  }

  private void invoke(MethodInsnNode call, List<Value> arguments) {
    if (call.name.equals("<init>")) {
      construct(call, arguments);
      return;
    }
    if (call.getOpcode() != INVOKESTATIC) requireNonNull(arguments.get(0));
    Value known = Specializer.isMarks(call) ? Value.of(0) : Arithmetic.fold(call, arguments);
    Body callee = known == null ? calleeOf(call, arguments) : null;
    if (known != null) {
      flow.state.push(known);
    } else if (callee != null) {
      flow.enter(callee, arguments);
    } else {
      if (!Arithmetic.isHarmless(call)) flow.state.change(EVERYTHING);
      leave(call, arguments, Type.getReturnType(call.desc), Arithmetic.isTotal(call));
    }
  }

  /** The method to inline; null where it isn't known which runs, or it must stay a call. */
  private Body calleeOf(MethodInsnNode call, List<Value> arguments) {
    Linker.Member member = linker.memberOf(call);
    boolean isStatic = call.getOpcode() == INVOKESTATIC;
    boolean isFixed = isStatic || call.getOpcode() == INVOKESPECIAL
        || (member.modifiers() & (Modifier.PRIVATE | Modifier.FINAL)) != 0
        || Modifier.isFinal(linker.classOf(call.owner).getModifiers());
    if (!isFixed) member = isReceiver(arguments.get(0)) ? linker.onHost(call) : null;
    if (member == null || (isStatic ? mayInitialize(member.declaring()) : !isFixed
        && member.declaring().isInterface())) return null;
    Body body = linker.inlinable(member.declaring(), call);
    if (body == null || !flow.mayEnter(body)) return null;
    if (!isFixed) bindings.inherited.add(call.name);
    return body;
  }

  /** Only the specialized method's own receiver is both a parameter and known not to be null. */
  private static boolean isReceiver(Value value) {
    return value.isNonNull && value.length == null && Path.ofParameter(0).equals(value.path);
  }
}
