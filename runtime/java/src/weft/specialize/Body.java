package weft.specialize;

import java.util.ArrayList;
import java.util.List;
import org.objectweb.asm.Opcodes;
import org.objectweb.asm.Type;
import org.objectweb.asm.tree.AbstractInsnNode;
import org.objectweb.asm.tree.JumpInsnNode;
import org.objectweb.asm.tree.LabelNode;
import org.objectweb.asm.tree.LineNumberNode;
import org.objectweb.asm.tree.LookupSwitchInsnNode;
import org.objectweb.asm.tree.MethodNode;
import org.objectweb.asm.tree.TableSwitchInsnNode;

/** A method's instructions and its loops. As javac lays them out, a loop runs from its head to its last way back. */
final class Body {
  final Class<?> owner;
  final MethodNode method;
  final AbstractInsnNode[] code;
  /** At a loop's head, its last instruction; elsewhere 0. */
  final int[] loopEnds;
  private final int[] lines;
  private final String sourceFile;
  private NullMessages nullMessages;

  Body(Class<?> owner, String sourceFile, MethodNode method) {
    this.owner = owner;
    this.sourceFile = sourceFile;
    this.method = method;
    code = method.instructions.toArray();
    loopEnds = new int[code.length];
    lines = new int[code.length];
    for (int at = 0, line = -1; at < code.length; at++) {
      lines[at] = line = code[at] instanceof LineNumberNode number ? number.line : line;
      for (int target : targetsOf(at)) if (target <= at) loopEnds[target] = at;
    }
    // An inner loop's exit may be the outer one's last way back.
    for (int head = code.length - 1; head >= 0; head--)
      for (int inner = head + 1; inner <= loopEnds[head]; inner++)
        loopEnds[head] = Math.max(loopEnds[head], loopEnds[inner]);
  }

  boolean has(int access) {
    return (method.access & access) != 0;
  }

  /** With the receiver first. */
  List<Type> parameters() {
    List<Type> types = new ArrayList<>(List.of(Type.getArgumentTypes(method.desc)));
    if (!has(Opcodes.ACC_STATIC)) types.add(0, Type.getType(owner));
    return types;
  }

  int indexOf(LabelNode label) {
    return method.instructions.indexOf(label);
  }

  /** Where the instruction may jump, with a switch's default last. */
  List<Integer> targetsOf(int at) {
    List<LabelNode> labels = new ArrayList<>();
    if (code[at] instanceof JumpInsnNode jump) {
      labels.add(jump.label);
    } else if (code[at] instanceof TableSwitchInsnNode table) {
      labels.addAll(table.labels);
      labels.add(table.dflt);
    } else if (code[at] instanceof LookupSwitchInsnNode lookup) {
      labels.addAll(lookup.labels);
      labels.add(lookup.dflt);
    }
    List<Integer> targets = new ArrayList<>();
    for (LabelNode label : labels) targets.add(indexOf(label));
    return targets;
  }

  /** Whether going on at {@code target} leaves the loop at once. */
  boolean leaves(int head, int target) {
    int at = target;
    while (at >= head && at <= loopEnds[head] && code[at].getOpcode() < 0) at++;
    if (at >= head && at <= loopEnds[head] && code[at].getOpcode() == Opcodes.GOTO) at = targetsOf(at).get(0);
    return at < head || at > loopEnds[head];
  }

  /** Whether a jump from {@code at} misses the head of a loop that it enters. */
  boolean entersLoop(int at, int target) {
    for (int head = at + 1; head < target; head++) if (target <= loopEnds[head]) return true;
    return false;
  }

  /** The JVM's message if the instruction's object is null; null if it has none. */
  String nullMessageAt(int at) {
    if (nullMessages == null) nullMessages = new NullMessages(this);
    return nullMessages.at(at);
  }

  StackTraceElement frameAt(int at) {
    return new StackTraceElement(owner.getName(), method.name, sourceFile, lines[at]);
  }
}
