package weft.specialize;

import org.objectweb.asm.Type;

/** What a variable holds at one point of the evaluation. Generated code assigns each in one place, or by edges. */
final class Value {
  static final Type OBJECT = Type.getType(Object.class);
  static final Value NULL = new Value(OBJECT, null);

  /** int, long, float, double or {@link #OBJECT}. */
  final Type type;
  /** Null unless it is a known number. */
  final Number constant;
  boolean isNonNull;
  /** Made in this call, so it is none of the bound arrays. */
  boolean isFresh;
  /** It is what this path led to when the call began. */
  Path path;
  /** It is one of the elements that this array had then. */
  Path rowOf;
  /** Of a new array. */
  Value length;
  /** Of an array that is kept in cells: where it is made, and its first cell. */
  String origin;
  int firstCell;
  Type element;

  private Value(Type type, Number constant) {
    this.type = type;
    this.constant = constant;
  }

  static Value unknown(Type type) {
    return new Value(onStack(type), null);
  }

  static Value of(Number number) {
    if (number instanceof Long) return new Value(Type.LONG_TYPE, number);
    if (number instanceof Float) return new Value(Type.FLOAT_TYPE, number);
    return new Value(number instanceof Double ? Type.DOUBLE_TYPE : Type.INT_TYPE, number);
  }

  /** The reverse of weft.Inputs. */
  static Value ofBits(Type type, long bits) {
    return switch (type.getSort()) {
      case Type.LONG -> of(bits);
      case Type.FLOAT -> of(Float.intBitsToFloat((int) bits));
      case Type.DOUBLE -> of(Double.longBitsToDouble(bits));
      default -> of((int) bits);
    };
  }

  static Type onStack(Type type) {
    return type.getSort() >= Type.ARRAY ? OBJECT : type.getSort() <= Type.INT ? Type.INT_TYPE : type;
  }

  boolean isKnown() {
    return constant != null || this == NULL;
  }

  boolean isSame(Value other) {
    return this == other || (constant != null && other.constant != null && type == other.type && bits() == other.bits());
  }

  private long bits() {
    if (constant instanceof Float real) return Float.floatToRawIntBits(real);
    return constant instanceof Double real ? Double.doubleToRawLongBits(real) : constant.longValue();
  }
}
