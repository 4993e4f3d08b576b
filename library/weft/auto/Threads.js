// Shares a kernel's outermost independent loop among threads.
import { cyclesOf } from "./Cost.js";
import { innermostOf } from "./Kernels.js";

/** Less work than this doesn't repay waking the threads. */
const LEAST_CYCLES = 30e3;

/**
 * Comes after all other recipes.
 * @param {import("./Script.js").default} script @param {import("./Kernels.js").Kernel[]} kernels
 * @returns {boolean} Whether any got threads.
 */
export function addThreads(script, kernels) {
  let isParallel = false;
  for (const kernel of kernels) {
    const cycles = kernel.iterations * cyclesOf(kernel);
    const depths = kernel.loops.filter(({ entries }) => cycles / entries >= LEAST_CYCLES).length;
    if (depths === 0) continue;
    const inner = script.loop(innermostOf(kernel));
    const isDone = script.attempt(() => {
      const outer = script.loopsAround(kernel);
      const loops = [...outer, ...(script.blocks.get(kernel) ?? []), inner].slice(0, depths + Math.max(0, outer.length + 1 - kernel.loops.length));
      const loop = loops.find((each) => script.attempt(() => script.apply(each, "parallelize")));
      if (!loop) throw new Refusal(script.latestRefusal);
      script.say("threads share the iterations");
    });
    isParallel ||= isDone;
  }
  return isParallel;
}
