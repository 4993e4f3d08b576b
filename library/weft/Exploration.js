import host from "weft:host";
import native from "weft:native";

import { tentatively } from "../core/Finishing.js";
import Executable, { WORKLOAD_OPTIONS } from "./Executable.js";
import Knob, { whileTransforming } from "./Knob.js";
import Reference from "./flags/Reference.js";
import { flagWords } from "./flags/Words.js";
import { requireNumber, requireOptions, requireText, show, suggest, wrongArgument } from "./tuner/Mistakes.js";

/** @import {Run, Workload} from "./Executable.js" */
/** @import {KnobValue} from "./Knob.js" */
/** @typedef {Record<string, KnobValue>} Setting A value for each knob, by its name. */

/**
 * @typedef {object} Axis
 * @property {KnobValue[]} values
 * @property {number} start
 * @property {Knob} [knob]
 * @property {boolean} [isCompiler] Without this or a knob, the values are flags.
 */

/**
 * @typedef {object} Variant
 * @property {string} name
 * @property {Setting} knobs
 * @property {string[]} flags
 * @property {string} compiler
 * @property {number} cost Infinite if it was dropped.
 * @property {string} [dropped] Why.
 */

const SEARCHES = ["model", "exhaustive", "random", "around", "steepest", "coordinate"];
/** How many of the leaders run again beside the original, since the best of many measurements is partly luck. */
const FINALISTS = 3;

/** @param {number[]} values */
const median = (values) => values.toSorted((a, b) => a - b)[(values.length - 1) >> 1];

/** @param {string} what @param {unknown} value */
function requireFunction(what, value) {
  if (typeof value !== "function") throw wrongArgument(what, "a function", value);
}

/** Builds, runs and measures variants of the program while it is being woven, and weaves the best. */
export default class Exploration {
  #workload;
  /** @type {Axis[]} */
  #axes = [];
  /** @type {FunctionJp | undefined} */
  #function;
  /** @type {((knobs: Setting) => void)[]} */
  #transforms = [];
  /** @type {((knobs: Setting, flags: string[]) => boolean)[]} */
  #constraints = [];
  /** @type {string[]} */
  #files = [];
  /** @type {((variant: Run, original: Run) => boolean) | undefined} */
  #same;
  /** @type {((run: Run) => number) | undefined} */
  #metric;
  #search = "model";
  #seconds = 300;
  #most = Infinity;
  #runs = 3;
  #margin = 0.02;

  /** @param {Workload} [workload] */
  constructor(workload = {}) {
    host.model.checkLanguage("Exploration");
    requireOptions("Exploration", workload, WORKLOAD_OPTIONS);
    this.#workload = workload;
  }

  /** A variant has one of these, or none. @param {...string} choices Each may hold several flags. */
  addFlag(...choices) {
    const values = ["", ...choices.flat().map((choice) => flagWords(requireText("a flag", choice)).join(" "))];
    this.#axes.push({ values, start: 0 });
    return this;
  }

  /** The flags are for this function alone. @param {FunctionJp} $function */
  forFunction($function) {
    if (!($function instanceof FunctionJp)) throw wrongArgument("the argument of forFunction", "a function", $function);
    tentatively(() => $function.setCompilerFlags([]));
    this.#function = $function;
    return this;
  }

  /** Compilers to try for that function, besides the user's. @param {...string} compilers */
  addCompiler(...compilers) {
    if (!this.#function) throw new StrategyError("addCompiler needs .forFunction($function) before it");
    this.#axes.push({ values: ["", ...compilers.map((one) => requireText("a compiler", one))], start: 0, isCompiler: true });
    return this;
  }

  /** @param {Knob} knob */
  addKnob(knob) {
    if (!(knob instanceof Knob)) throw wrongArgument("the argument of addKnob", "a Knob", knob);
    if (!knob.values) throw new StrategyError(`the values of knob '${knob.name}' must be known before the program runs`);
    if (knob.variable && !knob.variable.hasInit)
      throw new StrategyError(`'${knob.name}' has no initializer for the knob to take the place of`);
    this.#axes.push({ values: knob.values, start: Math.max(knob.values.indexOf(knob.initial), 0), knob });
    return this;
  }

  /** Changes the program for one variant. @param {(knobs: Setting) => void} transform */
  transform(transform) {
    requireFunction("a transform", transform);
    this.#transforms.push(transform);
    return this;
  }

  /** @param {(knobs: Setting, flags: string[]) => boolean} allows */
  constraint(allows) {
    requireFunction("a constraint", allows);
    this.#constraints.push(allows);
    return this;
  }

  /** @param {string | ((variant: Run, original: Run) => boolean)} what A file that the program writes, or a comparison. */
  check(what) {
    if (typeof what === "function") this.#same = what;
    else this.#files.push(requireText("the file to check", what));
    return this;
  }

  /** What to minimize, in place of the time of a run. @param {(run: Run) => number} metric */
  metric(metric) {
    requireFunction("a metric", metric);
    this.#metric = metric;
    return this;
  }

  /** @param {string} name */
  search(name) {
    if (!SEARCHES.includes(name)) throw new StrategyError(`there is no search ${show(name)}`, { help: suggest(String(name), SEARCHES) });
    this.#search = name;
    return this;
  }

  /** @param {number} seconds @param {number} [variants] */
  budget(seconds, variants) {
    this.#seconds = requireNumber("the budget's seconds", seconds, 0);
    if (variants !== undefined) this.#most = requireNumber("the budget's variants", variants, 1);
    return this;
  }

  /** @param {number} count */
  runs(count) {
    this.#runs = requireNumber("the number of runs", count, 1);
    return this;
  }

  /** @param {number} share */
  margin(share) {
    this.#margin = requireNumber("the margin", share, 0, 1);
    return this;
  }

  /** @param {number[]} point @returns {Variant} */
  #variantAt(point) {
    /** @type {Variant} */
    const variant = { name: "", knobs: {}, flags: [], compiler: "", cost: Infinity };
    this.#axes.forEach(({ values, knob, isCompiler }, at) => {
      const value = values[point[at]];
      if (knob) variant.knobs[knob.name] = value;
      else if (isCompiler) variant.compiler = String(value);
      else variant.flags.push(...flagWords(value));
    });
    const knobs = Object.entries(variant.knobs).map(([name, value]) => `${name}=${value}`);
    variant.name = [variant.compiler, ...variant.flags, ...knobs].join(" ").trim();
    return variant;
  }

  /** Weaves one of the variants that `run` returned. @param {Variant} variant */
  apply({ name, knobs, flags, compiler }) {
    if (name === "original") return;
    const own = this.#axes.flatMap(({ knob }) => (knob ? [knob] : []));
    /** @param {Knob} knob */
    const pin = (knob) => knobs[knob.name];
    whileTransforming({ version: name, isLive: (knob) => own.includes(knob), isParameter: () => true, pin, pinsAll: true }, () => {
      for (const knob of own) if (knob.variable && pin(knob) !== knob.initial) knob.variable.setInit(`${knob}`);
      for (const transform of this.#transforms) transform({ ...knobs });
    });
    if (!this.#function) host.root().addFlags(flags);
    else if (flags.length > 0 || compiler) this.#function.setCompilerFlags(flags, compiler);
  }

  /** @param {Variant} variant @returns {Executable | undefined} */
  #build(variant) {
    try {
      return tentatively(() => (this.apply(variant), Executable.build()));
    } catch (error) {
      if (!(error instanceof StrategyError)) throw error;
      const detail = /error: (.*)/.exec(error.help)?.[1];
      variant.dropped = detail ? `it doesn't build: ${detail}` : error.message;
      return undefined;
    }
  }

  /** One run. @param {Variant} variant @param {Executable} executable @param {Reference} reference */
  #sample(variant, executable, reference) {
    const result = reference.run(executable);
    variant.dropped ??= reference.faultOf(result);
    if (variant.dropped) return Infinity;
    const cost = this.#metric ? this.#metric(result) : result.seconds;
    if (!Number.isFinite(cost)) throw wrongArgument("the value of the metric", "a number", cost);
    return cost;
  }

  /** @param {Variant} variant @param {Executable} executable @param {Reference} reference @param {number} best */
  #measure(variant, executable, reference, best) {
    const costs = [this.#sample(variant, executable, reference)];
    while (costs.length < this.#runs && !variant.dropped && !(best > 0 && costs[0] > 2 * best))
      costs.push(this.#sample(variant, executable, reference));
    variant.cost = variant.dropped ? Infinity : median(costs);
  }

  /** Searches, and keeps the builds of the leaders. @param {Map<Variant, Executable>} leaders @param {Variant} original @param {Reference} reference */
  #explore(leaders, original, reference) {
    const deadline = Date.now() + 1000 * this.#seconds;
    const axes = this.#axes.map(({ values, knob }) => {
      const isOrdered = knob !== undefined && !knob.isNamed;
      return { numbers: values.map((value, at) => (isOrdered ? Number(value) : at)), isOrdered };
    });
    const start = this.#axes.map((axis) => axis.start);
    const allows = (/** @type {number[]} */ point) =>
      this.#constraints.every((holds) => (({ knobs, flags }) => holds(knobs, flags))(this.#variantAt(point)));
    /** @type {{point: number[], cost: number}[]} */
    const trials = [];
    const variants = [original];
    while (variants.length <= this.#most && (trials.length === 0 || Date.now() < deadline)) {
      const point = native.propose({ search: this.#search, axes, start, allows, trials, seed: 1 });
      if (!point) break;
      const variant = this.#variantAt(point);
      if (variant.name === "" && this.#transforms.length === 0) {
        trials.push({ point, cost: original.cost });
        continue;
      }
      variant.name ||= "transformed";
      const executable = this.#build(variant);
      if (executable) this.#measure(variant, executable, reference, Math.min(...variants.map((one) => one.cost)));
      if (executable) leaders.set(variant, executable);
      for (const loser of [...leaders.keys()].sort((a, b) => a.cost - b.cost).filter((one, at) => one.dropped || at >= FINALISTS)) {
        leaders.get(loser)?.delete();
        leaders.delete(loser);
      }
      trials.push({ point, cost: variant.cost });
      variants.push(variant);
      this.#show(variant);
    }
    return variants;
  }

  /** @param {Variant} variant */
  #show({ name, cost, dropped }) {
    const measured = this.#metric ? String(Number(cost.toPrecision(4))) : `${cost.toPrecision(3)} s`;
    native.print(dropped ? `     dropped  ${name}: ${dropped}\n` : `${measured.padStart(12)}  ${name}\n`, true);
  }

  /**
   * Explores, lists each variant on standard error, and weaves the best unless `options.apply` is false.
   * @param {{apply?: boolean}} [options]
   * @returns {{best: Variant, original: Variant, variants: Variant[]}}
   */
  run(options = {}) {
    requireOptions("run", options, ["apply"]);
    if (this.#axes.length + this.#transforms.length === 0)
      throw new StrategyError("there is nothing to explore", { help: "call .addFlag, .addKnob or .transform first" });
    const plain = Executable.build();
    const reference = new Reference(plain, this.#workload, this.#files, this.#same);
    native.print(`exploring; each variant is compared with the original by ${reference}\n`, true);
    /** @type {Variant} */
    const original = { name: "original", knobs: {}, flags: [], compiler: "", cost: Infinity };
    this.#measure(original, plain, reference, Infinity);
    if (original.dropped)
      throw new StrategyError(`the program as written doesn't repeat its own results: ${original.dropped}`, {
        help: "say what must be the same with .check((variant, original) => ...)",
      });
    this.#show(original);
    if (!this.#metric && original.cost < 0.02) host.warn("the program runs for under 20 ms, which is too short to measure well");

    /** @type {Map<Variant, Executable>} */
    const leaders = new Map();
    const variants = this.#explore(leaders, original, reference);
    const finalists = [...leaders.set(original, plain)];
    const rounds = Array.from({ length: this.#runs }, () => finalists.map(([one, built]) => this.#sample(one, built, reference)));
    finalists.forEach(([one], at) => (one.cost = one.dropped ? Infinity : median(rounds.map((round) => round[at]))));
    for (const [one] of finalists) if (one.dropped) this.#show(one);

    const [leader] = [...leaders.keys()].sort((a, b) => a.cost - b.cost);
    const best = leader.cost < original.cost - this.#margin * Math.abs(original.cost) ? leader : original;
    const gain = best.cost > 0 ? `, ${(original.cost / best.cost).toFixed(2)} times better than the original` : "";
    native.print(best === original ? "no variant beats the original\n" : `best: ${best.name}${gain}\n`, true);
    if (options.apply ?? true) this.apply(best);
    return { best, original, variants };
  }
}
