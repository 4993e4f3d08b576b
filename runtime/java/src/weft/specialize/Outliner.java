package weft.specialize;

import static org.objectweb.asm.Opcodes.*;

import java.util.ArrayList;
import java.util.HashMap;
import java.util.HashSet;
import java.util.List;
import java.util.Map;
import java.util.Set;
import org.objectweb.asm.Type;
import org.objectweb.asm.tree.InsnNode;
import org.objectweb.asm.tree.IntInsnNode;
import org.objectweb.asm.tree.MethodInsnNode;

/**
 * Moves long runs of plain arithmetic into methods of their own. Values pass between the parts in four arrays, one
 * for each type, which the call makes when it begins.
 */
final class Outliner {
  /** A part stays under the limit even if each of its ops reads and writes the arrays. */
  private static final int SHORTEST_RUN = 100, LONGEST_PART = 300;
  private static final List<Type> TYPES = List.of(Type.INT_TYPE, Type.LONG_TYPE, Type.FLOAT_TYPE, Type.DOUBLE_TYPE);
  private static final int[] ARRAY_TYPES = {T_INT, T_LONG, T_FLOAT, T_DOUBLE};
  private static final String DESCRIPTOR = "([I[J[F[D)V";

  private final String className;
  private final List<Value> arrays = TYPES.stream().map(type -> Value.unknown(Value.OBJECT)).toList();
  private final int[] lengths = new int[TYPES.size()];
  private final Map<Value, Integer> places = new HashMap<>();
  private final Map<Value, Integer> uses;
  private final List<Op> rest = new ArrayList<>();
  private final List<Routine> parts = new ArrayList<>();

  private Outliner(String className, Routine whole) {
    this.className = className;
    uses = whole.uses();
  }

  /** Returns what is left of the routine, and then its parts. */
  static List<Routine> split(String className, Routine whole) {
    Outliner outliner = new Outliner(className, whole);
    List<Op> run = new ArrayList<>();
    for (Op op : whole.ops()) {
      if (isArithmetic(op)) {
        run.add(op);
        continue;
      }
      outliner.take(run);
      outliner.rest.add(op);
      run.clear();
    }
    if (outliner.parts.isEmpty()) throw new Specializer.TooLarge();
    for (int kind = 0; kind < TYPES.size(); kind++) {
      Op made = new Op(new IntInsnNode(NEWARRAY, ARRAY_TYPES[kind]), List.of(Value.of(outliner.lengths[kind])));
      made.result = outliner.arrays.get(kind);
      outliner.rest.add(0, made);
    }
    outliner.parts.add(0, new Routine(whole.name(), whole.descriptor(), whole.parameters(), outliner.rest));
    return outliner.parts;
  }

  private static boolean isArithmetic(Op op) {
    return op.isPure && op.opcode() != GETSTATIC && op.result.type != Value.OBJECT
        && op.inputs.stream().allMatch(input -> input.type != Value.OBJECT);
  }

  private void take(List<Op> run) {
    if (run.size() < SHORTEST_RUN) {
      rest.addAll(run);
      return;
    }
    Set<Value> passed = new HashSet<>();
    for (Op op : run) {
      for (Value input : op.inputs) if (!input.isKnown() && passed.add(input)) rest.add(put(input));
      passed.add(op.result);
    }
    int count = (run.size() + LONGEST_PART - 1) / LONGEST_PART;
    for (int part = 0; part < count; part++) addPart(run.subList(run.size() * part / count, run.size() * (part + 1) / count));
    Map<Value, Integer> inside = new Routine("", "", List.of(), run).uses();
    for (Op op : run) if (uses.get(op.result) > inside.getOrDefault(op.result, 0)) rest.add(get(op.result));
  }

  private void addPart(List<Op> ops) {
    Map<Value, Integer> inside = new Routine("", "", List.of(), ops).uses();
    Set<Value> atHand = new HashSet<>();
    List<Op> body = new ArrayList<>();
    for (Op op : ops) {
      for (Value input : op.inputs) if (!input.isKnown() && atHand.add(input)) body.add(get(input));
      body.add(op);
      atHand.add(op.result);
      if (uses.get(op.result) > inside.getOrDefault(op.result, 0)) body.add(put(op.result));
    }
    body.add(new Op(new InsnNode(RETURN), List.of()));
    String name = "part" + parts.size();
    parts.add(new Routine(name, DESCRIPTOR, arrays, body));
    rest.add(new Op(new MethodInsnNode(INVOKESTATIC, className, name, DESCRIPTOR), arrays));
  }

  private Value placeOf(Value value) {
    return Value.of(places.computeIfAbsent(value, key -> lengths[TYPES.indexOf(value.type)]++));
  }

  private Op put(Value value) {
    Value array = arrays.get(TYPES.indexOf(value.type));
    return new Op(new InsnNode(value.type.getOpcode(IASTORE)), List.of(array, placeOf(value), value));
  }

  private Op get(Value value) {
    Op op = new Op(new InsnNode(value.type.getOpcode(IALOAD)),
        List.of(arrays.get(TYPES.indexOf(value.type)), placeOf(value)));
    op.result = value;
    return op;
  }
}
