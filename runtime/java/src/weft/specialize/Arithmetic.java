package weft.specialize;

import static org.objectweb.asm.Opcodes.*;

import java.lang.reflect.Method;
import java.util.List;
import java.util.Set;
import org.objectweb.asm.Type;
import org.objectweb.asm.tree.*;

/** Works out instructions, and the JDK's exact functions, on constants. It does so by running them. */
final class Arithmetic {
  private static final Type[] BY_OPCODE = {Type.INT_TYPE, Type.LONG_TYPE, Type.FLOAT_TYPE, Type.DOUBLE_TYPE};
  private static final Set<String> NUMERIC = Set.of("java/lang/Math", "java/lang/StrictMath", "java/lang/Integer",
      "java/lang/Long", "java/lang/Float", "java/lang/Double", "java/lang/Byte", "java/lang/Short",
      "java/lang/Character", "java/lang/Boolean");
  /** They never throw. Unlike {@code sin} and {@code pow}, each has one right result. */
  private static final Set<String> TOTAL = Set.of("min", "max", "abs", "sqrt", "fma", "floor", "ceil", "rint", "round",
      "signum", "compare", "compareUnsigned", "bitCount", "rotateLeft", "rotateRight", "numberOfLeadingZeros",
      "numberOfTrailingZeros", "highestOneBit", "lowestOneBit", "reverse", "reverseBytes", "toUnsignedLong");

  private Arithmetic() {}

  /** The number that the instruction pushes, or null. */
  static Value constantOf(AbstractInsnNode instruction) {
    int opcode = instruction.getOpcode();
    if (opcode >= ICONST_M1 && opcode <= ICONST_5) return Value.of(opcode - ICONST_0);
    if (opcode == LCONST_0 || opcode == LCONST_1) return Value.of((long) (opcode - LCONST_0));
    if (opcode >= FCONST_0 && opcode <= FCONST_2) return Value.of((float) (opcode - FCONST_0));
    if (opcode == DCONST_0 || opcode == DCONST_1) return Value.of((double) (opcode - DCONST_0));
    if (opcode == BIPUSH || opcode == SIPUSH) return Value.of(((IntInsnNode) instruction).operand);
    return instruction instanceof LdcInsnNode load && load.cst instanceof Number number ? Value.of(number) : null;
  }

  /** For IADD to DCMPG. */
  static int operandsOf(int opcode) {
    return (opcode >= INEG && opcode <= DNEG) || (opcode >= I2L && opcode <= I2S) ? 1 : 2;
  }

  static Type resultOf(int opcode) {
    if (opcode <= DNEG) return BY_OPCODE[(opcode - IADD) % 4];
    if (opcode <= LXOR) return BY_OPCODE[(opcode - ISHL) % 2];
    return opcode <= D2F ? Type.getType(String.valueOf("JFDIFDIJDIJF".charAt(opcode - I2L))) : Type.INT_TYPE;
  }

  static boolean mayThrow(int opcode, List<Value> operands) {
    if (opcode != IDIV && opcode != LDIV && opcode != IREM && opcode != LREM) return false;
    return operands.get(1).constant == null || operands.get(1).constant.longValue() == 0;
  }

  /** Null unless the result is known. */
  static Value fold(int opcode, List<Value> operands) {
    Number a = operands.get(0).constant, b = operands.get(operands.size() - 1).constant;
    if (a == null || b == null || mayThrow(opcode, operands)) return null;
    if (opcode >= I2L) return exact(convert(opcode, a, b));
    if (a instanceof Integer) return Value.of(foldInts(opcode, a.intValue(), b.intValue()));
    if (a instanceof Long) return Value.of(foldLongs(opcode - 1, a.longValue(), b.longValue()));
    if (a instanceof Float) return exact(foldFloats(opcode, a.floatValue(), b.floatValue()));
    return exact(foldDoubles(opcode, a.doubleValue(), b.doubleValue()));
  }

  /** Which NaN comes out is left to the processor. */
  private static Value exact(Number result) {
    return Double.isNaN(result.doubleValue()) ? null : Value.of(result);
  }

  private static int foldInts(int opcode, int a, int b) {
    return switch (opcode) {
      case ISHL -> a << b;
      case ISHR -> a >> b;
      case IUSHR -> a >>> b;
      default -> (int) foldLongs(opcode, a, b);
    };
  }

  /** By the opcode for ints. */
  private static long foldLongs(int opcode, long a, long b) {
    return switch (opcode) {
      case IADD -> a + b;
      case ISUB -> a - b;
      case IMUL -> a * b;
      case IDIV -> a / b;
      case IREM -> a % b;
      case INEG -> -a;
      case ISHL -> a << b;
      case ISHR -> a >> b;
      case IUSHR -> a >>> b;
      case IAND -> a & b;
      case IOR -> a | b;
      default -> a ^ b;
    };
  }

  private static float foldFloats(int opcode, float a, float b) {
    return switch (opcode) {
      case FADD -> a + b;
      case FSUB -> a - b;
      case FMUL -> a * b;
      case FDIV -> a / b;
      case FREM -> a % b;
      default -> -a;
    };
  }

  private static double foldDoubles(int opcode, double a, double b) {
    return switch (opcode) {
      case DADD -> a + b;
      case DSUB -> a - b;
      case DMUL -> a * b;
      case DDIV -> a / b;
      case DREM -> a % b;
      default -> -a;
    };
  }

  private static Number convert(int opcode, Number a, Number b) {
    double x = a.doubleValue(), y = b.doubleValue();
    return switch (opcode) {
      case L2I, F2I, D2I -> Integer.valueOf(a.intValue());
      case I2L, F2L, D2L -> Long.valueOf(a.longValue());
      case I2F, L2F, D2F -> Float.valueOf(a.floatValue());
      case I2D, L2D, F2D -> Double.valueOf(x);
      case I2B -> Integer.valueOf(a.byteValue());
      case I2C -> Integer.valueOf((char) a.intValue());
      case I2S -> Integer.valueOf(a.shortValue());
      case LCMP -> Integer.valueOf(Long.signum(Long.compare(a.longValue(), b.longValue())));
      default -> Integer.valueOf(x < y ? -1 : x > y ? 1 : x == y ? 0 : opcode == FCMPL || opcode == DCMPL ? -1 : 1);
    };
  }

  /** Whether a conditional jump is taken; null if that isn't known. */
  static Boolean decide(int opcode, List<Value> operands) {
    Value a = operands.get(0), b = operands.size() == 2 ? operands.get(1) : opcode <= IFLE ? Value.of(0) : Value.NULL;
    if (opcode >= IF_ACMPEQ) {
      boolean differ = (a == Value.NULL && b.isNonNull) || (b == Value.NULL && a.isNonNull);
      return a == b || differ ? differ == (opcode == IF_ACMPNE || opcode == IFNONNULL) : null;
    }
    if (a.constant == null || b.constant == null) return null;
    int order = Integer.compare(a.constant.intValue(), b.constant.intValue());
    return switch (opcode <= IFLE ? opcode : opcode - (IF_ICMPEQ - IFEQ)) {
      case IFEQ -> order == 0;
      case IFNE -> order != 0;
      case IFLT -> order < 0;
      case IFGE -> order >= 0;
      case IFGT -> order > 0;
      default -> order <= 0;
    };
  }

  /** Whether the JDK's method neither touches the program's memory nor synchronizes. */
  static boolean isHarmless(MethodInsnNode call) {
    if (call.owner.equals("java/lang/String")) return call.name.equals("charAt") || call.name.equals("length");
    if (!NUMERIC.contains(call.owner) || call.name.equals("random")) return false;
    for (Type argument : Type.getArgumentTypes(call.desc)) if (argument.getSort() >= Type.ARRAY) return false;
    return true;
  }

  static boolean isTotal(MethodInsnNode call) {
    return call.getOpcode() == INVOKESTATIC && isHarmless(call) && TOTAL.contains(call.name);
  }

  /** Null unless the result is known. */
  static Value fold(MethodInsnNode call, List<Value> arguments) {
    boolean mayThrow = call.name.startsWith("floor") || call.name.endsWith("Exact");
    if (!(isTotal(call) || (mayThrow && isHarmless(call))) || !call.desc.matches("\\([IJFD]*\\)[IJFD]")) return null;
    Object[] numbers = new Object[arguments.size()];
    Class<?>[] types = new Class<?>[numbers.length];
    for (int at = 0; at < numbers.length; at++) {
      if ((numbers[at] = arguments.get(at).constant) == null) return null;
      types[at] = List.of(int.class, long.class, float.class, double.class).get("IJFD".indexOf(call.desc.charAt(at + 1)));
    }
    try {
      Method method = Class.forName(call.owner.replace('/', '.')).getMethod(call.name, types);
      return exact((Number) method.invoke(null, numbers));
    } catch (ReflectiveOperationException thrown) {
      return null;
    }
  }
}
