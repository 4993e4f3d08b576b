// Makes the code of each candidate: the copies, changed as the strategy says.
import { whileTransforming } from "../Knob.js";
import { identifierFrom, operand } from "./Code.js";
import { namesIn, replaceNames } from "./Expression.js";
import { actingAs, blaming } from "./Mistakes.js";
import { primitives } from "./Primitives.js";
import { parametersAmong } from "./Settings.js";
import Staged from "./Staged.js";

/** @typedef {import("../Knob.js").default} Knob */
/** @typedef {import("./Space.js").Setting} Setting */
/** @typedef {import("./Plan.js").Candidate} Candidate */

/**
 * @typedef {object} Variant One piece of code that a candidate runs.
 * @property {number} version
 * @property {Setting} pins The knob values that it is made for.
 * @property {Joinpoint} [$code] A function or, at a statement, a block. Missing for a library's function.
 * @property {string} [callee] What a function is called by.
 * @property {Staged} [staged] Where the code comes from a staged generator.
 * @property {Knob[]} leading The knobs that it takes before its other arguments.
 * @property {import("./Primitives.js").Argument[]} arguments
 */

/** Each is compiled, so a knob with hundreds of values is a mistake here. */
const MOST_COPIES = 64;

/**
 * The transform of a copy that is compiled as in a plain build: it may fuse multiply-adds, so it is only for timing.
 * @param {Joinpoint} $copy
 */
export function asBuilt($copy) {
  primitives.keepOutOfLine($copy);
}

/** @param {Knob[]} knobs */
function asParameters(knobs) {
  return knobs.map(({ type, identifier }) => ({ type, name: identifier }));
}

export default class Variants {
  /**
   * @param {import("./Plan.js").default} plan
   * @param {import("./Space.js").default} space
   */
  constructor(plan, space) {
    this.plan = plan;
    this.facts = plan.facts;
    this.space = space;
  }

  /** @param {import("./Primitives.js").Callee} callee */
  #calleeText({ name, isMember, isTemplate }) {
    const { object, templateArguments } = this.facts;
    return (isMember ? object : "") + name + (isTemplate ? templateArguments : "");
  }

  /**
   * A copy of the code as written, for calls that can't run it where it stands.
   * @param {import("./Primitives.js").SiteFacts} facts
   * @param {Knob[]} leading
   * @returns {Variant}
   */
  static original({ site, name, templateArguments, arguments: passed }, leading) {
    const $function = /** @type {FunctionJp} */ (site);
    const options = { leading: asParameters(leading), replace: {} };
    const { copy, callee } = primitives.copyFunction(site, $function, `${identifierFrom(name)}_original`, options);
    const text = callee.name + (callee.isTemplate ? templateArguments : "");
    return { version: 0, pins: new Map(), $code: copy, callee: text, leading, arguments: passed };
  }

  /**
   * The candidate's code before any transform.
   * @param {number} version
   * @param {Setting} pins
   * @param {Knob[]} leading
   * @returns {Variant}
   */
  copy(version, pins, leading) {
    const { name, at, algorithm, replace, transform, specialize, staged } = this.plan.candidates[version - 1];
    const { site, kind, definition, arguments: passed } = this.facts;
    if (staged)
      return { version, pins, staged: new Staged(this.plan, this.space, version), leading: [], arguments: passed };
    const wanted = identifierFrom(
      [algorithm?.name ?? this.facts.name, algorithm ? "copy" : name, ...pins.values()].join(" "),
    );
    const options = { leading: asParameters(leading), replace };
    return blaming(at, () => {
      if (algorithm && !transform && specialize.length === 0 && Object.keys(replace).length === 0) {
        const $code = algorithm.function;
        const callee = $code ? this.#calleeText(primitives.declareFor(site, $code)) : algorithm.name;
        return { version, pins, $code, callee, leading: [], arguments: passed };
      }
      if (kind === "statement" && specialize.length === 0 && transform !== asBuilt)
        return { version, pins, $code: primitives.copyStatement(site, wanted, options), leading: [], arguments: [] };
      if (kind === "statement") {
        const outlined = primitives.outlineCopy(site, wanted, options);
        const texts = outlined.arguments.map((text) => ({ text, kept: text }));
        return { version, pins, $code: outlined.copy, callee: outlined.callee, leading, arguments: texts };
      }
      const $original = algorithm ? algorithm.function : definition;
      if (!$original?.hasDefinition)
        throw new Refusal(
          `can't make version '${name}': the source of '${algorithm?.name ?? this.facts.name}' is not in this weave${algorithm ? "" : ", or it can be overridden"}`,
          {
            help: "give weft the file that defines it, take that as the site, or use .addAlgorithm with no changes",
          },
        );
      const { copy, callee } = primitives.copyFunction(site, $original, wanted, options);
      return { version, pins, $code: copy, callee: this.#calleeText(callee), leading, arguments: passed };
    });
  }

  /**
   * Runs the candidate's transform on `variant`.
   * @param {Variant} variant
   * @param {Setting} [frozen] Every knob's value, where they are all constants.
   * @returns {Setting[]} The other knob values that it turned out to need copies for.
   */
  transform(variant, frozen) {
    const { version, pins, leading, $code } = variant;
    const { name, transform } = this.plan.candidates[version - 1];
    /** @type {Setting[]} */
    const others = [];
    const pin = (/** @type {Knob} */ knob) => {
      if (frozen) pins.set(knob, frozen.get(knob) ?? knob.initial);
      if (!pins.has(knob)) {
        const settings = this.#valuesOf(knob).map((value) => new Map(pins).set(knob, value));
        const [first = settings[0], ...rest] = settings.filter((one) => !this.space.broken(version, one));
        pins.set(knob, first.get(knob) ?? knob.initial);
        others.push(...rest);
      }
      return pins.get(knob) ?? knob.initial;
    };
    const isLive = (/** @type {Knob} */ knob) => this.space.live[version].includes(knob);
    const isParameter = (/** @type {Knob} */ knob) => leading.includes(knob);
    if (!transform) return others;
    primitives.reportFailedGuards(!frozen);
    try {
      whileTransforming({ version: name, isLive, isParameter, pin, pinsAll: Boolean(frozen) }, () =>
        actingAs("", () => transform($code)),
      );
    } finally {
      primitives.reportFailedGuards(false);
    }
    return others;
  }

  /** @param {Knob} knob */
  #valuesOf(knob) {
    if (knob.values) return knob.values;
    throw new StrategyError(`knob '${knob.name}' is used as a constant, but its range depends on run-time values`, {
      help: "give it an array or a range of numbers, and bound it with .constraint(...)",
    });
  }

  /** Every candidate's variants. */
  makeAll() {
    // Copying them all before any is looked into takes one parse for them all.
    const leadingOf = (/** @type {number} */ version) => parametersAmong(this.space.live[version]);
    let waiting = this.plan.candidates.map((_, index) => this.copy(index + 1, new Map(), leadingOf(index + 1)));
    /** @type {Variant[]} */
    const all = [];
    while (waiting.length > 0) {
      all.push(...waiting);
      const wanted = waiting.flatMap((variant) => this.transform(variant).map((pins) => ({ ...variant, pins })));
      for (const { version } of wanted) this.#requireFew(version, [...all, ...wanted]);
      waiting = wanted.map(({ version, pins }) => this.copy(version, pins, leadingOf(version)));
    }
    return all.sort((a, b) => a.version - b.version);
  }

  /**
   * @param {number} version
   * @param {Variant[]} variants
   */
  #requireFew(version, variants) {
    if (variants.filter((variant) => variant.version === version).length <= MOST_COPIES) return;
    const { name, at } = this.plan.candidates[version - 1];
    throw new StrategyError(
      `version '${name}' needs a copy for each value of its constant knobs: more than ${MOST_COPIES}`,
      {
        location: at,
        help: "give those knobs fewer values",
      },
    );
  }

  /**
   * Code that is written in terms of the variant's parameters, as the site must spell it.
   * @param {Variant} variant
   * @param {string} code
   * @param {boolean} [withConversions] To the parameters' types.
   */
  atSite({ version, $code, leading, arguments: passed }, code, withConversions = true) {
    const { kind, isCpp } = this.facts;
    if (kind === "statement" || (kind === "function" && !this.plan.candidates[version - 1].algorithm)) return code;
    const $parameters = /** @type {FunctionJp} */ ($code).params.slice(leading.length);
    const used = namesIn(code);
    /** @type {Map<string, string>} */
    const texts = new Map();
    $parameters.forEach(($parameter, index) => {
      if (!used.includes($parameter.name)) return;
      const text = passed[index]?.kept;
      if (!text)
        throw new Refusal(
          `can't specialize this call for '${$parameter.name}': its argument can't be evaluated twice`,
          {
            notes: [{ at: this.facts.site, message: "this is the call" }],
            help: "tune the function itself",
          },
        );
      const type = $parameter.type.code;
      // javac warns of a needless cast.
      const isNeedless = () => this.facts.isJava && (!/^[a-z]+$/.test(type) || /** @type {Call} */ (this.facts.site).args[index].type.code === type);
      const converts = withConversions && kind === "call" && !/[[&]/.test(type) && !isNeedless();
      texts.set(
        $parameter.name,
        !converts ? operand(text) : isCpp ? `static_cast<${type}>(${text})` : `((${type})${operand(text)})`,
      );
    });
    return replaceNames(code, (name) => texts.get(name));
  }
}
