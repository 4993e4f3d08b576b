// The points that may lie apart from a site: where adapting is triggered, where a new choice takes effect,
// and what is measured.
import { Lines, quoted } from "./Code.js";
import { prepare, RESULT, weaveDispatch } from "./Dispatch.js";
import { replaceNames } from "./Expression.js";
import Inputs, { numbersAt } from "./Inputs.js";
import { primitives } from "./Primitives.js";
import { argumentsOf, assigning, converted, publishing } from "./Settings.js";
import Variants from "./Variants.js";

/** @typedef {import("../Knob.js").default} Knob */

/**
 * Code for the knobs' values in a weft_choice.
 * @param {Knob[]} knobs
 * @param {string} choice
 * @param {boolean} isCpp
 * @returns {import("./Settings.js").Values}
 */
export function valuesIn(knobs, choice, isCpp) {
  return (knob) => {
    const index = knobs.indexOf(knob);
    return knob.type === "double"
      ? `${choice}->reals[${index}]`
      : converted(isCpp, knob.type, `${choice}->integers[${index}]`);
  };
}

/**
 * The declaration of an array of inputs.
 * @param {string} name
 * @param {string[]} values
 * @param {boolean} isC89
 */
export function inputArray(name, values, isC89) {
  const list = values.join(", ").length > 60 ? `\n\t\t${values.join(",\n\t\t")}` : values.join(", ");
  return `${isC89 ? "__extension__ " : ""}const weft_input ${name}[] = {${list}};`;
}

export default class Points {
  /**
   * Checks their expressions, before anything is woven.
   * @param {import("./Weaver.js").default} weaver
   * @param {typeof Inputs} [OwnInputs] Those of the site's language.
   */
  constructor(weaver, OwnInputs = Inputs) {
    const { plan, facts, goals } = weaver;
    this.weaver = weaver;
    /** Whether other functions name the weft_site. */
    this.areApart = Boolean(weaver.$update) || plan.triggers.some(({ $at }) => $at);
    /** Its first call is to be as fast as any, so it reads the cache when the program starts. */
    this.startsEarly = plan.measurements.length > 0 && !plan.facts.isTemplate;
    this.isShared = this.areApart || this.startsEarly;
    this.site = this.isShared ? weaver.sharedName("site") : weaver.fresh("site");
    const $update = weaver.$update ?? facts.site;
    for (const { when, $at } of plan.triggers) numbersAt($at ?? $update, [{ ...when, role: "condition" }]);
    numbersAt($update, [
      ...goals.states.flatMap(({ when }) => (when ? { ...when, role: "condition" } : [])),
      ...goals.changing.map(({ source }) => ({ ...source, role: "goal value" })),
    ]);
    const $measured = plan.measured?.site ?? facts.site;
    numbersAt(
      $measured,
      goals.recorded.map(({ source }) => ({ ...source, role: "metric" })),
      true,
    );
    this.keysAtUpdate = new OwnInputs($update, facts.isCpp);
    this.keysAtUpdate.addExpressions((plan.update?.keys ?? []).map((key) => ({ ...key, role: "scenario" })));
  }

  /** What comes first at the update point. */
  beforeUpdate() {
    const { plan, goals } = this.weaver;
    const conditional = goals.states.filter(({ when }) => when);
    const otherwise = goals.states.find(({ when }) => !when) ?? goals.states[0];
    const state = conditional.map(({ name, when }) => `(${when?.text}) ? ${quoted(name)} : `).join("");
    return [
      ...(state ? [this.followingState(state + quoted(otherwise.name))] : []),
      ...goals.changing.map(({ name, source }) => this.followingGoal(quoted(name), source.text)),
      ...plan.triggers.filter(({ $at }) => !$at).map(({ when }) => this.triggering(when.text)),
    ];
  }

  /** @param {string} state */
  followingState(state) {
    return `WEFT_FOLLOW_STATE(&${this.site}, (${state}));`;
  }

  /** @param {string} goal @param {string} value */
  followingGoal(goal, value) {
    return `WEFT_FOLLOW_GOAL(&${this.site}, ${goal}, (${value}));`;
  }

  /** @param {string} condition */
  triggering(condition) {
    return `if (${condition}) weft_trigger(&${this.site});`;
  }

  /** @param {string} call @param {number} metric @param {string} value */
  recording(call, metric, value) {
    return `weft_record(${call}, ${metric}, WEFT_REAL((${value})));`;
  }

  /**
   * @param {string} call
   * @param {import("./Primitives.js").SiteFacts} facts Of what is measured.
   */
  records(call, { isVoid }) {
    return this.weaver.goals.recorded.map(({ number, source }) => {
      const text = replaceNames(source.text, (name) => (name === "result" && !isVoid ? RESULT : undefined));
      return this.recording(call, number, text);
    });
  }

  /** @param {string} choice */
  #applying(choice) {
    const { space, facts } = this.weaver;
    const valueOf = valuesIn(space.knobs, choice, facts.isCpp);
    return [
      ...publishing(space.knobs, valueOf),
      ...assigning(space.knobs, valueOf, `!${choice}->as_written`, facts.isCpp),
    ];
  }

  /** @param {Joinpoint} $at */
  declareSite($at) {
    primitives.scaffoldAbove($at, `#include <weft/site.h>\nWEFT_SHARED_DECLARATION weft_site ${this.site};`);
  }

  /**
   * @param {Joinpoint} $at
   * @param {string} text
   */
  #putBefore($at, text) {
    this.declareSite($at);
    primitives.scaffoldBefore(this.weaver.outside($at), text);
  }

  /** @param {Inputs} inputs The site's. */
  #requireSameKeys(inputs) {
    const { plan } = this.weaver;
    const keys = this.keysAtUpdate.all;
    const mismatch =
      keys.length !== inputs.all.length || keys.some(({ type }, index) => type !== inputs.all[index].type);
    if (keys.length > 0 && mismatch)
      throw new StrategyError("the expressions of .updateBefore don't match what the site passes the tuner", {
        location: plan.update?.keys[0].at,
        help: `give one of the same type for each of: ${inputs.all.map(({ name }) => name).join(", ")}`,
      });
  }

  updateText() {
    const { facts } = this.weaver;
    const keys = this.keysAtUpdate.all;
    const [array, choice] = [this.weaver.fresh("keys"), this.weaver.fresh("choice")];
    const applying = this.#applying(choice);
    const update = `weft_update(&${this.site}, ${keys.length ? array : "WEFT_NULL"});`;
    const lines = new Lines(facts.isC89).add(...this.beforeUpdate());
    if (keys.length)
      lines.declare(
        inputArray(
          array,
          keys.map(({ value }) => value),
          facts.isC89,
        ),
      );
    if (applying.length) lines.declare(`const weft_choice* const ${choice} = ${update}`).add(...applying);
    else lines.add(update);
    return applying.length || keys.length ? `{\n${lines.closed().replace(/^/gm, "\t")}\n}` : lines.closed();
  }

  /** @param {import("./Primitives.js").SiteFacts} facts */
  measure(facts) {
    const isUpdate = !this.weaver.plan.update;
    const call = this.weaver.fresh("measurement");
    const records = this.records(call, facts);
    let original = facts.kind === "call" ? facts.site.code : "";
    if (records.length && facts.kind === "function") {
      const copy = Variants.original(facts, []);
      original = `${copy.callee}(${argumentsOf(copy, String).join(", ")})`;
    }
    this.declareSite(facts.site);
    const enter = new Lines(facts.isC89).add(...(isUpdate ? this.beforeUpdate() : []));
    enter.declare(`${records.length ? "" : "WEFT_SCOPED "}weft_call ${call} = weft_start(&${this.site});`);
    weaveDispatch(facts, prepare(facts), {
      prefix: this.weaver.prefix,
      enter,
      assignments: isUpdate ? this.#applying(`${call}.choice`) : [],
      branches: [],
      constants: new Lines(facts.isC89),
      observer: records.length ? { call, records } : undefined,
      original,
    });
  }

  /** @param {Inputs} inputs The site's. */
  weave(inputs) {
    const { triggers, update, measured } = this.weaver.plan;
    if (update) this.#requireSameKeys(inputs);
    const all = [
      ...triggers.flatMap(({ when, $at }) =>
        $at ? { $at, text: this.triggering(when.text) } : [],
      ),
      ...(update ? [{ $at: update.$at, text: this.updateText() }] : []),
    ];
    // Where they meet, they run in this order. What is put in a scope later runs earlier.
    const isScope = (/** @type {{$at: Joinpoint}} */ { $at }) => $at.instanceOf(["function", "body"]);
    for (const { $at, text } of all.filter((point) => !isScope(point))) this.#putBefore($at, text);
    if (measured) this.measure(measured);
    for (const { $at, text } of all.filter(isScope).reverse()) this.#putBefore($at, text);
  }
}
