// What a rule is, and the steps that several rules share.
import { movesWith } from "./Kernels.js";

/** @typedef {import("./Kernels.js").Kernel} Kernel */
/** @typedef {import("./Script.js").default} Script */
/** @typedef {Record<string, any>} Settings */

/**
 * @typedef {object} Rule One kind of change.
 * @property {string} name
 * @property {(script: Script, kernel: Kernel, settings: Settings) => number | undefined} apply Writes its recipes for
 *   one kernel, and returns the cycles that an iteration should then take; nothing where it doesn't apply.
 * @property {Settings[]} first The settings that are worth a trial at once.
 * @property {(won: Settings) => Settings[]} [vary] The changes to try once some settings have won.
 * @property {boolean} [isWhole] It leaves the kernels that it doesn't apply to as they are.
 */

/**
 * One setting halved and doubled, within limits.
 * @param {Settings} settings @param {string} name @param {number} usual @param {number} least @param {number} most
 */
export function around(settings, name, usual, least, most) {
  const value = settings[name] ?? usual;
  return [value * 2, value / 2].filter((each) => each >= least && each <= most).map((each) => ({ [name]: each }));
}

/**
 * Whether every iteration of a loop passes over the same elements, as a time step does.
 * @param {Kernel} kernel
 * @param {number} depth
 */
export const repeats = (kernel, depth) => !kernel.references.some((each) => !each.isScalar && movesWith(each, depth));

/**
 * Applies a recipe that takes in all of a loop, unless another kernel in that loop already has.
 * @param {Script} script @param {Kernel} kernel @param {number} depth @param {string} recipe @param {unknown[]} values
 */
export function applyToNest(script, kernel, depth, recipe, ...values) {
  const loop = script.loop(kernel.loops[depth]);
  if (!script.isFirst(loop, recipe)) return true;
  const request = `${loop.name}.${recipe}`;
  if (script.refused.has(request)) return false;
  const isApplied = script.attempt(() => script.apply(loop, recipe, ...values));
  if (!isApplied) script.refused.add(request);
  return isApplied;
}
