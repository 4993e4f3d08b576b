// The choices that a report has found for one tuner.
import host from "weft:host";

import { suggest } from "./Mistakes.js";
import { frozenReport } from "./Primitives.js";

/**
 * @typedef {object} ReportedTuner
 * @property {string} name
 * @property {{name: string, key?: boolean}[]} [inputs]
 * @property {{key: unknown[], state: string, best?: ReportedChoice, candidates?: ReportedChoice[]}[]} scenarios
 */

/** @typedef {{version: string, knobs?: Record<string, unknown>, bound?: object, status?: string}} ReportedChoice */

/**
 * @typedef {object} Winner
 * @property {string} instance For a template: its arguments, as __PRETTY_FUNCTION__ ends.
 * @property {unknown[]} key
 * @property {import("./Space.js").Choice} choice
 * @property {Record<string, unknown>} bound The values that a specialized version was made for, by name.
 */

/** @type {ReportedTuner[] | undefined} */
let tuners;

function allReported() {
  // The command line has made sure that it is a report.
  return (tuners ??= /** @type {ReportedTuner[]} */ (
    JSON.parse(host.readFile(frozenReport ?? "").replace(/^\ufeff/, "")).tuners
  ));
}

/** @param {string} name Of a tuner, or of a template's tuners. */
export function reportedAs(name) {
  const own = allReported().filter((tuner) => tuner.name === name || tuner.name.startsWith(`${name} [`));
  return own.length ? own : allReported().filter((tuner) => tuner.name === name.toLowerCase());
}

/**
 * Where `wanted` is among a report's names, which mARGOt's tools may have put in lower case.
 * @param {string[]} names
 * @param {string} wanted
 */
function placeAmong(names, wanted) {
  return names.includes(wanted) ? names.indexOf(wanted) : names.indexOf(wanted.toLowerCase());
}

/**
 * The reported values of these knobs. The code generator has knobs of its own, which are left out.
 * @param {import("../Knob.js").default[]} live
 * @param {Record<string, unknown>} reported
 */
function valuesOf(live, reported) {
  const [names, values] = [Object.keys(reported), Object.values(reported)];
  const entries = live.flatMap((knob) => {
    const given = values[placeAmong(names, knob.name)];
    // Operating points have numbers for truth values.
    const value = knob.isBoolean && (given === 0 || given === 1) ? Boolean(given) : given;
    return value === undefined || isRunTimeInitial(knob, value) ? [] : [[knob.name, value]];
  });
  return Object.fromEntries(entries);
}

/**
 * Whether `.check` has found, in any scenario, that this choice gives another result than the original.
 * @param {string} name The tuner's.
 * @param {string} version
 * @param {import("./Space.js").Setting} setting
 */
export function failedCheck(name, version, setting) {
  return reportedAs(name)
    .flatMap(({ scenarios }) => scenarios)
    .flatMap(({ candidates }) => candidates ?? [])
    .filter((candidate) => candidate.status === "wrong" && candidate.version === version)
    .some((candidate) => [...setting].every(([knob, value]) => candidate.knobs?.[knob.name] === value));
}

/**
 * @param {string} name
 * @param {string} reason
 * @param {string} [help]
 */
function mismatch(name, reason, help) {
  return new StrategyError(`the report '${frozenReport}' doesn't fit the tuner '${name}': ${reason}`, {
    help: help || "run the program that this strategy builds with WEFT_REPORT set, and freeze that report",
  });
}

/**
 * Whether `value` can only be an initial one that the program worked out, as frozen code will again.
 * @param {import("../Knob.js").default} knob
 * @param {unknown} value
 */
function isRunTimeInitial({ initialAtRunTime, values }, value) {
  return initialAtRunTime !== undefined && values !== undefined && !values.some((one) => one === value);
}

/**
 * @param {string} name
 * @param {import("./Space.js").default} space
 * @param {string[]} keyNames
 * @returns {Winner[]}
 */
export function winnersOf(name, space, keyNames) {
  const own = reportedAs(name);
  const scenarios = own.flatMap((tuner) => tuner.scenarios);
  if (scenarios.length === 0)
    host.warn(`the report '${frozenReport}' has nothing on the tuner '${name}', which is frozen as written`, {
      help: own.length
        ? ""
        : suggest(
            name,
            allReported().map((tuner) => tuner.name),
          ),
    });
  const open = scenarios.filter(({ state }) => state !== "settled").length;
  if (open > 0)
    host.warn(`${open} of the ${scenarios.length} scenarios of '${name}' had not settled; their leaders are frozen`, {
      help: "'weft tune -- PROGRAM' runs a program until it is settled",
    });

  return own.flatMap((tuner) => {
    const reported = tuner.inputs?.filter(({ key }) => key).map((input) => input.name);
    // mARGOt sorts its features.
    const places = keyNames.map((keyName, index) => (reported ? placeAmong(reported, keyName) : index));
    if (reported && (reported.length !== keyNames.length || places.includes(-1)))
      throw mismatch(name, `its scenario is (${reported.join(", ")}), and the strategy's is (${keyNames.join(", ")})`);
    return tuner.scenarios.flatMap(({ key: values, best }) => {
      if (!best) return [];
      if (values.length !== keyNames.length)
        throw mismatch(name, `a scenario has ${values.length} values, not ${keyNames.length}`);
      const key = places.map((place) => values[place]);
      const live = space.live[space.versionNames.indexOf(best.version)] ?? [];
      const bound = { ...Object.fromEntries(keyNames.map((keyName, index) => [keyName, key[index]])), ...best.bound };
      try {
        const choice = space.choice(best.version, valuesOf(live, best.knobs ?? {}));
        return { instance: tuner.name.slice(name.length + 2), key, choice, bound };
      } catch (error) {
        throw error instanceof StrategyError ? mismatch(name, error.message, error.help) : error;
      }
    });
  });
}
