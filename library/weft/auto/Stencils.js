// Sweeps whose dependences run across the loops: isl's schedules, and wavefronts.
import { CACHES, asWritten, carriedBy, cyclesOf, footprintOf, latencyOf, memoryCycles } from "./Cost.js";
import { applyToNest, repeats } from "./Rule.js";

/** @typedef {import("./Kernels.js").Kernel} Kernel */

/** The bytes that one iteration of a loop touches. @param {Kernel} kernel @param {number} depth */
const bytesInside = (kernel, depth) =>
  footprintOf(
    kernel,
    kernel.loops.map(({ trips }, at) => (at > depth ? trips : 1)),
  );

/**
 * Tile sizes for the time loop and those inside it. Rows stay whole where a few of them fit the cache, since
 * long rows vectorize and prefetch best.
 * @param {Kernel} kernel @param {number} time @param {import("./Rule.js").Settings} settings
 */
function timeTiles(kernel, time, { steps = 1, space = 1 }) {
  const dimensions = kernel.loops.length - 1 - time;
  if (dimensions === 1) return [64 * steps, 1024 * space];
  const row = bytesInside(kernel, kernel.loops.length - 2);
  const isCut = row * 16 > CACHES[1].bytes;
  const rows = isCut ? 32 : CACHES[1].bytes / row;
  const side = Math.max(4, 2 ** Math.round(Math.log2(rows ** (1 / (dimensions - 1)) * space)));
  return [Math.max(2, (dimensions > 2 ? 4 : 16) * steps), ...Array(dimensions - 1).fill(side), isCut ? 512 : 0];
}

/** @type {import("./Rule.js").Rule} */
export const timeTiling = {
  name: "skewed tiles",
  first: [{}],
  isWhole: true,
  vary: ({ steps = 1, space = 1 }) => [
    { steps: steps * 2 },
    { steps: steps / 2 },
    { space: space * 2 },
    { space: space / 2 },
  ],
  apply(script, kernel, settings) {
    const time = asWritten(kernel)
      .order.slice(0, -1)
      .findLast((depth) => repeats(kernel, depth));
    if (time === undefined || kernel.loops[time].trips < 2 || bytesInside(kernel, time) < CACHES[0].bytes)
      return undefined;
    if (!applyToNest(script, kernel, time, "schedule", { tile: timeTiles(kernel, time, settings) })) return undefined;
    script.say(`several steps of ${kernel.loops[time].counter} run on each tile while it is in the cache`);
    const memory = memoryCycles(kernel, asWritten(kernel));
    return Math.max(cyclesOf(kernel) - 0.6 * memory, 0.3 * memory);
  },
};

/**
 * For nests whose statements are entangled, so that no loop can be moved by itself.
 * @type {import("./Rule.js").Rule}
 */
export const rescheduling = {
  name: "schedule",
  first: [{}],
  isWhole: true,
  vary: ({ size = 32 }) => [{ size: size * 2 }, { size: size / 2 }],
  apply(script, kernel, { size = 32 }) {
    const depths = asWritten(kernel).order.filter((depth) => !repeats(kernel, depth));
    const isImperfect = kernel.model.statements.length > kernel.statements.length;
    const memory = memoryCycles(kernel, asWritten(kernel));
    if (depths.length < 3 || !isImperfect || kernel.windows.length || memory < 0.2) return undefined;
    if (!applyToNest(script, kernel, depths[0], "schedule", { tile: size })) return undefined;
    script.say(`the statements in an order that isl finds, in tiles of ${size}`);
    return Math.max(0.5 * cyclesOf(kernel), 1);
  },
};

/** @type {import("./Rule.js").Rule} */
export const wavefronts = {
  name: "wavefront",
  first: [{}],
  vary: ({ rows = 6 }) => [{ rows: rows + 2 }, { rows: Math.max(2, rows - 2) }],
  apply(script, kernel, { rows = 6 }) {
    const inner = kernel.loops.length - 1;
    const wait = latencyOf(kernel, inner);
    const isSweep = inner > 0 && carriedBy(kernel, inner).some(({ distance }) => distance[inner] === "1");
    const isTied = kernel.dependences.some(({ distance }) => distance[inner - 1] === "1");
    if (!wait || !isSweep || !isTied) return undefined;
    const write = () => {
      const loop = script.loopsOf(kernel)[inner - 1];
      if (script.isFirst(loop, "wavefront")) script.apply(loop, "wavefront", rows);
      script.say(`${rows} rows side by side, each a little behind the one before`);
    };
    return script.attempt(write) ? cyclesOf(kernel) - wait * 0.7 : undefined;
  },
};
