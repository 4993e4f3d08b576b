// Sorts a site's calls by the values that steer its loops.

/**
 * @typedef {object} Tally The runs of a nest with one tuple of scalars, as runtime/trial/Census.cpp writes them.
 * @property {number[]} values Empty for those that found no room.
 * @property {number} calls
 * @property {number} timedCalls
 * @property {number} seconds
 * @property {number} ownSeconds Without the long nests that ran inside it.
 * @property {number[]} iterations For each loop, over the timed calls.
 * @property {number[][]} contents For each array, the hashes of the first few that it had; none if it is large.
 */

/**
 * @typedef {object} CountedNest
 * @property {number} number
 * @property {Loop} $loop
 * @property {import("./Nests.js").Value[]} values
 * @property {Tally[]} tallies
 * @property {number[]} callers
 * @property {CountedNest[]} [helpers] The hot nests that it runs in the functions that it calls.
 */

/**
 * @typedef {object} Scenario
 * @property {number[]} key
 * @property {number} calls
 * @property {number} seconds For each call.
 * @property {(number | null)[]} trips For each loop of the site.
 * @property {Record<string, number>} scalars Those that have few values, with the commonest.
 * @property {string[]} arrays Those that have few contents.
 */

/** @typedef {{tally: Tally, nest: CountedNest, valueOf: (text: string) => number | undefined}} Row */
/** @typedef {{text: string, of: (row: Row) => number | undefined}} Key */

/** More than these are no longer steady. */
const MOST_VALUES = 6;
const MOST_SCENARIOS = 4;
const LEAST_SCENARIO_SHARE = 0.04;

/** @template T @param {T[]} items @param {(item: T) => number} measure */
export const sumOf = (items, measure) => items.reduce((sum, item) => sum + measure(item), 0);

/** @template T @param {T[]} items @param {(item: T) => string} nameOf */
export function groupsOf(items, nameOf) {
  /** @type {Map<string, T[]>} */
  const groups = new Map();
  for (const item of items) groups.set(nameOf(item), [...(groups.get(nameOf(item)) ?? []), item]);
  return [...groups.values()];
}

/** Heaviest first. @param {Row[]} rows @param {string} text */
function distinctValues(rows, text) {
  const known = rows.filter((row) => row.valueOf(text) !== undefined);
  return groupsOf(known, (row) => String(row.valueOf(text)))
    .sort((a, b) => sumOf(b, (row) => row.tally.seconds) - sumOf(a, (row) => row.tally.seconds))
    .map(([row]) => Number(row.valueOf(text)));
}

/** A steady value is a key as it is, and one that varies by its number of digits in base 8. @param {Row[]} rows @param {string[]} steering @returns {Key[]} */
function keysAmong(rows, steering) {
  const isSteady = (/** @type {string} */ text) => distinctValues(rows, text).length <= MOST_VALUES;
  const digitsOf = (/** @type {number} */ value) => Math.floor((BigInt.asUintN(64, BigInt(value) | 1n).toString(2).length + 2) / 3);
  const varying = steering.filter((text) => !isSteady(text)).slice(0, 2);
  return [
    ...steering.filter(isSteady).map((text) => ({ text, of: (/** @type {Row} */ row) => row.valueOf(text) })),
    ...varying.map((text) => ({
      text: `(66 - __builtin_clzll(${text} | 1)) / 3`,
      of: (/** @type {Row} */ row) => digitsOf(row.valueOf(text) ?? 0),
    })),
  ];
}

/** @param {Loop} $loop @param {CountedNest[]} nests @param {Row[]} rows */
function tripsOf($loop, nests, rows) {
  const nest = nests.find((one) => one.$loop.equals($loop) || one.$loop.contains($loop));
  if (!nest) return $loop.tripCount ?? 0;
  /** @type {Loop[]} */
  const loops = nest.$loop.descendantsAndSelf("loop");
  const tallies = rows.filter((row) => row.nest === nest).map(({ tally }) => tally);
  if (tallies.some(({ iterations }) => iterations.length === 0)) return $loop.tripCount ?? null;
  const totalOf = (/** @type {Loop} */ $one) => sumOf(tallies, ({ iterations }) => iterations[loops.findIndex(($other) => $other.equals($one))]);
  const entries = nest.$loop.equals($loop) ? sumOf(tallies, ({ timedCalls }) => timedCalls) : totalOf($loop.ancestor("loop"));
  return entries > 0 ? totalOf($loop) / entries : 0;
}

/**
 * @param {Joinpoint} $site
 * @param {CountedNest[]} nests The site itself or, for a function, its outermost nests.
 * @returns {{keys: string[], scenarios: Scenario[]}}
 */
export function scenariosOf($site, nests) {
  const isValid = (/** @type {import("./Nests.js").Value} */ value) => !($site instanceof FunctionJp) || value.isKnownOnEntry;
  /** @type {Row[]} */
  const rows = nests.flatMap((nest) =>
    nest.tallies.map((tally) => ({ tally, nest, valueOf: (/** @type {string} */ text) => tally.values[nest.values.findIndex((value) => value.text === text)] })),
  );
  const textsOf = (/** @type {(value: import("./Nests.js").Value) => boolean} */ isWanted) => [
    ...new Set(nests.flatMap(({ values }) => values.filter((value) => isValid(value) && isWanted(value)).map(({ text }) => text))),
  ];
  const heaviest = rows.reduce((a, b) => (b.tally.seconds > a.tally.seconds ? b : a)).nest;
  const ownRows = rows.filter(({ nest, tally }) => nest === heaviest && (tally.values.length > 0 || nest.tallies.length === 1));
  // What only the other nests read can be a key where it never changes.
  const steering = textsOf(({ steers }) => steers).filter(
    (text) => ownRows[0].valueOf(text) !== undefined || distinctValues(rows, text).length === 1,
  );
  const keys = keysAmong(rows, steering);
  const keyOf = (/** @type {Row} */ row) => keys.map((key) => key.of(row) ?? distinctValues(rows, key.text)[0]);

  const groups = groupsOf(ownRows, (row) => keyOf(row).join());
  // The calls that found no room are taken to be like the others.
  const scale = sumOf(heaviest.tallies, ({ calls }) => calls) / sumOf(ownRows, ({ tally }) => tally.calls);
  const scenarios = groups.map((group) => {
    const key = keyOf(group[0]);
    const fits = (/** @type {Row} */ row) => keys.every((one, at) => (one.of(row) ?? key[at]) === key[at]);
    const all = [...group, ...rows.filter((row) => row.nest !== heaviest && fits(row))];
    const perCall = (/** @type {Row[]} */ some) => sumOf(some, ({ tally }) => tally.seconds) / sumOf(some, ({ tally }) => tally.calls);
    const calls = scale * sumOf(group, ({ tally }) => tally.calls);
    const isSteady = (/** @type {string} */ text) => {
      const placeIn = (/** @type {CountedNest} */ { values }) => values.filter(({ isArray }) => isArray).findIndex((value) => value.text === text);
      const { size } = new Set(all.flatMap(({ nest, tally }) => tally.contents[placeIn(nest)] ?? []));
      return size > 0 && size <= Math.min(MOST_VALUES, calls / 2);
    };
    const scalars = textsOf(({ isArray }) => !isArray).map((text) => ({ text, values: distinctValues(all, text) }));
    return {
      key,
      calls,
      seconds: sumOf(groupsOf(all, ({ nest }) => String(nest.number)), perCall),
      trips: $site.descendantsAndSelf("loop").map(($loop) => tripsOf($loop, nests, all)),
      scalars: Object.fromEntries(scalars.filter(({ values }) => values.length > 0 && values.length <= MOST_VALUES).map(({ text, values }) => [text, values[0]])),
      arrays: textsOf(({ isArray }) => isArray).filter(isSteady),
    };
  });
  const timeOf = (/** @type {Scenario} */ { calls, seconds }) => calls * seconds;
  const weighty = scenarios.sort((a, b) => timeOf(b) - timeOf(a)).filter((one, at) => at === 0 || timeOf(one) >= LEAST_SCENARIO_SHARE * sumOf(scenarios, timeOf));
  return { keys: keys.map(({ text }) => text), scenarios: weighty.slice(0, MOST_SCENARIOS) };
}
