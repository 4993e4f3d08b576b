// Runs the finished program on the workload, and holds it against the original.
import host from "weft:host";
import native from "weft:native";

import { build, sourcesOf } from "./Builds.js";
import { job, pathOf, progress, shell } from "./Job.js";
import { areSameFiles, compareOutputs } from "./Outputs.js";
import { strategyText } from "./StrategyText.js";
import { failureOf, run, verifyByCommand } from "./Workload.js";

/** @typedef {import("./Sites.js").Site} Site */
/** @typedef {import("./Workload.js").Outcome} Outcome */

/**
 * @typedef {object} Verdict
 * @property {string} fault Empty if the program passed.
 * @property {string[]} checks Those that ran.
 * @property {boolean} [lastBitsDiffer] From those of a plain build, which fuses multiply-adds.
 * @property {boolean} [needsFusing] The fault is the original's too, once it fuses none.
 * @property {Outcome} [outcome]
 */

/** A whole run must lose this much, each time, to overrule the trials. */
const SLOWER_RATIO = 1.1;
const SLOWER_SECONDS = 0.03;

/** The original with no multiply-adds fused in the sites, as in every version of them. @param {Site[]} sites */
function unfusedStrategy(sites) {
  const selects = sites.map(({ isFunction, select: { chain, conditions } }) => [
    `select ${chain} end`,
    `apply forbidFusing(${isFunction ? "$function" : "$loop"}); end`,
    ...(conditions.length ? [`condition ${conditions.join(" && ")} end`] : []),
  ]);
  host.writeFile(pathOf("unfused.lara"), strategyText(['import {forbidFusing} from "weft/auto/command/TrialTuner.js";'], [], selects));
  return pathOf("unfused.lara");
}

export default class Verification {
  /** @param {Outcome} plain */
  constructor(plain) {
    this.plain = plain;
    this.timeoutSeconds = 10 * plain.seconds + 30;
  }

  /** Each run starts with an empty cache, as a user's first does. @param {string} executable @param {Record<string, string>} [environment] */
  #run(executable, environment = {}) {
    native.remove(pathOf("cache"));
    return run(executable, { timeoutSeconds: this.timeoutSeconds, environment });
  }

  /** A trial run is cut short, and may leave the workload's files half written. */
  rewriteFiles() {
    this.#run(pathOf("plain"));
  }

  /** What the workload itself, or the user's command, holds against a run. @param {string} executable @param {Outcome} outcome */
  #complaintOf(executable, outcome) {
    if (outcome.status !== 0) return `the program ${failureOf(outcome)}`;
    const passes = !job.verify || verifyByCommand(executable, outcome, this.timeoutSeconds + job.budget).passed;
    return passes ? "" : "the command of --verify failed";
  }

  /** Whether the original, too, draws a complaint once it fuses no multiply-adds. @param {Site[]} sites */
  #needsFusing(sites) {
    if (!sites.some(({ mayFuse }) => mayFuse)) return false;
    const output = pathOf("unfused");
    const built = build({ output, strategy: unfusedStrategy(sites), changed: sourcesOf(sites), isQuiet: true });
    return built.succeeded && this.#complaintOf(output, this.#run(output)) !== "";
  }

  /** @param {string} name @param {Site[]} unfused @param {boolean} hasFastClock */
  #runOriginal(name, unfused, hasFastClock) {
    const extraSource = hasFastClock ? `${job.library}/weft/auto/command/fast_clock.c` : undefined;
    const strategy = unfused.length > 0 ? unfusedStrategy(unfused) : undefined;
    const changed = unfused.length > 0 ? sourcesOf(unfused) : [];
    const built = build({ output: pathOf(name), strategy, changed, extraSource, isQuiet: true });
    const outcome = built.succeeded ? this.#run(pathOf(name)) : undefined;
    return outcome?.status === 0 ? outcome : undefined;
  }

  /** More runs of the original are made only if the output calls for them. @param {Outcome} outcome @param {Site[]} sites */
  #checkOutput({ output }, sites) {
    const isEmpty = shell('test ! -s "$1"', [output]).status === 0;
    const whole = { fault: "", check: isEmpty ? "standard output (it is empty)" : "standard output", lastBitsDiffer: false };
    if (areSameFiles(output, this.plain.output)) return whole;
    progress("its output is not that of the plain run: finding out what changes by itself");
    const unfused = sites.some(({ mayFuse }) => mayFuse) ? sites : [];
    const first = (unfused.length > 0 && this.#runOriginal("first", unfused, false)) || this.plain;
    if (areSameFiles(output, first.output)) return { ...whole, lastBitsDiffer: true };
    const second = this.#runOriginal("second", unfused, true) ?? this.#runOriginal("second", unfused, false) ?? first;
    const { isSame, compared, lines, line } = compareOutputs(output, first.output, second.output);
    return {
      fault: isSame ? "" : `standard output differed${line ? `, in line ${line}` : ""}`,
      check: `standard output, where two plain runs agree (${compared} of ${lines} lines in full)`,
      lastBitsDiffer: !compareOutputs(this.plain.output, first.output, second.output).isSame,
    };
  }

  /** A change outside the sites, such as to inlining, can lose what they gain. @param {string} executable @param {Outcome} outcome */
  #isSlower(executable, outcome) {
    const costOf = (/** @type {Outcome} */ { seconds, processorSeconds }) => Math.min(seconds, processorSeconds);
    let [own, plain] = [costOf(outcome), costOf(this.plain)];
    const hasLost = () => own > SLOWER_RATIO * plain + SLOWER_SECONDS;
    for (let turn = 0; turn < 3 && hasLost(); turn++) {
      own = turn === 0 ? costOf(this.#run(executable)) : Math.min(own, costOf(this.#run(executable)));
      if (!hasLost()) break;
      plain = costOf(this.#run(pathOf("plain-again")));
    }
    return hasLost();
  }

  /**
   * @param {string} strategy
   * @param {Site[]} sites Those that it tunes.
   * @param {string} executable Where to build it.
   * @returns {Verdict}
   */
  of(strategy, sites, executable) {
    const built = build({ output: executable, strategy });
    if (!built.succeeded) return { fault: `did not compile: ${built.cause}`, checks: [] };
    // The program waits for generated code, so that this is checked too.
    const outcome = this.#run(executable, { WEFT_WAIT: "1" });
    const complaint = this.#complaintOf(executable, outcome);
    if (complaint) return { fault: complaint, checks: [], needsFusing: this.#needsFusing(sites) };
    const { fault, check, lastBitsDiffer } = this.#checkOutput(outcome, sites);
    if (fault) return { fault, checks: [] };
    shell('ln -f "$1" "$2"', [pathOf("plain"), pathOf("plain-again")]);
    if (this.#isSlower(executable, outcome)) return { fault: "the whole program was slower with it", checks: [] };
    return { fault: "", checks: ["the exit status", check, ...(job.verify ? ["the command of --verify"] : [])], lastBitsDiffer, outcome };
  }
}
