import host from "weft:host";
import Selector from "./Selector.js";

/**
 * @typedef {import("./Selector.js").TypeChoice} TypeChoice
 * @typedef {import("./Selector.js").Filter} Filter
 */

/** Finds join points from JavaScript. */
export default class Query {
  /** The program. */
  static root() {
    return host.root();
  }

  /** Searches all the program. @param {TypeChoice} [type] @param {Filter} [filter] @param {string} [traversal] */
  static search(type, filter, traversal) {
    return new Selector().search(type, filter, traversal);
  }

  /** Searches below `point`. @param {Joinpoint} point @param {TypeChoice} [type] @param {Filter} [filter] @param {string} [traversal] */
  static searchFrom(point, type, filter, traversal) {
    return Selector.from(point, false).search(type, filter, traversal);
  }

  /** Searches `point` and below it. @param {Joinpoint} point @param {TypeChoice} [type] @param {Filter} [filter] @param {string} [traversal] */
  static searchFromInclusive(point, type, filter, traversal) {
    return Selector.from(point, true).search(type, filter, traversal);
  }

  /** @param {Joinpoint} point @param {TypeChoice} [type] @param {Filter} [filter] */
  static childrenFrom(point, type, filter) {
    return Selector.from(point, false).children(type, filter);
  }

  /** @param {Joinpoint} point @param {TypeChoice} [type] @param {Filter} [filter] */
  static scopeFrom(point, type, filter) {
    return Selector.from(point, false).scope(type, filter);
  }
}
