// Weaves a tuner that chooses as the program runs.
import Specialization from "../Specialization.js";
import { comment, quoted } from "./Code.js";
import Description from "./Description.js";
import { returns } from "./Dispatch.js";
import Inputs from "./Inputs.js";
import { blaming } from "./Mistakes.js";
import Points, { inputArray, valuesIn } from "./Points.js";
import { primitives } from "./Primitives.js";
import { checkStatements } from "./Regions.js";
import { argumentsOf, publishing } from "./Settings.js";
import Weaver from "./Weaver.js";

/** @typedef {import("./Variants.js").Variant} Variant */

class Tuning extends Weaver {
  /** @type {Map<Variant, Specialization>} */
  #specializations = new Map();

  /** @param {import("./Plan.js").default} plan */
  constructor(plan) {
    super(plan);
    this.call = this.fresh("call");
    this.values = valuesIn(this.space.knobs, `${this.call}.choice`, this.facts.isCpp);
    this.inputs = Inputs.keysOf(plan);
    this.description = new Description(plan, this.space, this.inputs, this.prefix);
    this.points = new Points(this);
    this.checks = plan.regions && checkStatements(this.facts, plan.regions, this.call, plan.errorBound);
    if (this.checks) this.requireCheckable();
  }

  /**
   * What `describe` says of the versions that are generated at run time.
   * @param {import("./Variants.js").default} maker
   * @param {Variant[]} variants
   */
  #specialize(maker, variants) {
    return this.specializedAmong(variants).flatMap((variant) => {
      const { version, leading, $code } = variant;
      const { at, specialize, generator, keep, algorithm } = this.plan.candidates[version - 1];
      primitives.scaffoldAbove($code ?? this.facts.site, "#include <weft/jit.h>");
      const options = { knobs: leading.length, generator, keep };
      const specialization = blaming(
        at,
        () => new Specialization(/** @type {FunctionJp} */ ($code), specialize, options),
      );
      this.#specializations.set(variant, specialization);
      const meansTheSame = this.facts.kind !== "call" && !algorithm;
      const inputs = specialization.inputs.map((input) =>
        this.inputs.bind({ ...input, value: blaming(at, () => maker.atSite(variant, input.value)) }, meansTheSame),
      );
      const knobs = leading.map((knob) => this.space.knobs.indexOf(knob));
      return specialization.describe({ tuner: "tuner", version, inputs, knobs });
    });
  }

  /**
   * @param {Variant} variant
   * @param {boolean} isLast Of its version's variants.
   * @returns {import("./Dispatch.js").Branch}
   */
  #branch(variant, isLast) {
    const { version, pins, $code } = variant;
    const choice = `${this.call}.choice`;
    const callee = variant.staged?.callee(`${choice}->code`) ?? variant.callee;
    const tests = isLast
      ? []
      : [...pins].map(([knob, value]) => ` && ${this.values(knob)} == ${knob.literalOf(value)}`);
    const condition = `${choice}->version == ${version}${tests.join("")}`;
    if (!callee) return { condition, $block: $code };
    const repeated = this.checks && this.facts.kind === "function" ? `weft_checked(${this.call})` : undefined;
    const passed = argumentsOf(variant, this.values, repeated);
    const generated = this.#specializations.get(variant)?.call({ code: `${choice}->code`, arguments: passed, callee });
    return { condition, call: generated ?? `${callee}(${passed.join(", ")})` };
  }

  /**
   * @param {import("./Code.js").Lines} lines
   * @param {boolean} leavesByItself
   * @param {string[]} [settled] What runs a candidate. It is written twice, to be a tail call where not measured.
   */
  #enter(lines, leavesByItself, settled) {
    const { call, inputs, points, facts } = this;
    const [slot, array] = [this.fresh("slot"), this.fresh("inputs")];
    if (!points.isShared) lines.declare(`static weft_site ${points.site} = ${this.#siteValue(facts.isTemplate)};`);
    lines.declare(`static WEFT_THREAD weft_slot ${slot};`);
    for (const { prologue } of this.#specializations.values())
      for (const text of [prologue].flat()) if (text) lines.declare(text);
    if (!this.$update) lines.add(...points.beforeUpdate());
    const count = inputs.all.length;
    if (count)
      lines.declare(
        inputArray(
          array,
          inputs.all.map(({ value }) => value),
          facts.isC89,
        ),
      );
    const passed = `&${slot}, ${count ? array : "WEFT_NULL"}, ${inputs.keyCount}, ${count}`;
    if (!settled) {
      const scoped = leavesByItself ? "WEFT_SCOPED " : "";
      return lines.declare(`${scoped}weft_call ${call} =\n\t\tweft_enter(&${points.site}, ${passed});`);
    }
    const isCandidate = `if (${call}.choice->version != 0)`;
    const scope = `WEFT_SCOPED weft_call ${this.fresh("scope")} = ${call};`;
    return lines
      .declare(`weft_call ${call};`)
      .block(`if (weft_try(${passed}, &${call}))`, (body) => body.add(...settled))
      .block("else", (body) =>
        body
          .add(`${call} = weft_enter_slowly(&${points.site}, ${passed});`)
          .block(isCandidate, (inner) => inner.declare(scope).add(...settled)),
      )
      .declare(scope);
  }

  /** @param {boolean} isInstance */
  #siteValue(isInstance) {
    const [name, describe] = [quoted(this.plan.name), this.description.name];
    return isInstance ? `WEFT_INSTANCE(${name}, __PRETTY_FUNCTION__, ${describe})` : `WEFT_SITE(${name}, ${describe})`;
  }

  weave() {
    const { plan, facts, space, points, call, checks, values: valueOf } = this;
    const before = this.fingerprint();
    primitives.requireRuntime();
    const maker = this.start();
    const variants = maker.makeAll();
    const generators = [
      ...this.#specialize(maker, variants),
      ...variants.flatMap(({ staged, version }) => staged?.describe(version, this.inputs) ?? []),
    ];
    const records = plan.measured ? [] : points.records(call, facts);
    const observer = checks || records.length ? { call, records, checks, bound: plan.errorBound } : undefined;
    const original = observer && this.originalCall(valueOf, checks && `weft_checked(${call})`);
    const { above, lines } = this.opening();
    const branches = variants.map((variant, index) =>
      this.#branch(variant, variants[index + 1]?.version !== variant.version),
    );
    const assignments = this.$update
      ? []
      : space.knobs.flatMap((knob) => this.assigningAtSite(knob, valueOf, `${call}.choice->version`, `${call}.choice->as_written`));
    const hasTailCalls = facts.kind === "function" && !observer && !this.reenters && branches.length > 0;
    const settled = [...publishing(space.knobs, valueOf), ...assignments, ...returns(facts, branches)];
    const enter = this.#enter(lines, !observer, hasTailCalls ? settled : undefined);

    const description = this.description.text(
      this.identifying(before, variants, records),
      [...this.goals.description, ...(plan.errorBound ? [plan.errorBound.description] : [])],
      generators,
    );
    const shared = points.isShared ? [`WEFT_SHARED weft_site ${points.site} = ${this.#siteValue(false)};`] : [];
    if (points.startsEarly)
      shared.push(`__attribute__((constructor)) static void ${this.fresh("start")}(void) { weft_prepare(&${points.site}); }`);
    const header = `${comment(`The tuner "${plan.name}".`)}\n#include <weft/site.h>`;
    primitives.scaffoldAbove(facts.site, [header, description, ...shared, ...above].join("\n\n"));

    this.finish(variants, valueOf, { enter, assignments, branches: hasTailCalls ? [] : branches, observer, original });
    points.weave(this.inputs);
    return space.knobs;
  }
}

/**
 * @param {import("./Plan.js").default} plan
 * @returns {import("../Knob.js").default[]} Its knobs.
 */
export default function weaveTuner(plan) {
  return new Tuning(plan).weave();
}
