// Fuses neighbouring nests that pass over the same large array, so that it is fetched once.
import { CACHES, asWritten, cyclesOf, footprintOf, memoryCycles } from "./Cost.js";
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
function sharesLargeArray(first, second, depth) {
  const references = first.references.filter((each) => second.references.some((other) => other.array === each.array));
  const extents = first.loops.map(({ trips }, at) => (at < depth ? 1 : trips));
  return footprintOf({ ...first, references }, extents) > CACHES[0].bytes;
}

/** @param {Kernel} kernel @param {import("./Kernels.js").Reference} reference @param {number} depth */
const isReused = (kernel, reference, depth) =>
  kernel.loops.some(({ trips }, at) => at >= depth && trips > 16 && !movesWith(reference, at));

/** Whether it only orders the loops from `depth` on. @param {import("./Cost.js").Layout} layout @param {number} depth */
const isPlain = ({ order, jams, tiles }, depth) =>
  jams.length + tiles.length === 0 && order.slice(0, depth).every((loop, at) => loop === at);

/** Puts a kernel's loops in their best order, and returns them from `depth` on. @param {Script} script @param {Kernel} kernel @param {number} depth */
function straightened(script, kernel, depth) {
  const best = layoutsOf(kernel).find(({ layout }) => isPlain(layout, depth))?.layout;
  const { order } = best && script.attempt(() => applyLayout(script, kernel, best)) ? best : asWritten(kernel);
  const loops = script.loopsOf(kernel);
  return order.slice(depth).map((loop) => loops[loop]);
}

/** Returns the delay that it took, or nothing. @param {Script} script @param {Named} first @param {Named} second */
function fuseLoops(script, first, second) {
  for (let delay = 0; delay <= LONGEST_DELAY; ++delay) {
    const write = () => {
      if (delay) script.apply(second, "shift", delay);
      script.apply(first, "fuse", second);
    };
    if (script.attempt(write)) return delay;
    if (!/change/.test(script.latestRefusal)) break;
  }
  return undefined;
}

/** The loops that each kernel has once it is fused. @type {WeakMap<Script, Map<Kernel, Named[]>>} */
const fused = new WeakMap();

/** @param {Script} script @param {import("./Rule.js").Settings} settings */
function fuseAll(script, { levels = 1, jam = 1 }) {
  const kernels = script.kernels.toSorted((a, b) => innermostOf(a).index - innermostOf(b).index);
  /** @type {Map<Kernel, Named[]>} */
  const loopsOf = new Map();
  /** @type {Set<Named>} */
  const leaders = new Set();
  for (const [at, second] of kernels.slice(1).entries()) {
    const first = kernels[at];
    const depth = partingOf(first, second);
    if (Math.min(first.loops.length, second.loops.length) - depth < 1 || !sharesLargeArray(first, second, depth)) continue;
    // Fetching an array once more is nothing to a nest that uses each element many times.
    if ([first, second].some((kernel) => kernel.references.every((each) => isReused(kernel, each, depth)))) continue;
    script.attempt(() => {
      const ahead = loopsOf.get(first) ?? straightened(script, first, depth);
      const behind = straightened(script, second, depth);
      let count = 0;
      while (count < Math.min(levels, ahead.length, behind.length) && fuseLoops(script, ahead[count], behind[count]) !== undefined) ++count;
      if (count === 0) throw new Refusal(script.latestRefusal);
      loopsOf.set(first, ahead).set(second, [...ahead.slice(0, count), ...behind.slice(count)]);
      if (ahead.length > 1 && first.references.some((each) => !movesWith(each, depth))) leaders.add(ahead[0]);
      script.say("loops that pass over the same array are fused");
    });
  }
  for (const loop of jam > 1 ? leaders : [])
    if (script.attempt(() => script.apply(loop, "unrollAndJam", jam))) script.say(`${jam} rows side by side`);
  return loopsOf;
}

/** @type {import("./Rule.js").Rule} */
export const fusion = {
  name: "fused",
  first: [{ jam: 4 }, { levels: 3, jam: 4 }],
  vary: ({ jam }) => [{ jam: jam * 2 }, { jam: 1 }],
  apply(script, kernel, settings) {
    if (!fused.has(script)) fused.set(script, fuseAll(script, settings));
    if (!fused.get(script)?.has(kernel)) return undefined;
    const layout = layoutsOf(kernel).find((each) => isPlain(each.layout, 0))?.layout ?? asWritten(kernel);
    return 0.9 * cyclesOf(kernel, layout) - 0.3 * memoryCycles(kernel, layout);
  },
};
