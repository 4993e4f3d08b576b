// What `weft auto` tells the user at the end.
import { wrapped } from "./StrategyText.js";

/** @typedef {import("./Sites.js").Site} Site */
/** @typedef {import("./Standings.js").default} Standings */

/** @param {number} count @param {string} noun */
export const counted = (count, noun) => `${count} ${noun}${count === 1 ? "" : "s"}`;
/** @param {number} share */
export const percent = (share) => `${(100 * share).toFixed(share < 0.0995 ? 1 : 0)}%`;
/** @param {number} speedup */
export const ratio = (speedup) => `${speedup.toFixed(speedup < 9.995 ? 2 : speedup < 99.95 ? 1 : 0)}x`;

/** @param {number} value @param {string[]} units Each a thousand times the one before. */
function scaled(value, units) {
  const step = Math.min(Math.max(Math.floor(Math.log10(value * 1.001) / 3), 0), units.length - 1);
  return `${Number((value / 1000 ** step).toPrecision(3))} ${units[step]}`;
}

/** @param {number} seconds */
export const timeText = (seconds) => scaled(1e9 * seconds, ["ns", "µs", "ms", "s"]);
/** @param {number} bytes */
export const sizeText = (bytes) => scaled(bytes, ["bytes", "kB", "MB", "GB"]);

/** Such as "taps = 8". @param {Site} site @param {number} scenario @param {boolean} [isBrief] Only what tells it from the others. */
export function inputText({ keys, scenarios }, scenario, isBrief = false) {
  const parts = keys.flatMap((text, at) => {
    const value = scenarios[scenario].key[at];
    if (isBrief && scenarios.every(({ key }) => key[at] === value)) return [];
    const varying = /__builtin_clzll\((.*) \| 1\)/.exec(text);
    return varying ? `${varying[1]} in ${value > 1 ? 8 ** (value - 1) : 0}..${8 ** value - 1}` : `${text} = ${value}`;
  });
  return parts.join(", ");
}

/** @param {string[][]} rows @param {number[]} rightColumns */
function aligned(rows, rightColumns) {
  const widths = rows[0].map((_, column) => Math.max(...rows.map((row) => row[column].length)));
  const pad = (/** @type {string} */ cell, /** @type {number} */ at) => (rightColumns.includes(at) ? cell.padStart(widths[at]) : cell.padEnd(widths[at]));
  return rows.map((row) => row.map(pad).join("  ").trimEnd());
}

/** @param {string} label @param {string} text */
function itemLines(label, text) {
  return wrapped(text, 96).map((line, at) => `  ${(at === 0 ? label : "").padEnd(9)}${line}`);
}

/** @param {Site} site @param {number} scenario @param {Standings} standings @param {boolean} isTuned */
function verdictLines(site, scenario, standings, isTuned) {
  const [winner, standIn] = standings.winnersOf(site, scenario);
  const obstacle = standings.obstacle(site, scenario);
  const lines = standings.of(site, scenario).flatMap(({ candidate, speedup, fault, isClear }) => {
    const { name, reason } = candidate;
    if (isTuned && candidate === winner?.candidate) return itemLines("won", `${name}, ${ratio(speedup)}: ${reason}`);
    if (isTuned && candidate === standIn?.candidate) return itemLines("kept", `${name}, ${ratio(speedup)}: runs until the winner's code is generated`);
    if (fault.startsWith("refused: ")) return itemLines("refused", `${name}: ${fault.slice(9)}`);
    if (fault) return itemLines(/^stopped|guard/.test(fault) ? "lost" : "dropped", `${name}: ${fault}`);
    const why = speedup < 0.97 ? "slower than the original" : !isClear ? "no gain beyond the noise" : isTuned ? "slower than the winner" : "more is saved by tuning around it or inside it";
    return itemLines("lost", `${name}, ${ratio(speedup)}: ${why}`);
  });
  return obstacle ? [...itemLines("untried", obstacle), ...lines] : lines;
}

/** @param {Site} site @param {Standings} standings @param {boolean} isTuned */
function detailLines(site, standings, isTuned) {
  const blocks = site.scenarios.flatMap((_, scenario) => {
    const lines = verdictLines(site, scenario, standings, isTuned);
    const input = inputText(site, scenario, true);
    return lines.length > 0 && input ? [`  with ${input}:`, ...lines] : lines;
  });
  const judged = new Set(site.scenarios.flatMap((_, scenario) => standings.of(site, scenario).map(({ candidate }) => candidate)));
  const untried = site.candidates.filter((candidate) => !judged.has(candidate)).map(({ name }) => name);
  const lines = [
    ...blocks,
    ...(site.isUnanalyzed ? itemLines("untried", "the budget ended before it was analyzed; a larger --budget may find more") : []),
    ...(untried.length > 0 ? itemLines("untried", untried.join(", ")) : []),
    ...site.refusals.flatMap(({ name, reason }) => itemLines("refused", `${name}: ${reason}`)),
  ];
  return [`${site.title} (${site.place})`, ...(lines.length > 0 ? lines : ["  no recipe applies to it"]), ""];
}

/**
 * What was tried at each hot spot, and then the table of them all.
 * @param {Standings} standings
 * @param {Site[]} tuned
 */
export function tableLines(standings, tuned) {
  const isWorthALine = (/** @type {Site} */ { candidates, acrossNests, share }) => candidates.length > 0 || (!acrossNests && share >= 0.02);
  const sites = standings.sites.filter(isWorthALine).sort((a, b) => b.share - a.share);
  if (sites.length === 0) return [];
  const rows = sites.flatMap((site) => {
    const cells = site.scenarios.map(({ calls, seconds }, scenario) => {
      const [winner] = tuned.includes(site) ? standings.winnersOf(site, scenario) : [];
      const isCovered = tuned.some((other) => other.rivals.includes(site.name));
      const otherwise = isCovered ? "(tuned from outside)" : tuned.some(({ name }) => site.rivals.includes(name)) ? "(tuned inside)" : "as written";
      return [`${Math.round(calls)} x ${timeText(seconds)}`, winner?.candidate.name ?? otherwise, winner ? ratio(winner.speedup) : "", inputText(site, scenario, true)];
    });
    return (cells.length > 0 ? cells : [["", "as written", "", ""]]).map((row, at) => [...(at === 0 ? [`${site.title} (${site.place})`, percent(site.share)] : ["", ""]), ...row]);
  });
  const table = aligned([["Hot spot", "Share", "Calls", "Winner", "Speedup", rows.some((row) => row[5]) ? "Input" : ""], ...rows], [1, 2, 4]);
  return [...sites.flatMap((site) => detailLines(site, standings, tuned.includes(site))), ...table, ""];
}
