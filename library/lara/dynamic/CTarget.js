// `apply dynamic` in C and C++. Like Logger's, its code needs no header and none of weft's libraries.
import host from "weft:host";

import { identifierFrom, literal, quoted } from "../../weft/tuner/Code.js";
import { primitives } from "../../weft/tuner/Primitives.js";
import { backendFor } from "../code/Backend.js";
import { C_HELPERS, lockSupport, mathSupport, numberSupport, textSupport } from "./CHelpers.js";
import { braced } from "./Statements.js";

/** @typedef {import("./Apply.js").Target} Target */
/** @typedef {import("../../weft/Knob.js").default} Knob */

/** @implements {Target} */
export default class CTarget {
  /** @type {string[]} */
  #declarations = [];
  #needs = new Set([numberSupport]);

  /** @param {Joinpoint} $point */
  constructor($point) {
    this.$point = $point;
    this.$file = /** @type {FileJp} */ ($point.ancestor("file"));
  }

  /** @param {number} value */
  number(value) {
    if (Number.isNaN(value)) return '__builtin_nan("")';
    const size = Number.isFinite(value) ? literal(Math.abs(value), true) : "__builtin_inf()";
    return value < 0 || Object.is(value, -0) ? `(-${size})` : size;
  }

  /** @param {boolean} value */
  truth(value) {
    return value ? "1" : "0";
  }

  /** @param {string} text */
  quoted(text) {
    return quoted(text);
  }

  /** @param {string} helper @param {string[]} operands */
  call(helper, ...operands) {
    if (!C_HELPERS.includes(helper)) this.#needs.add(mathSupport);
    return `weft_js_${helper}(${operands.join(", ")})`;
  }

  /** @param {string} code @param {number} [digits] */
  text(code, digits) {
    this.#needs.add(textSupport);
    const room = primitives.freshName("digits");
    this.#declarations.push(`char ${room}[${32 + (digits ?? 0)}];`);
    return digits === undefined ? `weft_js_text(${room}, ${code})` : `weft_js_fixed(${room}, ${code}, ${digits})`;
  }

  /** @param {string} code */
  fromProgram(code) {
    return this.$file.isCxx ? `static_cast<double>((${code}))` : `((double)(${code}))`;
  }

  /** @param {Type} type @param {string} code @returns {import("./Expressions.js").Value | undefined} */
  valueOf(type, code) {
    const plain = (/** @type {Type | undefined} */ one) => one?.desugarAll.unqualifiedType;
    if (/^(_Bool|bool)$/.test(plain(type)?.code ?? "")) return { type: "boolean", code: `((${code}) != 0)` };
    if (type.isInteger || type.isFloat || plain(type) instanceof EnumType)
      return { type: "number", code: this.fromProgram(code) };
    if (plain(type.pointee ?? type.elementType)?.code === "char")
      return { type: "string", pieces: [{ kind: "cString", content: this.call("string", `(${code})`) }] };
    const isDependent = this.$point.isInTemplate && type.size === undefined;
    return isDependent ? { type: "number", code: this.fromProgram(code) } : undefined;
  }

  /** @param {string} name @param {string} type */
  declare(name, type) {
    const fresh = primitives.freshName(`js_${identifierFrom(name)}`);
    this.#declarations.push(`${type === "boolean" ? "int" : "double"} ${fresh} __attribute__((unused)) = 0;`);
    return fresh;
  }

  /** @param {import("./Apply.js").Shared} shared */
  shared({ symbol, initial }) {
    const [type, value] =
      typeof initial === "boolean" ? ["int", this.truth(initial)] : ["double", this.number(initial)];
    const code = `extern ${type} ${symbol};\n__attribute__((weak)) ${type} ${symbol} = ${value};`;
    this.#needs.add(lockSupport).add({ guard: `WEFT_SUPPORT_${symbol}`, code });
    return symbol;
  }

  /** @param {Knob} knob */
  knob(knob) {
    if (knob.variable && !knob.initializesVariable) {
      if (knob.isNamed)
        throw new StrategyError(`'${knob.name}' is a variable of the program, so read it with runtime("${knob.name}")`);
      return knob.name;
    }
    knob.publish();
    return knob.identifier;
  }

  /** @param {Knob} knob @param {string} code */
  setKnob(knob, code) {
    if (!knob.variable) return `${this.knob(knob)} = ${code}`;
    return `${knob.name} = ${knob.decode(code, /\bchar\b.*\*|string/.test(knob.variable.type.code))}`;
  }

  /** @param {string} keyword */
  jump(keyword) {
    return `${keyword};`;
  }

  /** @param {import("../code/Backend.js").Piece[]} pieces */
  print(pieces) {
    return backendFor(this.$point).print(pieces, undefined);
  }

  /** @param {string[]} statements */
  block(statements) {
    for (const { guard, code } of this.#needs) host.model.addSupport(this.$file, guard, code);
    if (this.#needs.has(mathSupport)) host.root().addExtraLib("m");
    const [enter, leave] = this.#needs.has(lockSupport)
      ? ["weft_js_lock()", "weft_js_unlock"]
      : ["*weft_errno()", "weft_js_leave"];
    const scope = `int ${primitives.freshName("js_errno")} __attribute__((cleanup(${leave}), unused)) = ${enter};`;
    return braced([scope, ...this.#declarations, ...statements]);
  }
}
