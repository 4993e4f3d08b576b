// Filters and columns: neighbouring iterations of an outer loop run in the lanes of vectors, innermost.
import { CACHES, asWritten, cyclesOf, footprintOf, isVectorizable, lanesOf } from "./Cost.js";
import { movesWith, strideOf } from "./Kernels.js";
import { around } from "./Rule.js";

/** @typedef {import("./Kernels.js").Kernel} Kernel */

/** The outer loops whose iterations could share vectors. @param {Kernel} kernel */
function outputLoopsOf(kernel) {
  const isFree = (/** @type {number} */ loop) =>
    kernel.references.some((each) => each.isWritten && movesWith(each, loop)) && isVectorizable(kernel, loop);
  const inner = kernel.loops.length - 1;
  // An innermost loop of independent outputs is better left to the compiler, unless it is short or strides.
  if (isFree(inner) && !isScattered(kernel, inner) && kernel.loops[inner].trips >= 8 * lanesOf(kernel)) return [];
  return asWritten(kernel).order.slice(0, -1).filter(isFree);
}

/** @param {Kernel} kernel @param {number} loop */
const isScattered = (kernel, loop) => kernel.references.some((each) => strideOf(each, loop) > each.bytes);

/**
 * The cheapest strip of one loop.
 * @param {Kernel} kernel
 * @param {number} loop
 * @param {number} [vectors]
 * @param {number} [rows]
 */
function stripOf(kernel, loop, vectors, rows = 1) {
  // Lanes that lie in different rows each need an address of their own, and registers soon run out.
  const counts = vectors ? [vectors] : isScattered(kernel, loop) ? [1] : [1, 2, 4];
  const jams = rows > 1 && loop > 0 ? [{ loop: loop - 1, factor: rows }] : [];
  // Lanes must be reversed, or taken one by one for a statement around the kernel that ties them.
  const runsBackward = kernel.references.some(({ subscripts }) => (subscripts.at(-1)?.steps[loop] ?? 0) < 0);
  const level = kernel.model.loops.findIndex((each) => each.loop === kernel.loops[loop].loop);
  const isTied = kernel.model.dependences.some(
    ({ source, distance }) =>
      kernel.model.statements[source].loops[loop] === level && distance.findIndex((each) => each !== "0") === loop,
  );
  const strips = counts
    .filter((count) => count * lanesOf(kernel) <= kernel.loops[loop].trips)
    .map((count) => ({ ...asWritten(kernel), jams, lanes: { loop, vectors: count } }))
    .map((layout) => ({ layout, cycles: cyclesOf(kernel, layout) * (runsBackward ? 1.3 : 1) * (isTied ? 1.3 : 1) }));
  return strips.sort((a, b) => a.cycles - b.cycles).at(0);
}

/** @type {import("./Rule.js").Rule} */
export const vectorStrips = {
  name: "vector strips",
  first: [{}, { choice: 1 }],
  vary: (won) => [
    ...(won.vectors ? [] : [{ vectors: 8 }, { vectors: 2 }, { vectors: 1 }]),
    ...around(won, "rows", 1, 1, 4),
  ],
  apply(script, kernel, { choice = 0, vectors, rows }) {
    const usual = outputLoopsOf(kernel)
      .flatMap((loop) => stripOf(kernel, loop) ?? [])
      .sort((a, b) => a.cycles - b.cycles);
    for (const { layout, cycles } of usual.slice(choice)) {
      const { loop } = layout.lanes;
      const strip = stripOf(kernel, loop, vectors, rows);
      if (!strip || cycles > Math.min(1.1 * cyclesOf(kernel), 2 * usual[0].cycles)) return undefined;
      const write = () => {
        const loops = script.loopsOf(kernel);
        if (!script.isFirst(loops[loop], "vectorize")) return;
        for (const jam of strip.layout.jams)
          if (script.isFirst(loops[jam.loop], "unrollAndJam")) {
            script.apply(loops[jam.loop], "unrollAndJam", jam.factor);
            script.say(`${jam.factor} iterations of ${kernel.loops[jam.loop].counter} side by side`);
          }
        script.apply(loops[loop], "vectorize", strip.layout.lanes.vectors);
        script.say(
          `${strip.layout.lanes.vectors * lanesOf(kernel)} iterations of ${kernel.loops[loop].counter} in vectors`,
        );
      };
      if (script.attempt(write)) return strip.cycles;
    }
    return undefined;
  },
};

/** For a loop that the compiler vectorizes one vector at a time, or not at all. @type {import("./Rule.js").Rule} */
export const wideLoops = {
  name: "wide vectors",
  first: [{}],
  isWhole: true,
  vary: (won) => around(won, "vectors", 4, 1, 8),
  apply(script, kernel, { vectors = 4 }) {
    const inner = kernel.loops.length - 1;
    const { trips, counter } = kernel.loops[inner];
    const isCached =
      footprintOf(
        kernel,
        kernel.loops.map((loop) => loop.trips),
      ) < CACHES[1].bytes;
    // A copy is best left to memcpy, and a division is as slow however it is issued.
    const computes =
      kernel.statements.some((each) => each.operations > 0) && kernel.statements.every((each) => each.divisions === 0);
    const isLong = trips >= 4 * vectors * lanesOf(kernel);
    if (!isCached || !computes || !isLong || isScattered(kernel, inner) || !isVectorizable(kernel, inner))
      return undefined;
    if (!script.attempt(() => script.apply(script.loop(kernel.loops[inner]), "vectorize", vectors))) return undefined;
    script.say(`${vectors * lanesOf(kernel)} iterations of ${counter} in vectors`);
    return 0.85 * cyclesOf(kernel);
  },
};
