// Loop orders, with cache tiles and unroll-and-jam: lists the layouts of a kernel, and applies the cheapest.
import { CACHES, asWritten, cyclesOf, isVectorizable, lanesOf, mayBeZero, product, sum } from "./Cost.js";
import { movesWith } from "./Kernels.js";
import { around } from "./Rule.js";

/** @typedef {import("./Cost.js").Layout} Layout */
/** @typedef {import("./Kernels.js").Kernel} Kernel */
/** @typedef {import("./Script.js").default} Script */
/** @typedef {{layout: Layout, cycles: number}} Priced */

/**
 * @typedef {object} Settings
 * @property {number} [choice] How many kinds of layout to pass over.
 * @property {boolean} [inOrder] No loop is moved or distributed, so neighbouring kernels go on sharing the cache.
 * @property {number} [jam] This and the rest scale a layout's sizes.
 * @property {number} [secondJam]
 * @property {number} [strip]
 * @property {number} [depth]
 */

/** Only so many of the innermost loops are moved. */
const DEEPEST = 6;
const MOST_REFUSALS = 12;
/** Copies of a statement beyond this only make code that the compiler is slow to build. */
const MOST_OPERATIONS = 128;
/** What a recipe must gain to be worth its longer code. */
const TOLL = 1.03;

/** @param {string} distance */
const mayBeNegative = (distance) => distance === "*" || distance.includes("-");

/** Whether the kernel's own dependences allow an order. @param {Kernel} kernel @param {number[]} order */
function allows(kernel, order) {
  return kernel.dependences.every(({ distance, keepsOrder }) => {
    const first = order.find((loop) => mayBeNegative(distance[loop]) || !mayBeZero(distance[loop]));
    return !keepsOrder || first === undefined || !mayBeNegative(distance[first]);
  });
}

/** Any three loops go innermost, and the others keep their order. @param {Kernel} kernel */
function ordersOf(kernel) {
  const { order } = asWritten(kernel);
  /** @type {(outer: number[], count: number) => number[][]} */
  const sunk = (outer, count) =>
    count === 0 || outer.length < 2
      ? [outer]
      : outer
          .filter((loop) => loop >= order.length - DEEPEST)
          .flatMap((loop) =>
            sunk(
              outer.filter((other) => other !== loop),
              count - 1,
            ).map((rest) => [...rest, loop]),
          );
  return sunk(order, 3).filter((each) => allows(kernel, each));
}

/** @param {Kernel} kernel @param {number[]} order @returns {Layout["jams"][]} */
function jamsOf(kernel, order) {
  const isClamped = kernel.loops.some((loop) => loop.lowBorders.length + loop.highBorders.length > 0);
  const room = Math.min(
    isClamped ? 8 : 16,
    MOST_OPERATIONS / sum(kernel.statements.map((each) => 1 + each.operations + each.divisions)),
  );
  const loops = order
    .slice(-4, -1)
    .filter((loop) => allows(kernel, [...order.filter((other) => other !== loop), loop]));
  const factorsOf = (/** @type {number} */ loop, /** @type {number[]} */ usual) => {
    const { trips } = kernel.loops[loop];
    return Number.isInteger(trips) && trips > 1 && trips < 8 ? [trips] : usual.filter((factor) => factor <= trips);
  };
  const single = loops.flatMap((loop) => factorsOf(loop, [2, 4, 8]).map((factor) => [{ loop, factor }]));
  const double = loops.flatMap((first, at) =>
    loops.slice(at + 1).flatMap((second) =>
      factorsOf(first, [2, 4]).flatMap((one) =>
        factorsOf(second, [2, 4]).map((other) => [
          { loop: first, factor: one },
          { loop: second, factor: other },
        ]),
      ),
    ),
  );
  return [[], ...single, ...double].filter((jams) => product(jams.map(({ factor }) => factor)) <= Math.max(room, 1));
}

/** @param {Kernel} kernel @param {number[]} order @returns {Layout["tiles"][]} */
function tilesOf(kernel, order) {
  const [inner, next] = order.toReversed();
  const strip = 128 * lanesOf(kernel);
  const isLong = (/** @type {{loop: number, size: number}} */ { loop, size }) => kernel.loops[loop].trips > 1.5 * size;
  /** @type {Layout["tiles"][]} */
  const found = [[]];
  for (const outside of order.slice(-4, -1)) {
    const at = order.indexOf(outside);
    const mayLead = (/** @type {{loop: number}} */ { loop }) =>
      allows(kernel, [...order.slice(0, at), loop, ...order.slice(at).filter((other) => other !== loop)]);
    const depth = Math.floor(CACHES[1].bytes / ((strip * 32) / lanesOf(kernel)) / 32) * 32;
    const shapes = [
      [{ loop: inner, size: strip }],
      [
        { loop: inner, size: strip },
        { loop: next, size: depth },
      ],
      [{ loop: next, size: 32 }],
      [
        { loop: next, size: 32 },
        { loop: inner, size: 32 },
      ],
    ];
    for (const shape of shapes) {
      const tiles = shape.filter(isLong).map((tile) => ({ ...tile, outside }));
      if (tiles.some(({ loop }) => loop !== outside) && tiles.every(mayLead)) found.push(tiles);
    }
  }
  return found;
}

/** The depth from which a layout moves loops. @param {Layout} layout */
function firstMoved({ order, tiles }) {
  const moved = order.findIndex((loop, depth) => loop !== depth);
  return Math.min(moved < 0 ? order.length : moved, ...tiles.map(({ outside }) => order.indexOf(outside)));
}

/**
 * A temporary that must become an array of more than one dimension costs more than any order gains.
 * @param {Kernel} kernel
 * @param {Layout} layout
 */
function expandsTooMuch(kernel, { order, tiles }) {
  return kernel.references.some((reference) => {
    if (!reference.isScalar) return false;
    const shared = order.findIndex((loop) => !movesWith(reference, loop));
    const stripped = tiles
      .filter(({ loop }) => !movesWith(reference, loop))
      .map(({ outside }) => order.indexOf(outside));
    return order.slice(Math.min(shared, ...stripped)).filter((loop) => movesWith(reference, loop)).length > 2;
  });
}

/** @type {WeakMap<Kernel, Priced[]>} */
const listed = new WeakMap();

/** The layouts that should beat the source's, cheapest first. @param {Kernel} kernel */
export function layoutsOf(kernel) {
  const known = listed.get(kernel);
  if (known) return known;
  const price = (/** @type {Layout} */ layout) => {
    const recipes = layout.jams.length + layout.tiles.length + (layout.order.length - firstMoved(layout)) / 2;
    return { layout, cycles: cyclesOf(kernel, layout) * TOLL ** recipes };
  };
  const cheapest = (/** @type {Priced[]} */ all) => all.sort((a, b) => a.cycles - b.cycles);
  const orders = cheapest(ordersOf(kernel).map((order) => price({ order, jams: [], tiles: [] })));
  const promising = new Set([...orders.slice(0, 12).map(({ layout }) => layout.order), asWritten(kernel).order]);
  const layouts = [...promising].flatMap((order) =>
    tilesOf(kernel, order).flatMap((tiles) => jamsOf(kernel, order).map((jams) => ({ order, jams, tiles }))),
  );
  const limit = 0.92 * cyclesOf(kernel);
  const found = cheapest(layouts.filter((each) => !expandsTooMuch(kernel, each)).map(price)).filter(
    ({ cycles }) => cycles < limit,
  );
  listed.set(kernel, found);
  return found;
}

/**
 * @param {Script} script @param {Kernel} kernel @param {Layout} layout
 * @param {(step: string) => void} [begin] Is told of each step, by a key that is equal for equal steps.
 */
export function applyLayout(script, kernel, layout, begin = () => {}) {
  const { order, jams, tiles } = layout;
  const loops = script.loopsOf(kernel);
  const counter = (/** @type {number} */ loop) => kernel.loops[loop].counter;
  const [orderKey, ...keys] = stepsOf(layout);
  begin(orderKey);
  for (const [inner, outer] of kernel.windows)
    if (order.indexOf(inner) < order.indexOf(outer) || jams.some(({ loop }) => loop === outer))
      script.apply(loops[inner], "skew", loops[outer], -1);
  const moved = order.slice(firstMoved({ ...layout, tiles: [] }));
  if (moved.length === 2) script.apply(loops[moved[1]], "interchange", loops[moved[0]]);
  if (moved.length > 2) script.apply(loops[moved[0]], "permute", ...moved.map((loop) => loops[loop]));
  if (moved.length) script.say(`loops in the order ${moved.map(counter).join(", ")}`);
  for (const { loop, size, outside } of tiles) {
    begin(keys.shift() ?? "");
    script.apply(loops[loop], "tile", size, ...(loop === outside ? [] : [loops[outside]]));
    script.say(`${counter(loop)} in tiles of ${size}`);
  }
  for (const { loop, factor } of jams) {
    begin(keys.shift() ?? "");
    if (factor < 2 || !script.isFirst(loops[loop], "unrollAndJam")) continue;
    script.apply(loops[loop], "unrollAndJam", factor);
    script.say(`${factor} iterations of ${counter(loop)} side by side`);
  }
  if (firstMoved(layout) < order.length - 1) script.separated(kernel, firstMoved(layout));
}

/** @param {Layout} layout */
function stepsOf({ order, jams, tiles }) {
  return [
    `${order}`,
    ...tiles.map(({ loop, outside }) => `${order} tile ${loop} ${outside}`),
    ...jams.map(({ loop }) => `${order} jam ${loop}`),
  ];
}

/** Layouts of one kind differ only in their sizes. @param {Layout} layout */
const kindOf = ({ order, jams, tiles }) => `${order.at(-1)} ${jams.map(({ loop }) => loop).sort()} ${tiles.length > 0}`;

/** @param {Layout} layout @param {Settings} settings @returns {Layout} */
function scaled({ order, jams, tiles }, { jam = 1, secondJam = 1, strip = 1, depth = 1 }) {
  return {
    order,
    jams: jams.map(({ loop, factor }, at) => ({
      loop,
      factor: Math.round(factor * (at === jams.length - 1 ? jam : secondJam)),
    })),
    tiles: tiles.map((tile) => ({
      ...tile,
      size: Math.round(tile.size * (tile.loop === order.at(-1) ? strip : depth)),
    })),
  };
}

/** What was learned of each kernel's steps. @type {WeakMap<Kernel, Set<string>>} */
const refusedSteps = new WeakMap();

/**
 * Applies a kernel's cheapest legal layout or, for a later `choice`, the cheapest of another kind.
 * @param {Script} script @param {Kernel} kernel @param {Settings} settings
 * @returns {number | undefined} The cycles of an iteration.
 */
export function reorder(script, kernel, settings) {
  const refused = refusedSteps.get(kernel) ?? new Set();
  refusedSteps.set(kernel, refused);
  /** @type {Priced[]} */
  const chosen = [];
  const isLegal = (/** @type {Layout} */ layout) => {
    if (stepsOf(layout).some((step) => refused.has(step)) || refused.size >= MOST_REFUSALS) return false;
    let step = "";
    return script.allows(() => applyLayout(script, kernel, layout, (key) => (step = key))) || !refused.add(step);
  };
  for (let choice = 0; choice <= (settings.choice ?? 0); ++choice) {
    const others = layoutsOf(kernel)
      .filter(({ layout }) => !settings.inOrder || firstMoved(layout) === layout.order.length)
      .filter(({ layout }) => chosen.every((old) => kindOf(old.layout) !== kindOf(layout)));
    // The second choice hedges against a loop that the compiler fails to vectorize.
    const isFar = (/** @type {Priced} */ { layout, cycles }) =>
      choice === 1 && layout.order.at(-1) !== chosen[0].layout.order.at(-1) && cycles < 2 * chosen[0].cycles;
    const next = [...others.filter(isFar), ...others].find(({ layout }) => isLegal(layout));
    if (!next) break;
    chosen.push(next);
  }
  const last = chosen.at(-1);
  if (!last || !script.attempt(() => applyLayout(script, kernel, scaled(last.layout, settings)))) return undefined;
  const inner = script.loopsOf(kernel)[last.layout.order[kernel.loops.length - 1]];
  // A jam leaves more pairs of pointers than a compiler will test for overlap.
  if (last.layout.jams.length > 0 && isVectorizable(kernel, last.layout.order[kernel.loops.length - 1]))
    script.attempt(() => {
      script.apply(inner, "markIndependent");
      if (product(last.layout.jams.map(({ factor }) => factor)) > 8) script.mayBeRefused();
    });
  return last.cycles;
}

/** @type {import("./Rule.js").Rule} */
export const reordering = {
  name: "reordered",
  first: [{}, { inOrder: true }, { choice: 1 }, { choice: 2 }],
  vary: (won) => ["jam", "secondJam", "strip", "depth"].flatMap((name) => around(won, name, 1, 1 / 4, 4)),
  apply: reorder,
};
