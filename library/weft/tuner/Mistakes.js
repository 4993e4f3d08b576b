// Checks on what a strategy passes to the tuner's classes.
import host from "weft:host";
import native from "weft:native";

/** @typedef {ReturnType<typeof host.here>} Place A line of the user's strategy. */
/** @typedef {{text: string, at: Place}} Written Code from the strategy, and where it was given. */

/**
 * Runs `work`, whose edits are said to be made by `action`, or with "" by the actions that make them.
 * @template T
 * @param {string} action
 * @param {() => T} work
 */
export function actingAs(action, work) {
  const outer = native.nameAction(action);
  try {
    return work();
  } finally {
    native.nameAction(outer);
  }
}

/**
 * Runs `check`, blaming `location` for what it throws.
 * @template T
 * @param {Place} location
 * @param {() => T} check
 */
export function blaming(location, check) {
  try {
    return check();
  } catch (error) {
    if (error instanceof StrategyError && !error.location?.file) error.location = location;
    throw error;
  }
}

/**
 * "did you mean ...", or else a list of the choices.
 * @param {string} typed
 * @param {readonly string[]} known
 */
export function suggest(typed, known) {
  if (known.length === 0) return "";
  return host.didYouMean(typed, known) || `choose from ${known.map((name) => `'${name}'`).join(", ")}`;
}

/**
 * A value as the strategy would spell it.
 * @param {unknown} value
 */
export function show(value) {
  if (typeof value === "string") return `'${value}'`;
  if (typeof value === "function") return "a function";
  if (value instanceof Joinpoint) return `a join point of type '${value.joinPointType}'`;
  if (Array.isArray(value)) return "an array";
  return typeof value === "object" && value !== null ? "an object" : String(value);
}

/**
 * @param {string} what
 * @param {string} wanted
 * @param {unknown} given
 */
export function wrongArgument(what, wanted, given) {
  return new StrategyError(`${what} must be ${wanted}, not ${show(given)}`);
}

/**
 * @param {string} what
 * @param {unknown} value
 */
export function requireText(what, value) {
  if (typeof value !== "string" || value.trim() === "") throw wrongArgument(what, "a string that isn't empty", value);
  return value;
}

/**
 * @param {string} what
 * @param {unknown} value
 * @returns {Written}
 */
export function written(what, value) {
  return { text: requireText(what, value).trim(), at: host.here() };
}

/**
 * @param {string} what
 * @param {unknown} value
 * @param {number} least
 * @param {number} [most]
 */
export function requireNumber(what, value, least, most = Number.MAX_VALUE) {
  if (typeof value === "number" && value >= least && value <= most) return value;
  const range = most === Number.MAX_VALUE ? `at least ${least}` : `from ${least} to ${most}`;
  throw wrongArgument(what, `a number ${range}`, value);
}

/**
 * @param {unknown} value
 * @returns {value is Record<string, unknown>}
 */
export function isPlainObject(value) {
  return typeof value === "object" && value !== null && Object.getPrototypeOf(value) === Object.prototype;
}

/**
 * @param {string} method
 * @param {unknown} options
 * @param {readonly string[]} known
 */
export function requireOptions(method, options, known) {
  if (!isPlainObject(options)) throw wrongArgument(`the options of ${method}`, "an object", options);
  for (const name of Object.keys(options))
    if (!known.includes(name))
      throw new StrategyError(`${method} has no option '${name}'`, { help: suggest(name, known) });
}
