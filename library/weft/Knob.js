import host from "weft:host";

import Range from "./Range.js";
import { identifierFrom, literal, quoted } from "./tuner/Code.js";
import { requireText, show, suggest, wrongArgument } from "./tuner/Mistakes.js";
import { primitives } from "./tuner/Primitives.js";

/** @typedef {number | boolean | string} KnobValue */

/**
 * @typedef {object} Transforming The copy that a `transform` is changing.
 * @property {string} version
 * @property {(knob: Knob) => boolean} isLive
 * @property {(knob: Knob) => boolean} isParameter
 * @property {(knob: Knob) => KnobValue} pin Makes the copy one for a single value of the knob.
 * @property {boolean} pinsAll
 */

/** @type {Transforming | undefined} */
let transforming;

/**
 * @param {Transforming} copy
 * @param {() => void} transform
 */
export function whileTransforming(copy, transform) {
  const outer = transforming;
  transforming = copy;
  try {
    transform();
  } finally {
    transforming = outer;
  }
}

/**
 * @param {string} name
 * @param {unknown} values
 * @returns {KnobValue[]}
 */
function requireValues(name, values) {
  if (!Array.isArray(values)) throw wrongArgument(`the values of knob '${name}'`, "an array or a Range", values);
  if (values.length === 0) throw new StrategyError(`knob '${name}' has no values`);
  const kind = typeof values[0];
  for (const value of values) {
    if (!Number.isFinite(value) && typeof value !== "boolean" && typeof value !== "string")
      throw wrongArgument(`a value of knob '${name}'`, "a number, a boolean or a name", value);
    if (typeof value !== kind) throw wrongArgument(`each value of knob '${name}'`, `a ${kind}, as the first is`, value);
  }
  return [...new Set(values)];
}

/**
 * The value that a variable's initializer spells, if it is a literal.
 * @param {string} code
 * @returns {KnobValue | undefined}
 */
function literalIn(code) {
  if (code === "true" || code === "false") return code === "true";
  const number = /^-?(?:(?:0|[1-9]\d*)(?:\.\d*)?|\.\d+)(?:e[-+]?\d+)?(?=[fuld]*$)/i.exec(code);
  return number ? Number(number[0]) : undefined;
}

/** Something that a tuner chooses the value of. In code text it reads as that value. */
export default class Knob {
  /** Whether its value is kept in a thread-local variable, which code anywhere can read. */
  isPublished = false;
  /** Whether a tuner that sets it has been built. */
  isBuilt = false;
  /** Whether an `apply dynamic` sets it, so that no tuner may. */
  isSetByStrategy = false;
  /** @type {Vardecl | Field | undefined} The program's own variable that it stands for. */
  variable;
  /** Whether that variable gets it from its initializer, rather than being assigned at the update point. */
  initializesVariable = false;
  /** Whether that variable keeps what the tuner last gave it, since the program never assigns it. */
  ownsVariable = false;
  /** Whether the runtime remembers what the program had put in that variable. */
  remembersOwnValue = false;
  /** @type {string | undefined} An expression for the initial value, if only the running program knows it. */
  initialAtRunTime;

  /**
   * @param {string} name
   * @param {KnobValue[] | Range} values
   * @param {KnobValue} [initial] Default: the first. For numbers, also an expression that is valid at the site.
   */
  constructor(name, values, initial) {
    this.name = requireText("the name of a knob", name);
    this.at = host.here();
    this.range = values instanceof Range ? values : undefined;
    /** @type {KnobValue[] | undefined} Undefined if they depend on run-time values. */
    this.values = this.range ? this.range.values : requireValues(name, values);
    const known = this.values ?? this.range?.bounds.filter((bound) => typeof bound === "number") ?? [];
    this.isNamed = typeof known[0] === "string";
    this.isBoolean = typeof known[0] === "boolean";
    this.hasGivenInitial = initial !== undefined;
    const low = this.range?.bounds[0];
    /** @type {KnobValue} */
    this.initial = this.values?.[0] ?? (typeof low === "number" ? low : 1);
    this.#start(initial ?? (typeof low === "string" ? low : this.initial));
    /** Its type in the program. */
    this.type = Knob.#typeOf([...known, this.initial].filter((value) => typeof value === "number"));
    this.identifier = primitives.freshName(`${identifierFrom(name)}_knob`);
  }

  /** @param {number[]} numbers */
  static #typeOf(numbers) {
    if (!numbers.every(Number.isSafeInteger)) return "double";
    return numbers.every((value) => Math.abs(value) < 2 ** 31) ? "int" : "long";
  }

  /** @param {KnobValue} initial */
  #start(initial) {
    if (typeof initial === "string" && !this.isNamed) {
      if (!Number.isFinite(Number(initial))) return void (this.initialAtRunTime = initial);
      initial = Number(initial);
    }
    this.initial = this.requireValue(initial, "the initial value");
  }

  /**
   * A knob for a variable that the program already has.
   * @param {Vardecl | Field} $variable
   * @param {KnobValue[] | Range} values
   * @param {KnobValue} [initial] Default: the value that the program gives it.
   */
  static of($variable, values, initial) {
    if (!($variable instanceof Vardecl || $variable instanceof Field))
      throw wrongArgument("the variable of Knob.of", "a vardecl, a param or a field", $variable);
    const code = $variable.init?.code.trim() ?? "";
    const constant = $variable.init instanceof Expression ? $variable.init.constantValue : undefined;
    const listed = values instanceof Range ? values.values : values;
    const sample = Array.isArray(listed) ? listed[0] : 0;
    const named = [code, code.replace(/^"(.*)"$/, "$1")];
    const spelled =
      typeof sample === "string"
        ? (named.find((name) => listed?.includes(name)) ?? named[1])
        : (literalIn(code) ?? constant);
    const own = typeof sample === "boolean" && spelled !== undefined ? Boolean(spelled) : spelled;
    // The code as written is always a candidate.
    const isMissing =
      initial === undefined && own !== undefined && own !== "" && Array.isArray(listed) && !listed.includes(own);
    const all = isMissing ? [...listed, own].sort((a, b) => Number(a) - Number(b)) : values;
    const knob = new Knob($variable.name, all, initial ?? (own === "" ? undefined : own));
    knob.variable = $variable;
    knob.followsProgram = initial === undefined;
    return knob;
  }

  /** Whether the initial value is whatever the program gives the variable. */
  followsProgram = false;

  /** Whether that value is read from the variable as the program runs. */
  get startsAtVariable() {
    return this.followsProgram && this.initialAtRunTime !== undefined;
  }

  /**
   * @param {unknown} value
   * @param {string} what
   * @returns {KnobValue}
   */
  requireValue(value, what) {
    const [low, high] = this.range?.bounds.map(Number) ?? [];
    const isWithin = typeof value === "number" && !(value < low) && !(value > high);
    const found = this.values ? this.values.find((one) => one === value) : isWithin ? value : undefined;
    if (found !== undefined) return found;
    const all = this.range ?? this.values?.map(show).join(", ");
    throw new StrategyError(`${what} ${show(value)} is not among the values of knob '${this.name}'`, {
      help: this.isNamed ? suggest(String(value), this.values?.map(String) ?? []) : `its values are ${all}`,
    });
  }

  /**
   * The number by which the runtime knows a value.
   * @param {KnobValue} value
   */
  numberOf(value) {
    return this.isNamed ? (this.values ?? []).indexOf(value) : Number(value);
  }

  /**
   * That number as a literal.
   * @param {KnobValue} value
   */
  literalOf(value) {
    const suffix = this.type === "long" && primitives.isJavaProgram() ? "L" : "";
    return literal(this.numberOf(value), this.type === "double") + suffix;
  }

  /**
   * The value that goes with the number `code`: for a name, the name itself.
   * @param {string} code
   * @param {boolean} [asString]
   */
  decode(code, asString = false) {
    if (!this.isNamed) return this.isBoolean && primitives.isJavaProgram() ? `(${code} != 0)` : code;
    const names = (this.values ?? []).map((name) => (asString ? quoted(String(name)) : name));
    const tests = names.slice(0, -1).map((name, index) => `${code} == ${index} ? ${name} : `);
    return `(${tests.join("")}${names.at(-1)})`;
  }

  #symbol = "";

  /** Code for its number anywhere, once it is published. */
  get published() {
    if (!primitives.isJavaProgram()) return this.identifier;
    return `((${this.type}) weft.Knobs.get("${this.#symbol}", ${this.literalOf(this.initial)}))`;
  }

  /**
   * The statement that sets that number.
   * @param {string} code
   */
  publishing(code) {
    return primitives.isJavaProgram() ? `weft.Knobs.set("${this.#symbol}", ${code});` : `${this.identifier} = ${code};`;
  }

  /** @param {string} symbol */
  #defineInC(symbol) {
    const { identifier, type } = this;
    const definition = `__attribute__((weak, visibility("hidden"))) __thread ${type} ${identifier}\n    __asm__("${symbol}")`;
    const guard = `${identifier.toUpperCase()}_DEFINED`;
    const initial = this.literalOf(this.initial);
    primitives.declareOnUse(identifier, `#ifndef ${guard}\n#define ${guard}\n${definition} = ${initial};\n#endif`);
    primitives.readOncePerCall(identifier, type);
  }

  /** Lets code anywhere in the program read the knob. */
  publish() {
    if (this.isPublished) return;
    if (this.isBuilt)
      throw new StrategyError(`knob '${this.name}' is put in code after the tuner of its version was built`, {
        help: "use it inside the version's transform, or before .build()",
      });
    this.isPublished = true;
    const { identifier, type } = this;
    // Files that are woven one at a time may give different knobs the same identifier.
    const symbol = `${identifier}_${primitives.fingerprint([], `${this.at.line} ${type} ${this.range ?? this.values}`).slice(0, 8)}`;
    this.#symbol = symbol;
    if (!primitives.isJavaProgram()) this.#defineInC(symbol);
    host.atEnd(() => {
      if (!this.isBuilt && !this.isSetByStrategy)
        host.warn(`knob '${this.name}' is in no tuner that was built, so it stays at ${show(this.initial)}`, {
          location: this.at,
          help: "add it with .addKnob(knob), and end with .build()",
        });
    });
  }

  /** For an `apply dynamic` that sets it. */
  takeFromTuners() {
    if (this.isBuilt)
      throw new StrategyError(`knob '${this.name}' is set both by a tuner and by 'apply dynamic'`, {
        help: "leave it out of the tuner, or fix the tuner's choice with .rule(...)",
      });
    this.isSetByStrategy = true;
  }

  /** Inside a `transform`: one of its values. The transform runs for each, on a copy of its own. */
  get value() {
    if (!transforming)
      throw new StrategyError(`knob '${this.name}' is used where only a constant will do`, {
        help: "do this in .addVersion(name, {knobs: [knob], transform: ...}), which makes a copy for each value",
      });
    return this.#liveIn(transforming).pin(this);
  }

  /** @param {Transforming} copy */
  #liveIn(copy) {
    if (copy.isLive(this)) return copy;
    throw new StrategyError(`knob '${this.name}' is no knob of version '${copy.version}'`, {
      help: "list it in the version's option 'knobs', or add it with .addKnob(knob)",
    });
  }

  /** The expression that holds the knob's number. */
  #number() {
    if (transforming && this.#liveIn(transforming).isParameter(this)) return this.identifier;
    this.publish();
    return this.published;
  }

  /**
   * A condition, as code, that holds while the knob has this value.
   * @param {KnobValue} value
   */
  is(value) {
    this.requireValue(value, "the value");
    if (transforming?.pinsAll) return this.value === value ? "1" : "0";
    return `(${this.#number()} == ${this.literalOf(value)})`;
  }

  toString() {
    if (transforming && (this.isNamed || transforming.pinsAll)) {
      const { value } = this;
      return this.isNamed ? String(value) : this.literalOf(value).replace(/^-.*/, "($&)");
    }
    return this.decode(this.#number());
  }

  /** @param {string} hint */
  [Symbol.toPrimitive](hint) {
    return hint === "number" ? this.value : this.toString();
  }
}
