// Sees to it that no tuner chooses an approximation unless it has a bound on the error.
import host from "weft:host";

/** @typedef {import("../Knob.js").default} Knob */
/** @typedef {import("./Plan.js").default} Plan */
/** @typedef {{what: string, at: import("./Mistakes.js").Place}} Approximation */

/** @type {Plan | undefined} The tuner whose transforms are running. */
let building;
/** @type {Map<Knob, Approximation>} Knobs that approximate in the program's own code. */
const approximatingKnobs = new Map();

/**
 * @param {Plan} plan
 * @param {Approximation} approximation
 */
function requireBound(plan, { what, at }) {
  if (plan.errorBound) return;
  throw new StrategyError(`${what} changes results, and the tuner '${plan.name}' has no error bound`, {
    location: at,
    help: 'it would always take the least accurate choice; state a bound, as in .errorBound(0.01, {of: "out[n]"})',
  });
}

/**
 * To be called by an action that changes results, before it does.
 * @param {string} what
 * @param {Knob} [knob] That says how much.
 * @param {number} [exact] The knob's value at which nothing changes.
 */
export function noteApproximation(what, knob, exact) {
  const approximation = { what, at: host.here() };
  if (building) return requireBound(building, approximation);
  if (!knob) return;
  if (knob.isBuilt)
    throw new StrategyError(`knob '${knob.name}' is given to ${what} after its tuner was built`, {
      help: "do this before .build(), on a tuner with an .errorBound",
    });
  if (knob.initial !== exact || knob.initialAtRunTime)
    throw new StrategyError(`knob '${knob.name}' must start at ${exact}, which gives the exact result`, {
      help: "errors are measured against the initial values; or do this in a version's transform",
    });
  approximatingKnobs.set(knob, approximation);
}

/**
 * @template T
 * @param {Plan} plan
 * @param {() => T} weave
 */
export function whileBuilding(plan, weave) {
  for (const knob of [...plan.knobs, ...plan.candidates.flatMap(({ knobs }) => knobs)]) {
    const approximation = approximatingKnobs.get(knob);
    if (approximation) requireBound(plan, approximation);
  }
  for (const standIn of plan.standIns) requireBound(plan, standIn);
  const outer = building;
  building = plan;
  try {
    return weave();
  } finally {
    building = outer;
  }
}
