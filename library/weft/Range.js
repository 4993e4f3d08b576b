import { wrongArgument } from "./tuner/Mistakes.js";

/** @typedef {number | string} Bound A number, or an expression that is valid at the tuned site. */

/** A range is listed at weave time, to check constraints against it. */
const MOST_VALUES = 1 << 20;

/**
 * @param {string} what
 * @param {unknown} bound
 * @returns {Bound}
 */
function requireBound(what, bound) {
  if (typeof bound === "string" && bound.trim()) return Number.isFinite(Number(bound)) ? Number(bound) : bound;
  if (typeof bound === "number" && Number.isFinite(bound)) return bound;
  throw wrongArgument(`the ${what} of a range`, "a number or an expression", bound);
}

/**
 * @param {number} low
 * @param {number} high
 * @param {number} step
 */
function steps(low, high, step) {
  const count = Math.floor((high - low) / step + 1e-9) + 1;
  if (count > MOST_VALUES)
    throw new StrategyError(`this range has ${count} values, and the most is ${MOST_VALUES}`, {
      help: "take a larger step, or use Range.pow2",
    });
  return Array.from({ length: Math.max(count, 0) }, (_, index) => Number((low + index * step).toPrecision(15)));
}

/**
 * @param {number} low
 * @param {number} high
 */
function powers(low, high) {
  const values = [];
  for (let power = 2 ** Math.ceil(Math.log2(low)); power <= high; power *= 2) values.push(power);
  return values;
}

/** The values of a knob, both ends included. */
export default class Range {
  /**
   * @param {"linear" | "pow2"} kind
   * @param {Bound[]} bounds The low end, the high end and, if linear, the step.
   */
  constructor(kind, bounds) {
    this.kind = kind;
    this.bounds = bounds;
    const [low, high, step] = bounds.map(Number);
    if (kind === "linear" && step <= 0) throw wrongArgument("the step of a range", "above zero", step);
    if (kind === "pow2" && low <= 0) throw wrongArgument("the low end of Range.pow2", "above zero", low);
    const isKnown = bounds.every((bound) => typeof bound === "number");
    /** Undefined if the range depends on run-time values. */
    this.values = !isKnown ? undefined : kind === "linear" ? steps(low, high, step) : powers(low, high);
    if (this.values?.length === 0)
      throw new StrategyError(`the range ${this} is empty`, {
        help: low > high ? "the low end comes first" : "no power of two lies between its ends",
      });
  }

  /**
   * `low`, `low + step` and so on, up to `high`.
   * @param {Bound} low
   * @param {Bound} high
   * @param {Bound} [step]
   */
  static linear(low, high, step = 1) {
    return new Range("linear", [
      requireBound("low end", low),
      requireBound("high end", high),
      requireBound("step", step),
    ]);
  }

  /**
   * The powers of two from `low` to `high`.
   * @param {Bound} low
   * @param {Bound} high
   */
  static pow2(low, high) {
    return new Range("pow2", [requireBound("low end", low), requireBound("high end", high)]);
  }

  toString() {
    return `Range.${this.kind}(${this.bounds.join(", ")})`;
  }
}
