// Translates statements, to the syntax that C, C++ and Java share.
import Knob from "../../weft/Knob.js";
import { blaming } from "../../weft/tuner/Mistakes.js";
import Expressions, { typeOf } from "./Expressions.js";
import { outsideSubset } from "./Syntax.js";

/** @typedef {import("./Syntax.js").Node} Node */

/** Each is a branch of the code that finds the nearest. */
const MOST_KNOB_VALUES = 256;

/** @param {string[]} lines */
export function braced(lines) {
  return ["{", ...lines.map((line) => line.replace(/^/gm, "  ")), "}"].join("\n");
}

export default class Statements {
  #loops = 0;
  /** Whether a `continue` ends the body early. */
  leavesEarly = false;

  /**
   * @param {import("./Apply.js").Target} target
   * @param {import("./Apply.js").Surroundings} surroundings
   */
  constructor(target, surroundings) {
    this.target = target;
    this.surroundings = surroundings;
    this.expressions = new Expressions(target, surroundings);
  }

  /** @param {Node} node @returns {string[]} */
  of(node) {
    const { expressions, target } = this;
    if (node.kind === "block") return node.parts.flatMap((part) => this.of(part));
    if (node.kind === "effects") return this.#effects(node).map((code) => `${code};`);
    if (node.kind === "jump") {
      this.leavesEarly ||= this.#loops === 0;
      return [target.jump(node.text)];
    }
    const [condition, body, ...rest] = node.parts;
    const before = node.kind === "for" ? this.of(rest[0]) : [];
    const truth = expressions.truth(condition);
    const test = expressions.code(truth, condition).replace(/^(?!\(.*\)$).*/s, "($&)");
    if (node.kind === "if") {
      if (truth.type === "known") return (truth.value ? [body] : rest).flatMap((part) => this.of(part));
      return [`if ${test} ${[body, ...rest].map((part) => braced(this.of(part))).join(" else ")}`];
    }
    this.#loops++;
    const block = braced(this.of(body));
    this.#loops--;
    if (node.kind === "for") return [...before, `for (; ${test}; ${this.#effects(rest[1]).join(", ")}) ${block}`];
    return [node.kind === "do" ? `do ${block} while ${test};` : `while ${test} ${block}`];
  }

  /** Expressions that may stand as statements. @param {Node} node */
  #effects(node) {
    return node.parts.flatMap((part) =>
      blaming(part.at, () => {
        if (part.kind === "declare") return this.#declare(part);
        if (part.kind === "assign") return this.#assign(part);
        const printed = part.kind === "call" && this.#print(part);
        if (printed) return printed;
        this.expressions.value(part);
        throw outsideSubset("an expression whose value is not used", part.at, "assign it or print it");
      }),
    );
  }

  /** @param {Node} node */
  #declare({ variable, parts: [init], at }) {
    const declared = /** @type {import("./Syntax.js").Variable} */ (variable);
    const value = this.expressions.value(init);
    const type = typeOf(value);
    if (type !== "number" && type !== "boolean")
      throw outsideSubset(
        `a variable that holds ${type === "string" ? "a string" : type === "undefined" ? type : "an object"}`,
        at,
        "its variables hold numbers and booleans",
      );
    declared.type ??= type;
    declared.code ??= this.target.declare(declared.name, type);
    return this.#store(declared.name, declared, value, init);
  }

  /**
   * @param {string} name
   * @param {{type?: string, code?: string}} place
   * @param {import("./Expressions.js").Value} value
   * @param {Node} node
   */
  #store(name, { type, code }, value, node) {
    if (typeOf(value) !== type)
      throw outsideSubset(
        `giving a ${typeOf(value)} to '${name}', which holds a ${type},`,
        node.at,
        "a variable keeps its type",
      );
    return `${code} = ${this.expressions.code(value, node)}`;
  }

  /** @param {Node} node */
  #assign(node) {
    const [place, source] = node.parts;
    if (place.kind === "member") {
      const { value: knob } = this.expressions.object(place.parts[0]);
      if (knob instanceof Knob && place.text === "value") return this.#setKnob(knob, source);
      throw outsideSubset(
        `an assignment to '${place.text}'`,
        place.at,
        "it can assign variables, and a knob's 'value'",
      );
    }
    if (place.variable?.keyword === "const") throw new StrategyError(`'${place.text}' is a constant`);
    if (place.kind !== "name") throw outsideSubset("this assignment", node.at);
    return this.#store(
      place.text,
      place.variable ?? this.surroundings.read(place),
      this.expressions.value(source),
      node,
    );
  }

  /** Code for the number of a knob's value that is spelled out. @param {Knob} knob @param {Node} node @returns {string} */
  #spelledValue(knob, node) {
    const { expressions } = this;
    if (node.kind === "conditional") {
      const [taken, other] = node.parts.slice(1).map((part) => this.#spelledValue(knob, part));
      return `(${expressions.code(expressions.truth(node.parts[0]), node)} ? ${taken} : ${other})`;
    }
    const { type, value } = expressions.value(node);
    if (type !== "known")
      throw outsideSubset(
        `a name for knob '${knob.name}' that is made at run time`,
        node.at,
        "choose among its names with 'if' or '?'",
      );
    return knob.literalOf(blaming(node.at, () => knob.requireValue(value, "the value")));
  }

  /** @param {Knob} knob @param {Node} source */
  #setKnob(knob, source) {
    const { expressions, target } = this;
    knob.takeFromTuners();
    if (knob.isNamed || expressions.value(source).type === "known")
      return target.setKnob(knob, this.#spelledValue(knob, source));
    if (!knob.values || knob.values.length > MOST_KNOB_VALUES)
      throw new StrategyError(
        `knob '${knob.name}' can be set at run time only if it lists at most ${MOST_KNOB_VALUES} values`,
      );
    const values = knob.values.toSorted((a, b) => Number(b) - Number(a));
    const wanted = target.declare("wanted", "number");
    const tests = values
      .slice(0, -1)
      .map(
        (value, index) =>
          `${wanted} >= ${target.number((Number(value) + Number(values[index + 1])) / 2)} ? ${knob.literalOf(value)} : `,
      );
    return [
      `${wanted} = ${expressions.number(source)}`,
      target.setKnob(knob, `(${tests.join("")}${knob.literalOf(values[values.length - 1])})`),
    ];
  }

  /** Undefined if it is no call that prints. @param {Node} node */
  #print({ parts: [callee, ...given], at }) {
    const isConsole = callee.kind === "member" && callee.parts[0].text === "console" && callee.text === "log";
    if (!isConsole && (callee.kind !== "name" || callee.variable || !["print", "println"].includes(callee.text)))
      return undefined;
    const values = given.map((part) => this.expressions.value(part));
    const pieces = values.map((value) => this.expressions.pieces(value));
    if (
      isConsole &&
      given.length > 1 &&
      pieces[0].some(({ kind, content }) => kind === "text" && /%[sdifo]/.test(content))
    )
      throw outsideSubset("a format for console.log", at, "use a template string");
    /** @type {(content: string) => import("../code/Backend.js").Piece} */
    const text = (content) => ({ kind: "text", content });
    const line =
      callee.text === "print"
        ? (pieces[0] ?? [])
        : [...pieces.flatMap((some, index) => (index ? [text(" "), ...some] : some)), text("\n")];
    return line.every(({ content }) => content === "") ? [] : [this.target.print(line).replace(/;$/, "")];
  }
}
