// `apply dynamic`: weaves the translation of its body at each join point. docs/dynamic.md is the manual.
import host from "weft:host";

import Knob from "../../weft/Knob.js";
import { identifierFrom } from "../../weft/tuner/Code.js";
import { actingAs, show } from "../../weft/tuner/Mistakes.js";
import { primitives } from "../../weft/tuner/Primitives.js";
import { runningPartOf } from "../code/Backend.js";
import CTarget from "./CTarget.js";
import JavaTarget from "./JavaTarget.js";
import Statements, { braced } from "./Statements.js";
import Syntax, { outsideSubset } from "./Syntax.js";

/** @typedef {import("./Syntax.js").Node} Node */
/** @typedef {import("./Syntax.js").Source} Source */
/** @typedef {import("./Expressions.js").Value} Value */
/** @typedef {(code: string, value?: unknown) => any} Evaluate Runs code in the aspect's scope, where `__value` is `value`. */
/** @typedef {{name: string, evaluate: Evaluate, symbol: string, initial: number | boolean}} Shared A variable of the strategy that lives in the program. */
/** @typedef {{read: (name: Node) => Value}} Surroundings */
/**
 * @typedef {object} Target What differs between languages. Each writes one insertion.
 * @property {(value: number) => string} number
 * @property {(value: boolean) => string} truth
 * @property {(text: string) => string} quoted
 * @property {(helper: string, ...operands: string[]) => string} call
 * @property {(code: string, digits?: number) => string} text A string for a number.
 * @property {(code: string) => string} fromProgram A double for an expression of the program.
 * @property {(type: Type, code: string) => Value | undefined} valueOf
 * @property {(name: string, type: string) => string} declare Adds a local variable.
 * @property {(shared: Shared) => string} shared
 * @property {(knob: Knob) => string} knob The number of its value.
 * @property {(knob: Knob, code: string) => string} setKnob
 * @property {(keyword: string) => string} jump
 * @property {(pieces: import("../code/Backend.js").Piece[]) => string} print
 * @property {(statements: string[]) => string} block All of the insertion.
 */

/** @type {Shared[]} */
const sharedVariables = [];
/** @type {Map<Joinpoint, Joinpoint>} What was last put at the start of a body or after a declaration. */
const latestInsertions = new Map();
/** @type {Set<Joinpoint | undefined>} All that dynamic applies have inserted. It is no part of the program that they watch. */
const insertions = new Set();

/**
 * @param {Evaluate} evaluate
 * @param {Node} name
 */
function valueOf(evaluate, { text, at }) {
  try {
    return evaluate(text);
  } catch (error) {
    throw error instanceof ReferenceError
      ? new StrategyError(`'${text}' is not defined`, {
          location: at,
          help: `for a variable of the program, write runtime("${text}")`,
        })
      : error;
  }
}

/**
 * Two aspects may see one variable, or two of one name, which shows if it is changed for a moment.
 * @param {Evaluate} evaluate
 * @param {string} name
 */
function findShared(evaluate, name) {
  return sharedVariables.find((shared) => {
    if (shared.name !== name) return false;
    const [value, mark] = [shared.evaluate(name), {}];
    shared.evaluate(`${name} = __value`, mark);
    const isSame = evaluate(name) === mark;
    shared.evaluate(`${name} = __value`, value);
    return isSame;
  });
}

/**
 * @param {Evaluate} evaluate
 * @param {Node} node
 */
function share(evaluate, node) {
  const { text: name, at } = node;
  const initial = valueOf(evaluate, node);
  if (findShared(evaluate, name)) return;
  if (typeof initial !== "number" && typeof initial !== "boolean")
    throw outsideSubset(
      `an assignment to '${name}', which holds ${show(initial)},`,
      at,
      "give it a number or a boolean first; a knob is set with 'knob.value = ...'",
    );
  try {
    evaluate(`${name} = __value`, initial);
  } catch {
    throw new StrategyError(`'${name}' is a constant`, { location: at });
  }
  // Files that are woven one at a time must agree on it, and other strategies must not.
  const ordinal = sharedVariables.filter((shared) => shared.name === name).length;
  const hash = primitives.fingerprint([], `${host.readFile(at.file)} ${name} ${ordinal}`).slice(0, 6);
  sharedVariables.push({ name, evaluate, symbol: `weft_${identifierFrom(name)}_${hash}`, initial });
}

/**
 * Whether an expression names something that has a value only at run time.
 * @param {Evaluate} evaluate
 * @param {Source} source
 */
function needsProgram(evaluate, { text }) {
  const code = text.replace(/"(?:\\.|[^"])*"|'(?:\\.|[^'])*'|\/\/.*|\/\*[^]*?\*\//g, " ");
  const changes = (/** @type {string} */ name) => {
    try {
      return evaluate(name) instanceof Knob || Boolean(findShared(evaluate, name));
    } catch {
      // A keyword, or a name that the condition itself declares.
      return false;
    }
  };
  return /\.\s*runtimeValue\b|\bruntime\s*\(/.test(code) || (code.match(/(?<![.\w$])[\w$]+/g) ?? []).some(changes);
}

/**
 * No statement can follow a declaration in a loop's header, so the code runs before the first test.
 * @param {Loop} $loop
 * @param {string} code
 */
function insertOnEntry($loop, code) {
  const entered = primitives.freshName("js_entered");
  insertions.add($loop.insertBefore(`int ${entered} = 0;`));
  return ($loop.cond?.expr ?? $loop.body).insertBefore(`if (${entered} == 0) ${braced([`${entered} = 1;`, code])}`);
}

/**
 * Gives the step that inserts code so that it runs whenever `$point` is reached, after what was put there before.
 * @param {Joinpoint} $point
 * @returns {((code: string) => Joinpoint | undefined) | undefined} Undefined where there is nothing to reach.
 */
function inserterFor($point) {
  for (let $outer = /** @type {Joinpoint | undefined} */ ($point); $outer; $outer = $outer.parent)
    if (insertions.has($outer)) return undefined;
  const $owner = $point instanceof Param ? /** @type {FunctionJp} */ ($point.parent) : $point;
  if ($owner instanceof FunctionJp && !$owner.hasDefinition) return undefined;
  const $loop = $point instanceof Vardecl && $point.isInsideLoopHeader ? $point.ancestor("loop") : undefined;
  if ($loop?.kind === "foreach") return inserterFor($loop.body);
  if ($loop?.kind === "for" && $loop.init?.contains($point)) return (code) => insertOnEntry($loop, code);
  const $part =
    $owner instanceof Lambda && $owner !== $point
      ? /** @type {Body} */ ($owner.body)
      : runningPartOf($owner, "apply dynamic code to");
  const $anchor = $part instanceof Vardecl ? ($part.stmt ?? $part) : $part;
  if ($anchor === $part && !($part instanceof Body)) return (code) => $part.insertBefore(code);
  return (code) => {
    const $latest = latestInsertions.get($anchor);
    const $made = $latest
      ? $latest.insertAfter(code)
      : $part instanceof Body
        ? $part.insertBefore(code)
        : $part.insertAfter(code);
    if ($made) latestInsertions.set($anchor, $made);
    return $made;
  };
}

export default class DynamicApply {
  /**
   * @param {string} file
   * @param {Source} body
   * @param {Source | undefined} condition
   * @param {Source[]} bodies Of all the aspect's dynamic applies, which may assign what this one reads.
   * @param {Evaluate} evaluate
   */
  constructor(file, body, condition, bodies, evaluate) {
    this.file = file;
    this.body = body;
    this.evaluate = evaluate;
    for (const source of bodies) {
      const syntax = new Syntax(file, source);
      syntax.body();
      for (const name of syntax.assigned) share(evaluate, name);
    }
    /** Undefined unless it must be tested in the program. */
    this.condition = condition && needsProgram(evaluate, condition) ? condition : undefined;
    if (this.condition) new Syntax(file, this.condition).condition();
  }

  /** @param {Joinpoint} $point */
  weave($point) {
    const { file, body, condition, evaluate } = this;
    const insert = inserterFor($point);
    if (!insert) return;
    /** @type {Target} */
    const target = $point.root.isJava ? new JavaTarget() : new CTarget($point);
    const read = (/** @type {Node} */ name) => {
      const value = valueOf(evaluate, name);
      const shared = findShared(evaluate, name.text);
      return /** @type {Value} */ (
        shared ? { type: typeof shared.initial, code: target.shared(shared) } : { type: "known", value }
      );
    };
    // A new tree each time, since its variables get the types and names of this join point.
    const block = new Syntax(file, body).body();
    const statements = new Statements(target, { read });
    const lines = statements.of(
      condition ? { ...block, kind: "if", parts: [new Syntax(file, condition).condition(), block] } : block,
    );
    if (lines.length === 0) return;
    const all = statements.leavesEarly ? [`do ${braced(lines)} while (${target.truth(false)});`] : lines;
    actingAs("apply dynamic", () => insertions.add(insert(target.block(all))));
  }
}
