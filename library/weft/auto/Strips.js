// Filters and columns: neighbouring iterations of an outer loop run in the lanes of vectors, innermost.
import { asWritten, cyclesOf, isVectorizable, lanesOf, memoryCycles } from "./Cost.js";
import { movesWith, strideOf } from "./Kernels.js";
import { around } from "./Rule.js";

/** @typedef {import("./Kernels.js").Kernel} Kernel */

/** @param {Kernel} kernel @param {import("./Rule.js").Settings} settings */
function stripsOf(kernel, { vectors, rows = 1 }) {
  const { order } = asWritten(kernel);
  const isOutput = (/** @type {number} */ loop) => kernel.references.some((each) => each.isWritten && movesWith(each, loop));
  const inner = order.length - 1;
  // An innermost loop of independent outputs is better left to the compiler, unless it is short or strides.
  const isFine = isOutput(inner) && isVectorizable(kernel, inner) && kernel.loops[inner].trips >= 8 * lanesOf(kernel);
  if (isFine && kernel.references.every((each) => strideOf(each, inner) <= each.bytes)) return [];
  const loops = order.slice(0, -1).filter((loop) => isOutput(loop) && isVectorizable(kernel, loop));
  // Lanes that lie in different rows each need an address of their own, and registers soon run out.
  const isScattered = (/** @type {number} */ loop) => kernel.references.some((each) => strideOf(each, loop) > each.bytes);
  const layouts = loops.flatMap((loop) =>
    (vectors ? [vectors] : isScattered(loop) ? [1] : [1, 2, 4])
      .filter((count) => count * lanesOf(kernel) <= kernel.loops[loop].trips)
      .map((count) => ({
        order,
        tiles: [],
        jams: rows > 1 && loop > 0 ? [{ loop: loop - 1, factor: rows }] : [],
        lanes: { loop, vectors: count },
      })),
  );
  return layouts.map((layout) => ({ layout, cycles: cyclesOf(kernel, layout) })).sort((a, b) => a.cycles - b.cycles);
}

/** @type {import("./Rule.js").Rule} */
export const vectorStrips = {
  name: "vector strips",
  first: [{}],
  vary: (won) => [...(won.vectors ? [] : [{ vectors: 8 }, { vectors: 2 }, { vectors: 1 }]), ...around(won, "rows", 1, 1, 4)],
  apply(script, kernel, settings) {
    const refused = new Set();
    for (const { layout, cycles } of stripsOf(kernel, settings)) {
      const { loop, vectors } = layout.lanes;
      if (cycles > 1.1 * cyclesOf(kernel) || refused.has(loop)) continue;
      const write = () => {
        const loops = script.loopsOf(kernel);
        if (!script.isFirst(loops[loop], "vectorize")) return;
        for (const jam of layout.jams)
          if (script.isFirst(loops[jam.loop], "unrollAndJam")) script.apply(loops[jam.loop], "unrollAndJam", jam.factor);
        const { counter } = kernel.loops[loop];
        script.apply(loops[loop], "vectorize", vectors);
        script.say(`${vectors * lanesOf(kernel)} iterations of ${counter} in vectors`);
      };
      if (script.attempt(write)) return cycles;
      refused.add(loop);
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
    const layout = asWritten(kernel);
    const isDense = kernel.references.every((each) => strideOf(each, inner) <= each.bytes);
    const waits = memoryCycles(kernel, layout) > 0.7 * cyclesOf(kernel) || kernel.statements.some((each) => each.divisions > 0);
    if (!isDense || waits || !isVectorizable(kernel, inner) || trips < 4 * vectors * lanesOf(kernel)) return undefined;
    if (!script.attempt(() => script.apply(script.loop(kernel.loops[inner]), "vectorize", vectors))) return undefined;
    script.say(`${vectors * lanesOf(kernel)} iterations of ${counter} in vectors`);
    return 0.85 * cyclesOf(kernel);
  },
};
