// Chooses the steady values that are worth making constants of.

/** Above this, a bound gives no loop that could be written out. */
const SMALL = 64;

/**
 * The lists for `specialize`, most promising first: the small numbers, then the small arrays too, then all.
 * @param {import("./Candidates.js").Facts} facts
 * @returns {{name: string, values: string[]}[]}
 */
export function constantsOf({ scalars = {}, arrays = [], canSpecialize }) {
  if (!canSpecialize) return [];
  const all = Object.keys(scalars);
  const small = all.filter((name) => Math.abs(scalars[name]) <= SMALL);
  const lists = [
    { name: "constant sizes", values: small },
    { name: "constant values", values: [...small, ...arrays] },
    { name: "all constants", values: [...all, ...arrays] },
  ];
  return lists.filter(({ values }, at) => values.length > (lists[at - 1]?.values.length ?? 0));
}

/**
 * What constants should gain: much where they give a short loop a fixed length, and else a little.
 * @param {import("./Kernels.js").Kernel[]} kernels
 */
export function gainOfConstants(kernels) {
  const isShort = (/** @type {import("./Kernels.js").Kernel} */ { loops, statements }) =>
    loops[loops.length - 1].trips <= SMALL || statements.some((each) => each.holdsLoop || each.calls > 0);
  return kernels.length === 0 || kernels.some(isShort) ? 6 : 1.05;
}
