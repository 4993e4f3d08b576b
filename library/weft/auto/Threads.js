// Shares a kernel's outermost independent loop among threads.
import { cyclesOf } from "./Cost.js";

/** @typedef {import("./Kernels.js").Kernel} Kernel */
/** @typedef {import("./Script.js").default} Script */

/** Less work than this doesn't repay waking the threads. */
const LEAST_CYCLES = 30e3;
/** An inner loop is cut into this many shares, each a multiple of a long vector. */
const SHARES = 8;
const SHARE_UNIT = 64;

/** @param {Script} script @param {Kernel} kernel */
function shareOut(script, kernel) {
  const cycles = kernel.iterations * cyclesOf(kernel);
  const levels = kernel.loops.filter(({ entries }) => cycles / entries >= LEAST_CYCLES).length;
  const loops = script.loopsNowAround(kernel);
  if (loops.some((loop) => !script.isFirst(loop, "parallelize"))) return true;
  const last = loops[loops.length - 1];
  const trips = kernel.loops.find(({ counter }) => counter === last.$loop.controlVar)?.trips ?? 0;
  const size = Math.ceil(trips / SHARES / SHARE_UNIT) * SHARE_UNIT;
  // Loops over tiles lie outside the others, and hold at least as much work.
  for (const loop of levels > 0 ? loops.slice(0, levels + Math.max(0, loops.length - kernel.loops.length)) : []) {
    if (script.attempt(() => script.apply(loop, "parallelize"))) return true;
    // Where the outer loop is a sum, each thread can take a stretch of the innermost through all of it.
    const inShares = () => script.apply(script.make("shares", last, "tile", size, loop)[0], "parallelize");
    if (last !== loop && trips > 2 * size && script.attempt(inShares)) return true;
  }
  return false;
}

/**
 * Comes after all other recipes.
 * @param {Script} script @param {Kernel[]} kernels
 * @returns {boolean} Whether any got threads.
 */
export function addThreads(script, kernels) {
  let isParallel = false;
  for (const kernel of kernels) script.attempt(() => (isParallel = shareOut(script, kernel) || isParallel));
  if (isParallel) script.say("threads share the iterations");
  return isParallel;
}
