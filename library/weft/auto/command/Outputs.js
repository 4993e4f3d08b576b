// Compares what runs have printed, leaving out what differs between runs of the original itself.
import host from "weft:host";

import { shell } from "./Job.js";

/** @typedef {{isSame: boolean, compared: number, lines: number, line?: number}} Comparison */

/** @param {string} first @param {string} second */
export const areSameFiles = (first, second) => shell('cmp -s "$1" "$2"', [first, second]).status === 0;

/** @param {string} path */
const linesOf = (path) => host.readFile(path).replace(/\n$/, "").split("\n");
/** @param {string} line @returns {string[]} */
const numbersIn = (line) => line.match(/[\w.]*\d[\w.]*(?:(?<=[eEpP])[-+]\d+)?|[-+](?=\.?\d)|\b(?:nan|inf)\b/g) ?? [];

/** In a line that changes from run to run, the numbers that don't must stay. @param {string} own @param {string} first @param {string} second */
function keepsSteadyNumbers(own, first, second) {
  const [given, these, those] = [own, first, second].map(numbersIn);
  return these.length !== those.length || these.every((number, at) => number !== those[at] || (given.length === these.length ? given[at] === number : given.includes(number)));
}

/**
 * @param {string} path
 * @param {string} firstPath The output of the original.
 * @param {string} secondPath That of another run of it.
 * @returns {Comparison}
 */
export function compareOutputs(path, firstPath, secondPath) {
  const [own, first, second] = [path, firstPath, secondPath].map(linesOf);
  const lines = first.length;
  /** @type {[number, number][]} Of each line that counts: its place in the first, and in this output. */
  let places = [...first.keys()].map((at) => [at, at]);
  if (first.length !== second.length) {
    const most = Math.min(first.length, second.length);
    let [head, tail] = [0, 0];
    while (head < most && first[head] === second[head]) head++;
    while (head + tail < most && first.at(-1 - tail) === second.at(-1 - tail)) tail++;
    // Lines that only repeat may do so any number of times.
    const ending = places.slice(lines - tail).map(([at]) => /** @type {[number, number]} */ ([at, at + own.length - lines]));
    places = [...places.slice(0, head), ...ending];
    const wrong = places.find(([at, ownAt]) => own[ownAt] !== first[at]);
    return { isSame: !wrong, compared: places.length, lines, line: wrong && wrong[0] + 1 };
  }
  const isKept = (/** @type {number} */ at) =>
    own[at] !== undefined && (first[at] === second[at] ? own[at] === first[at] : keepsSteadyNumbers(own[at], first[at], second[at]));
  const wrong = places.find(([at]) => !isKept(at))?.[0] ?? (own.length > lines ? lines : undefined);
  // Text can't show every difference between bytes.
  const isSame = wrong === undefined && (!areSameFiles(firstPath, secondPath) || areSameFiles(path, firstPath));
  return { isSame, compared: first.filter((line, at) => line === second[at]).length, lines, line: wrong === undefined ? undefined : wrong + 1 };
}
