// The strategy that the user gets.
import { job } from "./Job.js";
import { commentLines, listed, siteLines, strategyText, versionLines } from "./StrategyText.js";
import { inputText, percent, ratio } from "./Table.js";
import { operand } from "../../tuner/Code.js";

/** @typedef {import("./Sites.js").Site} Site */
/** @typedef {import("./Standings.js").default} Standings */

/** As a shell would need them typed. @param {string[]} words */
export const commandText = (words) => words.map((word) => (/^[\w+,./:=@%-]+$/.test(word) ? word : `'${word.replaceAll("'", "'\\''")}'`)).join(" ");

/** @param {Site} site @param {Standings} standings */
function measuredLines(site, standings) {
  const lines = site.scenarios.flatMap(({ key }, scenario) => {
    const winners = standings.winnersOf(site, scenario);
    const [timed] = standings.of(site, scenario);
    if (!timed?.speedup) return [];
    const times = [["original", timed.seconds * timed.speedup], ...winners.map(({ candidate, seconds }) => [candidate.name, seconds])];
    const fields = times.map(([name, seconds]) => `${/^[A-Za-z_]\w*$/.test(`${name}`) ? name : listed([name])}: ${Number(Number(seconds).toPrecision(3))}`);
    return `.measured([${listed(key)}], {${fields.join(", ")}})`;
  });
  return [...commentLines("Seconds for a call. Another input starts with the winner of the nearest, and is then tuned."), ...lines];
}

/**
 * @param {Site} site
 * @param {Standings} standings
 */
function frozenLines(site, standings) {
  const names = site.scenarios.map((_, scenario) => standings.winnersOf(site, scenario)[0]?.candidate.name ?? "original");
  const exact = site.scenarios.map(({ key }, scenario) => `.rule([${listed(key)}], ${listed([names[scenario]])})`);
  const main = names.findIndex((name) => name !== "original");
  const bounds = site.keys.flatMap((text, at) => {
    const value = site.scenarios[main].key[at];
    const [least, most] = text.includes("__builtin_clzll") ? [value, value] : [Math.ceil(value / 2), 2 * value];
    return value > 1 ? [`${operand(text)} >= ${least}`, ...(job.freezes ? [] : [`${operand(text)} <= ${most}`])] : [];
  });
  const general = `.rule(${listed([bounds.join(" && ") || "1", names[main]])})`;
  const comment = commentLines(
    job.freezes
      ? "Plain code with no tuner: an input of less than half the measured size runs as written."
      : "It saves too little to pay for starting a tuner, so this is plain code for inputs near the measured size.",
  );
  return [...comment, ...(exact.length > 1 ? exact : []), general, ".freeze()"];
}

/**
 * @param {Standings} standings
 * @param {Site[]} tuned
 */
export function resultText(standings, tuned) {
  const winnersAt = (/** @type {Site} */ site) => [...new Set(site.scenarios.flatMap((_, scenario) => standings.winnersOf(site, scenario).map(({ candidate }) => candidate)))];
  const sites = tuned.map((site) => {
    const gains = site.scenarios.flatMap((_, scenario) => {
      const [winner] = standings.winnersOf(site, scenario);
      return winner ? [ratio(winner.speedup), inputText(site, scenario)].filter(Boolean).join(" with ") : [];
    });
    const comment = commentLines(`${site.title} (${site.place}) took ${percent(site.share)} of the time. Its speedup is ${gains.join(", and ")}.`);
    return siteLines(site, "Autotuner", comment, [...winnersAt(site).flatMap(versionLines), ...(job.freezes || standings.isSlight(site) ? frozenLines : measuredLines)(site, standings)]);
  });
  const command = commandText(["weft", "build", `${job.output}.lara`, ...job.words, "-o", job.output]).replace(/[^ -\u2027]/g, " ");
  const heading = [
    `${job.heading}. To build the same program:`,
    `//   ${command}`,
    ...(tuned.length > 0 ? [] : ["// Nothing was found that helps, so it changes nothing."]),
  ];
  const imports = tuned.flatMap((site) => ["weft.Autotuner", ...winnersAt(site).flatMap((candidate) => candidate.imports ?? [])]);
  return strategyText(heading, imports, sites);
}
