// Cuts that free an innermost loop to be vectorized: of its borders, of one iteration, of one statement.
import { carriedBy, cyclesOf, isVectorizable, lanesOf, latencyOf } from "./Cost.js";
import { movesWith } from "./Kernels.js";
import { reorder, reordering } from "./Orders.js";

/** @typedef {import("./Kernels.js").Kernel} Kernel */
/** @typedef {import("./Kernels.js").Level} Level */
/** @typedef {import("./Rule.js").Rule} Rule */
/** @typedef {import("./Script.js").default} Script */
/** @typedef {import("./Script.js").Named} Named */

/** @param {Level} level */
const hasBorders = (level) => level.trips >= 16 && level.lowBorders.length + level.highBorders.length > 0;

/** Returns the piece between the borders. @param {Script} script @param {Level} level @param {Named} loop */
function splitBorders(script, { lowBorders, highBorders, descends, counter }, loop) {
  const points = [...lowBorders, ...highBorders];
  const pieces = script.make(
    `${counter}_piece`,
    loop,
    "split",
    ...(descends ? points.toReversed().map((point) => `${point} - 1`) : points),
  );
  script.say(`the borders of ${counter} run apart`);
  return pieces[(descends ? highBorders : lowBorders).length];
}

/** @param {Kernel} kernel */
export const borderedLoops = (kernel) => kernel.loops.flatMap((level, depth) => (hasBorders(level) ? [depth] : []));

/** @type {Rule} */
export const borders = {
  name: "interior",
  first: [{}],
  isWhole: true,
  apply(script, kernel) {
    // From the inside out, so that every piece of an outer loop holds the pieces of the inner.
    const depths = borderedLoops(kernel).toReversed();
    const write = () => {
      const loops = script.loopsOf(kernel);
      for (const depth of depths)
        if (script.isFirst(loops[depth], "split")) splitBorders(script, kernel.loops[depth], loops[depth]);
    };
    return depths.length > 0 && script.attempt(write) ? cyclesOf(kernel) / 2 : undefined;
  },
};

/** Between the borders the loops are rectangular and free of tests, which jams and vectors need. @type {Rule} */
export const reorderedInterior = {
  name: "reordered interior",
  first: [{}],
  vary: reordering.vary,
  apply(script, kernel, settings) {
    const depths = borderedLoops(kernel);
    const outermost = kernel.loops[depths[0]];
    if (!outermost || outermost.loop.innerLoops.length !== kernel.loops.length - 1 - depths[0]) return undefined;
    /** @type {number | undefined} */
    let cycles;
    script.attempt(() => {
      let loops = script.loopsOf(kernel);
      for (const depth of depths) {
        const interior = splitBorders(script, kernel.loops[depth], loops[depth]);
        loops = [...loops.slice(0, depth), interior, ...script.loopsInside(interior)];
      }
      script.narrow(kernel, loops);
      cycles = reorder(script, kernel, settings);
      if (cycles === undefined) throw new Refusal(script.latestRefusal);
    });
    return cycles && 0.8 * cycles;
  },
};

/** For a loop that one of its iterations ties, as by writing an element that all of them read. @type {Rule} */
export const pivots = {
  name: "pivot apart",
  first: [{}],
  apply(script, kernel) {
    const inner = kernel.loops.length - 1;
    const isPivot = (/** @type {ModelDependence} */ { array }) =>
      kernel.references.some((each) => each.array === array && !each.isWritten && !movesWith(each, inner));
    const carried = carriedBy(kernel, inner);
    if (!carried.length || !carried.every(isPivot) || latencyOf(kernel, inner) > 0) return undefined;
    const loops = script.loopsOf(kernel);
    if (!script.attempt(() => script.apply(loops[inner], "splitAtDependences"))) return undefined;
    script.attempt(() => script.apply(loops[0], "markIndependent"));
    script.say(`the one iteration of ${kernel.loops[inner].counter} that ties the others runs apart`);
    return cyclesOf({ ...kernel, dependences: [] });
  },
};

/** Fission, which makes arrays of the scalars that it separates. @type {Rule} */
export const fission = {
  name: "fission",
  first: [{}],
  isWhole: true,
  apply(script, kernel) {
    const inner = kernel.loops.length - 1;
    if (isVectorizable(kernel, inner) || kernel.loops[inner].trips < 4 * lanesOf(kernel)) return undefined;
    const tied = new Set(
      carriedBy(kernel, inner).flatMap(({ source, sink }) =>
        source === sink ? [kernel.model.statements[source]] : [],
      ),
    );
    const free = kernel.statements.filter((each) => !tied.has(each) && each.operations + each.divisions > 0);
    if (kernel.statements.length < 2 || free.length === 0) return undefined;
    if (!script.attempt(() => script.apply(script.loop(kernel.loops[inner]), "fission"))) return undefined;
    script.say(`the statements of ${kernel.loops[inner].counter} that can be vectorized get loops of their own`);
    return 0.85 * cyclesOf(kernel);
  },
};

/** Changes no order, and tells the compiler what the guard has proved. @type {Rule} */
export const noOverlap = {
  name: "no overlap",
  first: [{}],
  isWhole: true,
  apply(script, kernel) {
    const inner = kernel.loops.length - 1;
    const arrays = kernel.references.filter((each) => !each.isScalar && each.subscripts.length > 0);
    const isKept = arrays.some((each) => each.isWritten && !movesWith(each, inner));
    if (arrays.length < 2 || !arrays.some((each) => each.isWritten)) return undefined;
    const recipe = isKept ? "replaceScalars" : "markIndependent";
    if (!isKept && (arrays.length < 4 || !isVectorizable(kernel, inner))) return undefined;
    const loop = script.loop(kernel.loops[inner]);
    // These two refuse only when they print, which a rehearsal leaves out.
    if (!loop.$loop.canApply(recipe) || !script.attempt(() => script.apply(loop, recipe))) return undefined;
    script.say("one test that the arrays don't overlap frees the compiler's hands");
    return 0.9 * cyclesOf(kernel);
  },
};
