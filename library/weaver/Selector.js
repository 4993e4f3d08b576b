import host from "weft:host";
import { matches } from "../core/Chain.js";
import { counts } from "../core/Counts.js";
import { withArticle } from "../core/Errors.js";
import { isJoinPoint, typeOf, typeOfChoice } from "../core/JoinPoints.js";
import { types } from "../core/Model.js";
import TraversalType from "./TraversalType.js";

/**
 * @typedef {import("../core/Model.js").JoinPointType} JoinPointType
 * @typedef {string | Function} TypeChoice A type's name, or its class.
 * @typedef {string | number | boolean | RegExp | ((point: any) => unknown) | Record<string, unknown>} Filter
 *   A value of the default attribute, a predicate, or attributes that must all match.
 * @typedef {{point: Joinpoint, name: string, parent: Link | undefined}} Link
 */

/** @param {string} attribute @param {unknown} wanted @returns {(point: any) => unknown} */
function attributeTest(attribute, wanted) {
  if (wanted instanceof RegExp) return (point) => matches(point[attribute], wanted);
  if (typeof wanted === "function") return (point) => wanted(point[attribute]);
  if (isJoinPoint(wanted)) return (point) => point[attribute] === wanted;
  return (point) => String(point[attribute]) === String(wanted);
}

/** @param {Filter | undefined} filter @param {JoinPointType} type @returns {(point: any) => unknown} */
function testOf(filter, type) {
  if (filter == null) return () => true;
  if (typeof filter === "function") return filter;
  if (typeof filter === "object" && !(filter instanceof RegExp)) {
    const tests = Object.entries(filter).map(([attribute, wanted]) => {
      const test = attributeTest(attribute, wanted);
      if (type.members.has(attribute)) return test;
      if (!types.some((subtype) => subtype.isA(type) && subtype.members.has(attribute))) {
        const { message, help } = type.lacking(attribute, "attribute");
        throw new StrategyError(message, { help });
      }
      return (/** @type {Joinpoint} */ point) => typeOf(point).members.has(attribute) && test(point);
    });
    return (point) => tests.every((test) => test(point));
  }
  if (type.defaultAttribute) return attributeTest(type.defaultAttribute, filter);
  throw new StrategyError(`${withArticle(type.name)} has no default attribute to compare with ${String(filter)}`, {
    help: "name one, as in {line: 12}, or pass a function",
  });
}

/** Children before their parent. @param {Joinpoint} point @returns {Joinpoint[]} */
function inPostorder(point) {
  const reversed = [];
  const pending = [...point.children];
  for (let next = pending.pop(); next; next = pending.pop()) {
    reversed.push(next);
    for (const child of next.children) pending.push(child);
  }
  return reversed.reverse();
}

/** A search in progress: each call narrows it, and it ends by being iterated. */
export default class Selector {
  /** @type {Link[]} */
  #links;
  #includesStart;

  /** @param {Joinpoint} [start] @param {boolean} [inclusive] */
  constructor(start, inclusive = false) {
    this.#links = [{ point: start ?? host.root(), name: "_starting_point", parent: undefined }];
    this.#includesStart = inclusive;
  }

  /** @param {Joinpoint} start @param {boolean} inclusive */
  static from(start, inclusive) {
    if (isJoinPoint(start)) return new Selector(start, inclusive);
    throw new StrategyError(`a search starts from a join point, not from ${Array.isArray(start) ? "an array" : String(start)}`);
  }

  /** At any depth. @param {TypeChoice} [type] @param {Filter} [filter] @param {string} [traversal] */
  search(type, filter, traversal = TraversalType.PREORDER) {
    if (traversal === TraversalType.POSTORDER) return this.#narrow(type, filter, inPostorder, true);
    if (traversal !== TraversalType.PREORDER) {
      throw new StrategyError(`there is no traversal '${traversal}'`, { help: "use TraversalType.PREORDER or POSTORDER" });
    }
    return this.#narrow(type, filter, (point, name) => (name === "program" ? [point] : point.descendants(name)));
  }

  /** @param {TypeChoice} [type] @param {Filter} [filter] */
  children(type, filter) {
    return this.#narrow(type, filter, (point) => point.children);
  }

  /** What stands directly in the body of a function, loop, `if` or the like. @param {TypeChoice} [type] @param {Filter} [filter] */
  scope(type, filter) {
    return this.#narrow(type, filter, (point) => point.scopeNodes);
  }

  [Symbol.iterator]() {
    return this.get()[Symbol.iterator]();
  }

  /** @returns {any[]} */
  get() {
    return this.#links.map((link) => link.point);
  }

  /** @returns {any} Undefined if there is none. */
  first() {
    return this.#links[0]?.point;
  }

  getFirst() {
    return this.first();
  }

  /** For each result, the join points of all steps: `loop` is the last loop, `loop_0` the first, and so on. */
  chain() {
    return this.#links.map((last) => {
      /** @type {Link[]} */
      const links = [];
      for (let link = /** @type {Link | undefined} */ (last); link; link = link.parent) links.unshift(link);
      /** @type {Record<string, Joinpoint>} */
      const points = {};
      links.forEach(({ name, point, parent }, index) => {
        points[name] = point;
        if (parent) points[`${name}_${links.slice(0, index).filter((link) => link.name === name).length}`] = point;
      });
      return points;
    });
  }

  /**
   * @param {TypeChoice | undefined} choice @param {Filter | undefined} filter
   * @param {(point: Joinpoint, typeName: string) => Joinpoint[]} candidatesOf
   * @param {boolean} [startComesLast]
   */
  #narrow(choice, filter, candidatesOf, startComesLast = false) {
    const type = typeOfChoice(choice ?? "joinpoint");
    const passes = testOf(filter, type);
    /** @type {Link[]} */
    const links = [];
    for (const parent of this.#links) {
      let candidates = candidatesOf(parent.point, type.name);
      if (this.#includesStart && candidates[0] !== parent.point) {
        candidates = startComesLast ? [...candidates, parent.point] : [parent.point, ...candidates];
      }
      counts.visited += candidates.length;
      for (const point of candidates) {
        if (typeOf(point).isA(type) && passes(point)) links.push({ point, name: type.name, parent });
      }
    }
    counts.selects++;
    counts.matched += links.length;
    this.#links = links;
    this.#includesStart = false;
    return this;
  }
}
