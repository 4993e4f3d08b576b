// Fuses neighbouring nests that pass over the same large array, so that it is fetched once.
import { CACHES, asWritten, cyclesOf, footprintOf, latencyOf, memoryCycles } from "./Cost.js";
import { innermostOf, movesWith } from "./Kernels.js";
import { applyLayout, layoutsOf } from "./Orders.js";

/** @typedef {import("./Kernels.js").Kernel} Kernel */
/** @typedef {import("./Script.js").default} Script */
/** @typedef {import("./Script.js").Named} Named */

/** How many iterations a loop may be delayed to let the one before it get ahead. */
const LONGEST_DELAY = 4;

/** The depth at which two kernels' loops part. @param {Kernel} first @param {Kernel} second */
const partingOf = (first, second) => first.loops.findIndex((level, depth) => level !== second.loops[depth]);

/** @param {Kernel} first @param {Kernel} second @param {number} depth */
function isWorthFusing(first, second, depth) {
  if (Math.min(first.loops.length, second.loops.length) <= depth) return false;
  // Fetching an array once more is nothing to a nest that uses each element many times.
  const usesOnce = (/** @type {Kernel} */ { loops }, /** @type {import("./Kernels.js").Reference} */ reference) =>
    loops.every(({ trips }, at) => at < depth || trips <= 16 || movesWith(reference, at));
  const isShared = (/** @type {string} */ array) =>
    second.references.some((each) => each.array === array && usesOnce(second, each));
  const references = first.references.filter((each) => usesOnce(first, each) && isShared(each.array));
  const extents = first.loops.map(({ trips }, at) => (at < depth ? 1 : trips));
  return footprintOf({ ...first, references }, extents) > CACHES[0].bytes;
}

/**
 * Whether it only orders the loops from `depth` on.
 * @param {import("./Cost.js").Layout} layout
 * @param {number} depth
 */
const isPlain = ({ order, jams, tiles }, depth) =>
  jams.length + tiles.length === 0 && order.slice(0, depth).every((loop, at) => loop === at);

/**
 * @typedef {{layout: import("./Cost.js").Layout, loops: Named[]}} Straight A kernel's layout, and its loops from some
 * depth on.
 */

/**
 * Puts a kernel's loops in their best order.
 * @param {Script} script
 * @param {Kernel} kernel
 * @param {number} depth
 * @returns {Straight}
 */
function straightened(script, kernel, depth) {
  const best = layoutsOf(kernel).find(({ layout }) => isPlain(layout, depth))?.layout;
  const layout = best && script.attempt(() => applyLayout(script, kernel, best)) ? best : asWritten(kernel);
  const loops = script.loopsOf(kernel);
  return { layout, loops: layout.order.slice(depth).map((loop) => loops[loop]) };
}

/** @param {Script} script @param {Named} first @param {Named} second */
function fuseLoops(script, first, second) {
  for (let delay = 0; delay <= LONGEST_DELAY; ++delay) {
    const write = () => {
      if (delay) script.apply(second, "shift", delay);
      script.apply(first, "fuse", second);
    };
    if (script.attempt(write)) return true;
  }
  return false;
}

/** @param {Script} script @param {import("./Rule.js").Settings} settings */
function fuseAll(script, { levels = 1, jam = 1 }) {
  const kernels = script.kernels.toSorted((a, b) => innermostOf(a).index - innermostOf(b).index);
  /** @type {Map<Kernel, Straight>} */
  const fused = new Map();
  /** @type {Set<Named>} */
  const leaders = new Set();
  for (const [at, second] of kernels.slice(1).entries()) {
    const first = kernels[at];
    const depth = partingOf(first, second);
    if (!isWorthFusing(first, second, depth)) continue;
    script.attempt(() => {
      const ahead = fused.get(first) ?? straightened(script, first, depth);
      const behind = straightened(script, second, depth);
      const most = Math.min(levels, ahead.loops.length, behind.loops.length);
      let count = 0;
      while (count < most && fuseLoops(script, ahead.loops[count], behind.loops[count])) ++count;
      if (count === 0) throw new Refusal(script.latestRefusal);
      fused
        .set(first, ahead)
        .set(second, { ...behind, loops: [...ahead.loops.slice(0, count), ...behind.loops.slice(count)] });
      const isRowReused = first.references.some((each) => !movesWith(each, ahead.layout.order[depth]));
      if (ahead.loops.length > 1 && (isRowReused || latencyOf(first, ahead.layout.order[first.loops.length - 1]) > 0))
        leaders.add(ahead.loops[0]);
      script.say("loops that pass over the same array are fused");
    });
  }
  for (const loop of jam > 1 ? leaders : [])
    if (script.attempt(() => script.apply(loop, "unrollAndJam", jam))) script.say(`${jam} rows side by side`);
  return fused;
}

/** Fusion is done for all of a script's kernels at once. @type {WeakMap<Script, Map<Kernel, Straight>>} */
const fusedBy = new WeakMap();

/** @type {import("./Rule.js").Rule} */
export const fusion = {
  name: "fused",
  first: [{ jam: 4 }, { levels: 3, jam: 4 }],
  vary: ({ jam }) => [{ jam: jam * 2 }, { jam: 1 }],
  apply(script, kernel, settings) {
    if (!fusedBy.has(script)) fusedBy.set(script, fuseAll(script, settings));
    const layout = fusedBy.get(script)?.get(kernel)?.layout;
    return layout && 0.9 * cyclesOf(kernel, layout) - 0.3 * memoryCycles(kernel, layout);
  },
};
