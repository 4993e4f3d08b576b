package weft.specialize;

import static org.objectweb.asm.Opcodes.*;

import java.util.ArrayList;
import java.util.Arrays;
import java.util.HashMap;
import java.util.HashSet;
import java.util.List;
import java.util.Map;
import java.util.Set;
import java.util.stream.IntStream;
import org.objectweb.asm.tree.*;
import weft.specialize.Op.Edge;

/**
 * The half of the evaluation that follows control: branches, joins, loops, calls and handlers.
 *
 * <p>Instructions are visited in their order, so every edge to a place, but a loop's way back, is known when the
 * place is reached. A loop is first run trip by trip. If a trip's test isn't decided, or the code grows too much,
 * that is undone and the loop is kept, with as much known at its head as holds on every way back.
 */
final class Flow {
  private static final int MOST_TRIPS = 128, DEEPEST = 12;
  private static final long MOST_STEPS = 5_000_000;

  /** One run of a method. */
  static final class Frame {
    final Body body;
    final Frame caller;
    /** The caller's state, less the arguments. */
    final State suspended;
    /** Names the chain of calls that leads here. */
    final String chain;
    /** By instruction. Returns go to the one past the end. */
    final Map<Integer, List<Edge>> pending = new HashMap<>();
    int at;

    Frame(Body body, Frame caller, State suspended) {
      this.body = body;
      this.caller = caller;
      this.suspended = suspended;
      chain = (caller == null ? "" : caller.place()) + "/" + body.owner.getName() + "." + body.method.name;
    }

    String place() {
      return chain + "@" + at;
    }

    Frames frames() {
      return new Frames(body.frameAt(at), caller == null ? null : caller.frames(), null);
    }
  }

  /** A loop that is being unrolled. It is thrown to give that up. */
  @SuppressWarnings("serial")
  private static final class Attempt extends RuntimeException {
    final Frame frame;
    final int head, firstOp;
    /** Whether this trip has passed a test that could have ended the loop, and was decided. */
    boolean isDecided;
    boolean isTooLong;

    Attempt(Frame frame, int head, int firstOp) {
      super(null, null, false, false);
      this.frame = frame;
      this.head = head;
      this.firstOp = firstOp;
    }
  }

  private record Checkpoint(int ops, int edges, int cells) {}

  final List<Op> ops = new ArrayList<>();
  Frame frame;
  /** Null where control can't reach. */
  State state;
  int cellCount;

  private final Evaluator evaluator;
  /** How many ops an unrolled nest may have. */
  private final int budget;
  private final List<Attempt> attempts = new ArrayList<>();
  private final Set<String> longLoops = new HashSet<>();
  private int edgeCount;
  private long steps;

  Flow(Linker linker, Bindings bindings, Set<String> escaping, int budget) {
    evaluator = new Evaluator(this, linker, bindings, escaping);
    this.budget = budget;
  }

  boolean mayEnter(Body body) {
    int depth = 0;
    for (Frame open = frame; open != null; open = open.caller, depth++) if (open.body.method == body.method) return false;
    return depth < DEEPEST && body.code.length < budget && ops.size() < 2 * budget;
  }

  /** Evaluates a method, and leaves its result on the caller's stack. With no caller, its returns are left over. */
  void enter(Body body, List<Value> arguments) {
    Frame entered = new Frame(body, frame, state);
    Value[] slots = new Value[body.method.maxLocals + body.method.maxStack + 2];
    state = state == null ? new State(slots, 0) : state.inFrame(slots, 0);
    for (Value argument : arguments) state.push(argument);
    state.top = body.method.maxLocals;
    frame = entered;
    run(0, body.code.length - 1, -1);
    join(body.code.length);
    frame = entered.caller;
    if (state == null) return;
    Value result = state.top > 0 ? state.pop() : null;
    state = state.inFrame(entered.suspended.slots, entered.suspended.top);
    if (result != null) state.push(result);
  }

  private void run(int first, int last, int ownHead) {
    Body body = frame.body;
    for (int at = first; at <= last; at++) {
      if (at != ownHead) join(at);
      if (state == null) continue;
      if (++steps > MOST_STEPS) throw new Specializer.TooLarge();
      frame.at = at;
      if (body.loopEnds[at] != 0 && at != ownHead) {
        if (!unroll(at)) keep(at);
        at = body.loopEnds[at];
      } else if (body.code[at].getOpcode() >= 0) {
        step(body.code[at]);
      }
    }
    if (state != null) jump(last + 1);
  }

  private void step(AbstractInsnNode instruction) {
    int opcode = instruction.getOpcode();
    if (opcode == GOTO) jump(frame.body.indexOf(((JumpInsnNode) instruction).label));
    else if (instruction instanceof JumpInsnNode branch) branch(branch);
    else if (opcode == TABLESWITCH || opcode == LOOKUPSWITCH) select(instruction);
    else if (opcode >= IRETURN && opcode <= RETURN) leave(instruction);
    else evaluator.step(instruction);
  }

  Op add(Op op) {
    ops.add(op);
    for (Attempt attempt : attempts) {
      attempt.isTooLong = ops.size() - attempt.firstOp > budget;
      if (attempt.isTooLong) throw attempt;
    }
    return op;
  }

  private Edge connect(Op source, Frame to, int target, State carried) {
    Edge edge = new Edge(edgeCount++, carried);
    edge.source = source;
    source.edges.add(edge);
    to.pending.computeIfAbsent(target, key -> new ArrayList<>()).add(edge);
    return edge;
  }

  private Op newGoto() {
    return add(new Op(new JumpInsnNode(GOTO, null), List.of()));
  }

  private void jump(int target) {
    connect(newGoto(), frame, target, state);
    state = null;
  }

  private void leave(AbstractInsnNode instruction) {
    List<Value> result = instruction.getOpcode() == RETURN ? List.of() : List.of(state.pop());
    if (frame.caller == null) {
      add(new Op(instruction, result));
      state = null;
      return;
    }
    state = state.inFrame(new Value[2], 0);
    result.forEach(state::push);
    jump(frame.body.code.length);
  }

  private void branch(JumpInsnNode instruction) {
    int opcode = instruction.getOpcode(), target = frame.body.indexOf(instruction.label);
    List<Value> operands = evaluator.pop(opcode >= IF_ICMPEQ && opcode <= IF_ACMPNE ? 2 : 1);
    Boolean isTaken = Arithmetic.decide(opcode, operands);
    for (Attempt attempt : attempts) {
      if (attempt.frame != frame || attempt.isDecided) continue;
      if (!frame.body.leaves(attempt.head, target) && !frame.body.leaves(attempt.head, frame.at + 1)) continue;
      if (isTaken == null) throw attempt;
      attempt.isDecided = true;
    }
    if (isTaken == null) connect(add(new Op(instruction, operands)), frame, target, state.copy());
    else if (isTaken) jump(target);
  }

  static int[] keysOf(AbstractInsnNode select) {
    if (select instanceof LookupSwitchInsnNode lookup) return lookup.keys.stream().mapToInt(key -> key).toArray();
    return IntStream.rangeClosed(((TableSwitchInsnNode) select).min, ((TableSwitchInsnNode) select).max).toArray();
  }

  private void select(AbstractInsnNode instruction) {
    Value key = state.pop();
    List<Integer> targets = frame.body.targetsOf(frame.at);
    if (key.constant != null) {
      int found = Arrays.binarySearch(keysOf(instruction), key.constant.intValue());
      jump(targets.get(found >= 0 ? found : targets.size() - 1));
      return;
    }
    Op op = add(new Op(instruction, List.of(key)));
    for (int target : targets) connect(op, frame, target, state.copy());
    state = null;
  }

  /** Gives an op that may throw its ways to the handlers around it, those of the callers too. */
  void addHandlers(Op op) {
    op.frames = frame.frames();
    State own = state;
    for (Frame open = frame; open != null; own = open.suspended, open = open.caller) {
      Body body = open.body;
      for (TryCatchBlockNode handler : body.method.tryCatchBlocks) {
        if (open.at < body.indexOf(handler.start) || open.at >= body.indexOf(handler.end)) continue;
        int target = body.indexOf(handler.handler);
        if (target <= open.at || body.entersLoop(open.at, target))
          throw new Specializer.Unfit("its handlers aren't laid out as javac's are");
        State caught = state.inFrame(own.slots, own.top);
        while (caught.top > body.method.maxLocals) caught.slots[--caught.top] = null;
        Edge edge = connect(op, open, target, caught);
        edge.catchType = handler.type;
        edge.caught = Value.unknown(Value.OBJECT);
        edge.caught.isNonNull = true;
        caught.push(edge.caught);
        if (handler.type == null) return;
      }
    }
  }

  /** Makes the state what holds on every way to the instruction. */
  private void join(int at) {
    if (!frame.pending.containsKey(at)) return;
    if (state != null) jump(at);
    List<Edge> edges = frame.pending.remove(at);
    if (edges.isEmpty()) return;
    Edge first = edges.get(0);
    if (edges.size() == 1 && first.source.opcode() == GOTO && first.source == ops.get(ops.size() - 1)) {
      ops.remove(ops.size() - 1);
      state = first.state;
      return;
    }
    State joined = first.state.copy();
    Set<Integer> varying = new HashSet<>();
    for (Edge edge : edges) widen(joined, varying, edge.state);
    state = joined;
    lead(edges, add(Op.newLabel()), joined, varying);
  }

  /** Makes {@code general} cover {@code other} too, and returns whether that changed it. */
  private static boolean widen(State general, Set<Integer> varying, State other) {
    boolean isChanged = general.change(other.changed);
    for (int at = 0; at < general.size(); at++) {
      Value own = general.get(at), others = other.get(at);
      if (own == null) continue;
      if (others == null || others.type != own.type) {
        general.set(at, null);
        isChanged = true;
      } else if (!own.isSame(others) && varying.add(at)) {
        general.set(at, Value.unknown(own.type));
        isChanged = true;
      }
    }
    return isChanged;
  }

  private static void lead(List<Edge> edges, Op label, State general, Set<Integer> varying) {
    for (Edge edge : edges) {
      edge.target = label;
      for (int at : varying) {
        if (general.get(at) == null) continue;
        edge.from.add(edge.state.get(at));
        edge.to.add(general.get(at));
      }
    }
  }

  private Checkpoint checkpoint() {
    return new Checkpoint(ops.size(), edgeCount, cellCount);
  }

  private void undo(Checkpoint checkpoint) {
    ops.subList(checkpoint.ops, ops.size()).clear();
    cellCount = checkpoint.cells;
    for (Frame open = frame; open != null; open = open.caller)
      for (List<Edge> edges : open.pending.values()) edges.removeIf(edge -> edge.serial >= checkpoint.edges);
  }

  private boolean unroll(int head) {
    String place = frame.place();
    if (budget == 0 || longLoops.contains(place)) return false;
    Checkpoint checkpoint = checkpoint();
    State entry = state.copy();
    Attempt attempt = new Attempt(frame, head, ops.size());
    attempts.add(attempt);
    try {
      for (int trips = 0; state != null; trips++) {
        attempt.isTooLong = trips > MOST_TRIPS;
        if (attempt.isTooLong || (trips > 0 && !attempt.isDecided)) throw attempt;
        attempt.isDecided = false;
        run(head, frame.body.loopEnds[head], head);
        join(head);
      }
      return true;
    } catch (Attempt failed) {
      if (failed != attempt) throw failed;
      if (attempt.isTooLong) longLoops.add(place);
      frame = attempt.frame;
      undo(checkpoint);
      state = entry;
      return false;
    } finally {
      attempts.remove(attempt);
    }
  }

  private void keep(int head) {
    // Copies of a loop that stays gain nothing.
    if (!attempts.isEmpty()) throw attempts.get(attempts.size() - 1);
    Body body = frame.body;
    State entry = state, general = state.copy();
    Set<Integer> varying = new HashSet<>();
    for (int at = head; at <= body.loopEnds[head]; at++) {
      int local = body.code[at] instanceof IincInsnNode step ? step.var
          : body.code[at] instanceof VarInsnNode store && store.getOpcode() >= ISTORE ? store.var : -1;
      if (local >= 0 && general.get(local) != null && varying.add(local))
        general.set(local, Value.unknown(general.get(local).type));
    }
    for (Checkpoint checkpoint = checkpoint(); ; undo(checkpoint)) {
      state = entry;
      jump(head);
      Op label = add(Op.newLabel());
      state = general.copy();
      run(head, body.loopEnds[head], head);
      List<Edge> edges = frame.pending.remove(head);
      boolean isChanged = false;
      for (Edge edge : edges) isChanged |= widen(general, varying, edge.state);
      if (isChanged) continue;
      lead(edges, label, general, varying);
      return;
    }
  }
}
