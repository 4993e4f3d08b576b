package weft.specialize;

import java.util.ArrayList;
import java.util.HashMap;
import java.util.LinkedHashMap;
import java.util.List;
import java.util.Map;
import java.util.Set;
import weft.specialize.Op.Edge;

/** Gives values their local variables, by a linear scan. Few locals keep instructions short and frames small. */
final class Registers {
  private static final class Life {
    int first, last;
  }

  private Registers() {}

  /** @param stacked Values that stay on the operand stack. */
  static Map<Value, Integer> assign(Routine routine, Set<Value> stacked) {
    Map<Value, Integer> locals = new HashMap<>();
    // For each local, the last op that reads what it holds.
    List<Integer> busy = new ArrayList<>();
    for (Value parameter : routine.parameters()) {
      locals.put(parameter, busy.size());
      for (int word = 0; word < parameter.type.getSize(); word++) busy.add(Integer.MAX_VALUE);
    }
    livesIn(routine.ops()).forEach((value, life) -> {
      if (value.isKnown() || stacked.contains(value) || locals.containsKey(value)) return;
      int size = value.type.getSize(), local = 0;
      while (!isFree(busy, local, life.first) || !isFree(busy, local + size - 1, life.first)) local++;
      while (busy.size() < local + size) busy.add(0);
      for (int word = 0; word < size; word++) busy.set(local + word, life.last);
      locals.put(value, local);
    });
    return locals;
  }

  private static boolean isFree(List<Integer> busy, int local, int at) {
    return local >= busy.size() || busy.get(local) < at;
  }

  /** In the order in which they begin. */
  private static Map<Value, Life> livesIn(List<Op> ops) {
    Map<Value, Life> lives = new LinkedHashMap<>();
    Map<Op, Integer> labels = new HashMap<>();
    List<int[]> loops = new ArrayList<>();
    for (int at = 0; at < ops.size(); at++) {
      Op op = ops.get(at);
      if (op.label != null) labels.put(op, at);
      List<Value> touched = Routine.readBy(op);
      if (op.result != null) touched.add(op.result);
      for (Edge edge : op.edges) {
        touched.addAll(edge.to);
        if (edge.caught != null) touched.add(edge.caught);
        if (labels.containsKey(edge.target)) loops.add(new int[] {labels.get(edge.target), at});
      }
      for (Value value : touched) {
        if (!lives.containsKey(value)) lives.computeIfAbsent(value, key -> new Life()).first = at;
        lives.get(value).last = at;
      }
    }
    // What a loop takes from before it must last until its last way back.
    for (int[] loop : loops)
      for (Life life : lives.values())
        if (life.first < loop[0] && life.last > loop[0]) life.last = Math.max(life.last, loop[1]);
    return lives;
  }
}
