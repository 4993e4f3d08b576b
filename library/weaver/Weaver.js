import { isJoinPoint, typeOf, typeOfChoice } from "../core/JoinPoints.js";

/** Questions about the join point model. A type is given by its name, its class or a join point. */
export default class Weaver {
  /** @param {unknown} value @param {unknown} [type] */
  static isJoinPoint(value, type) {
    return isJoinPoint(value) && (type === undefined || typeOf(value).isA(typeOfChoice(type)));
  }

  /** What a filter with no attribute compares, or undefined. @param {unknown} type */
  static getDefaultAttribute(type) {
    return typeOfChoice(type).defaultAttribute || undefined;
  }

  /** @param {unknown} type @param {string} name */
  static hasAttribute(type, name) {
    return (typeOfChoice(type).members.get(name)?.kind ?? "action") !== "action";
  }

  /** @param {unknown} type */
  static findJoinpointTypeName(type) {
    return typeOfChoice(type).name;
  }

  static getName() {
    return "weft";
  }

  /** In Clava this converts a Java value; here all values are JavaScript's. @template T @param {T} value */
  static toJs(value) {
    return value;
  }
}
