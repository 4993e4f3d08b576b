// The search of `weft auto`: a plain run, a profile, and rounds of trials. Finish.js makes the result of it.
import native from "weft:native";

import { byOtherCompiler } from "../OtherCompiler.js";
import { build } from "./Builds.js";
import { job, pathOf, progress, save, secondsLeft, secondsSpent } from "./Job.js";
import { profile } from "./Sites.js";
import Standings, { SURE_SPEEDUP } from "./Standings.js";
import { versionLines } from "./StrategyText.js";
import { counted, percent, ratio, timeText } from "./Table.js";
import { holdRound, PLAIN } from "./Trials.js";
import { failureOf, printedBy, run, verifyByCommand } from "./Workload.js";

/** @typedef {import("./Sites.js").Site} Site */
/** @typedef {import("./Job.js").Findings} Findings */
/** @typedef {import("./Trials.js").Entry} Entry */

/** All the loops of a shorter run are lost in the noise. */
const SHORTEST_LOOP_SECONDS = 100e-6;
/** However small the budget, a workload isn't taken to hang before this. */
const LEAST_PATIENCE = 5;
const LEAST_SHARE_FOR_COMPILERS = 0.05;
const MOST_REFINEMENTS = 3;
/** Another refinement is tried while the last one gained this much. */
const REFINING_GAIN = 1.03;

/** @typedef {{candidates: Omit<import("./Sites.js").Candidate, "scenarios">[], refusals?: Site["refusals"]}} Proposal */
/** @type {{propose: ($site: Joinpoint, facts: object) => Proposal, refine?: ($site: Joinpoint, facts: object, results: object[]) => Proposal}} */
const { propose, refine = () => ({ candidates: [], refusals: [] }) } = native.loadLibrary(job.candidates);
if (typeof propose !== "function") throw new StrategyError(`'${job.candidates}' exports no function 'propose'`);

/** A round takes at most so many of a site's candidates, and about this part of the time that is left. */
const MOST_OF_A_SITE = 8;
const ROUND_SHARE = 0.4;
const FEWEST_OF_A_ROUND = 3;

function runPlain() {
  const executable = pathOf("plain");
  progress("building and running the program as it is");
  const built = build({ output: executable, keepsObjects: true });
  native.print(built.messages, true);
  if (!built.succeeded) throw new StrategyError("the program doesn't build as it is");
  const timeoutSeconds = Math.max(secondsLeft(), LEAST_PATIENCE);
  const outcome = run(executable, { timeoutSeconds });
  if (outcome.status !== 0)
    throw new StrategyError(`the workload ${failureOf(outcome)}, with nothing woven${printedBy(outcome)}`, {
      help: outcome.timedOut ? "give it less to do, or a larger --budget" : "its arguments follow '--', and it must exit with status 0",
    });
  const verdict = job.verify && verifyByCommand(executable, outcome, timeoutSeconds);
  if (verdict && !verdict.passed)
    throw new StrategyError(`the command of --verify fails with nothing woven${verdict.output.replace(/^(?=.)/s, "\n")}`, {
      help: "it runs after the workload, with that run's standard output as its input, and must exit with status 0",
    });
  return outcome;
}

/** @param {Site} site @param {number} scenario */
function factsOf({ scenarios, share, acrossNests }, scenario) {
  const { trips, calls, seconds, scalars, arrays } = scenarios[scenario];
  // With an empty cache, generated code comes too late for a site that is called only a few times.
  const canSpecialize = !job.freezes && calls >= 4 && calls * seconds >= 0.02;
  return { trips: trips.map((count) => count ?? NaN), calls, seconds, share, scalars, arrays, canSpecialize, threads: job.threads, acrossNests };
}

/**
 * Adds what the heuristics propose for one scenario. Candidates that do the same are one.
 * @param {Site} site
 * @param {number} scenario
 * @param {() => Proposal} ask
 */
function gather(site, scenario, ask) {
  /** @type {Proposal} */
  let answer;
  try {
    answer = ask();
  } catch (error) {
    answer = { candidates: [], refusals: [{ name: "analysis", reason: error instanceof Error ? error.message : String(error) }] };
  }
  for (const proposed of answer.candidates) {
    if (proposed.specialize?.length && !factsOf(site, scenario).canSpecialize) continue;
    const known = site.candidates.find(({ code, specialize }) => code === proposed.code && `${specialize}` === `${proposed.specialize}`);
    if (known && !known.scenarios.includes(scenario)) Object.assign(known, { isTried: false, scenarios: [...known.scenarios, scenario] });
    if (known) continue;
    const taken = ["original", PLAIN, ...site.candidates.map(({ name }) => name)];
    let name = proposed.name;
    for (let number = 2; taken.includes(name); number++) name = `${proposed.name}-${number}`;
    site.candidates.push({ ...proposed, name, scenarios: [scenario] });
  }
  for (const refusal of answer.refusals ?? []) if (!site.refusals.some(({ name }) => name === refusal.name)) site.refusals.push(refusal);
}

/**
 * Each of these costs two more compiles of the source, so only a site that weighs much gets them.
 * @param {Site} site
 * @param {number} scenario
 * @param {Joinpoint} $site
 * @param {import("./Sites.js").Candidate} [leader]
 */
function gatherForOtherCompiler(site, scenario, $site, leader) {
  if (site.share < LEAST_SHARE_FOR_COMPILERS || job.candidates.startsWith("/")) return;
  gather(site, scenario, () => ({ candidates: byOtherCompiler($site, leader) }));
}

/**
 * The untried candidates that promise most: the first few of the sites that take the most time.
 * @param {Site[]} sites
 * @param {Standings} standings
 * @param {number} count
 */
function nextCandidates(sites, standings, count) {
  const offers = sites.flatMap((site) =>
    [...site.scenarios.keys()].flatMap((scenario) => {
      if (standings.obstacle(site, scenario)) return [];
      const untried = site.candidates.filter(({ isTried, dropped, scenarios }) => !isTried && !dropped && scenarios.includes(scenario));
      const share = site.share / Math.max(1, standings.of(site, scenario)[0]?.speedup ?? 1);
      return untried.slice(0, MOST_OF_A_SITE).map((candidate, rank) => ({ candidate, promise: share / (1 + rank) ** 2 }));
    }),
  );
  const ranked = new Set(offers.sort((a, b) => b.promise - a.promise).map(({ candidate }) => candidate));
  return [...ranked].slice(0, count);
}

/**
 * The chosen candidates of a site, after its leaders, whom they must beat in the same run. A narrow lead is
 * put to the test again even when there is nobody new.
 * @param {Site} site
 * @param {Standings} standings
 * @param {import("./Sites.js").Candidate[]} chosen
 * @returns {Entry[]}
 */
function entriesFor(site, standings, chosen) {
  const open = [...site.scenarios.keys()].filter((scenario) => !standings.obstacle(site, scenario));
  /** @type {Map<import("./Sites.js").Candidate, number[]>} */
  const entries = new Map();
  const fresh = site.candidates.filter((candidate) => chosen.includes(candidate));
  for (const scenario of open) {
    const tried = standings.of(site, scenario);
    const newcomers = fresh.filter((one) => one.scenarios.includes(scenario) && !tried.some(({ candidate }) => candidate === one));
    const leaders = tried.slice(0, 1).filter(({ speedup }) => speedup > 1.04);
    const isDoubtful = leaders.some(({ speedup, contests }) => speedup < SURE_SPEEDUP && contests < 2);
    if (newcomers.length === 0 && !isDoubtful) continue;
    for (const candidate of [...leaders.map((one) => one.candidate), ...newcomers]) entries.set(candidate, [...(entries.get(candidate) ?? []), scenario]);
  }
  // A version that needs no generated code is timed first, so that none which does can have it stopped.
  const rank = (/** @type {Entry} */ { candidate }) => (candidate.isTried ? 0 : candidate.specialize?.length ? 2 : 1);
  return [...entries].map(([candidate, scenarios]) => ({ site, candidate, scenarios })).sort((a, b) => rank(a) - rank(b));
}

/** @param {Entry} entry @param {Standings} standings */
function showTrial({ site, candidate, scenarios }, standings) {
  const results = scenarios.flatMap((scenario) => standings.of(site, scenario).filter((one) => one.candidate === candidate));
  const texts = results.map(({ seconds, speedup, fault }) => fault || `${timeText(seconds)}, ${ratio(speedup)}`);
  progress([`  ${site.name}: ${texts.join("; ") || "not run"}`, ...versionLines(candidate)].join(`\n${" ".repeat(12)}`));
}

/** @param {Findings} findings @param {Joinpoint[]} points @param {number} reserve The seconds that the end will take. */
function holdRounds(findings, points, reserve) {
  const { sites } = findings;
  const secondsToSpare = () => secondsLeft() - reserve;
  /** Each scenario's leader when it was last refined. @type {Map<object, object>} */
  const refinedAt = new Map();
  /** @type {Map<object, number>} */
  const refinements = new Map();
  // Until a round has shown what a candidate costs, a guess from the two builds and runs so far.
  let secondsEach = secondsSpent() / 6;
  for (let number = 1; ; number++) {
    const before = new Standings(findings);
    const began = secondsSpent();
    const chosen = nextCandidates(sites, before, Math.max(FEWEST_OF_A_ROUND, Math.floor((ROUND_SHARE * secondsToSpare()) / secondsEach)));
    const entries = sites.flatMap((site) => entriesFor(site, before, chosen));
    if (entries.length === 0) return;
    if (secondsToSpare() <= 0) return void findings.notes.push("The budget ended before the search did; a larger --budget may find more.");
    progress(`round ${number}: building and trying ${counted(entries.length, "candidate")}`);
    holdRound(entries, (round) => (findings.rounds.push(round), save(findings)), secondsToSpare, number);
    secondsEach = (secondsSpent() - began) / entries.length;
    // So that none is chosen again and again.
    for (const candidate of chosen) candidate.isTried = true;
    const after = new Standings(findings);
    if (job.isVerbose) for (const entry of entries) showTrial(entry, after);
    for (const [at, site] of sites.entries()) {
      if (!entries.some((entry) => entry.site === site)) continue;
      const leaders = site.scenarios.flatMap((_, scenario) => after.of(site, scenario).slice(0, 1)).filter(({ speedup }) => speedup > 0);
      if (leaders.length > 0) progress(`  ${site.title} (${site.place}): ${leaders.map(({ candidate, speedup }) => `${candidate.name} ${ratio(speedup)}`).join(", ")}`);
      site.scenarios.forEach((each, scenario) => {
        const standings = after.of(site, scenario);
        const best = standings[0]?.speedup ?? 0;
        const former = standings.find(({ candidate }) => candidate === refinedAt.get(each))?.speedup ?? 0;
        const count = refinements.get(each) ?? 0;
        if (count === MOST_REFINEMENTS || best <= REFINING_GAIN * former || secondsToSpare() <= 0) return;
        refinements.set(each, count + 1);
        refinedAt.set(each, standings[0].candidate);
        const results = standings.map(({ candidate, seconds, speedup }) => ({ candidate, seconds, speedup: speedup || undefined }));
        if (best > REFINING_GAIN) gatherForOtherCompiler(site, scenario, points[at], standings[0].candidate);
        gather(site, scenario, () => refine(points[at], factsOf(site, scenario), results));
      });
    }
    save(findings);
    if (chosen.length === 0) return;
  }
}

function search() {
  const input = job.input >= 0 ? ", with the same standard input" : "";
  native.print(`weft auto runs the workload many times${input}, for up to ${job.budget} s. Ctrl-C keeps the best so far.\n`, true);
  /** @type {Findings} */
  const findings = { plain: runPlain(), sites: [], rounds: [], notes: [] };
  const reserve = Math.min(2 * secondsSpent(), job.budget / 4);
  save(findings);
  const found = profile();
  if (typeof found === "string") findings.notes.push(`The workload could not be profiled: ${found}.`);
  else if (found.loopSeconds < SHORTEST_LOOP_SECONDS && findings.plain.seconds < 0.5)
    findings.notes.push(`The workload is too short to measure: its loops ran for ${timeText(found.loopSeconds)} in all. Give it more to do.`);
  else if (found.sites.length === 0) findings.notes.push("No loop of these sources takes a noticeable share of the time.");
  else findings.sites = found.sites;
  save(findings);
  if (typeof found === "string") return;
  for (const [at, site] of findings.sites.entries()) {
    site.isUnanalyzed = secondsLeft() <= 0;
    for (const scenario of site.isUnanalyzed ? [] : site.scenarios.keys()) {
      gather(site, scenario, () => propose(found.points[at], factsOf(site, scenario)));
      gatherForOtherCompiler(site, scenario, found.points[at]);
    }
    progress(`  ${site.title} (${site.place}): ${percent(site.share)} of the time, ${counted(site.candidates.length, "candidate")}`);
    if (job.isVerbose) for (const scenario of site.scenarios.keys()) progress(`    ${JSON.stringify(factsOf(site, scenario))}`);
  }
  save(findings);
  holdRounds(findings, found.points, reserve);
  save(findings);
}

search();
