import host from "weft:host";
import native from "weft:native";

import Knob from "./Knob.js";
import { whileBuilding } from "./tuner/Approximating.js";
import { literal, operand } from "./tuner/Code.js";
import {
  actingAs,
  isPlainObject,
  requireNumber,
  requireOptions,
  requireText,
  suggest,
  written,
  wrongArgument,
} from "./tuner/Mistakes.js";
import Plan from "./tuner/Plan.js";
import { frozenReport, primitives } from "./tuner/Primitives.js";
import { ignoring, isRepeatedForPrototype } from "./tuner/Prototypes.js";
import Staged from "./tuner/Staged.js";

/**
 * @typedef {object} VersionOptions
 * @property {Knob[]} [knobs] They live only in this candidate.
 * @property {Record<string, string | FunctionJp>} [replace] For a function that it calls, another to call.
 * @property {Record<string, string | FunctionJp>} [standIns] The same, for ones whose results may differ.
 * @property {($copy: any) => void} [transform] Changes the copy.
 * @property {string[]} [specialize] Scalars and array contents that are made constant at run time.
 * @property {unknown} [generator] Settings of the code generator.
 * @property {unknown} [keep] How many sets of specialized values get code.
 */
/** @typedef {Record<string, import("./Knob.js").KnobValue>} KnobValues */

const VERSION_OPTIONS = ["knobs", "replace", "standIns", "transform", "specialize", "generator", "keep"];
const SEARCHES = ["model", "exhaustive", "random", "around", "steepest", "coordinate", "none"];

/** @type {Set<string>} */
const tunerNames = new Set();

/**
 * @param {string} what
 * @param {unknown} $point
 */
function requirePoint(what, $point) {
  if ($point instanceof Joinpoint) return $point;
  throw wrongArgument(what, "a function, a call or a statement", $point);
}

/** @param {unknown} knobs */
function requireKnobs(knobs) {
  return [knobs].flat().map((knob) => {
    if (knob instanceof Knob) return knob;
    throw wrongArgument("a knob", "made by new Knob(...) or Knob.of(...)", knob);
  });
}

/** Makes a function, a call or a statement choose among ways to run. docs/tuning.md is the manual. */
export default class Autotuner {
  /** @type {Plan} */
  #open = /** @type {never} */ (undefined);
  #isBuilt = false;

  /**
   * @param {Joinpoint} $site
   * @param {string} [name] In reports and WEFT_FORCE. Default: made from the site's.
   */
  constructor($site, name) {
    const facts = primitives.siteFacts(requirePoint("the site of an Autotuner", $site));
    if (!facts || isRepeatedForPrototype($site, facts.site)) return ignoring(this, $site, Boolean(facts));
    if (name !== undefined && tunerNames.has(requireText("the name of a tuner", name)))
      throw new StrategyError(`there is already a tuner named '${name}'`);
    let unique = name ?? facts.name;
    for (let number = 2; tunerNames.has(unique); number++) unique = `${facts.name}.${number}`;
    tunerNames.add(unique);
    this.#open = new Plan(unique, facts);
    host.atEnd(() => {
      if (!this.#isBuilt) host.warn(`the tuner '${unique}' was never built`, { help: "end it with .build()" });
    });
  }

  get #plan() {
    if (this.#isBuilt)
      throw new StrategyError(`the tuner '${this.#open.name}' is already built`, {
        help: "call .build() once, and last",
      });
    return this.#open;
  }

  get #always() {
    return this.#open.facts.isJava ? "true" : "1";
  }

  /** @param {string} what */
  #requireC(what) {
    if (this.#open.facts.isJava)
      throw new Refusal(`can't use ${what} here: it exists only for C and C++`, {
        help: "docs/java-tuning.md lists what there is for Java",
      });
  }

  /**
   * Each distinct tuple of these values is tuned apart.
   * @param {...(string | string[])} expressions Valid at the site.
   */
  scenario(...expressions) {
    this.#plan.keys.push(...expressions.flat().map((text) => written("a scenario expression", text)));
    return this;
  }

  /** For `$function.specialize`: the values that the one version is specialized for are the scenario. */
  scenarioOfSpecialized() {
    if (!this.#plan.candidates[0]?.specialize.length)
      throw new StrategyError("nothing is named to specialize for", {
        help: 'name parameters or arrays, as in specialize("taps", "h[taps]")',
      });
    this.#plan.keysAreSpecialized = true;
    return this;
  }

  /** @param {...Knob} knobs They live in every candidate. */
  addKnob(...knobs) {
    this.#plan.knobs = [...new Set([...this.#plan.knobs, ...requireKnobs(knobs.flat())])];
    return this;
  }

  /**
   * Another function of the same signature.
   * @param {string | FunctionJp} fn
   * @param {VersionOptions & {name?: string}} [options]
   */
  addAlgorithm(fn, options = {}) {
    requireOptions("addAlgorithm", options, [...VERSION_OPTIONS, "name"]);
    if (!(fn instanceof FunctionJp)) requireText("an algorithm that is no function join point", fn);
    const algorithm = primitives.findAlgorithm(this.#plan.facts.site, fn);
    return this.#add(options.name ?? (typeof fn === "string" ? fn : fn.name), options, algorithm);
  }

  /**
   * The same for a cheaper function whose results may differ, which needs an `errorBound`.
   * @param {string | FunctionJp} fn
   * @param {VersionOptions & {name?: string}} [options]
   */
  addStandIn(fn, options = {}) {
    this.#plan.standIns.push({ what: "a stand-in", at: host.here() });
    return this.addAlgorithm(fn, options);
  }

  /**
   * A changed copy of the site's code.
   * @param {string} name
   * @param {VersionOptions} [options]
   */
  addVersion(name, options = {}) {
    requireOptions("addVersion", options, VERSION_OPTIONS);
    return this.#add(name, options);
  }

  /**
   * Code from a staged generator: a function of the program that returns a weft::Function for the site.
   * @param {string | FunctionJp} fn
   * @param {import("./tuner/Staged.js").GeneratorOptions} [options]
   */
  addGenerator(fn, options = {}) {
    this.#requireC("a staged generator");
    const { name, knobs, staged } = Staged.candidate(this.#plan.facts, fn, options);
    this.#add(name, { knobs });
    Object.assign(this.#plan.candidates.at(-1) ?? {}, { staged });
    return this;
  }

  /**
   * @param {string} name
   * @param {VersionOptions} options
   * @param {import("./tuner/Plan.js").Candidate["algorithm"]} [algorithm]
   */
  #add(name, { knobs = [], replace = {}, standIns, transform, specialize = [], generator, keep }, algorithm) {
    const { candidates } = this.#plan;
    if (requireText("the name of a version", name) === "original" || candidates.some((other) => other.name === name))
      throw new StrategyError(`this tuner already has a version named '${name}'`, {
        help: name === "original" ? "that is the code as written" : algorithm ? "give this one the option 'name'" : "",
      });
    if (!isPlainObject(replace))
      throw wrongArgument("the option 'replace'", 'an object such as {callee: "other"}', replace);
    if (standIns !== undefined) {
      if (!isPlainObject(standIns)) throw wrongArgument("the option 'standIns'", 'an object such as {exp: "fast_exp"}', standIns);
      this.#plan.standIns.push({ what: "a stand-in", at: host.here() });
      replace = { ...replace, ...standIns };
    }
    for (const [callee, other] of Object.entries(replace))
      if (!(other instanceof FunctionJp)) requireText(`the replacement for '${callee}'`, other);
    if (transform !== undefined && typeof transform !== "function")
      throw wrongArgument("the option 'transform'", "a function of the copy", transform);
    if (generator !== undefined) this.#requireC("the option 'generator'");
    const values = [specialize].flat().map((value) => requireText("a value to specialize for", value));
    candidates.push({
      name,
      at: host.here(),
      algorithm,
      knobs: requireKnobs(knobs),
      replace,
      transform,
      specialize: values,
      generator,
      keep,
    });
    return this;
  }

  /**
   * Compares each candidate's first result, these regions and the returned value, with the original's.
   * @param {...(string | string[])} regions
   */
  check(...regions) {
    const { facts } = this.#plan;
    const all = [...(this.#plan.regions ?? []), ...regions.flat().map((text) => written("a checked region", text))];
    if (all.length === 0 && facts.isVoid && facts.carried.length === 0)
      throw new StrategyError("there is nothing to check: the site returns no value", {
        help: 'name what it writes, as in .check("out[n]")',
      });
    this.#requireRepeatable(facts, "check");
    this.#plan.regions = all;
    return this.#option("WEFT_CHECK", 1);
  }

  /**
   * Lets candidates differ from the original by at most this, which is measured by running some calls both ways.
   * @param {number | string} bound A number, or an expression of the program.
   * @param {import("./tuner/ErrorBound.js").BoundOptions} [options]
   */
  errorBound(bound, options = {}) {
    this.#requireC("an error bound");
    const plan = this.#plan;
    if (plan.regions || plan.metrics.some(({ name }) => name === "error"))
      throw new StrategyError("an error bound can't go with .check, with another bound or with a metric named 'error'");
    this.#requireRepeatable(plan.facts, "bound the error of");
    /** @type {typeof import("./tuner/ErrorBound.js").default} */
    const ErrorBound = native.loadLibrary("weft/tuner/ErrorBound.js").default;
    plan.errorBound = new ErrorBound(plan.facts, bound, options);
    plan.regions = plan.errorBound.regions;
    plan.metrics.push({ name: "error" });
    plan.states[0].constraints.unshift(plan.errorBound.constraint);
    return this;
  }

  /**
   * @param {import("./tuner/Primitives.js").SiteFacts} facts
   * @param {string} action
   */
  #requireRepeatable(facts, action) {
    if (this.#plan.errorBound) throw new StrategyError("a check can't go with an error bound");
    this.#requireObservable(facts, action);
    if (!facts.isRepeatable)
      throw new Refusal(
        `can't ${action} '${facts.name}': that runs it twice, and an argument of it can be used only once`,
        {
          notes: [{ at: facts.site, message: "this is the site" }],
          help: facts.kind === "call" ? "tune the function itself" : "",
        },
      );
  }

  /**
   * @param {import("./tuner/Primitives.js").SiteFacts} facts
   * @param {string} action
   */
  #requireObservable({ exit }, action) {
    if (!exit) return;
    throw new Refusal(`can't ${action} this statement: it may be left before its end`, {
      notes: [{ at: exit, message: "this leaves it" }],
      help: "take the function as the site",
    });
  }

  /**
   * @param {string | FunctionJp | (string | {version?: string, knobs?: KnobValues})[]} how A search by name,
   *   a C function of your own, or the list of choices to try.
   */
  search(how) {
    const plan = this.#plan;
    if (Array.isArray(how)) {
      if (how.length === 0) throw new StrategyError("the list of choices to try is empty");
      const list = how.map((one) => (typeof one === "string" ? { version: one } : one));
      for (const choice of list) requireOptions("a choice in the list", choice, ["version", "knobs"]);
      plan.search = {
        name: "list",
        list: list.map(({ version = "original", knobs = {} }) => ({ version, knobs, at: host.here() })),
      };
    } else if (typeof how === "string" && SEARCHES.includes(how)) {
      plan.search = { name: how };
    } else {
      const $function =
        how instanceof FunctionJp ? how : primitives.findFunction(plan.facts.site, requireText("a search", how));
      if (!$function)
        throw new StrategyError(`'${how}' is neither a search nor a function of the program`, {
          help: suggest(`${how}`, SEARCHES),
        });
      if ($function.params.length !== 5)
        throw new StrategyError(`'${$function.name}' doesn't have the signature of a search`, {
          notes: [{ at: $function, message: "it is declared here" }],
          help: plan.facts.isJava
            ? "declare it as: static boolean f(double[][] values, int version, double[][] trials, double[] costs, double[] knobs)"
            : "declare it as: int f(const weft_space* space, int version, const weft_trial* trials, int count, double* knobs)",
        });
      plan.search = { name: $function.name, $function };
    }
    return this;
  }

  /**
   * A fixed choice, with no search. The first rule that holds counts.
   * @param {string | number | number[]} when A condition that is valid at the site, or a scenario's values.
   * @param {string} version
   * @param {KnobValues} [knobs]
   */
  rule(when, version, knobs = {}) {
    const { keys, rules } = this.#plan;
    const values = typeof when === "string" ? undefined : [when].flat();
    if (values && (values.length !== keys.length || !values.every(Number.isFinite)))
      throw new StrategyError(
        `a rule needs a condition, or a number for each of the ${keys.length} scenario expressions before it`,
      );
    const text = values?.map((value, index) => `${operand(keys[index].text)} == ${literal(value)}`).join(" && ");
    rules.push({
      when: written("the condition of a rule", values ? text || this.#always : when),
      version,
      knobs,
      at: host.here(),
    });
    return this;
  }

  /**
   * @param {string} name "time" replaces the measured time.
   * @param {string} [expression] Valid just after what is measured, where `result` is the returned value.
   */
  metric(name, expression) {
    const { metrics } = this.#plan;
    if (!/^[A-Za-z_]\w*$/.test(requireText("the name of a metric", name)))
      throw wrongArgument("the name of a metric", "an identifier", name);
    if (metrics.some((metric) => metric.name === name))
      throw new StrategyError(`this tuner already has a metric named '${name}'`);
    metrics.push({ name, source: written(`the expression for metric '${name}'`, expression) });
    return this;
  }

  /**
   * What to optimize, such as "minimize time + 0.5 * error" or "maximize throughput^2 / energy".
   * @param {...string} words
   */
  goal(...words) {
    this.#state().goal = written("a goal", words.map((word) => requireText("a goal", word)).join(" "));
    return this;
  }

  /**
   * A bound on a metric, such as "error <= 0.01", or a condition between knobs, such as "tile * unroll <= 256".
   * @param {string} condition
   * @param {{priority?: number, confidence?: number, name?: string}} [options]
   */
  constraint(condition, options = {}) {
    requireOptions("constraint", options, ["priority", "confidence", "name"]);
    if (options.priority !== undefined && !Number.isInteger(options.priority))
      throw wrongArgument("a priority", "a whole number", options.priority);
    if (options.confidence !== undefined) requireNumber("a confidence", options.confidence, 0);
    if (options.name !== undefined) requireText("the name of a constraint", options.name);
    this.#state().constraints.push({ ...written("a constraint", condition), ...options });
    return this;
  }

  #state() {
    return this.#plan.states[this.#plan.states.length - 1];
  }

  /**
   * Starts a state, to which the goal and constraints that follow belong.
   * @param {string} name
   * @param {{when?: string}} [options] It is active while this holds at the update point.
   */
  state(name, options = {}) {
    requireOptions("state", options, ["when"]);
    const { states } = this.#plan;
    requireText("the name of a state", name);
    if (states.some((state) => state.name === name))
      throw new StrategyError(`this tuner already has a state named '${name}'`);
    states.push({
      name,
      constraints: [],
      when: options.when === undefined ? undefined : written("the condition of a state", options.when),
    });
    return this;
  }

  /**
   * Starts from measurements made elsewhere.
   * @param {string} path Relative to the strategy.
   */
  operatingPoints(path) {
    const plan = this.#plan;
    if (plan.pointFiles.length > 0) throw new StrategyError(`the tuner '${plan.name}' already has operating points`);
    /** @type {typeof import("./tuner/OperatingPoints.js").default} */
    const findPoints = native.loadLibrary("weft/tuner/OperatingPoints.js").default;
    plan.pointFiles.push(findPoints(requireText("the path of operating points", path), plan.name));
    return this;
  }

  /**
   * What an earlier experiment found. The scenario starts settled on the fastest version, and any other starts
   * with the fastest of the nearest.
   * @param {number | number[]} scenario A value for each scenario expression.
   * @param {Record<string, number>} seconds For each version, and for "original", what a call took.
   */
  measured(scenario, seconds) {
    this.#requireC("a measurement to start from");
    const { keys, measurements } = this.#plan;
    const key = [scenario].flat();
    if (key.length !== keys.length || !key.every(Number.isFinite))
      throw new StrategyError(`a measurement needs a number for each of the ${keys.length} scenario expressions before it`);
    if (!isPlainObject(seconds) || !Object.hasOwn(seconds, "original"))
      throw wrongArgument("what was measured", "an object such as {original: 0.4, tiled: 0.1}", seconds);
    for (const [version, time] of Object.entries(seconds))
      measurements.push({ key, version, seconds: requireNumber(`the seconds of '${version}'`, time, 1e-12), at: host.here() });
    return this;
  }

  /** Weaves its rules as plain code that needs no runtime; all else runs as written. */
  freeze() {
    this.#requireC("freezing");
    this.#plan.isFrozen = true;
    return this;
  }

  /**
   * Lets a new choice take effect only here.
   * @param {Joinpoint} $point
   * @param {...string} scenario The scenario as it is spelled there. Default: the one that the site saw last.
   */
  updateBefore($point, ...scenario) {
    const keys = scenario.map((text) => written("a scenario expression", text));
    if (requirePoint("the update point", $point).equals(this.#plan.facts.site)) return this;
    this.#plan.update = { $at: $point, keys };
    return this.#option("WEFT_UPDATE_APART", 1);
  }

  /**
   * Measures this instead of the site.
   * @param {Joinpoint} $point
   */
  measureAround($point) {
    const facts = primitives.siteFacts(requirePoint("what is measured", $point), true);
    if (!facts)
      throw new Refusal("can't measure a function whose source is not in this weave", { help: "measure a call of it" });
    if (facts.site.equals(this.#plan.facts.site)) return this;
    this.#plan.measured = facts;
    return this.#option("WEFT_MEASURE_APART", 1);
  }

  /**
   * Adapts only every so many passes of the update point, so many milliseconds apart, or on a condition.
   * @param {number | string | {calls?: number, ms?: number, when?: string, at?: Joinpoint}} how
   */
  trigger(how) {
    const options = typeof how === "number" ? { calls: how } : typeof how === "string" ? { when: how } : how;
    requireOptions("trigger", options, ["calls", "ms", "when", "at"]);
    const { calls, ms, when, at } = options;
    if (calls !== undefined)
      this.#option("WEFT_EVERY_CALLS", Math.floor(requireNumber("the number of calls", calls, 1)));
    if (ms !== undefined) this.#option("WEFT_EVERY_MS", requireNumber("the number of milliseconds", ms, 0));
    if (when === undefined && at === undefined) return this;
    this.#plan.triggers.push({
      when: written("the condition of a trigger", when ?? this.#always),
      $at: at && requirePoint("the trigger point", at),
    });
    return this.#option("WEFT_ON_TRIGGER", 1);
  }

  /**
   * What exploring may lose.
   * @param {number} share Of the run.
   * @param {number} [seconds] At most, in one run.
   */
  budget(share, seconds) {
    if (seconds !== undefined)
      this.#option("WEFT_BUDGET_SECONDS", requireNumber("the seconds of a budget", seconds, 0));
    return this.#option("WEFT_BUDGET_SHARE", requireNumber("the share of a budget", share, 0, 1));
  }

  /** @param {number} share By how much a winner must win. */
  margin(share) {
    return this.#option("WEFT_MARGIN", requireNumber("a margin", share, 0, 1));
  }

  /** @param {number} calls Of each candidate, that don't count. */
  warmUp(calls) {
    return this.#option("WEFT_WARM_UP", Math.floor(requireNumber("the number of warm-up calls", calls, 0)));
  }

  /** Decides on a thread of the runtime, not the caller's. */
  background() {
    return this.#option("WEFT_BACKGROUND", 1);
  }

  /**
   * @param {string} option
   * @param {number} value
   */
  #option(option, value) {
    this.#plan.options.set(option, value);
    return this;
  }

  /**
   * For the library's modules.
   * @param {(plan: Plan) => string[]} extension Gives statements for the tuner's description.
   */
  describeWith(extension) {
    this.#plan.extensions.push(extension);
    return this;
  }

  /** Weaves it. */
  build() {
    const plan = this.#plan;
    this.#isBuilt = true;
    if (plan.candidates.length === 0 && plan.knobs.length === 0)
      throw new StrategyError(`the tuner '${plan.name}' has nothing to choose from`, {
        help: "use .addVersion, .addAlgorithm or .addKnob before .build()",
      });
    if (plan.isFrozen && plan.rules.length === 0)
      throw new StrategyError(`the tuner '${plan.name}' is frozen, and has no rule that chooses`, { help: "add .rule(when, version)" });
    if (plan.measurements.length > 0 && plan.metrics.length > 0)
      throw new StrategyError(`the tuner '${plan.name}' has metrics, of which .measured says nothing`, { help: "use .operatingPoints" });
    if (plan.metrics.length > 0) this.#requireObservable(plan.measured ?? plan.facts, "take metrics of");
    const freezes = frozenReport || plan.isFrozen;
    if (freezes) this.#requireC("freezing");
    // Loading is a good part of a small weave, so only the one that is needed is loaded.
    /** @type {typeof import("./tuner/Tuning.js").default} */
    const weave = native.loadLibrary(`weft/tuner/${freezes ? "Freezing" : plan.facts.isJava ? "java/Tuning" : "Tuning"}.js`).default;
    for (const knob of actingAs("build", () => whileBuilding(plan, () => weave(plan)))) knob.isBuilt = true;
  }
}
