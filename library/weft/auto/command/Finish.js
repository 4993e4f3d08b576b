// The end of `weft auto`, however its search ended: verifies the winners, writes the results and sums up.
import host from "weft:host";
import native from "weft:native";

import { copyFile, job, pathOf, progress, savedFindings } from "./Job.js";
import { areSameFiles } from "./Outputs.js";
import { resultText } from "./Result.js";
import { sumOf } from "./Scenarios.js";
import Standings from "./Standings.js";
import { wrapped } from "./StrategyText.js";
import { ratio, sizeText, tableLines } from "./Table.js";
import Verification from "./Verification.js";

/** @typedef {import("./Sites.js").Site} Site */

/** How often the next best candidates take the place of those that failed. */
const MOST_ATTEMPTS = 4;

const findings = savedFindings();
const standings = new Standings(findings);
const verification = new Verification(findings.plain);
const [strategy, executable] = [pathOf("result.lara"), pathOf("result")];

/** @param {Site[]} sites */
function verify(sites) {
  host.writeFile(strategy, resultText(standings, sites));
  return verification.of(strategy, sites, executable);
}

/** @param {Site} site @param {{fault: string, needsFusing?: boolean}} verdict */
function dropWinners(site, { fault, needsFusing }) {
  progress(`  ${site.title} (${site.place}): ${fault}`);
  for (const winner of site.scenarios.map((_, scenario) => standings.winnersOf(site, scenario)[0])) if (winner) winner.candidate.dropped = fault;
  if (!needsFusing) return;
  for (const { candidate, isClear } of site.scenarios.flatMap((_, scenario) => standings.of(site, scenario)))
    if (isClear) candidate.dropped = "it fuses no multiply-adds either";
  findings.notes.push(
    `The check needs the last bits that fused multiply-adds give in ${site.title}, and tuned code fuses none. ` +
      "Add -ffp-contract=off, and make the expected results with that flag too.",
  );
}

/** Leaves the strategy and the program of the winners that pass. */
function verifiedResult() {
  for (let attempt = 1; attempt <= MOST_ATTEMPTS; attempt++) {
    const sites = standings.winningSites();
    if (sites.length === 0) break;
    progress("building the winners, and verifying the whole program");
    const verdict = verify(sites);
    if (!verdict.fault) return { sites, verdict };
    const verdicts = sites.length === 1 ? [verdict] : sites.map((site) => verify([site]));
    const least = sites.reduce((a, b) => (standings.savedAt(a) <= standings.savedAt(b) ? a : b));
    if (verdicts.every(({ fault }) => !fault)) dropWinners(least, { fault: `${verdict.fault}, together with the other winners` });
    sites.forEach((site, at) => verdicts[at].fault && dropWinners(site, verdicts[at]));
  }
  for (let left; (left = standings.winningSites()).length > 0; ) dropWinners(left[0], { fault: "not verified, since those before it failed" });
  if (findings.rounds.length > 0) verification.rewriteFiles();
  host.writeFile(strategy, resultText(standings, []));
  copyFile(pathOf("plain"), executable);
  return { sites: [], verdict: undefined };
}

/** @param {Site[]} sites @param {import("./Verification.js").Verdict} verdict */
function summaryOf(sites, { checks, lastBitsDiffer }) {
  const bytes = sumOf(sites, (site) => sumOf([...site.scenarios.keys()], (at) => (standings.winnersOf(site, at).length > 0 ? standings.comparedBytes(site, at) : 0)));
  const memory = `the memory that each winner writes${bytes > 0 ? ` (${sizeText(bytes)}), bit for bit` : " (only its own results)"}`;
  const saved = sumOf(sites, (site) => (site.share * standings.savedAt(site)) / sumOf(site.scenarios, ({ calls, seconds }) => calls * seconds));
  const mayDiffer = sites.some(({ mayFuse }) => mayFuse);
  const fusing = "Tuned code fuses no multiply-adds, so that every version gives the same bits; -ffp-contract=off makes all builds agree.";
  return [
    `Checked against the original: ${[memory, ...checks].join("; ")}.${job.verify ? "" : " Files that the program writes were not compared: --verify COMMAND can."}`,
    ...(lastBitsDiffer ? [`The output differs in its last bits from a plain build's, and was compared with an unfused build's. ${fusing}`] : []),
    ...(mayDiffer && !lastBitsDiffer ? [`Results that aren't printed may differ in their last bits from a plain build's. ${fusing}`] : []),
    `Wrote ${job.output} and ${job.output}.lara. By these shares, the same work is ${ratio(1 / (1 - Math.min(saved, 0.999)))} as fast.`,
  ];
}

if (job.ending !== "done") progress(job.ending === "interrupted" ? "interrupted: keeping the best so far; Ctrl-C again ends at once" : "the search failed: keeping the best so far");
const { sites, verdict } = verifiedResult();
copyFile(executable, job.output);
// The user may have edited the one that is there.
const written = `${job.output}.lara`;
const replacesOne = native.isFile(written) && !areSameFiles(written, strategy);
if (replacesOne) copyFile(written, `${written}.old`);
copyFile(strategy, written);
const cutShort = job.ending === "done" ? [] : [`The search ${job.ending === "failed" ? "failed" : "was interrupted"} before its end.`];
const nothing = findings.rounds.length > 0 ? "Nothing was found that helps" : "Nothing was tried";
const summary = verdict ? summaryOf(sites, verdict) : [`${nothing}, so the code is left alone: ${job.output} is the plain build.`];
const sentences = [...findings.notes, ...cutShort, ...summary, ...(replacesOne ? [`The earlier strategy is now ${written}.old.`] : [])].flatMap((text) => wrapped(text));
native.print(`\n${[...tableLines(standings, sites), ...sentences].join("\n")}\n`, false);
