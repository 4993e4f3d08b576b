// The points apart from a Java site.
import { prepare } from "../Dispatch.js";
import Points from "../Points.js";
import { argumentsOf, assigning, publishing } from "../Settings.js";
import Variants from "../Variants.js";
import { weaveDispatch } from "./Dispatch.js";
import JavaInputs from "./Inputs.js";
import { withJavaEscapes } from "./Syntax.js";

/**
 * Code for the knobs' values in a weft.Call.
 * @param {import("../../Knob.js").default[]} knobs
 * @param {string} call
 * @returns {import("../Settings.js").Values}
 */
export function valuesIn(knobs, call) {
  return (knob) => `${knob.type === "int" ? "(int) " : ""}${call}.${knob.type === "double" ? "real" : "integer"}(${knobs.indexOf(knob)})`;
}

export default class JavaPoints extends Points {
  /**
   * @param {import("../Weaver.js").default} weaver
   * @param {string} site Code for the weft.Tuner, anywhere in the program.
   */
  constructor(weaver, site) {
    super(weaver, JavaInputs);
    this.site = site;
  }

  /** @type {Points["followingState"]} */
  followingState(state) {
    return withJavaEscapes(`${this.site}.setState(${state});`);
  }

  /** @type {Points["followingGoal"]} */
  followingGoal(goal, value) {
    return withJavaEscapes(`${this.site}.setGoal(${goal}, ${value});`);
  }

  /** @type {Points["triggering"]} */
  triggering(condition) {
    return `if (${condition}) ${this.site}.trigger();`;
  }

  /** @type {Points["recording"]} */
  recording(call, metric, value) {
    return `${call}.record(${metric}, ${value});`;
  }

  declareSite() {}

  /** @param {string} call */
  #applying(call) {
    const { knobs } = this.weaver.space;
    const valueOf = valuesIn(knobs, call);
    return [...publishing(knobs, valueOf), ...assigning(knobs, valueOf, `!${call}.isAsWritten()`, false)];
  }

  updateText() {
    const choice = this.weaver.fresh("choice");
    const applying = this.#applying(choice);
    const update = `${this.site}.update(${this.keysAtUpdate.all.map(({ value }) => `weft.Inputs.of(${value})`).join(", ")});`;
    if (applying.length === 0) return [...this.beforeUpdate(), update].join("\n");
    return `{\n${[...this.beforeUpdate(), `final weft.Call ${choice} = ${update}`, ...applying].map((text) => `\t${text}\n`).join("")}}`;
  }

  /** @type {Points["measure"]} */
  measure(facts) {
    const isUpdate = !this.weaver.plan.update;
    const call = this.weaver.fresh("measurement");
    const records = this.records(call, facts);
    const copy = records.length && facts.kind === "function" ? Variants.original(facts, []) : undefined;
    weaveDispatch(facts, prepare(facts), {
      call,
      site: this.site,
      before: isUpdate ? this.beforeUpdate() : [],
      enter: `${this.site}.measure()`,
      settings: isUpdate ? this.#applying(call) : [],
      branches: [],
      records,
      original: copy ? `${copy.callee}(${argumentsOf(copy, String).join(", ")})` : "",
    });
  }
}
