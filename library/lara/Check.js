import Weaver from "../weaver/Weaver.js";
import Strings from "./Strings.js";

/** @param {unknown} condition @param {string} message @param {string} [source] Who asks. */
function ensure(condition, message, source) {
  if (!condition) throw new StrategyError(source ? `${source}: ${message}` : message);
}

/** @param {any} value */
function kindOf(value) {
  if (Weaver.isJoinPoint(value)) return `the join point '${value.joinPointType}'`;
  if (value === null) return "null";
  return Array.isArray(value) ? "array" : value instanceof RegExp ? "regex" : typeof value;
}

/** Assertions. Each throws, at the strategy's line, if it doesn't hold. */
export default class Check {
  /** @param {unknown} condition @param {string} [message] @param {string} [source] */
  static isTrue(condition, message = "Check.isTrue failed", source = undefined) {
    ensure(condition, message, source);
  }

  /** @param {unknown} value @param {string} [message] */
  static isDefined(value, message = "expected a value, not undefined") {
    ensure(value !== undefined, message);
  }

  /** @param {unknown} value @param {string} [type] @param {boolean} [isOptional] */
  static isJoinPoint(value, type, isOptional = false) {
    if (isOptional && value === undefined) return;
    ensure(Weaver.isJoinPoint(value, type), `expected ${type ? `the join point '${type}'` : "a join point"}, not ${kindOf(value)}`);
  }

  /** @param {unknown} value @param {string} type What `typeof` gives, or "array" or "regex". @param {string} [source] */
  static type(value, type, source) {
    ensure(kindOf(value) === type || typeof value === type, `expected ${type}, not ${kindOf(value)}`, source);
  }

  /** @param {unknown} value @param {Function} type @param {string} [source] */
  static instance(value, type, source) {
    ensure(value instanceof type, `expected an instance of ${type.name}, not ${kindOf(value)}`, source);
  }

  /** @param {unknown} value @param {string} [source] */
  static isBoolean(value, source) {
    Check.type(value, "boolean", source);
  }

  /** @param {unknown} value @param {string} [source] */
  static isString(value, source) {
    Check.type(value, "string", source);
  }

  /** @param {unknown} value @param {string} [source] */
  static isNumber(value, source) {
    Check.type(value, "number", source);
  }

  /** @param {unknown} value @param {string} [source] */
  static isArray(value, source) {
    Check.type(value, "array", source);
  }

  /** @param {unknown} value @param {string} [source] */
  static isRegex(value, source) {
    Check.type(value, "regex", source);
  }

  /** @param {unknown[]} array @param {unknown} element @param {string} [message] @param {string} [source] */
  static arrayContains(array, element, message, source) {
    ensure(array.includes(element), message ?? `'${element}' is not one of: ${array.join(", ")}`, source);
  }

  /** The same but for indentation and blank lines. @param {unknown} actual @param {unknown} expected */
  static strings(actual, expected) {
    const [got, wanted] = [actual, expected].map((text) => Strings.asLines(Strings.normalize(text)));
    const at = [...wanted, undefined].findIndex((line, index) => line !== got[index]);
    const shown = (/** @type {string[]} */ lines) => (at < lines.length ? `'${lines[at]}'` : "the end");
    if (at >= 0) ensure(false, `the texts differ: expected ${shown(wanted)}, not ${shown(got)}`);
  }
}
