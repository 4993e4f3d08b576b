// Translates expressions. What is known at weave time is worked out there, and the rest becomes code in which every
// number is a double. Assignments are statements, so the order of evaluation can't matter.
import Knob from "../../weft/Knob.js";
import { blaming, show, suggest } from "../../weft/tuner/Mistakes.js";
import { outsideSubset } from "./Syntax.js";

/** @typedef {import("./Syntax.js").Node} Node */
/** @typedef {import("../code/Backend.js").Piece} Piece */
/**
 * @typedef {object} Value
 * @property {"known" | "number" | "boolean" | "string"} type
 * @property {any} [value] If known.
 * @property {string} [code] Of a number or a boolean.
 * @property {Piece[]} [pieces] Of a string.
 */

/** The helper for each operator that the target languages lack, or whose result may differ in them. @type {Record<string, string>} */
const HELPERS = {
  "*": "multiply",
  "%": "remainder",
  "**": "pow",
  "&": "and",
  "|": "or",
  "^": "xor",
  "<<": "left",
  ">>": "right",
  ">>>": "unsignedRight",
};
const MATH_OF_ONE =
  "abs floor ceil trunc round sign fround sqrt cbrt exp log log2 log10 sin cos tan asin acos atan sinh cosh tanh".split(
    " ",
  );
const MATH_OF_TWO = ["pow", "atan2"];

/** @param {unknown} value @returns {Value} */
const known = (value) => ({ type: "known", value });
/** @param {string} code @returns {Value} */
const number = (code) => ({ type: "number", code });
/** @param {string} code @returns {Value} */
const boolean = (code) => ({ type: "boolean", code });
/** @param {Value} operand */
export const typeOf = ({ type, value }) => (type === "known" ? typeof value : type);

export default class Expressions {
  /**
   * @param {import("./Apply.js").Target} target
   * @param {import("./Apply.js").Surroundings} surroundings
   */
  constructor(target, surroundings) {
    this.target = target;
    this.surroundings = surroundings;
  }

  /** @param {Value} operand @param {Node} node */
  #asNumber(operand, { at }) {
    if (operand.type === "number") return /** @type {string} */ (operand.code);
    if (operand.type === "boolean") return `(${operand.code} ? 1.0 : 0.0)`;
    if (typeOf(operand) === "number" || typeOf(operand) === "boolean") return this.target.number(Number(operand.value));
    throw outsideSubset(
      `arithmetic on ${operand.type === "string" ? "a string" : show(operand.value)}`,
      at,
      "strings can only be joined and printed",
    );
  }

  /** Code for it as a double. @param {Node} node */
  number(node) {
    return this.#asNumber(this.value(node), node);
  }

  /** Code for it as a number or a boolean, whichever it is. @param {Value} operand @param {Node} node */
  code(operand, node) {
    return typeOf(operand) === "boolean"
      ? (operand.code ?? this.target.truth(operand.value))
      : this.#asNumber(operand, node);
  }

  /** @param {Value} operand @param {Node} node @returns {Value} */
  #asTruth(operand, node) {
    if (operand.type === "known") return known(Boolean(operand.value));
    if (operand.type === "string") throw outsideSubset("a string as a condition", node.at);
    return operand.type === "boolean" ? operand : boolean(this.target.call("truthy", this.#asNumber(operand, node)));
  }

  /** Whether it is truthy. Here the sides of && and || may differ in type. @param {Node} node @returns {Value} */
  truth(node) {
    if (node.kind !== "binary" || (node.text !== "&&" && node.text !== "||"))
      return this.#asTruth(this.value(node), node);
    const left = this.truth(node.parts[0]);
    if (left.type === "known") return left.value === (node.text === "&&") ? this.truth(node.parts[1]) : left;
    return boolean(`(${left.code} ${node.text} ${this.code(this.truth(node.parts[1]), node)})`);
  }

  /** @param {Value} operand @returns {Piece[]} */
  pieces(operand) {
    const { target } = this;
    if (operand.type === "known") return [{ kind: "text", content: String(operand.value) }];
    if (operand.pieces) return operand.pieces;
    const code = /** @type {string} */ (operand.code);
    return [
      { kind: "cString", content: operand.type === "boolean" ? `${code} ? "true" : "false"` : target.text(code) },
    ];
  }

  /** @param {Node} node @returns {Value} */
  value(node) {
    const found = this.object(node);
    return found.value instanceof Knob ? this.#knobValue(found.value) : found;
  }

  /** The same, but a knob stands for itself. @param {Node} node @returns {Value} */
  object(node) {
    return blaming(node.at, () => {
      if (node.kind === "literal") return known(node.value);
      if (node.kind === "name")
        return node.variable
          ? /** @type {Value} */ ({ type: node.variable.type, code: node.variable.code })
          : this.surroundings.read(node);
      if (node.kind === "member") return this.#member(node);
      if (node.kind === "call") return this.#call(node);
      if (node.kind === "unary") return this.#unary(node);
      if (node.kind === "binary")
        return node.text === "&&" || node.text === "||" ? this.#logical(node) : this.#binary(node);
      if (node.kind === "conditional") return this.#conditional(node);
      throw outsideSubset("an assignment inside an expression", node.at, "make it a statement of its own");
    });
  }

  /** @param {Knob} knob @returns {Value} */
  #knobValue(knob) {
    const code = this.target.knob(knob);
    if (knob.isNamed) return { type: "string", pieces: [{ kind: "cString", content: knob.decode(code, true) }] };
    return knob.isBoolean ? boolean(`(${code} != 0)`) : number(this.target.fromProgram(code));
  }

  /** @param {Node} node @returns {Value} */
  #member(node) {
    const [owner, key] = [this.object(node.parts[0]), this.value(node.parts[1])];
    if (key.type !== "known") throw outsideSubset("an index that is known only at run time", node.at);
    if (owner.type !== "known") throw outsideSubset(`'${key.value}' of a ${owner.type}`, node.at);
    if (owner.value instanceof Knob && key.value === "value") return this.#knobValue(owner.value);
    if (key.value === "runtimeValue") return this.#runtimeValue(owner.value, node);
    if (owner.value === undefined || owner.value === null)
      throw new StrategyError(`can't read '${key.value}' of ${owner.value}`);
    return known(owner.value[key.value]);
  }

  /** @param {unknown} $point @param {Node} node @returns {Value} */
  #runtimeValue($point, node) {
    if (!($point instanceof Vardecl || $point instanceof Expression))
      throw new StrategyError(`${show($point)} has no run-time value`, {
        help: "a parameter, a variable and an expression have one",
      });
    const refusal = (/** @type {string} */ reason) =>
      new Refusal(`can't read this value at run time: ${reason}`, {
        location: node.at,
        notes: [{ at: $point, message: "this is it" }],
      });
    const code = $point instanceof Vardecl ? $point.name : $point.code;
    const $parts = $point instanceof Vardecl ? [] : $point.descendantsAndSelf("expression");
    if (
      $parts.some(
        ($part) => $part.instanceOf(["call", "newExpr", "lambda"]) || $part.use !== "read" || $part.type.isVolatile,
      )
    )
      throw refusal("the expression has effects, so it can't be evaluated once more");
    if (!code) throw refusal("it has no name");
    const type = ($point.type.isReference && $point.type.pointee) || $point.type;
    const value = this.target.valueOf(type, code);
    if (!value) throw refusal(`a '${type.code}' is no number, boolean or string`);
    return value;
  }

  /** @param {Node} node @returns {Value} */
  #call(node) {
    const [callee, ...given] = node.parts;
    const owner = callee.kind === "member" ? this.object(callee.parts[0]) : undefined;
    if (owner?.value === Math) return this.#math(node, given);
    if (owner?.value instanceof Knob && callee.text === "is" && given.length === 1) {
      const wanted = owner.value.requireValue(this.value(given[0]).value, "the value");
      return boolean(`(${this.target.knob(owner.value)} == ${owner.value.literalOf(wanted)})`);
    }
    if (owner && callee.text === "toFixed" && given.length <= 1) {
      const digits = given.length ? this.value(given[0]).value : 0;
      if (!Number.isInteger(digits) || digits < 0 || digits > 100)
        throw new StrategyError("toFixed takes a constant number of digits, from 0 to 100");
      const operand = this.value(callee.parts[0]);
      if (typeOf(operand) !== "number") throw new StrategyError(`toFixed needs a number, not a ${typeOf(operand)}`);
      if (operand.type === "known") return known(operand.value.toFixed(digits));
      return {
        type: "string",
        pieces: [{ kind: "cString", content: this.target.text(this.#asNumber(operand, node), digits) }],
      };
    }
    const name = callee.kind === "name" && !callee.variable && given.length === 1 ? callee.text : "";
    if (name === "isNaN" || name === "isFinite") return boolean(this.target.call(name, this.number(given[0])));
    if (name !== "runtime")
      throw outsideSubset(
        `a call of '${callee.text}'`,
        node.at,
        "it can call print, println, console.log, isNaN, isFinite, runtime, toFixed and most of Math",
      );
    const { value } = this.value(given[0]);
    if (typeof value !== "string") throw new StrategyError("runtime takes the text of an expression of the program");
    return number(this.target.fromProgram(value));
  }

  /** @param {Node} node @param {Node[]} given */
  #math({ text: name, at }, given) {
    const isExtreme = name === "min" || name === "max";
    const count = MATH_OF_ONE.includes(name) ? 1 : MATH_OF_TWO.includes(name) ? 2 : undefined;
    if (!isExtreme && !count)
      throw outsideSubset(`'Math.${name}'`, at, suggest(name, [...MATH_OF_ONE, ...MATH_OF_TWO, "min", "max"]));
    if (count && given.length !== count)
      throw new StrategyError(`Math.${name} takes ${count === 1 ? "one argument" : "two arguments"}`);
    const operands = given.map((each) => this.value(each));
    if (operands.every(({ type }) => type === "known"))
      return known(Reflect.get(Math, name)(...operands.map(({ value }) => value)));
    const codes = operands.map((operand, index) => this.#asNumber(operand, given[index]));
    return number(isExtreme ? codes.reduce((a, b) => this.target.call(name, a, b)) : this.target.call(name, ...codes));
  }

  /** @param {Node} node */
  #unary(node) {
    const operand = node.text === "!" ? this.truth(node.parts[0]) : this.value(node.parts[0]);
    if (operand.type === "known") return known(new Function("a", `return ${node.text}a;`)(operand.value));
    if (node.text === "!") return boolean(`(!${operand.code})`);
    const code = this.#asNumber(operand, node);
    return number(node.text === "~" ? this.target.call("xor", code, "-1.0") : node.text === "-" ? `(-${code})` : code);
  }

  /** @param {Node} node @returns {Value} */
  #binary(node) {
    const [left, right] = node.parts.map((part) => this.value(part));
    const sign = node.text;
    if (left.type === "known" && right.type === "known")
      return known(new Function("a", "b", `return a ${sign} b;`)(left.value, right.value));
    if (sign === "+" && [left, right].some((side) => typeOf(side) === "string"))
      return { type: "string", pieces: [...this.pieces(left), ...this.pieces(right)] };
    const [a, b] = [this.#asNumber(left, node), this.#asNumber(right, node)];
    if (HELPERS[sign]) return number(this.target.call(HELPERS[sign], a, b));
    if ("+-/".includes(sign)) return number(`(${a} ${sign} ${b})`);
    if (sign.length === 3 && typeOf(left) !== typeOf(right)) return known(sign === "!==");
    return boolean(`(${a} ${sign.slice(0, 2)} ${b})`);
  }

  /** @param {Node} node @returns {Value} */
  #logical(node) {
    const isAnd = node.text === "&&";
    const left = this.value(node.parts[0]);
    if (left.type === "known") return Boolean(left.value) === isAnd ? this.value(node.parts[1]) : left;
    const right = this.value(node.parts[1]);
    if (typeOf(left) !== typeOf(right) || left.type === "string")
      throw outsideSubset(
        `'${node.text}' between a ${typeOf(left)} and a ${typeOf(right)}, outside a condition,`,
        node.at,
        "a value must have one type",
      );
    if (left.type === "boolean") return boolean(`(${left.code} ${node.text} ${this.code(right, node)})`);
    const [held, other] = [this.target.declare("left", "number"), this.code(right, node)];
    return number(
      `(${this.target.call("truthy", `${held} = ${left.code}`)} ? ${isAnd ? `${other} : ${held}` : `${held} : ${other}`})`,
    );
  }

  /** @param {Node} node @returns {Value} */
  #conditional(node) {
    const test = this.truth(node.parts[0]);
    if (test.type === "known") return this.value(node.parts[test.value ? 1 : 2]);
    const [taken, other] = [this.value(node.parts[1]), this.value(node.parts[2])];
    if (typeOf(taken) !== typeOf(other))
      throw outsideSubset(
        `a choice between a ${typeOf(taken)} and a ${typeOf(other)}`,
        node.at,
        "a value must have one type",
      );
    if (typeOf(taken) !== "string") {
      const code = `(${test.code} ? ${this.code(taken, node)} : ${this.code(other, node)})`;
      return typeOf(taken) === "boolean" ? boolean(code) : number(code);
    }
    const [these, those] = [taken, other].map((side) =>
      this.pieces(side).map(({ kind, content }) => (kind === "text" ? this.target.quoted(content) : `(${content})`)),
    );
    const count = Math.max(these.length, those.length);
    // A condition that holds a variable of its own can't be evaluated twice in one call.
    if (count > 1 && / = /.test(`${test.code}`))
      throw outsideSubset(
        "'&&' or '||' between numbers in this choice of strings",
        node.at,
        "use a variable or an 'if'",
      );
    const contents = Array.from(
      { length: count },
      (_, at) => `${test.code} ? ${these[at] ?? '""'} : ${those[at] ?? '""'}`,
    );
    return { type: "string", pieces: contents.map((content) => ({ kind: "cString", content })) };
  }
}
