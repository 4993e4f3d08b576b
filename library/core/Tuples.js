import native from "weft:native";
import { counts } from "./Counts.js";
import { StrategyError, warn } from "./Errors.js";
import { idOf } from "./JoinPoints.js";

/**
 * A tuple is its last step, linked to the steps before it, which it shares with its neighbours.
 * @typedef {object} Tuple
 * @property {Joinpoint} point
 * @property {string} name The step's variable.
 * @property {boolean} isBound False for a step that was inferred.
 * @property {Tuple | undefined} parent
 */

/** From the root. @param {Tuple} tuple */
function stepsOf(tuple) {
  const steps = [];
  for (let step = /** @type {Tuple | undefined} */ (tuple); step; step = step.parent) steps.push(step);
  return steps.reverse();
}

/** How many steps, from the root, have the same names. @param {Tuple[]} left @param {Tuple[]} right */
function commonLength(left, right) {
  let length = 0;
  while (length < left.length && left[length].name === right[length]?.name) length++;
  for (const { name, isBound } of right.slice(length)) {
    if (!isBound || !left.some((step) => step.isBound && step.name === name)) continue;
    throw new StrategyError(`can't join these selects: both bind ${name} after their chains part`, {
      help: `give one of them another name, as in ($other = ${name.slice(1)})`,
    });
  }
  return length;
}

/**
 * `left::right`: the pairs that agree on the steps that the two chains have in common.
 * @param {Tuple[]} left @param {Tuple[]} right
 */
export function join(left, right) {
  if (left.length === 0 || right.length === 0) {
    const side = left.length === 0 ? "left" : "right";
    if (native.warnsAboutEmptySelects) warn(`this join gives nothing, because its ${side} side is empty`);
    return [];
  }
  const common = commonLength(stepsOf(left[0]), stepsOf(right[0]));
  const keyOf = (/** @type {Tuple[]} */ steps) => steps.slice(0, common).map((step) => idOf(step.point)).join();
  /** @type {Map<string, Tuple[][]>} */
  const partners = new Map();
  for (const steps of right.map(stepsOf)) {
    const key = keyOf(steps);
    if (!partners.get(key)?.push(steps)) partners.set(key, [steps]);
  }
  // A common step is bound if either side wrote it.
  const boundOnRight = stepsOf(right[0]).slice(0, common).map((step) => step.isBound);
  /** @type {Map<Tuple, Tuple>} */
  const leftCopies = new Map();
  return left.flatMap((tuple) => {
    const steps = stepsOf(tuple);
    const stem = relink(steps, undefined, leftCopies, boundOnRight);
    /** @type {Map<Tuple, Tuple>} */
    const copies = new Map();
    return (partners.get(keyOf(steps)) ?? []).map((partner) => relink(partner.slice(common), stem, copies, []));
  });
}

/**
 * Copies `steps` onto `parent`. Steps that were shared stay shared, through `copies`.
 * @param {Tuple[]} steps @param {Tuple | undefined} parent @param {Map<Tuple, Tuple>} copies
 * @param {boolean[]} alsoBound
 */
function relink(steps, parent, copies, alsoBound) {
  steps.forEach((step, index) => {
    parent = copies.get(step) ?? { ...step, isBound: step.isBound || alsoBound[index] === true, parent };
    copies.set(step, parent);
  });
  return /** @type {Tuple} */ (parent);
}

/** Steps through an apply's tuples. A group is a run of those that differ only in their last step. */
export class Cursor {
  #tuples;
  #at = -1;
  #groupEnd = 0;

  /** @param {Tuple[][]} selections */
  constructor(selections) {
    counts.applies++;
    this.#tuples = selections.flat();
  }

  nextGroup() {
    const tuples = this.#tuples;
    const first = this.#groupEnd;
    this.#at = first - 1;
    while (this.#groupEnd < tuples.length && tuples[this.#groupEnd].parent === tuples[first].parent) this.#groupEnd++;
    return first < tuples.length;
  }

  next() {
    if (this.#at + 1 === this.#groupEnd) return false;
    this.#at++;
    return true;
  }

  /**
   * Passes over the other tuples of a step's current join point or, with `wholeStep`, of its later ones too.
   * @param {string} name @param {boolean} wholeStep
   */
  leave(name, wholeStep) {
    const steps = stepsOf(this.#tuples[this.#at]);
    const depth = steps.findLastIndex((step) => step.name === name);
    if (depth < 0) throw new StrategyError(`this apply's chain has no step ${name}`);
    const shared = wholeStep ? depth - 1 : depth;
    let end = this.#at + 1;
    while (end < this.#tuples.length && stepsOf(this.#tuples[end])[shared] === steps[shared]) end++;
    this.#groupEnd = end;
  }

  /** What an action without a receiver acts on. */
  get target() {
    return this.#tuples[this.#at].point;
  }

  /** The last step that binds `name`. @param {string} name @param {unknown} otherwise */
  get(name, otherwise) {
    for (let step = /** @type {Tuple | undefined} */ (this.#tuples[this.#at]); step; step = step.parent) {
      if (step.isBound && step.name === name) return step.point;
    }
    return otherwise;
  }
}
