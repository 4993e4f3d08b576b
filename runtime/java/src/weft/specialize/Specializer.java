package weft.specialize;

import java.io.IOException;
import java.lang.invoke.MethodHandles;
import java.lang.invoke.MethodType;
import java.nio.file.Files;
import java.nio.file.Paths;
import java.util.ArrayList;
import java.util.Arrays;
import java.util.HashSet;
import java.util.List;
import java.util.Set;
import org.objectweb.asm.Opcodes;
import org.objectweb.asm.Type;
import org.objectweb.asm.tree.AbstractInsnNode;
import org.objectweb.asm.tree.ClassNode;
import org.objectweb.asm.tree.LdcInsnNode;
import org.objectweb.asm.tree.MethodInsnNode;
import org.objectweb.asm.tree.MethodNode;

/** Makes the code of one specialized version, for one set of values. */
public final class Specializer {
  /** The method can't be specialized, for the reason that the report gives. */
  public static final class Unfit extends RuntimeException {
    private static final long serialVersionUID = 1;

    Unfit(String reason) {
      super(reason);
    }
  }

  /** Less has to be unrolled. */
  static final class TooLarge extends RuntimeException {
    private static final long serialVersionUID = 1;
  }

  /** A class file, and the objects that its constants stand for. */
  public record Generated(MethodHandles.Lookup host, byte[] bytes, List<Object> constants) {
    /** An instance of a new hidden class, which lasts only as long as the instance does. */
    public Object load() {
      try {
        MethodHandles.Lookup made = host.defineHiddenClassWithClassData(bytes, constants, true,
            MethodHandles.Lookup.ClassOption.NESTMATE);
        return made.findConstructor(made.lookupClass(), MethodType.methodType(void.class)).invoke();
      } catch (Throwable problem) {
        throw new IllegalStateException(problem);
      }
    }
  }

  /** How many instructions an unrolled nest may have, at each try. */
  private static final int[] BUDGETS = {4000, 2000, 1000, 400, 100, 0};

  private final Linker linker;
  private final Body root;
  private final Bindings bindings;
  private final List<Value> knobs = new ArrayList<>();

  private Specializer(Linker linker, Body root, MethodInsnNode marks, double[] knobValues, long[][] inputs) {
    this.linker = linker;
    this.root = root;
    String obstacle = linker.obstacleIn(root);
    if (obstacle != null) throw new Unfit("it can't be specialized: " + obstacle);
    bindings = new Bindings(linker, root, marks, inputs);
    Type[] types = Type.getArgumentTypes(root.method.desc);
    for (double value : knobValues) {
      Type type = types[knobs.size()];
      knobs.add(type == Type.DOUBLE_TYPE ? Value.of(value) : Value.ofBits(type, Math.round(value)));
    }
  }

  /**
   * @param id The method's name, a space, and what tells its class file from one that has since taken its place.
   * @param site For counting failed guards; or 0.
   */
  public static Generated generate(MethodHandles.Lookup host, String id, Class<?> face, double[] knobs, long[][] inputs,
      long site) {
    Linker linker = new Linker(host);
    ClassNode file = linker.classFileOf(linker.host);
    for (MethodNode method : file == null ? List.<MethodNode>of() : file.methods) {
      if (!id.startsWith(method.name + " ")) continue;
      for (AbstractInsnNode step : method.instructions)
        if (step instanceof MethodInsnNode call && isMarks(call) && call.getPrevious() instanceof LdcInsnNode text
            && id.equals(text.cst))
          return dumped(id, new Specializer(linker, new Body(linker.host, file.sourceFile, method), call, knobs, inputs)
              .fit(face, site));
    }
    throw new Unfit("the class file of " + linker.host.getName() + " can't be read, or has changed");
  }

  static boolean isMarks(MethodInsnNode call) {
    return call.owner.equals("weft/Kernel") && call.name.equals("marks");
  }

  private static Generated dumped(String id, Generated generated) {
    String folder = System.getenv("WEFT_DUMP");
    if (folder == null || folder.isEmpty()) return generated;
    String name = id.split(" ")[0] + "-" + Integer.toHexString(Arrays.hashCode(generated.bytes)) + ".class";
    try {
      Files.write(Files.createDirectories(Paths.get(folder)).resolve(name), generated.bytes);
    } catch (IOException problem) {
      System.err.println("weft: can't write to WEFT_DUMP: " + problem);
    }
    return generated;
  }

  private Generated fit(Class<?> face, long site) {
    for (int budget : BUDGETS) {
      try {
        Routine routine = evaluate(budget);
        try {
          return new ClassMaker(linker, root, bindings).make(List.of(routine), face, knobs, site);
        } catch (TooLarge whole) {
          routine.ops().forEach(Op::renewLabel);
          return new ClassMaker(linker, root, bindings)
              .make(Outliner.split(ClassMaker.nameFor(root), routine), face, knobs, site);
        }
      } catch (TooLarge evenSplit) {
        continue;
      }
    }
    throw new Unfit("it is too large for the JVM to compile");
  }

  /** Every small array is taken for locals, until an evaluation shows that it is needed as an array. */
  private Routine evaluate(int budget) {
    for (Set<String> escaping = new HashSet<>(); ; ) {
      bindings.forgetUses();
      List<Value> parameters = new ArrayList<>(), arguments = new ArrayList<>();
      int firstKnob = root.has(Opcodes.ACC_STATIC) ? 0 : 1;
      for (Type type : root.parameters()) {
        int index = parameters.size();
        Value parameter = Value.unknown(type);
        parameter.path = Path.ofParameter(index);
        parameter.isNonNull = index < firstKnob;
        parameters.add(parameter);
        Value known = index >= firstKnob && index < firstKnob + knobs.size() ? knobs.get(index - firstKnob)
            : bindings.scalarAt(parameter.path);
        arguments.add(known == null ? parameter : known);
      }
      Flow flow = new Flow(linker, bindings, escaping, budget);
      flow.enter(root, arguments);
      Routine routine = new Routine("specialized", ClassMaker.descriptorFor(root), parameters, flow.ops);
      routine.dropUnused();
      boolean isFinal = true;
      for (Value value : routine.uses().keySet()) isFinal &= value.origin == null || !escaping.add(value.origin);
      if (isFinal) return routine;
    }
  }
}
