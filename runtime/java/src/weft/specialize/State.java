package weft.specialize;

import java.util.Arrays;
import java.util.HashSet;
import java.util.Set;

/** What is known at one point. A long or a double takes two slots, of which the second is null. */
final class State {
  /** Stands in {@link #changed} for all memory. */
  static final Object EVERYTHING = "everything";

  /** The method's locals, then its operand stack. Null where there is nothing to use. */
  Value[] slots;
  int top;
  /** The elements of the arrays that were turned into locals. */
  Value[] cells = {};
  /** The fields, and by their store opcodes the kinds of arrays, that may have changed since the call began. */
  Set<Object> changed = Set.of();

  State(Value[] slots, int top) {
    this.slots = slots;
    this.top = top;
  }

  State copy() {
    return inFrame(slots, top);
  }

  /** The same memory, with another method's slots. */
  State inFrame(Value[] others, int otherTop) {
    State state = new State(others.clone(), otherTop);
    state.cells = cells.clone();
    state.changed = changed;
    return state;
  }

  void push(Value value) {
    slots[top] = value;
    top += value.type.getSize();
  }

  Value pop() {
    if (slots[--top] == null) top--;
    Value value = slots[top];
    slots[top] = null;
    return value;
  }

  void store(int local, Value value) {
    slots[local] = value;
    if (value.type.getSize() == 2) slots[local + 1] = null;
  }

  /** Slots and cells are numbered together here. */
  int size() {
    return slots.length + cells.length;
  }

  Value get(int at) {
    return at < slots.length ? slots[at] : at < size() ? cells[at - slots.length] : null;
  }

  void set(int at, Value value) {
    if (at < slots.length) slots[at] = value;
    else cells[at - slots.length] = value;
  }

  void fillCells(int first, int count, Value value) {
    cells = Arrays.copyOf(cells, Math.max(cells.length, first + count));
    Arrays.fill(cells, first, first + count, value);
  }

  boolean mayHaveChanged(Object memory) {
    return changed.contains(EVERYTHING) || changed.contains(memory);
  }

  /** Returns whether that is news. */
  boolean change(Set<Object> memory) {
    if (changed.contains(EVERYTHING) || changed.containsAll(memory)) return false;
    changed = new HashSet<>(changed);
    return changed.addAll(memory);
  }
}
