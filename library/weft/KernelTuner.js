import host from "weft:host";
import native from "weft:native";

import Knob from "./Knob.js";
import { describe, isNamed } from "./opencl/Description.js";
import { addToHost, isKernelSource } from "./opencl/Sources.js";
import { literal, quoted } from "./tuner/Code.js";
import { actingAs, blaming, requireNumber, requireOptions, requireText, show, suggest, wrongArgument } from "./tuner/Mistakes.js";
import { frozenReport } from "./tuner/Primitives.js";

/** @import {KernelKnob, Plan} from "./opencl/Description.js" */
/** @import {KnobValue} from "./Knob.js" */
/** @import Range from "./Range.js" */
/** @typedef {KnobValue[] | Range} Values */

const SEARCHES = ["model", "exhaustive", "random", "around", "steepest", "coordinate"];
const MOST_TEXTS = 64;

/** @param {string} what @param {unknown} name */
function requireName(what, name) {
  if (typeof name !== "string" || !/^[A-Za-z_]\w*$/.test(name)) throw wrongArgument(what, "an identifier", name);
  return name;
}

/** @param {Knob} knob */
function listed(knob) {
  if (!(knob instanceof Knob)) throw wrongArgument("a kernel's knob", "a Knob", knob);
  if (!knob.values) throw new StrategyError(`the values of knob '${knob.name}' must be known before the program runs`);
  const values = knob.values.map((value) => (knob.isBoolean ? Number(value) : value));
  return { name: knob.name, values, initial: knob.values.indexOf(knob.initial) };
}

/** @param {string} name @param {Values} given */
function counts(name, given) {
  const { values } = listed(new Knob(name, given));
  for (const value of values)
    if (!Number.isInteger(value) || Number(value) < 1 || Number(value) > 65536)
      throw wrongArgument(`a value of '${name}'`, "a whole number from 1 to 65536", value);
  return values.map(Number).sort((a, b) => a - b);
}

/** @param {Plan[]} plans */
function weaveAll(plans) {
  for (const plan of plans)
    blaming(plan.at, () => {
      const isTwice = plans.find((other) => other.name === plan.name) !== plan;
      if (isTwice) throw new StrategyError(`the kernel '${plan.name}' has a tuner already`);
      const code = describe(plan);
      if (!actingAs("KernelTuner", () => addToHost(code)) && native.warnsAboutEmptySelects)
        throw new StrategyError("no source has 'main' or launches a kernel", { help: "name the host's sources too" });
    });
}

/** Tunes the launches of an OpenCL kernel, wherever the host program makes them. */
export default class KernelTuner {
  /** @type {Plan} */
  #plan;
  #isBuilt = false;

  /** @param {string | FunctionJp} kernel Its name will do unless it is to have versions. */
  constructor(kernel) {
    host.model.checkLanguage("KernelTuner");
    const name = requireName("the kernel", kernel instanceof FunctionJp ? kernel.name : kernel);
    const kernels = host.root().files.filter(isKernelSource).flatMap(($file) => $file.descendants("function"));
    const $kernel = kernels.find(($one) => $one.name === name && $one.isImplementation);
    if (kernel instanceof FunctionJp && !$kernel)
      throw new StrategyError(`'${name}' is a function of the host`, { help: "tune it with weft.Autotuner" });
    if (!$kernel && kernels.length > 0)
      host.warn(`no kernel source that weft was given has '${name}'`, { help: suggest(name, kernels.map(($one) => $one.name)) });
    this.#plan = { name, $kernel, knobs: [], versions: [], keys: [], constraints: [], settings: [], at: host.here() };
    host.atEnd(() => this.#isBuilt || host.warn(`the tuner of '${name}' does nothing`, { help: "end it with .build()" }));
  }

  /** @param {KernelKnob} knob */
  #add(knob) {
    if (["x", "y", "z", ...this.#plan.knobs.map(({ name }) => name)].includes(knob.name))
      throw new StrategyError(`the kernel's tuner has a '${knob.name}' already`);
    this.#plan.knobs.push(knob);
    return this;
  }

  /** @param {"ITEMS" | "WIDTH" | "UNROLL"} role @param {string} name @param {Values} values */
  #addFactor(role, name, values) {
    return this.#add({ name, role, values: [...new Set([1, ...counts(name, values)])] });
  }

  /** @param {string} what @param {unknown} given */
  #requireParameter(what, given) {
    const name = requireName(what, given);
    const known = this.#plan.$kernel?.paramNames;
    if (known && !known.includes(name))
      throw new StrategyError(`the kernel '${this.#plan.name}' has no parameter '${name}'`, { help: suggest(name, known) });
    return name;
  }

  /** @param {...Values} sizes For each dimension; default: every power of two that the device allows. */
  workGroup(...sizes) {
    ["group_x", "group_y", "group_z"].forEach((name, index) => {
      if (sizes.length === 0 || sizes[index]) this.#add({ name, role: "GROUP", index, values: sizes[index] ? counts(name, sizes[index]) : [] });
    });
    return this;
  }

  /** @param {Values} [values] */
  workPerItem(values = [2, 4, 8]) {
    return this.#addFactor("ITEMS", "items", values);
  }

  /** @param {Values} [values] */
  vectorWidth(values = [2, 4, 8, 16]) {
    return this.#addFactor("WIDTH", "width", values);
  }

  /** @param {Values} [values] */
  unroll(values = [2, 4, 8, 16]) {
    return this.#addFactor("UNROLL", "unroll", values);
  }

  /** Each may be read from a copy in local memory. @param {...string} parameters */
  localMemory(...parameters) {
    for (const given of parameters.flat()) {
      const subject = this.#requireParameter("a parameter for local memory", given);
      this.#add({ name: `local_${subject}`, role: "LOCAL", subject, values: [0, 1] });
    }
    return this;
  }

  /** A macro that the kernel has already. @param {string} macro @param {Values} values */
  define(macro, values) {
    const knob = listed(new Knob(requireName("the macro", macro), values));
    const spaced = knob.values.find((value) => /[\s"]/.test(String(value)));
    if (spaced !== undefined) throw wrongArgument(`a value of '${macro}'`, "one word, since it is a build option", spaced);
    return this.#add({ ...knob, role: "DEFINE", subject: macro });
  }

  /** A build has one of these, or none, besides the host's options. @param {...string} choices */
  options(...choices) {
    const count = this.#plan.knobs.filter(({ role }) => role === "OPTIONS").length;
    const values = ["none", ...choices.flat().map((choice) => requireText("a build option", choice))];
    return this.#add({ name: count > 0 ? `options${count + 1}` : "options", role: "OPTIONS", values });
  }

  /** Every device of every platform. */
  device() {
    return this.#add({ name: "device", role: "DEVICE", values: [] });
  }

  /** One for `geometry` to read. @param {Knob} knob */
  addKnob(knob) {
    return this.#add({ ...listed(knob), role: "FREE" });
  }

  /** The launch's sizes, as expressions of the knobs and of the host's global size. @param {{global?: string[], group?: string[]}} sizes */
  geometry(sizes) {
    requireOptions("geometry", sizes, ["global", "group"]);
    for (const [which, all] of Object.entries(sizes))
      if (!Array.isArray(all) || all.length < 1 || all.length > 3) throw wrongArgument(`the geometry's ${which}`, "an array of one to three sizes", all);
    this.#plan.geometry = Object.fromEntries(Object.entries(sizes).map(([which, all]) => [which, all.map(String)]));
    return this;
  }

  /** A changed copy of the kernel. @param {string} name @param {{knobs?: Knob[], transform: ($kernel: FunctionJp) => void}} options */
  addVersion(name, options) {
    requireOptions("addVersion", options, ["knobs", "transform"]);
    const { knobs = [], transform } = options;
    const { $kernel, versions } = this.#plan;
    if (typeof transform !== "function") throw wrongArgument("the transform", "a function", transform);
    if (!$kernel)
      throw new StrategyError(`a version needs the source of '${this.#plan.name}'`, { help: "name its .cl file on the command line, or use OpenCl.load" });
    if (["original", "tuned", ...versions.map((other) => other.name)].includes(requireText("the name of a version", name)))
      throw new StrategyError(`there is a version '${name}' already`);
    const all = knobs.map(listed);
    const count = all.reduce((product, { values }) => product * values.length, 1);
    if (count > MOST_TEXTS) throw new StrategyError(`version '${name}' would need ${count} copies of the kernel, and the most is ${MOST_TEXTS}`);
    for (const knob of all) this.#add({ ...knob, role: "SOURCE", index: versions.length });
    versions.push({ name, knobs, transform, at: host.here() });
    return this;
  }

  /** Integer parameters whose values are tuned apart, as global sizes always are. @param {...string} parameters */
  scenario(...parameters) {
    this.#plan.keys.push(...parameters.flat().map((name) => this.#requireParameter("a part of the scenario", name)));
    return this;
  }

  /** @param {string} condition */
  constraint(condition) {
    this.#plan.constraints.push(requireText("a constraint", condition));
    return this;
  }

  /** @param {string} name */
  search(name) {
    if (!SEARCHES.includes(name)) throw new StrategyError(`there is no search ${show(name)}`, { help: suggest(String(name), SEARCHES) });
    this.#plan.settings.push(`weft_set_search(tuner, ${quoted(name)});`);
    return this;
  }

  /** @param {string} option @param {number} value */
  #set(option, value) {
    this.#plan.settings.push(`weft_set_option(tuner, ${option}, ${literal(value)});`);
    return this;
  }

  /** @param {number} share @param {number} [seconds] */
  budget(share, seconds) {
    if (seconds !== undefined) this.#set("WEFT_BUDGET_SECONDS", requireNumber("the budget's seconds", seconds, 0));
    return this.#set("WEFT_BUDGET_SHARE", requireNumber("the budget's share", share, 0, 1));
  }

  /** @param {number} share */
  margin(share) {
    return this.#set("WEFT_MARGIN", requireNumber("the margin", share, 0, 1));
  }

  build() {
    const { knobs, versions, constraints, geometry } = this.#plan;
    this.#isBuilt = true;
    if (knobs.length + versions.length === 0)
      throw new StrategyError("the kernel's tuner has nothing to choose", { help: "call .workGroup() or another of its methods first" });
    if (geometry?.group && knobs.some(({ role }) => role === "GROUP"))
      throw new StrategyError("the work-group size is set by both .workGroup and .geometry");
    if (frozenReport)
      throw new StrategyError("a kernel's tuner can't be frozen", { help: "ship the report, and run with WEFT_POINTS=REPORT WEFT_MODE=best" });
    const names = ["x", "y", "z", ...knobs.filter((knob) => !isNamed(knob)).map(({ name }) => name)];
    const expressions = [...constraints, ...Object.values(geometry ?? {}).flat()];
    const unknown = expressions.flatMap((text) => text.match(/\b[A-Za-z_]\w*/g) ?? []).find((word) => !names.includes(word));
    if (unknown) throw new StrategyError(`'${unknown}' is no global size, nor a knob with whole values`, { help: suggest(unknown, names) });
    host.beforeBuild(weaveAll, this.#plan);
  }
}
