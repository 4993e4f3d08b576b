// Estimates the cycles of one iteration of a kernel, for any way to run its loops.
//
// An iteration is bound by one of three things: the instructions that it issues, the wait for the iteration
// before, or the bytes that miss each cache. The figures describe an ordinary core with 256-bit vectors. They
// only have to rank candidates, which are then measured.
import { movesWith, strideOf } from "./Kernels.js";

/** @typedef {import("./Kernels.js").Kernel} Kernel */
/** @typedef {import("./Kernels.js").Reference} Reference */

/**
 * @typedef {object} Layout A way to run a kernel's loops, each named by its depth in the source.
 * @property {number[]} order From the outside in.
 * @property {{loop: number, factor: number}[]} jams
 * @property {{loop: number, size: number, outside: number}[]} tiles From the outside in.
 * @property {{loop: number, vectors: number}} [lanes] A loop whose iterations share vector registers.
 */

export const VECTOR_BYTES = 32;
const LINE_BYTES = 64;
const REGISTERS = 14;
/** The part of each cache that a nest can count on, and what a byte that misses it adds. */
export const CACHES = [
  { bytes: 24e3, cyclesPerByte: 0.03 },
  { bytes: 360e3, cyclesPerByte: 0.04 },
  { bytes: 12e6, cyclesPerByte: 0.1 },
];
const ISSUE = { load: 0.5, store: 1, operation: 0.33, division: 4.5, call: 1, branch: 0.3 };
const LATENCY = { addition: 3, operation: 1.5, division: 13 };
const LOOP_START = { scalar: 6, vector: 20 };

/** @param {number[]} numbers */
export const sum = (numbers) => numbers.reduce((total, each) => total + each, 0);
/** @param {number[]} numbers */
export const product = (numbers) => numbers.reduce((total, each) => total * each, 1);

/** @param {Kernel} kernel @returns {Layout} */
export const asWritten = (kernel) => ({ order: kernel.loops.map((_, depth) => depth), jams: [], tiles: [] });

/** How many of a kernel's widest elements a vector holds. @param {Kernel} kernel */
export const lanesOf = (kernel) =>
  Math.max(1, Math.floor(VECTOR_BYTES / Math.max(1, ...kernel.references.map(({ bytes }) => bytes))));

/** @param {string} distance */
export const mayBeZero = (distance) => distance === "*" || distance.startsWith("0");

/**
 * The dependences between iterations of one loop, when all others stand still.
 * @param {Kernel} kernel @param {number} loop
 */
export const carriedBy = (kernel, loop) =>
  kernel.dependences.filter(({ distance }) =>
    distance.every((each, depth) => (depth === loop ? each !== "0" : mayBeZero(each))),
  );

/** @param {Kernel} kernel @param {number} loop */
export function isVectorizable(kernel, loop) {
  const isHarmless = (/** @type {ModelDependence} */ { kind, distance, keepsOrder }) =>
    !keepsOrder || (kind === "anti" && Number(distance[loop]) > 0);
  return (
    carriedBy(kernel, loop).every(isHarmless) &&
    !kernel.statements.some((statement) => statement.holdsLoop) &&
    !kernel.references.some((reference) => reference.isIrregular)
  );
}

/** How long an iteration of the innermost loop waits for the one before. @param {Kernel} kernel @param {number} loop */
export function latencyOf(kernel, loop) {
  const staysPut = (/** @type {string} */ array) =>
    kernel.references.some((each) => each.array === array && each.isWritten && !movesWith(each, loop));
  const chains = carriedBy(kernel, loop).filter(
    ({ kind, array, distance, keepsOrder }) =>
      kind === "flow" && keepsOrder && (distance[loop] === "1" || staysPut(array)),
  );
  if (chains.every(({ isReduction }) => isReduction)) return chains.length ? LATENCY.addition : 0;
  const waits = kernel.statements.map(
    (each) => each.operations * LATENCY.operation + each.divisions * LATENCY.division,
  );
  return Math.max(LATENCY.addition, ...waits);
}

/** @param {Reference} reference @param {number[]} extents How many iterations of each loop run. */
function bytesTouched(reference, extents) {
  if (reference.isIrregular) return LINE_BYTES;
  const sizes = reference.subscripts.map(({ steps }, at) => {
    const count = product(steps.map((step, depth) => (step === 0 ? 1 : extents[depth])));
    const span = 1 + sum(steps.map((step, depth) => Math.abs(step ?? 1) * (extents[depth] - 1)));
    if (at < reference.subscripts.length - 1) return Math.min(count, span);
    return Math.min(count * LINE_BYTES, (span - 1) * reference.pitch + LINE_BYTES);
  });
  return product(sizes);
}

/**
 * The bytes that some iterations of each loop touch. Neighbours in one array count once.
 * @param {Kernel} kernel @param {number[]} extents
 */
export function footprintOf(kernel, extents) {
  const streams = new Map();
  for (const reference of kernel.references) {
    if (reference.isScalar) continue;
    const key = reference.array + reference.subscripts.map(({ steps }) => steps.join()).join(";");
    streams.set(key, bytesTouched(reference, extents));
  }
  return sum([...streams.values()]);
}

/** @param {Kernel} kernel @param {Layout} layout */
export function memoryCycles(kernel, { order, jams, tiles, lanes }) {
  const trips = kernel.loops.map((loop) => Math.max(loop.trips, 1));
  const extents = trips.map(() => 1);
  for (const { loop, factor } of jams) extents[loop] = factor;
  if (lanes) extents[lanes.loop] = Math.min(trips[lanes.loop], lanes.vectors * lanesOf(kernel));
  // What runs as one more loop is taken in, from the inside out.
  const stages = [[...extents]];
  for (const loop of order.toReversed()) {
    extents[loop] = Math.min(trips[loop], tiles.find((tile) => tile.loop === loop)?.size ?? Infinity);
    stages.push([...extents]);
    for (const tile of tiles.toReversed().filter(({ outside }) => outside === loop)) {
      extents[tile.loop] = trips[tile.loop];
      stages.push([...extents]);
    }
  }
  const footprints = stages.map((stage) => footprintOf(kernel, stage));
  return sum(
    CACHES.map(({ bytes, cyclesPerByte }) => {
      // A loop finds its data again if one of its iterations fits the cache.
      const overflowing = footprints.findIndex((footprint) => footprint > bytes);
      return overflowing < 0 ? 0 : (footprints[overflowing] / product(stages[overflowing])) * cyclesPerByte;
    }),
  );
}

/** @param {Kernel} kernel @param {Layout} layout @param {number} width Iterations in one instruction. */
function issueCycles(kernel, { order, jams, lanes }, width) {
  const inner = order[order.length - 1];
  const across = lanes?.loop ?? inner;
  const copies = lanes ? [...jams, { loop: lanes.loop, factor: lanes.vectors }] : jams;
  const together = product(copies.map(({ factor }) => factor));
  let [loads, stores, held, scattered] = [0, 0, 0, 0];
  for (const reference of kernel.references) {
    const distinct = product(copies.map(({ loop, factor }) => (movesWith(reference, loop) ? factor : 1)));
    if (!movesWith(reference, inner) && inner !== lanes?.loop) {
      held += distinct;
      continue;
    }
    const pieces = strideOf(reference, across) > reference.bytes ? width * (width > 1 ? 1.5 : 1) : 1;
    if (reference.isRead) loads += distinct * pieces;
    if (reference.isWritten) stores += distinct * pieces;
    // Each row that is begun costs a miss that nothing foresees, and often a page walk.
    const rowMates = copies.filter(({ loop }) => strideOf(reference, loop) === reference.pitch);
    const sharing = product(rowMates.map(({ loop, factor }) => factor * (loop === lanes?.loop ? width : 1)));
    if (strideOf(reference, inner) >= LINE_BYTES && !reference.isIrregular)
      scattered += Math.min(kernel.loops[inner].trips / 250, 3) / sharing;
  }
  loads += Math.max(0, held - REGISTERS) * 1.5;
  const work = sum(
    kernel.statements.map(
      (each) => each.operations * ISSUE.operation + each.divisions * ISSUE.division + each.calls * ISSUE.call,
    ),
  );
  const moving = (loads * ISSUE.load + stores * ISSUE.store + ISSUE.branch) / together;
  return (Math.max(work, moving) + 0.25 * Math.min(work, moving)) / width + scattered;
}

/** @param {Kernel} kernel @param {Layout} [layout] */
export function cyclesOf(kernel, layout = asWritten(kernel)) {
  const { order, jams, tiles, lanes } = layout;
  const inner = order[order.length - 1];
  const trips = Math.min(kernel.loops[inner].trips, tiles.find(({ loop }) => loop === inner)?.size ?? Infinity);
  // Compilers seldom vectorize a loop that strides through rows, and gain little if they do.
  const isDense = kernel.references.every((reference) => strideOf(reference, inner) < LINE_BYTES);
  const isVector = lanes !== undefined || (isDense && isVectorizable(kernel, inner) && trips >= lanesOf(kernel));
  const width = isVector ? lanesOf(kernel) : 1;
  const written = kernel.references.filter((reference) => reference.isWritten);
  const apart = jams.filter(({ loop }) => written.some((reference) => movesWith(reference, loop)));
  const side = lanes ? lanes.vectors * width : 1;
  const bounds = [
    issueCycles(kernel, layout, width),
    latencyOf(kernel, inner) / (side * product(apart.map(({ factor }) => factor))),
    memoryCycles(kernel, layout),
  ];
  const start = isVector && !lanes ? LOOP_START.vector + width : LOOP_START.scalar;
  const together = side * product(jams.map(({ factor }) => factor));
  // The iterations that a jam leaves over run one at a time.
  const leftOver =
    1 +
    sum(
      jams.map(({ loop, factor }) =>
        Math.min(1, (Math.round(kernel.loops[loop].trips) % factor) / kernel.loops[loop].trips),
      ),
    );
  const longest = Math.max(...bounds);
  return (longest + 0.3 * (sum(bounds) - longest) + start / Math.max(trips, 1) / Math.sqrt(together)) * leftOver;
}
