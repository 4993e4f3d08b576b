// What weaving a tuner, in any language, and weaving its frozen winners have in common.
import host from "weft:host";

import { identifierFrom, Lines } from "./Code.js";
import { prepare, returning, weaveDispatch } from "./Dispatch.js";
import Goals from "./Goals.js";
import { primitives } from "./Primitives.js";
import { argumentsOf, assigning, connectVariables, constantsFor, parametersAmong, publishing, reentry } from "./Settings.js";
import Space from "./Space.js";
import Variants, { asBuilt } from "./Variants.js";

/** @typedef {import("./Variants.js").Variant} Variant */
/** @typedef {import("./Settings.js").Values} Values */

export default class Weaver {
  /** @type {Variant | undefined} */
  #original;

  /** @param {import("./Plan.js").default} plan */
  constructor(plan) {
    const { facts, candidates } = plan;
    this.plan = plan;
    this.facts = facts;
    this.prefix = identifierFrom(plan.name);
    this.space = new Space(plan.knobs, candidates);
    this.goals = new Goals(
      plan.metrics,
      plan.states,
      this.space.knobs.map(({ name }) => name),
    );
    this.space.constrain(this.goals.filters, this.goals.metricNames);
    /** Where a new choice takes effect, if that isn't the site. */
    this.$update = plan.update?.$at ?? plan.measured?.site;
    /** The program's functions that versions call in place of others. */
    this.$replacements = candidates
      .flatMap(({ replace }) => Object.values(replace))
      .flatMap((other) => (typeof other === "string" ? (primitives.findFunction(facts.site, other) ?? []) : other));
    this.reenters =
      facts.kind === "function" &&
      (facts.isRecursive ||
        candidates.some(({ algorithm }) => algorithm?.reenters) ||
        this.$replacements.some(($other) => primitives.mayCall($other, facts.site)));
    connectVariables(this.space.knobs, this.$update ?? facts.site, facts.site);
  }

  /** A check runs the site again with the original's settings, so these must be the site's to change. */
  requireCheckable() {
    const { plan, space } = this;
    if (plan.measured)
      throw new Refusal(`can't check '${plan.name}': what is measured lies apart from the site`, {
        help: "leave out .check or .measureAround, or take what is measured as the site",
      });
    const knob = plan.update && space.knobs.find((one) => one.variable && !one.initializesVariable);
    if (knob)
      throw new Refusal(`can't check '${plan.name}': '${knob.name}' is set before the site, for both of its runs`, {
        help: "leave out .check or .updateBefore, or take the update point as the site",
      });
  }

  /** The code that knowledge of this tuner holds for, as far as it is known before anything is woven. */
  fingerprint() {
    const { candidates, measured, search } = this.plan;
    const $candidates = candidates.map(({ algorithm, staged }) => algorithm?.function ?? staged?.$function);
    const $others = [measured?.site, search?.$function, ...$candidates];
    const $code = [this.facts.site, ...$others, ...this.$replacements].filter((one) => one !== undefined);
    return primitives.fingerprint($code, host.readFile(host.here().file));
  }

  /**
   * What makes the identity of the tuner's knowledge from its description.
   * @param {string} before The fingerprint.
   * @param {Variant[]} variants
   * @param {string[]} records
   * @returns {(description: string) => string}
   */
  identifying(before, variants, records) {
    const { plan } = this;
    const changed = variants
      .filter(({ version }) => plan.candidates[version - 1].transform)
      .map(({ $code }) => $code?.code);
    const spelled = JSON.stringify([
      before,
      changed,
      records,
      plan.candidates.map(({ algorithm, replace }) => [algorithm?.name, `${Object.entries(replace)}`]),
    ]);
    return (description) => primitives.fingerprint([], spelled + description);
  }

  /**
   * Those whose code is generated at run time.
   * @param {Variant[]} variants
   */
  specializedAmong(variants) {
    const specialized = variants.filter(({ version }) => this.plan.candidates[version - 1].specialize.length > 0);
    const twice = specialized.find(({ version }, index) => specialized[index + 1]?.version === version);
    if (!twice) return specialized;
    const { name, at } = this.plan.candidates[twice.version - 1];
    throw new StrategyError(`version '${name}' is specialized, and also needs a copy for each value of a knob`, {
      location: at,
      help: "add a version for each value, in a loop",
    });
  }

  /**
   * Makes the first change to the site; all that can be checked without one should have been.
   * @param {typeof Variants} [OwnVariants] Those of the site's language.
   */
  start(OwnVariants = Variants) {
    this.$prepared = prepare(this.facts);
    this.variants = new OwnVariants(this.plan, this.space);
    for (const { knobs, algorithm } of this.plan.candidates)
      if (algorithm) for (const knob of parametersAmong(knobs)) knob.publish();
    for (const knob of parametersAmong(this.plan.knobs)) knob.publish();
    return this.variants;
  }

  /** @param {string} role */
  fresh(role) {
    return primitives.freshName(`${this.prefix}_${role}`);
  }

  /**
   * A name for something that several files share, and that no file woven apart gives to something else.
   * @param {string} role
   */
  sharedName(role) {
    return this.fresh(`${role}_${primitives.fingerprint([this.facts.site], "").slice(0, 6)}`);
  }

  /**
   * A call of the code as written, for a site that is a function or a call.
   * @param {Values} valueOf
   * @param {string} [repeated]
   */
  originalCall(valueOf, repeated) {
    if (this.facts.kind !== "function") return this.facts.kind === "call" ? this.facts.site.code : "";
    this.#original ??= Variants.original(this.facts, parametersAmong(this.plan.knobs));
    return `${this.#original.callee}(${argumentsOf(this.#original, valueOf, repeated).join(", ")})`;
  }

  /**
   * Sets a knob's variable at the site. Versions in which the knob doesn't live keep the caller's argument.
   * @param {import("../Knob.js").default} knob
   * @param {Values} valueOf
   * @param {string} version Code for the chosen one's number,
   * @param {string} isAsWritten and for whether nothing is tuned.
   */
  assigningAtSite(knob, valueOf, version, isAsWritten) {
    const { facts, space } = this;
    const isArgument = facts.kind === "function" && knob.variable instanceof Param;
    const tests = space.versionsWith([knob]).map((number) => `${version} == ${number}`);
    const isScoped = isArgument && !space.siteKnobs.includes(knob);
    return assigning([knob], valueOf, isScoped ? `(${tests.join(" || ")})` : `!${isAsWritten}`, facts.isCpp);
  }

  /**
   * The start of the dispatch, and what must stand above the site for it.
   * @returns {{above: string[], lines: Lines}}
   */
  opening() {
    if (!this.reenters) return { above: [], lines: new Lines(this.facts.isC89) };
    const shortcut = returning(
      this.facts,
      this.originalCall(({ identifier }) => identifier),
    );
    const { above, lines } = reentry(this.prefix, shortcut, this.facts.isC89);
    return { above: [above], lines };
  }

  /**
   * @param {Variant[]} variants
   * @param {Values} valueOf
   * @param {Omit<import("./Dispatch.js").Dispatch, "prefix" | "constants">} dispatch
   */
  finish(variants, valueOf, dispatch) {
    const { facts, space, prefix } = this;
    const constants = constantsFor(facts.kind === "statement" ? space.knobs : space.siteKnobs, valueOf, facts.isC89);
    const assignments = [...publishing(space.knobs, valueOf), ...dispatch.assignments];
    weaveDispatch(facts, this.$prepared ?? facts.site, { ...dispatch, prefix, assignments, constants });
    const unfused = variants.filter(({ version }) => this.plan.candidates[version - 1].transform !== asBuilt);
    for (const $code of [facts.site, ...[...unfused, this.#original].flatMap((variant) => variant?.$code ?? [])])
      primitives.forbidFusing($code);
  }

  /**
   * The join point before or around which code goes for `$at`, outside whatever the site has put there.
   * @param {Joinpoint} $at
   */
  outside($at) {
    return this.facts.kind === "statement" && $at.equals(this.facts.site) ? (this.$prepared ?? $at) : $at;
  }
}
