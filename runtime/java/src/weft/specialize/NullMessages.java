package weft.specialize;

import static org.objectweb.asm.Opcodes.*;

import java.util.Arrays;
import java.util.List;
import java.util.stream.Collectors;
import org.objectweb.asm.Type;
import org.objectweb.asm.tree.*;
import org.objectweb.asm.tree.analysis.*;

/**
 * The messages that the JVM gives a NullPointerException in one method (JEP 358). It gives none in a hidden class,
 * and generated code has lost the variables that they name.
 */
final class NullMessages {
  private static final int MOST_DETAIL = 5;
  private static final List<String> ELEMENTS = List.of("int", "long", "float", "double", "object", "byte/boolean", "char",
      "short");
  private static final boolean ARE_SHOWN = areShown(null);

  private final Body body;
  /** Before each instruction: which ones made the values on the stack, and stored those in the locals. */
  private final Frame<SourceValue>[] sources;

  NullMessages(Body body) {
    this.body = body;
    SourceInterpreter origins = new SourceInterpreter(ASM9) {
      @Override
      public SourceValue copyOperation(AbstractInsnNode step, SourceValue value) {
        return step instanceof VarInsnNode ? super.copyOperation(step, value) : value;
      }

      @Override
      public SourceValue unaryOperation(AbstractInsnNode step, SourceValue value) {
        return step.getOpcode() == CHECKCAST || step.getOpcode() == IINC ? value : super.unaryOperation(step, value);
      }
    };
    try {
      sources = new Analyzer<>(origins).analyze(Type.getInternalName(body.owner), body.method);
    } catch (AnalyzerException malformed) {
      throw new Specializer.Unfit("its bytecode can't be followed: " + malformed.getMessage());
    }
  }

  /** A flag of the JVM turns them off. */
  private static boolean areShown(int[] none) {
    try {
      return none.length < 0;
    } catch (NullPointerException thrown) {
      return thrown.getMessage() != null;
    }
  }

  /** Null unless the instruction uses an object. */
  String at(int at) {
    if (!ARE_SHOWN) return null;
    int opcode = body.code[at].getOpcode();
    if (opcode >= IALOAD && opcode <= SALOAD) return "Cannot load from " + ELEMENTS.get(opcode - IALOAD) + " array" + cause(at, 1);
    if (opcode >= IASTORE && opcode <= SASTORE) return "Cannot store to " + ELEMENTS.get(opcode - IASTORE) + " array" + cause(at, 2);
    if (opcode == ARRAYLENGTH) return "Cannot read the array length" + cause(at, 0);
    if (opcode == ATHROW) return "Cannot throw exception" + cause(at, 0);
    if (body.code[at] instanceof FieldInsnNode field && opcode >= GETFIELD)
      return "Cannot " + (opcode == GETFIELD ? "read" : "assign") + " field \"" + field.name + '"' + cause(at, opcode - GETFIELD);
    if (body.code[at] instanceof MethodInsnNode call && opcode != INVOKESTATIC)
      return "Cannot invoke \"" + signatureOf(call) + '"' + cause(at, Type.getArgumentTypes(call.desc).length);
    return null;
  }

  private String cause(int at, int depth) {
    String text = describe(at, depth, MOST_DETAIL);
    if (text == null) return "";
    return " because " + (sourceOf(at, depth) instanceof MethodInsnNode ? "the return value of \"" : "\"") + text + "\" is null";
  }

  /** What made the value that lies so far beneath the top of the stack; null if that depends on the way there. */
  private AbstractInsnNode sourceOf(int at, int depth) {
    SourceValue value = sources[at].getStack(sources[at].getStackSize() - 1 - depth);
    return value.insns.size() == 1 ? value.insns.iterator().next() : null;
  }

  private String describe(int user, int depth, int detail) {
    AbstractInsnNode source = detail > 0 ? sourceOf(user, depth) : null;
    if (source == null) return null;
    int opcode = source.getOpcode(), at = body.method.instructions.indexOf(source);
    if (opcode == ILOAD || opcode == ALOAD) return nameOf(((VarInsnNode) source).var, at);
    if (opcode == ACONST_NULL) return "null";
    if ((opcode >= ICONST_M1 && opcode <= ICONST_5) || opcode == BIPUSH || opcode == SIPUSH)
      return Arithmetic.constantOf(source).constant.toString();
    if (opcode == IALOAD || opcode == AALOAD) {
      String array = describe(at, 1, detail - 1), index = describe(at, 0, detail);
      return (array == null ? "..." : array) + "[" + (index == null ? "..." : index) + "]";
    }
    if (source instanceof FieldInsnNode field) {
      String holder = opcode == GETSTATIC ? nameOf(Type.getObjectType(field.owner)) : describe(at, 0, detail - 1);
      return holder == null ? field.name : holder + "." + field.name;
    }
    return source instanceof MethodInsnNode call ? signatureOf(call) : null;
  }

  private String nameOf(int local, int at) {
    for (LocalVariableNode variable : body.method.localVariables)
      if (variable.index == local && body.indexOf(variable.start) <= at && at <= body.indexOf(variable.end)) return variable.name;
    boolean isWritten = sources[at].getLocal(local).insns.stream()
        .anyMatch(store -> body.method.instructions.indexOf(store) < at);
    int slot = 0, number = body.has(ACC_STATIC) ? 1 : 0;
    for (Type type : body.parameters()) {
      if (slot == local && !isWritten) return number == 0 ? "this" : "<parameter" + number + ">";
      slot += type.getSize();
      number++;
    }
    return "<local" + local + ">";
  }

  private static String signatureOf(MethodInsnNode call) {
    String parameters = Arrays.stream(Type.getArgumentTypes(call.desc)).map(Type::getClassName)
        .map(name -> name.replaceFirst("^java\\.lang\\.(?=Object|String)", "")).collect(Collectors.joining(", "));
    return nameOf(Type.getObjectType(call.owner)) + "." + call.name + "(" + parameters + ")";
  }

  private static String nameOf(Type owner) {
    return owner.getInternalName().replace('/', '.').replaceFirst("^java\\.lang\\.(?=(Object|String)$)", "");
  }
}
