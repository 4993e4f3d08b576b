// Weaves a tuner into Java: a subclass of weft.Tuner beside the site, and the choice around it.
import { quoted } from "../Code.js";
import Description from "../Description.js";
import { blaming } from "../Mistakes.js";
import { primitives } from "../Primitives.js";
import { argumentsOf, publishing } from "../Settings.js";
import Variants from "../Variants.js";
import Weaver from "../Weaver.js";
import { isInExpression, weaveDispatch } from "./Dispatch.js";
import JavaInputs from "./Inputs.js";
import Kernel from "./Kernel.js";
import JavaPoints, { valuesIn } from "./Points.js";
import JAVA, { objectIn, withJavaEscapes } from "./Syntax.js";
import { checksOf } from "./Values.js";

/** @typedef {import("../Variants.js").Variant} Variant */

class JavaVariants extends Variants {
  /**
   * A statement's copy reads each knob once, into a local.
   * @type {Variants["copy"]}
   */
  copy(version, pins, leading) {
    const variant = super.copy(version, pins, leading);
    if (variant.callee || !variant.$code || leading.length === 0) return variant;
    for (const knob of leading) knob.publish();
    primitives.scaffoldInside(variant.$code,
      leading.map(({ type, identifier, published }) => `final ${type} ${identifier} = ${published};`).join("\n"), "");
    return { ...variant, leading };
  }
}

export class JavaTuning extends Weaver {
  /** @param {import("../Plan.js").default} plan */
  constructor(plan) {
    super(plan);
    this.call = this.fresh("call");
    this.className = this.fresh("tuner");
    this.values = valuesIn(this.space.knobs, this.call);
    this.inputs = /** @type {JavaInputs} */ (JavaInputs.keysOf(plan));
    this.description = new Description(plan, this.space, this.inputs, this.prefix, JAVA);
    let $outermost = this.facts.site.ancestor("record");
    while ($outermost.ancestor("record")) $outermost = $outermost.ancestor("record");
    this.points = new JavaPoints(this, `${$outermost.qualifiedName}.${this.className}.SITE`);
    this.checks = plan.regions && checksOf(this.facts, plan.regions, this.call);
    if (this.checks) this.requireCheckable();
  }

  /**
   * @param {Variant} variant
   * @param {boolean} isLast Of its version's variants.
   * @param {Kernel} [kernel]
   * @returns {import("../Dispatch.js").Branch}
   */
  #branch(variant, isLast, kernel) {
    const { version, pins, $code, callee } = variant;
    const tests = isLast ? [] : [...pins].map(([knob, value]) => ` && ${this.values(knob)} == ${knob.literalOf(value)}`);
    const condition = `${this.call}.version() == ${version}${tests.join("")}${this.#objectTest(variant)}`;
    if (!callee) return { condition, $block: $code };
    return { condition, call: kernel?.call(this.className,
      this.call) ?? `${callee}(${argumentsOf(variant, this.values).join(", ")})` };
  }

  /**
   * A call on null is left to the code as written, whose exception names the user's method.
   * @param {Variant} variant
   */
  #objectTest({ callee, $code }) {
    const { kind, object, site } = this.facts;
    if (kind !== "call" || !object) return "";
    const isUsed = callee?.startsWith(object) && !(/** @type {Method} */ ($code)?.isStatic);
    const hasEffects = /[\w>\]]\s*\(|=|\+\+|--/.test(object);
    if (hasEffects && !isUsed)
      throw new Refusal("can't tune this call: a static method would leave out the evaluation of its object", {
        notes: [{ at: site, message: "this is the call" }],
        help: "put the object in a local variable, or take the method as the site",
      });
    const value = objectIn(object);
    return isUsed && $code && !hasEffects && !/\b(this|super)$/.test(value) ? ` && ${value} != null` : "";
  }

  /**
   * @param {string} description
   * @param {Kernel[]} kernels
   */
  #classText(description, kernels) {
    const { className, plan, points } = this;
    const members = [
      description,
      ...kernels.map(({ declaration }) => declaration),
      this.inputs.enterMethod(kernels.flatMap(({ inputs }) => inputs)),
      // It comes last, since it uses the tables above.
      `${points.areApart ? "public " : ""}static final ${className} SITE = start(new ${className}(), ${quoted(plan.name)});`,
    ];
    const constructor = points.areApart ? [`private ${className}() {}`] : [];
    const body = withJavaEscapes([...constructor, ...members].join("\n\n")).replace(/^(?=.)/gm, "\t");
    return `${points.areApart ? "public " : ""}static final class ${className} extends weft.Tuner {\n${body}\n}`;
  }

  weave() {
    const { plan, facts, space, points, inputs, call, checks, values: valueOf } = this;
    const before = this.fingerprint();
    const variants = this.start(JavaVariants).makeAll();
    const kernels = this.specializedAmong(variants).map((variant) =>
      blaming(plan.candidates[variant.version - 1].at, () => new Kernel(this, variant, before)),
    );
    const records = plan.measured ? [] : points.records(call, facts);
    const isObserved = Boolean(checks) || records.length > 0;
    const original = isObserved ? this.originalCall(valueOf) : "";
    const branches = variants.map((variant, index) =>
      this.#branch(variant, variants[index + 1]?.version !== variant.version,
        kernels.find((kernel) => kernel.variant === variant)),
    );
    const withCopies = new Set(variants.filter(({ pins }) => pins.size > 0).map(({ version }) => version));
    const isUnguarded = plan.measured ? isInExpression(plan.measured, this.goals.recorded.length > 0)
      : isInExpression(facts, isObserved);
    const description = this.description.text(this.identifying(before, variants, records), this.goals.description, [
      ...[...withCopies].map((version) => `weft_set_copies(tuner, ${version});`),
      ...(isUnguarded ? ["weft_set_unguarded(tuner);"] : []),
      ...kernels.flatMap((kernel) => kernel.description),
    ]);
    primitives.scaffoldAbove(facts.site, this.#classText(description, kernels));

    const site = `${this.className}.SITE`;
    const assignments = this.$update ? []
      : space.knobs.flatMap((knob) => this.assigningAtSite(knob, valueOf, `${call}.version()`, `${call}.isAsWritten()`));
    weaveDispatch(facts, this.$prepared ?? facts.site, {
      call,
      site,
      before: this.$update ? [] : points.beforeUpdate(),
      enter: `${site}.enter(${inputs.arguments})`,
      mayThrow: inputs.mayThrow,
      reenters: this.reenters,
      settings: [...publishing(space.knobs, valueOf), ...assignments],
      branches,
      records,
      checks,
      original,
    });
    points.weave(inputs);
    return space.knobs;
  }
}

/**
 * @param {import("../Plan.js").default} plan
 * @returns {import("../../Knob.js").default[]} Its knobs.
 */
export default function weaveTuner(plan) {
  return new JavaTuning(plan).weave();
}
