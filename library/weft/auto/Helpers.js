// Inlines the helper functions that hold a nest's inner loops, so that recipes can move loops across the call.
import { product } from "./Cost.js";

/** Helpers that call helpers are followed this deep. */
const DEEPEST = 3;
const MOST_CALLS = 8;
/** About how long a plain loop's iteration takes. */
const SECONDS_PER_ITERATION = 1.5e-9;

/** @param {Joinpoint} $site */
const loopsOf = ($site) => /** @type {Loop[]} */ ($site.descendantsAndSelf("loop"));
/** @param {Joinpoint} $code */
const callsIn = ($code) => /** @type {Call[]} */ ($code.descendants("call"));

/** @param {Call} $call @param {number} depth @returns {boolean} */
function leadsToLoop($call, depth) {
  const $callee = $call.definition;
  if (!$callee || depth === 0) return false;
  return $callee.descendants("loop").length > 0 || callsIn($callee).some(($inner) => leadsToLoop($inner, depth - 1));
}

/** Whether it calls a one-line choice among integers, whose branches `split` could fold. @param {Call} $call */
function isClamp($call) {
  const $body = $call.definition?.body;
  return (
    $body?.children.length === 1 && $body.descendants("ternaryOp").length > 0 && /int|long|size_t/.test($call.type.code)
  );
}

/** The names of the functions with loops or clamps that a site's loops call. @param {Joinpoint} $site */
export function helpersOf($site) {
  const calls = loopsOf($site).flatMap(callsIn);
  return [
    ...new Set(calls.filter(($call) => leadsToLoop($call, DEEPEST) || isClamp($call)).map(($call) => $call.name)),
  ];
}

/**
 * Inlines them at the site itself, so the caller must have saved the program.
 * @param {Joinpoint} $site @param {import("./Candidates.js").Facts} facts
 * @returns {{lines: string[], names: string[], trips: number[], refusals: {name: string, reason: string}[]}} The
 *   lines that do the same to `$copy`, and the trips of the loops that the site then has.
 */
export function inlineHelpers($site, { trips = [], seconds }) {
  const known = new Map(loopsOf($site).map(($loop, index) => [$loop, trips[index]]));
  /** @type {ReturnType<typeof inlineHelpers>} */
  const { lines, names, refusals } = { lines: [], names: [], refusals: [], trips };
  const seen = new Set();
  for (let depth = 0; depth < DEEPEST; ++depth)
    for (const name of helpersOf($site).filter((each) => !seen.has(each))) {
      seen.add(name);
      const callsOfIt = () => callsIn($site).filter(($call) => $call.name === name);
      let count = 0;
      try {
        for (const most = Math.min(callsOfIt().length, MOST_CALLS); count < most; ++count) callsOfIt()[0].inline();
      } catch (error) {
        if (!(error instanceof Refusal)) throw error;
        refusals.push({ name: `inlining ${name}`, reason: error.message });
      }
      if (count > 0) names.push(name);
      lines.push(
        ...Array(count).fill(
          `$copy.descendants("call").find(($call) => $call.name === ${JSON.stringify(name)}).inline();`,
        ),
      );
    }
  // The profile has no counts for the new loops, so the site's time is spread over them.
  const loops = loopsOf($site);
  const added = loops.filter(($loop) => !known.has($loop));
  const innermost = added.filter(($loop) => $loop.isInnermost);
  const guess = (/** @type {Loop} */ $loop) => {
    const $inner = innermost.find(($each) => $each === $loop || $each.enclosingLoops.includes($loop)) ?? $loop;
    const entries = product($inner.enclosingLoops.map(($outer) => known.get($outer) ?? 1));
    const levels = 1 + $inner.enclosingLoops.filter(($outer) => added.includes($outer)).length;
    return (
      $loop.tripCount ??
      Math.max(2.5, ((seconds ?? NaN) / SECONDS_PER_ITERATION / entries / innermost.length) ** (1 / levels))
    );
  };
  return {
    lines,
    names,
    refusals,
    trips: loops.map(($loop) => (known.has($loop) ? (known.get($loop) ?? NaN) : guess($loop))),
  };
}
