// Sums of products over several loops: register tiles, on packed copies of the operands.
import { cyclesOf, lanesOf, memoryCycles, asWritten, sum } from "./Cost.js";
import { movesWith } from "./Kernels.js";
import { applyToNest, repeats } from "./Rule.js";

/** @typedef {import("./Kernels.js").Kernel} Kernel */

/** The depths of the loops that a kernel sums over, and of those that its sums differ in. @param {Kernel} kernel */
function rolesOf(kernel) {
  const depths = asWritten(kernel).order.filter((depth) => !repeats(kernel, depth));
  for (const total of kernel.references.filter((each) => each.isRead && each.isWritten && !each.isIrregular)) {
    const kept = depths.filter((depth) => movesWith(total, depth));
    if (kept.length > 0 && kept.length < depths.length) return { depths, kept };
  }
  return undefined;
}

/** @type {import("./Rule.js").Rule} */
export const registerTiles = {
  name: "register tiles",
  first: [{}],
  vary: (won) => [
    { rows: 4, vectors: 3 },
    { rows: 4, vectors: 2 },
    { inPlace: !won.inPlace },
    { depth: won.depth === 128 ? 512 : 128 },
  ],
  apply(script, kernel, settings) {
    const roles = rolesOf(kernel);
    if (!roles || kernel.windows.length) return undefined;
    const options = Object.keys(settings).length ? [settings] : [];
    if (!roles.depths.slice(0, -1).some((depth) => applyToNest(script, kernel, depth, "registerTile", ...options)))
      return undefined;
    const sizes = Object.entries(settings)
      .map(([name, value]) => `${name} ${value}`)
      .join(", ");
    script.say(`tiles of the sums stay in registers${sizes && ` (${sizes})`}`);
    const reused = kernel.references.every((each) => roles.depths.some((depth) => !movesWith(each, depth)));
    const arithmetic = (0.3 * sum(kernel.statements.map((each) => each.operations))) / lanesOf(kernel);
    // Short loops leave the tiles half empty, and don't repay the packing.
    const waste = 1 + sum(roles.depths.map((depth) => 4 / kernel.loops[depth].trips));
    return reused ? arithmetic * waste : Math.min(0.8 * cyclesOf(kernel), 1 + memoryCycles(kernel, asWritten(kernel)));
  },
};
