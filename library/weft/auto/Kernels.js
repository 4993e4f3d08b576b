// Finds a site's kernels: its innermost loops, each with what the profile and the analysis know of it.

/**
 * @typedef {ModelLoop & {index: number, trips: number, entries: number, parent?: Level}} Level
 * A modelled loop. `index` is its place among the site's loops, and `entries` how often a call starts it.
 */

/**
 * @typedef {object} Reference An element that a kernel reads, writes or both.
 * @property {string} array
 * @property {ModelSubscript[]} subscripts
 * @property {number} bytes
 * @property {number} pitch
 * @property {boolean} isRead
 * @property {boolean} isWritten
 * @property {boolean} isFloating
 * @property {boolean} isIrregular
 * @property {boolean} isScalar A temporary, with a subscript for each loop that has its own instance of it.
 * @property {string | undefined} reduction
 */

/**
 * @typedef {object} Kernel A number that names one of its loops is that loop's depth.
 * @property {Level[]} loops From the outermost that is modelled with it.
 * @property {NestModel} model
 * @property {ModelStatement[]} statements
 * @property {Reference[]} references
 * @property {ModelDependence[]} dependences Those between its own statements.
 * @property {[number, number][]} windows A loop, and the outer one that both of its bounds slide with. The
 *   references count the first from the second.
 * @property {number} outside How many more loops lie around those.
 * @property {number} iterations In one call.
 */

/** Stands for a count that the profile lacks. */
const USUAL_TRIPS = 200;

/** @param {Reference} reference @param {number} depth */
export const movesWith = (reference, depth) =>
  reference.isIrregular || reference.subscripts.some((subscript) => subscript.steps[depth] !== 0);

/**
 * How many bytes a reference moves in one iteration of a loop; Infinity if it changes rows.
 * @param {Reference} reference @param {number} depth
 */
export function strideOf(reference, depth) {
  if (!movesWith(reference, depth)) return 0;
  if (reference.isScalar) return reference.bytes;
  const steps = reference.subscripts.map((subscript) => subscript.steps[depth]);
  const last = steps.pop();
  return reference.isIrregular || !last || steps.some((step) => step !== 0)
    ? Infinity
    : Math.abs(last) * reference.pitch;
}

/** @param {Kernel} kernel */
export const innermostOf = (kernel) => kernel.loops[kernel.loops.length - 1];

/** @param {ModelStatement[]} statements @param {[number, number][]} windows @returns {Reference[]} */
function referencesOf(statements, windows) {
  const { loops } = statements[0];
  const accesses = statements.flatMap((statement) => statement.accesses);
  /** @type {Map<string, Reference>} */
  const found = new Map();
  for (const access of accesses) {
    const isVariable = access.subscripts.length === 0 && !access.isIrregular;
    const isWritten = accesses.some((other) => other.isWrite && other.array === access.array);
    if (access.privateTo.length === loops.length || (isVariable && !isWritten && !access.privateTo.length)) continue;
    const subscripts = access.privateTo.length
      ? access.privateTo.map((own) => ({ steps: loops.map((loop) => Number(loop === own)), constant: 0 }))
      : access.subscripts.map((subscript) => ({ ...subscript, steps: [...subscript.steps] }));
    for (const [inner, outer] of windows)
      for (const { steps } of subscripts) steps[outer] = (steps[outer] ?? 0) + (steps[inner] ?? 0);
    const key = JSON.stringify([access.array, subscripts]);
    const bytes = access.bytes || 8;
    const reference = found.get(key) ?? {
      array: access.array,
      subscripts,
      bytes,
      pitch: access.pitch || bytes,
      isRead: false,
      isWritten: false,
      isFloating: access.isFloating,
      isIrregular: access.isIrregular,
      isScalar: access.privateTo.length > 0,
      reduction: access.reduction,
    };
    reference[access.isWrite ? "isWritten" : "isRead"] = true;
    found.set(key, reference);
  }
  return [...found.values()];
}

/** @param {NestModel} model @param {Level[]} levels @returns {Kernel[]} */
function kernelsIn(model, levels) {
  return levels.flatMap((level, at) => {
    const statements = model.statements.filter((statement) => statement.loops.at(-1) === at);
    if (statements.length === 0 || levels.some((other) => other.parent === level)) return [];
    const loops = [...level.outer.map((outer) => levels[outer]), level];
    /** @type {[number, number][]} */
    const windows = loops.flatMap((loop, depth) =>
      loop.lowFollows
        .filter((outer) => loop.highFollows.includes(outer) && loop.trips * 4 < levels[outer].trips)
        .map((outer) => /** @type {[number, number]} */ ([depth, loops.indexOf(levels[outer])])),
    );
    const isOwn = (/** @type {number} */ index) => statements.includes(model.statements[index]);
    const dependences = model.dependences.filter(({ source, sink }) => isOwn(source) && isOwn(sink));
    const references = referencesOf(statements, windows);
    const [outside, iterations] = [loops[0].loop.nestedLevel, level.entries * level.trips];
    return [{ loops, model, statements, references, dependences, windows, outside, iterations }];
  });
}

/**
 * @param {Loop[]} loops All of a site's, in order.
 * @param {number[]} trips For each, its mean number of iterations.
 * @returns {{kernels: Kernel[], obstacles: {name: string, reason: string}[]}} The kernels that ran, in order.
 */
export function findKernels(loops, trips) {
  const tripsAt = (/** @type {number} */ index) => (Number.isFinite(trips[index]) ? trips[index] : USUAL_TRIPS);
  const entriesOf = (/** @type {Loop} */ $loop) =>
    $loop.enclosingLoops.reduce(
      (count, $outer) => count * (loops.includes($outer) ? tripsAt(loops.indexOf($outer)) : 1),
      1,
    );
  const kernels = [];
  const obstacles = [];
  const modelled = new Set();
  for (const [index, $loop] of loops.entries()) {
    if (modelled.has($loop) || tripsAt(index) === 0) continue;
    const { model } = $loop;
    if (model.obstacle) {
      obstacles.push({ name: `the loop at line ${$loop.line}`, reason: model.obstacle });
      continue;
    }
    /** @type {Level[]} */
    const levels = [];
    for (const loop of model.loops) {
      const own = loops.indexOf(loop.loop);
      const parent = levels[loop.outer.at(-1) ?? -1];
      levels.push({ ...loop, index: own, trips: tripsAt(own), entries: entriesOf(loop.loop), parent });
      modelled.add(loop.loop);
    }
    kernels.push(...kernelsIn(model, levels).filter((kernel) => kernel.iterations > 0));
  }
  return { kernels, obstacles };
}
