// One round of trials: many candidates are woven into one program, whose sites race them (runtime/trial).
import host from "weft:host";
import native from "weft:native";

import { build, sourcesOf } from "./Builds.js";
import { job, pathOf } from "./Job.js";
import { siteLines, strategyText, versionLines } from "./StrategyText.js";
import { run } from "./Workload.js";

/** @typedef {import("./Sites.js").Site} Site */
/** @typedef {import("./Sites.js").Candidate} Candidate */
/** @typedef {{site: Site, candidate: Candidate, scenarios: number[]}} Entry */

/**
 * @typedef {object} Round
 * @property {string} results The file that the runs add their lines to.
 * @property {{site: string, scenario: number, versions: string[]}[]} contests By the number of their orders.
 */

export const PLAIN = "plain";

/** @param {Entry[]} entries */
const sitesOf = (entries) => [...new Set(entries.map(({ site }) => site))];

/** @param {Entry[]} entries @param {Site} site */
const entriesAt = (entries, site) => entries.filter((entry) => entry.site === site);

/** @param {Entry[]} entries */
function trialStrategy(entries) {
  const sites = sitesOf(entries).map((site) => {
    const versions = entriesAt(entries, site).flatMap((entry) => [`// entry ${entries.indexOf(entry)}`, ...versionLines(entry.candidate)]);
    return siteLines(site, "TrialTuner", [], [...versions, "// entry none", ...(site.mayFuse ? [".addPlainCopy()"] : [])]);
  });
  const imports = ["weft.auto.command.TrialTuner", ...entries.flatMap(({ candidate }) => candidate.imports ?? [])];
  return strategyText([], imports, sites);
}

/** The entry whose lines the first error points to. @param {Entry[]} entries @param {string} text @param {string} messages */
function blamed(entries, text, messages) {
  const line = Number(/trial\.lara:(\d+):\d+: error/.exec(messages)?.[1] ?? 0);
  const above = text.split("\n").slice(0, line).join("\n");
  return entries[Number([...above.matchAll(/\/\/ entry (\w+)/g)].at(-1)?.[1])];
}

/** @param {Entry[]} entries */
function dropRefused(entries) {
  const path = pathOf("refused.jsonl");
  if (!native.isFile(path)) return;
  for (const line of host.readFile(path).split("\n").filter(Boolean)) {
    const { site, name, reason } = JSON.parse(line);
    const entry = entries.find((one) => one.site.name === site && one.candidate.name === name);
    if (entry) entry.candidate.dropped = `refused: ${reason}`;
  }
  native.remove(path);
}

/**
 * What to build after a failure. A site's candidates tend to fail alike, so the other sites go first.
 * @param {Entry[]} left
 * @param {Entry | undefined} culprit
 */
function partsOf(left, culprit) {
  const sites = sitesOf(left);
  const suspects = culprit ? [culprit.site] : sites.slice(sites.length >> 1);
  const [others, own] = [false, true].map((isSuspect) => left.filter(({ site }) => suspects.includes(site) === isSuspect));
  return culprit || sites.length > 1 ? [others, own] : [left.slice(0, left.length >> 1), left.slice(left.length >> 1)];
}

/**
 * Builds and races the entries. Those that keep the build from working are found and dropped.
 * @param {Entry[]} entries In the order of their sites, and then of their trials.
 * @param {(round: Round) => void} announce Called before each run.
 * @param {() => number} secondsLeft
 * @param {number} number Of the round.
 */
export function holdRound(entries, announce, secondsLeft, number) {
  const waiting = [entries];
  for (let batch, part = 0; (batch = waiting.shift()) && secondsLeft() > 0; part++) {
    const [strategy, output] = [pathOf("trial.lara"), pathOf("trial")];
    const text = trialStrategy(batch);
    host.writeFile(strategy, text);
    const built = build({ output, strategy, changed: sourcesOf(sitesOf(batch)), isQuiet: true, needsRuntime: true }, secondsLeft());
    dropRefused(batch);
    if (built.timedOut) return;
    if (built.succeeded) {
      race(batch, output, pathOf(`results-${number}-${part}.jsonl`), announce, secondsLeft());
      continue;
    }
    if (job.isVerbose) native.print(built.messages, true);
    const culprit = batch.length === 1 ? batch[0] : blamed(batch, text, built.messages);
    if (culprit) culprit.candidate.dropped = `did not compile: ${built.cause}`;
    waiting.unshift(...partsOf(batch.filter(({ candidate }) => !candidate.dropped), culprit).filter((some) => some.length > 0));
  }
}

/**
 * @param {Entry[]} entries
 * @param {string} executable
 * @param {string} results
 * @param {(round: Round) => void} announce
 * @param {number} seconds
 */
function race(entries, executable, results, announce, seconds) {
  const sites = sitesOf(entries);
  const contests = sites.flatMap((site) => {
    const own = entriesAt(entries, site);
    const versions = ["original", ...own.map(({ candidate }) => candidate.name), PLAIN];
    return site.scenarios.flatMap(({ key, calls, seconds: each }, scenario) => {
      const numbers = own.flatMap((entry, at) => (entry.scenarios.includes(scenario) && !entry.candidate.dropped ? at + 1 : []));
      const plain = site.mayFuse ? { versions: [...numbers, own.length + 1], plainVersion: own.length + 1 } : { versions: numbers };
      const goesOnWithWinner = !sites.some(({ name }) => site.rivals.includes(name));
      const order = { tuner: site.name, key, calls, seconds: each, goesOnWithWinner, argumentBytes: site.argumentBytes, ...plain };
      return numbers.length > 0 ? { contest: { site: site.name, scenario, versions }, order } : [];
    });
  });
  if (contests.length === 0 || seconds <= 0) return;
  const orders = pathOf("orders.json");
  host.writeFile(orders, JSON.stringify({ results, seconds, orders: contests.map(({ order }, id) => ({ id, ...order })) }));
  announce({ results, contests: contests.map(({ contest }) => contest) });
  // A call through the dynamic linker's stub would write memory that another version doesn't.
  run(executable, { timeoutSeconds: seconds, environment: { WEFT_TRIALS: orders, LD_BIND_NOW: "1" } });
}
