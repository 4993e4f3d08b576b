import { didYouMean, StrategyError } from "./Errors.js";

/** The arguments of `f(a: 1, b: 2)`. */
export class NamedArguments {
  /** @param {Record<string, unknown>} values */
  constructor(values) {
    this.values = values;
  }
}

/**
 * The arguments in the order of `parameters`, however they were given.
 * @param {unknown[]} given
 * @param {string[]} parameters
 * @param {string} callee
 * @param {string} noun What the callee calls a parameter.
 */
export function inOrder(given, parameters, callee, noun) {
  if (!(given[0] instanceof NamedArguments)) return given;
  /** @type {unknown[]} */
  const ordered = [];
  for (const [name, value] of Object.entries(given[0].values)) {
    if (!parameters.includes(name)) throw new StrategyError(`'${callee}' has no ${noun} '${name}'`, { help: adviceAbout(name, parameters) });
    ordered[parameters.indexOf(name)] = value;
  }
  return Array.from(ordered);
}

/** @param {string} typed @param {string[]} known */
export function adviceAbout(typed, known) {
  return didYouMean(typed, known) || (known.length > 0 ? `it has: ${known.join(", ")}` : "it has none");
}
