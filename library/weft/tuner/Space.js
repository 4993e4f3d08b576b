// The choices of one tuner: its versions, their knobs, and the constraints between those.
import { evaluate, namesIn, parse, replaceNames } from "./Expression.js";
import { blaming, isPlainObject, show, suggest, wrongArgument } from "./Mistakes.js";

/** @typedef {import("../Knob.js").default} Knob */
/** @typedef {Map<Knob, import("../Knob.js").KnobValue>} Setting */
/** @typedef {import("./Mistakes.js").Written} Written */
/** @typedef {{version: number, setting: Setting}} Choice */
/**
 * @typedef {object} Filter
 * @property {Written} source
 * @property {import("./Expression.js").Expression} expression It names knobs by their identifiers.
 * @property {Knob[]} knobs
 * @property {number[]} versions Those in which all of its knobs live.
 */

/** How many settings are looked at for one that meets the constraints, before that is left to the runtime. */
const MOST_TRIED = 1_000_000;

export default class Space {
  /** @type {Filter[]} */
  filters = [];

  /**
   * @param {Knob[]} siteKnobs
   * @param {{name: string, knobs: Knob[]}[]} candidates
   */
  constructor(siteKnobs, candidates) {
    this.siteKnobs = siteKnobs;
    this.versionNames = ["original", ...candidates.map(({ name }) => name)];
    /** The knobs that live in each version. */
    this.live = [[], ...candidates.map(({ knobs }) => knobs)].map((own) => [...new Set([...siteKnobs, ...own])]);
    this.knobs = [...new Set(this.live.flat())];
    const taken = this.knobs.find(({ isSetByStrategy }) => isSetByStrategy);
    if (taken)
      throw new StrategyError(`knob '${taken.name}' is set both by 'apply dynamic' and by this tuner`, {
        help: "leave it out of the tuner, or fix the tuner's choice with .rule(...)",
      });
    for (const knob of this.knobs)
      if (this.knobNamed(knob.name) !== knob)
        throw new StrategyError(`this tuner has two knobs named '${knob.name}'`, {
          location: knob.at,
          help: "rename one, or give the same Knob to both versions",
        });
  }

  /** @param {string} name */
  knobNamed(name) {
    return this.knobs.find((knob) => knob.name === name || knob.identifier === name);
  }

  /** @param {Knob[]} knobs */
  versionsWith(knobs) {
    return [...this.live.keys()].filter((version) => knobs.every((knob) => this.live[version].includes(knob)));
  }

  /**
   * @param {Written[]} constraints
   * @param {string[]} metricNames To suggest.
   */
  constrain(constraints, metricNames) {
    this.filters = constraints.map((source) => blaming(source.at, () => this.#read(source, metricNames)));
    for (const version of this.live.keys()) this.#requireSetting(version);
  }

  /**
   * @param {Written} source
   * @param {string[]} metricNames
   * @returns {Filter}
   */
  #read(source, metricNames) {
    const names = namesIn(source.text);
    const knobs = [...new Set(names.flatMap((name) => this.knobNamed(name) ?? []))];
    if (knobs.length === 0)
      throw new StrategyError(`the constraint '${source.text}' names no knob or metric of this tuner`, {
        help: suggest(names[0] ?? "", [...this.knobs.map(({ name }) => name), ...metricNames]),
      });
    const versions = this.versionsWith(knobs);
    if (versions.length === 0) throw new StrategyError(`the knobs of '${source.text}' live in no version together`);

    const numbered = source.text.replace(
      /(\w+)(\s*[=!]=\s*)(?:"([^"]*)"|'([^']*)'|(\w+))/g,
      (all, name, equals, ...value) => {
        const knob = this.knobNamed(name);
        const word = value[0] ?? value[1] ?? value[2];
        if (!knob?.isNamed || this.knobNamed(value[2])) return all;
        return name + equals + knob.numberOf(knob.requireValue(word, "the name"));
      },
    );
    parse(source);
    const text = replaceNames(numbered, (name) => this.knobNamed(name)?.identifier);
    return { source, knobs, versions, expression: parse({ text, at: source.at }) };
  }

  /**
   * The first constraint that is known to fail, whatever the knobs that `setting` leaves open.
   * @param {number} version
   * @param {Setting} setting
   */
  broken(version, setting) {
    const valueOf = (/** @type {string} */ name) => {
      const knob = this.knobNamed(name);
      const value = knob && setting.get(knob);
      return knob && value !== undefined
        ? { value: knob.numberOf(value), isInteger: knob.type !== "double" }
        : undefined;
    };
    return this.filters.find(
      ({ versions, expression }) => versions.includes(version) && evaluate(expression, valueOf)?.value === 0,
    );
  }

  /**
   * Makes sure that some setting of the version meets the constraints, and that its initial one does.
   * @param {number} version
   */
  #requireSetting(version) {
    const filters = this.filters.filter(({ versions }) => versions.includes(version));
    const knobs = this.live[version].filter((knob) => knob.values && filters.some((one) => one.knobs.includes(knob)));
    const known = knobs.filter((knob) => !knob.initialAtRunTime);
    const unmet = this.broken(version, new Map(known.map((knob) => [knob, knob.initial])));
    if (!unmet) return;

    const location = unmet.source.at;
    if (this.#complete(version, new Map(), knobs) === "none") {
      const all = filters.map(({ source }) => `'${source.text}'`).join(" and ");
      throw new StrategyError(`no values of ${knobs.map(({ name }) => `'${name}'`).join(" and ")} meet ${all}`, {
        location,
      });
    }
    const given = known.filter((knob) => knob.hasGivenInitial);
    const setting = new Map(given.map((knob) => [knob, knob.initial]));
    if (
      this.#complete(
        version,
        setting,
        knobs.filter((knob) => !setting.has(knob)),
      ) !== "found"
    ) {
      const initials = unmet.knobs.map((knob) => `${knob.name} = ${show(knob.initial)}`).join(", ");
      throw new StrategyError(`the initial values (${initials}) don't meet '${unmet.source.text}'`, {
        location,
        help: "give initial values that do, as the third argument of new Knob",
      });
    }
    for (const [knob, value] of setting) Object.assign(knob, { initial: value, hasGivenInitial: true });
  }

  /**
   * Adds values for `open` to `setting`, so that it breaks no constraint.
   * @param {number} version
   * @param {Setting} setting
   * @param {Knob[]} open
   * @returns {"found" | "none" | "unknown"}
   */
  #complete(version, setting, open, budget = { left: MOST_TRIED }) {
    if (--budget.left < 0) return "unknown";
    if (this.broken(version, setting)) return "none";
    if (open.length === 0) return "found";
    const [knob, ...rest] = open;
    for (const value of knob.values ?? []) {
      const outcome = this.#complete(version, setting.set(knob, value), rest, budget);
      if (outcome !== "none") return outcome;
    }
    setting.delete(knob);
    return "none";
  }

  /**
   * The choice that a rule, a list or a report spells out. Knobs that it leaves out keep their initial values.
   * @param {unknown} name
   * @param {unknown} values
   * @returns {Choice}
   */
  choice(name, values) {
    const version = this.versionNames.indexOf(String(name));
    if (version < 0)
      throw new StrategyError(`this tuner has no version ${show(name)}`, {
        help: suggest(String(name), this.versionNames),
      });
    if (!isPlainObject(values)) throw wrongArgument("the knobs of a choice", "an object of names and values", values);
    /** @type {Setting} */
    const setting = new Map();
    for (const [knobName, value] of Object.entries(values)) {
      const knob = this.live[version].find((one) => one.name === knobName);
      if (!knob)
        throw new StrategyError(`version '${name}' has no knob '${knobName}'`, {
          help: suggest(
            knobName,
            this.live[version].map((one) => one.name),
          ),
        });
      setting.set(knob, knob.requireValue(value, "the value"));
    }
    const unmet = this.broken(version, setting);
    if (unmet) throw new StrategyError(`this choice doesn't meet the constraint '${unmet.source.text}'`);
    return { version, setting };
  }
}
