package weft.specialize;

import java.util.ArrayDeque;
import java.util.ArrayList;
import java.util.Deque;
import java.util.HashMap;
import java.util.HashSet;
import java.util.List;
import java.util.Map;
import java.util.Set;
import weft.specialize.Op.Edge;

/** A static method of the generated class. */
record Routine(String name, String descriptor, List<Value> parameters, List<Op> ops) {
  /** Drops the pure ops, and the values handed over on edges, that nothing with an effect needs. */
  void dropUnused() {
    Map<Value, List<Value>> sources = new HashMap<>();
    Deque<Value> open = new ArrayDeque<>();
    for (Op op : ops) {
      if (op.isPure) sources.put(op.result, op.inputs);
      else open.addAll(op.inputs);
      for (Edge edge : op.edges)
        for (int at = 0; at < edge.to.size(); at++)
          sources.computeIfAbsent(edge.to.get(at), key -> new ArrayList<>()).add(edge.from.get(at));
    }
    Set<Value> needed = new HashSet<>();
    while (!open.isEmpty()) {
      Value value = open.pop();
      if (needed.add(value)) open.addAll(sources.getOrDefault(value, List.of()));
    }
    ops.removeIf(op -> op.isPure && !needed.contains(op.result));
    for (Op op : ops)
      for (Edge edge : op.edges)
        for (int at = edge.to.size() - 1; at >= 0; at--) {
          if (needed.contains(edge.to.get(at))) continue;
          edge.to.remove(at);
          edge.from.remove(at);
        }
  }

  static List<Value> readBy(Op op) {
    List<Value> values = new ArrayList<>(op.inputs);
    for (Edge edge : op.edges) values.addAll(edge.from);
    return values;
  }

  /** How often each value is read. */
  Map<Value, Integer> uses() {
    Map<Value, Integer> counts = new HashMap<>();
    for (Op op : ops) for (Value value : readBy(op)) counts.merge(value, 1, Integer::sum);
    return counts;
  }
}
