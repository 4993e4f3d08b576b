// `apply dynamic` in Java, whose arithmetic on doubles is already JavaScript's.
import host from "weft:host";

import { identifierFrom, literal } from "../../weft/tuner/Code.js";
import { primitives } from "../../weft/tuner/Primitives.js";
import JavaBackend, { javaString } from "../code/JavaBackend.js";
import { braced } from "./Statements.js";

/** @typedef {import("./Apply.js").Target} Target */
/** @typedef {import("../../weft/Knob.js").default} Knob */

/** java.lang.Math has these with the same meaning. */
const FROM_MATH =
  "abs floor ceil sqrt cbrt exp log log10 sin cos tan asin acos atan sinh cosh tanh pow atan2 min max".split(" ");
/** @type {Record<string, string>} */
const OPERATORS = { multiply: "*", remainder: "%" };

const HELPERS = `public final class Js {
  /** No constant, so that the compiler calls nothing unreachable that JavaScript allows. */
  public static final boolean TRUE = Boolean.TRUE;

  private Js() {}

  public static boolean truthy(double a) { return a < 0 || a > 0; }
  public static boolean isNaN(double a) { return Double.isNaN(a); }
  public static boolean isFinite(double a) { return Double.isFinite(a); }
  public static double sign(double a) { return Math.signum(a); }
  public static double fround(double a) { return (float) a; }
  public static double trunc(double a) { return a < 0 ? Math.ceil(a) : Math.floor(a); }
  public static double round(double a) { return Math.ceil(a) - 0.5 > a ? Math.ceil(a) - 1 : Math.ceil(a); }

  public static double log2(double a) {
    double near = Math.log(a) / Math.log(2);
    return Math.pow(2, Math.rint(near)) == a ? Math.rint(near) : near;
  }

  private static int bits(double a) { return (int) (long) (a % 4294967296.0); }
  public static double and(double a, double b) { return bits(a) & bits(b); }
  public static double or(double a, double b) { return bits(a) | bits(b); }
  public static double xor(double a, double b) { return bits(a) ^ bits(b); }
  public static double left(double a, double b) { return bits(a) << bits(b); }
  public static double right(double a, double b) { return bits(a) >> bits(b); }
  public static double unsignedRight(double a, double b) { return Integer.toUnsignedLong(bits(a) >>> bits(b)); }

  /** The fewest digits that read as the same number. At a power of two they may be one above the nearest. */
  private static java.math.BigDecimal shortest(double size) {
    java.math.RoundingMode[] modes = {java.math.RoundingMode.HALF_EVEN, java.math.RoundingMode.UP};
    for (int count = 1; ; count++) {
      for (java.math.RoundingMode mode : modes) {
        java.math.BigDecimal rounded = new java.math.BigDecimal(size).round(new java.math.MathContext(count, mode));
        if (Double.parseDouble(rounded.toString()) == size) return rounded.stripTrailingZeros();
      }
    }
  }

  public static String text(double value) {
    if (!Double.isFinite(value)) return Double.toString(value);
    java.math.BigDecimal size = shortest(Math.abs(value));
    String sign = value < 0 ? "-" : "", digits = size.unscaledValue().toString();
    int exponent = digits.length() - size.scale() - 1;
    if (exponent > -7 && exponent < 21) return sign + size.toPlainString();
    String fraction = digits.length() > 1 ? "." + digits.substring(1) : "";
    return sign + digits.charAt(0) + fraction + (exponent > 0 ? "e+" : "e") + exponent;
  }

  public static String fixed(double value, int places) {
    if (!(Math.abs(value) < 1e21)) return text(value);
    java.math.BigDecimal size = new java.math.BigDecimal(Math.abs(value));
    return (value < 0 ? "-" : "") + size.setScale(places, java.math.RoundingMode.HALF_UP).toPlainString();
  }
}`;

/** @implements {Target} */
export default class JavaTarget {
  /** @type {string[]} */
  #declarations = [];
  #sharesVariables = false;

  get #js() {
    return host.model.addSupportClass("Js", HELPERS);
  }

  /** @param {number} value */
  number(value) {
    if (Number.isNaN(value)) return "Double.NaN";
    const size = Number.isFinite(value) ? literal(Math.abs(value), true) : "Double.POSITIVE_INFINITY";
    return value < 0 || Object.is(value, -0) ? `(-${size})` : size;
  }

  /** @param {boolean} value */
  truth(value) {
    return value ? `${this.#js}.TRUE` : `(!${this.#js}.TRUE)`;
  }

  /** @param {string} text */
  quoted(text) {
    return javaString(text);
  }

  /** @param {string} helper @param {string[]} operands */
  call(helper, ...operands) {
    if (Object.hasOwn(OPERATORS, helper)) return `(${operands.join(` ${OPERATORS[helper]} `)})`;
    return `${FROM_MATH.includes(helper) ? "java.lang.Math" : this.#js}.${helper}(${operands.join(", ")})`;
  }

  /** @param {string} code @param {number} [digits] */
  text(code, digits) {
    return digits === undefined ? this.call("text", code) : this.call("fixed", code, `${digits}`);
  }

  /** @param {string} code */
  fromProgram(code) {
    return `((double) (${code}))`;
  }

  /** @param {Type} type @param {string} code @returns {import("./Expressions.js").Value | undefined} */
  valueOf(type, code) {
    const name = type.desugarAll.unqualifiedType.code.replace(/^java\.lang\./, "");
    if (name === "boolean") return { type: "boolean", code: `(${code})` };
    if (type.isInteger || type.isFloat) return { type: "number", code: this.fromProgram(code) };
    return name === "String" ? { type: "string", pieces: [{ kind: "cString", content: `(${code})` }] } : undefined;
  }

  /** @param {string} name @param {string} type */
  declare(name, type) {
    const fresh = primitives.freshName(`js_${identifierFrom(name)}`);
    this.#declarations.push(type === "boolean" ? `boolean ${fresh} = false;` : `double ${fresh} = 0;`);
    return fresh;
  }

  /** @param {import("./Apply.js").Shared} shared */
  shared({ symbol, initial }) {
    const field =
      typeof initial === "boolean" ? `boolean value = ${initial}` : `double value = ${this.number(initial)}`;
    const code = `public final class ${symbol} {\n  public static ${field};\n\n  private ${symbol}() {}\n}`;
    this.#sharesVariables = true;
    return `${host.model.addSupportClass(symbol, code)}.value`;
  }

  /** @param {Knob} knob */
  knob(knob) {
    if (knob.variable && !knob.initializesVariable) {
      if (knob.isNamed)
        throw new StrategyError(`'${knob.name}' is a variable of the program, so read its 'runtimeValue'`);
      return knob.isBoolean ? `(${knob.name} ? 1 : 0)` : knob.name;
    }
    knob.publish();
    return knob.published;
  }

  /** @param {Knob} knob @param {string} code */
  setKnob(knob, code) {
    if (!knob.variable) {
      knob.publish();
      return knob.publishing(code).replace(/;$/, "");
    }
    const { type } = knob.variable;
    const value = knob.decode(code, /\bString$/.test(type.code));
    return `${knob.name} = ${type.isInteger || type.isFloat ? `(${type.desugarAll.code}) ` : ""}${value}`;
  }

  /** @param {string} keyword */
  jump(keyword) {
    return `if (${this.truth(true)}) ${keyword};`;
  }

  /** @param {import("../code/Backend.js").Piece[]} pieces */
  print(pieces) {
    return new JavaBackend().print(pieces, undefined);
  }

  /** @param {string[]} statements */
  block(statements) {
    const block = braced([...this.#declarations, ...statements]);
    return this.#sharesVariables ? `synchronized (${this.#js}.class) ${block}` : block;
  }
}
