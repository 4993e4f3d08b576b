// What the rounds so far say of each candidate, and which of them have won.
import host from "weft:host";
import native from "weft:native";

import { sumOf } from "./Scenarios.js";
import { PLAIN } from "./Trials.js";

/** @typedef {import("./Sites.js").Site} Site */
/** @typedef {import("./Sites.js").Candidate} Candidate */
/** @typedef {{order: number, version: number, outcome: string, value: number, reason?: string}} Line */
/** @typedef {Map<string, Line[]>} Contest Its lines, by the version's name. */

/**
 * @typedef {object} Standing
 * @property {Candidate} candidate
 * @property {number} seconds For a call; infinite if it was never timed.
 * @property {number} speedup Over the faster of the original and the plain build's copy of it.
 * @property {boolean} isClear It gained more than noise explains, each time that it ran.
 * @property {number} contests That timed it.
 * @property {string} fault Why it has no time.
 */

/** A gain that one pair of runs can show, and the least that many can. */
const OBVIOUS_SPEEDUP = 1.5;
const LEAST_SPEEDUP = 1.06;
/** Below this, a winner must show its gain in two runs of the program. */
export const SURE_SPEEDUP = 1.3;
/** A tuner costs a few nanoseconds and keeps the site from being inlined. */
const LEAST_SAVED_SECONDS = 40e-9;
/** Starting one takes a few tenths of a millisecond in each run. */
const SECONDS_FOR_A_TUNER = 2e-3;
/** Generated code must pay for being generated. */
const GENERATED_HANDICAP = 1.05;

/** @type {Record<string, (line: Line) => string>} */
const FAULTS = {
  differed: () => "its results differed from the original's",
  crashed: ({ value }) => `it crashed, with signal ${value}`,
  exited: () => "it ended the program",
  ungenerated: ({ reason }) => `no code was generated: ${reason}`,
  guarded: () => "its guard failed, so the original ran",
  stopped: () => "stopped: slower than the best, or hanging",
};
const WRONG = ["differed", "crashed", "exited"];

/** @param {number[]} values */
const medianOf = (values) => [...values].sort((a, b) => a - b)[(values.length - 1) >> 1];
/** @param {Contest} contest @param {string} name */
const samplesOf = (contest, name) => (contest.get(name) ?? []).flatMap(({ outcome, value }) => (outcome === "timed" ? value : []));

/** @param {Contest} contest @param {number[]} own */
function compare(contest, own) {
  const baselines = ["original", PLAIN].map((name) => samplesOf(contest, name)).filter((samples) => samples.length > 0);
  const [least, base] = [Math.min(...own), Math.min(...baselines.flat())];
  const isClearOf = (/** @type {number[]} */ other) => {
    const ratio = Math.min(...other) / least;
    const count = Math.min(own.length, other.length);
    return ratio >= OBVIOUS_SPEEDUP || (count >= 2 && Math.min(ratio, medianOf(other) / medianOf(own)) >= (count > 2 ? LEAST_SPEEDUP : 1.2));
  };
  return { least, base, isClear: baselines.every(isClearOf) && base - least >= LEAST_SAVED_SECONDS };
}

export default class Standings {
  /** @type {Map<string, Contest[]>} */
  #contests = new Map();

  /** @param {import("./Job.js").Findings} findings */
  constructor({ sites, rounds }) {
    this.sites = sites;
    for (const { results, contests } of rounds) {
      const text = native.isFile(results) ? host.readFile(results) : "";
      /** @type {Line[]} */
      const lines = text.split("\n").slice(0, -1).map((line) => JSON.parse(line));
      contests.forEach(({ site, scenario, versions }, order) => {
        const own = lines.filter((line) => line.order === order);
        const contest = new Map(versions.map((name, version) => [name, own.filter((line) => line.version === version)]));
        this.#contests.set(`${scenario} ${site}`, [...(this.#contests.get(`${scenario} ${site}`) ?? []), contest]);
      });
    }
  }

  /** @param {Site} site @param {number} scenario */
  #contestsOf(site, scenario) {
    return this.#contests.get(`${scenario} ${site.name}`) ?? [];
  }

  /** @param {Site} site @param {number} scenario @param {string} name */
  #linesOf(site, scenario, name) {
    return this.#contestsOf(site, scenario).flatMap((contest) => contest.get(name) ?? []);
  }

  /** The bytes that the original changed. @param {Site} site @param {number} scenario */
  comparedBytes(site, scenario) {
    const line = this.#linesOf(site, scenario, "original").find(({ outcome }) => outcome === "comparedMegabytes");
    return 1e6 * (line?.value ?? 0);
  }

  /** Why no contest came about, if none did. @param {Site} site @param {number} scenario */
  obstacle(site, scenario) {
    const lines = this.#linesOf(site, scenario, "original");
    if (this.#contestsOf(site, scenario).length === 0 || lines.some(({ outcome }) => outcome === "timed")) return "";
    return lines.length > 0 ? "the original doesn't run in a fork, which has no other threads and no files" : "no trial run came to it";
  }

  /** What is wrong in one scenario is dropped in all. @param {Site} site @param {Candidate} candidate */
  #wrongness(site, { name, dropped }) {
    const line = site.scenarios.flatMap((_, scenario) => this.#linesOf(site, scenario, name)).find(({ outcome }) => WRONG.includes(outcome));
    return dropped ?? (line ? FAULTS[line.outcome](line) : "");
  }

  /** Fastest first. @param {Site} site @param {number} scenario @returns {Standing[]} */
  of(site, scenario) {
    const contests = this.#contestsOf(site, scenario);
    const { seconds: profiled } = site.scenarios[scenario];
    /** The machine's pace changes, so a later contest is scaled by the candidate that it shares with the earlier ones. @type {Map<string, number>} */
    const times = new Map();
    for (const contest of contests) {
      const timed = [...contest.keys()].map((name) => ({ name, samples: samplesOf(contest, name) })).filter(({ samples }) => samples.length > 0);
      const shared = timed.filter(({ name }) => times.has(name)).sort((a, b) => Number(times.get(a.name)) - Number(times.get(b.name)))[0];
      const pace = shared ? Math.min(...shared.samples) / Number(times.get(shared.name)) : 1;
      for (const { name, samples } of timed) times.set(name, Math.min(Math.min(...samples) / pace, times.get(name) ?? Infinity));
    }
    const standings = site.candidates.flatMap((candidate) => {
      const lines = this.#linesOf(site, scenario, candidate.name);
      const wrong = this.#wrongness(site, candidate);
      if (lines.length === 0 && !(wrong && candidate.scenarios.includes(scenario))) return [];
      const seconds = wrong ? Infinity : (times.get(candidate.name) ?? Infinity);
      if (seconds === Infinity) return { candidate, seconds, speedup: 0, isClear: false, contests: 0, fault: wrong || FAULTS[lines[0].outcome](lines[0]) };
      const pairs = contests.flatMap((contest) => (samplesOf(contest, candidate.name).length > 0 ? compare(contest, samplesOf(contest, candidate.name)) : []));
      const speedup = Math.min(times.get("original") ?? Infinity, times.get(PLAIN) ?? Infinity) / seconds;
      // Where the plain build inlines a short site, only the profile knows how fast that is.
      const beatsInlined = profiled > 2e-6 || seconds < profiled;
      const isSure = speedup >= SURE_SPEEDUP ? pairs.some(({ isClear }) => isClear) : pairs.length > 1 && pairs.every(({ isClear }) => isClear);
      return { candidate, seconds, speedup, isClear: isSure && beatsInlined, contests: pairs.length, fault: "" };
    });
    return standings.sort((a, b) => b.speedup - a.speedup);
  }

  /** The winner and, if its code is generated at run time, the best that can run until then. @param {Site} site @param {number} scenario */
  winnersOf(site, scenario) {
    const clear = this.of(site, scenario).filter(({ isClear }) => isClear);
    const ahead = clear.find(({ candidate }) => !candidate.specialize?.length);
    const generated = clear.find(({ candidate, seconds }) => candidate.specialize?.length && seconds * GENERATED_HANDICAP < (ahead?.seconds ?? Infinity));
    return [generated ?? [], ahead ?? []].flat();
  }

  /** The seconds of a run that its winners save. @param {Site} site */
  savedAt(site) {
    return sumOf([...site.scenarios.entries()], ([scenario, { calls, seconds }]) => calls * seconds * (1 - 1 / (this.winnersOf(site, scenario)[0]?.speedup ?? 1)));
  }

  /** Whether its winners are better off as plain code. @param {Site} site */
  isSlight(site) {
    const isGenerated = site.scenarios.some((_, scenario) => this.winnersOf(site, scenario)[0]?.candidate.specialize?.length);
    return !isGenerated && this.savedAt(site) < SECONDS_FOR_A_TUNER;
  }

  /** The sites that get a tuner. One that holds others gets it only if it saves more than they do. */
  winningSites() {
    let chosen = this.sites.filter((site) => this.savedAt(site) > 0);
    for (const site of [...chosen]) {
      const rivals = chosen.filter(({ name }) => site.rivals.includes(name));
      if (!chosen.includes(site) || rivals.length === 0) continue;
      const losers = this.savedAt(site) > sumOf(rivals, (rival) => this.savedAt(rival)) ? rivals : [site];
      chosen = chosen.filter((one) => !losers.includes(one));
    }
    return chosen;
  }
}
