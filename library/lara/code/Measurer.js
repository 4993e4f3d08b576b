import IdGenerator from "../util/IdGenerator.js";
import { backendFor, runningPartOf } from "./Backend.js";

/** @typedef {import("./Backend.js").Backend} Backend @typedef {import("./Backend.js").Probe} Probe */

/** From the innermost out, up to the body of its function or lambda. @param {Joinpoint} point */
function scopesAround(point) {
  const scopes = [];
  let scope = point.instanceOf("body") ? point : point.ancestor("scope");
  for (; scope; scope = scope.ancestor("scope")) {
    // Nothing runs at the start of a switch.
    if (!scope.parent?.instanceOf(["switch", "switchExpr"])) scopes.push(scope);
    if (scope.parent?.instanceOf(["function", "lambda", "initializerBlock"])) break;
  }
  return scopes;
}

/**
 * The variables are declared at the start of the nearest block around both ends. There C89 allows it, no jump
 * skips an initializer, and each thread and each level of a recursion has its own.
 * @param {Joinpoint} start @param {Joinpoint} end
 * @returns {Joinpoint | undefined} None outside functions, as in a constructor's initializers.
 */
function commonScope(start, end) {
  const aroundEnd = scopesAround(end);
  const scope = scopesAround(start).find((each) => aroundEnd.includes(each));
  if (scope || start === end) return scope;
  throw new Refusal("can't measure from one function to another", {
    notes: [
      { at: start, message: "it would start here" },
      { at: end, message: "and end here" },
    ],
  });
}

/** What Timer and Energy share. */
export default class Measurer {
  #path;
  #prints = true;
  #printsUnit = true;
  /** @type {Joinpoint | undefined} */
  #after;

  /** @param {unknown} path A file for the program to write, in place of standard output. */
  constructor(path) {
    this.#path = path == null ? undefined : String(path);
  }

  /** @param {boolean} prints */
  setPrint(prints) {
    this.#prints = prints;
    return this;
  }

  /** @param {boolean} printsUnit */
  setPrintUnit(printsUnit) {
    this.#printsUnit = printsUnit;
    return this;
  }

  /** What to insert after, so as to follow the last measurement and see its variable. */
  getAfterJp() {
    return this.#after;
  }

  /**
   * @protected
   * @param {{start: Joinpoint, end: Joinpoint | undefined, prefix: unknown, quantity: string, unit: string}} what
   * @param {(backend: Backend, result: string, start: string) => Probe} probeOf
   * @returns {string} The name of the variable that holds the result.
   */
  weave({ start, end, prefix, quantity, unit }, probeOf) {
    const first = runningPartOf(start, "measure");
    const last = end == null ? first : runningPartOf(end, "measure up to");
    const scope = commonScope(first, last);
    const backend = backendFor(first);
    const result = IdGenerator.next(`weft_${quantity}_`);
    const probe = probeOf(backend, result, IdGenerator.next(`weft_${quantity}_start_`));
    /** @type {import("./Backend.js").Piece[]} */
    const line = [
      { kind: "text", content: String(prefix ?? "") },
      { kind: "double", content: probe.stop },
      { kind: "text", content: `${this.#printsUnit ? unit : ""}\n` },
    ];
    const stop = this.#prints ? backend.print(line, this.#path) : `${probe.stop};`;
    if (scope && scope !== first) {
      first.insertBefore(probe.start);
      /** @type {Scope} */ (scope).insertBegin(probe.declaration);
    } else {
      first.insertBefore(`${probe.declaration}\n${probe.start}`);
    }
    this.#after = last.insertAfter(stop);
    return result;
  }
}
