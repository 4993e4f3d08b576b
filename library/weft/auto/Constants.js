// Chooses the steady values that are worth making constants of.

/**
 * @typedef {object} Constants
 * @property {string} name
 * @property {string} remark
 * @property {string[]} [specialize] Bound by code that is generated at run time.
 * @property {string} [condition] Or tested around a twin of the nest, for the user's compiler to fold.
 */

/** Above this, a bound gives no loop that could be written out. */
const SMALL = 64;

/** Those that a value such as `plan->taps->n` is read through, from the outside in. @param {string} name */
const pointersIn = (name) =>
  [...name.matchAll(/\s*->/g)].map(({ index }) => name.slice(0, index)).filter((pointer) => pointer !== "this");

/**
 * Most promising first: the small numbers, then the small arrays too, then all.
 * @param {import("./Candidates.js").Facts} facts @param {boolean} isOneNest
 * @returns {Constants[]}
 */
export function constantsOf({ scalars = {}, arrays = [], canSpecialize }, isOneNest) {
  const all = Object.keys(scalars);
  const small = all.filter((name) => Math.abs(scalars[name]) <= SMALL);
  const lists = [
    { name: "constant sizes", specialize: small },
    { name: "constant values", specialize: [...small, ...arrays] },
    { name: "all constants", specialize: [...all, ...arrays] },
  ];
  const generated = lists
    .filter(({ specialize }, at) => canSpecialize && specialize.length > (lists[at - 1]?.specialize.length ?? 0))
    .map((list) => ({ ...list, remark: `${list.specialize.join(", ")} made constant at run time` }));
  // The nest may test a pointer, or never come to use it.
  const tests = small.flatMap((name) => [...pointersIn(name), `${name} == ${scalars[name]}`]);
  const condition = [...new Set(tests)].join(" && ");
  const twin = condition && isOneNest ? [{ name: "known sizes", condition, remark: `a copy for ${condition}` }] : [];
  return [...generated.slice(0, 2), ...twin, ...generated.slice(2)];
}

/**
 * Whether constants may give a short loop a fixed length, which is where they gain most.
 * @param {import("./Kernels.js").Kernel[]} kernels
 */
export function hasShortLoops(kernels) {
  const isShort = (/** @type {import("./Kernels.js").Kernel} */ { loops, statements }) =>
    loops.slice(-2).some(({ trips, boundValues }) => trips <= SMALL && boundValues.length > 0) ||
    statements.some((each) => each.holdsLoop);
  return kernels.length === 0 || kernels.some(isShort);
}
