// The function that describes a tuner to the runtime, and the callbacks that it names.
import { literal, quoted } from "./Code.js";
import { namesIn, parse, rewrite } from "./Expression.js";
import { blaming } from "./Mistakes.js";
import { primitives } from "./Primitives.js";
import C from "./Syntax.js";

/** @typedef {import("../Knob.js").default} Knob */
/** @typedef {import("./Expression.js").Expression} Expression */
/** @typedef {import("./Mistakes.js").Written} Written */

/** @param {string} name */
const isCpuInfo = (name) => name.startsWith("weft_cpu_");

export default class Description {
  /** @type {string[]} */
  #callbacks = [];
  /** @type {string[]} */
  #statements = [];

  /**
   * Adds to `inputs` whatever the callbacks need from the site.
   * @param {import("./Plan.js").default} plan
   * @param {import("./Space.js").default} space
   * @param {import("./Inputs.js").default} inputs
   * @param {string} prefix
   * @param {import("./Syntax.js").Syntax} [syntax]
   */
  constructor(plan, space, inputs, prefix, syntax = C) {
    this.syntax = syntax;
    this.plan = plan;
    this.space = space;
    this.inputs = inputs;
    this.prefix = prefix;
    this.name = primitives.freshName(`${prefix}_describe`);

    const needed = (
      /** @type {Expression} */ expression,
      /** @type {Written["at"]} */ at,
      /** @type {string} */ role,
    ) => this.#needs(expression).map((text) => ({ text, at, role }));
    inputs.addExpressions([
      ...space.filters.flatMap(({ expression, source }) => needed(expression, source.at, "constraint's term")),
      ...space.knobs.flatMap((knob) =>
        Description.#runTimeParts(knob).flatMap((text) =>
          needed(parse({ text, at: knob.at }), knob.at, `bound of knob '${knob.name}',`),
        ),
      ),
    ]);
    for (const knob of space.knobs) this.#readOwnValue(knob);
  }

  /**
   * A variable may still hold another scenario's choice, which must not become this one's baseline.
   * @param {Knob} knob
   */
  #readOwnValue(knob) {
    const { site, kind, isJava } = this.plan.facts;
    const { name, variable: $variable } = knob;
    const index = this.inputs.indexOf(name);
    if (!$variable || knob.initialAtRunTime !== name || !knob.followsProgram || index < this.inputs.keyCount) return;
    const isFresh = kind === "function" && $variable instanceof Param && !$variable.type.isReference;
    if (isFresh || isJava || primitives.probe(site, [`&${name}`])[0].error) return;
    knob.remembersOwnValue = true;
    const input = this.inputs.all[index];
    const own = `WEFT_OWN_VALUE(${name})`;
    if (input.type === "WEFT_DOUBLE") input.value = `weft_double(${own})`;
    else if (input.type === "WEFT_FLOAT") input.value = `weft_float(WEFT_CAST_(float, ${own}))`;
    else if (input.type === "WEFT_UNSIGNED") input.value = `weft_unsigned(WEFT_CAST_(weft_word, ${own}))`;
    else input.value = `weft_int(WEFT_COUNT(${own}))`;
  }

  /** @param {Knob} knob */
  static #runTimeParts({ range, initialAtRunTime }) {
    return [...(range?.bounds ?? []), initialAtRunTime].filter((part) => typeof part === "string");
  }

  /**
   * Whether a callback can't work out this part of an expression, but must be handed its value.
   * @param {Expression} part
   */
  #comesFromSite({ text }) {
    const names = namesIn(text).filter((name) => name !== "true" && name !== "false");
    return (
      names.length > 0 &&
      !names.some((name) => isCpuInfo(name) || this.space.knobs.some((knob) => knob.identifier === name))
    );
  }

  /**
   * The parts of `expression` that must become inputs.
   * @param {Expression} expression
   * @returns {string[]}
   */
  #needs(expression) {
    if (this.inputs.indexOf(expression.text) >= 0) return [];
    return this.#comesFromSite(expression)
      ? [expression.text]
      : expression.operands.flatMap((part) => this.#needs(part));
  }

  /**
   * `expression` as a callback spells it.
   * @param {Expression} expression
   */
  #inCallback(expression) {
    return rewrite(expression, ({ text }) => {
      const knob = this.space.knobs.findIndex(({ identifier }) => identifier === text);
      if (knob >= 0) return this.syntax.knob(this.space.knobs[knob], `knobs[${knob}]`);
      const input = this.inputs.indexOf(text);
      return input >= 0 ? this.inputs.read(input) : undefined;
    });
  }

  /**
   * @param {string} setter
   * @param {import("./Syntax.js").Callback} callback
   */
  #addCallback(setter, { text, name }) {
    if (text) this.#callbacks.push(text);
    this.#statements.push(`${setter}(tuner${name ? `, ${name}` : ""});`);
  }

  /**
   * @param {Knob} knob
   * @param {(bound: string | number) => string} spell
   */
  #rangeOf(knob, spell) {
    const { range, values = [] } = knob;
    if (range) return `weft_${range.kind}(${range.bounds.map(spell).join(", ")})`;
    return `weft_list(${this.#valuesName(knob)}, ${values.length})`;
  }

  /** @param {Knob} knob */
  #valuesName({ identifier }) {
    return `${this.name}_${identifier}`;
  }

  /** @param {Knob} knob */
  #addKnob(knob) {
    const { name, values, isNamed, isBoolean, type } = knob;
    const initial = knob.literalOf(knob.initial);
    if (isNamed) {
      this.#callbacks.push(this.syntax.table("text", this.#valuesName(knob), values?.map((one) => quoted(String(one))) ?? []));
      this.#statements.push(
        `weft_add_named_knob(tuner, ${quoted(name)}, ${this.#valuesName(knob)}, ${values?.length}, ${initial});`,
      );
    } else {
      if (!knob.range)
        this.#callbacks.push(this.syntax.table("number", this.#valuesName(knob), values?.map((one) => knob.literalOf(one)) ?? []));
      const range = values ? this.#rangeOf(knob, String) : `weft_linear(${initial}, ${initial}, 1)`;
      const kind = isBoolean ? "WEFT_BOOL" : type === "double" ? "WEFT_DOUBLE" : "WEFT_INT";
      this.#statements.push(`weft_add_knob(tuner, ${quoted(name)}, ${kind}, ${range}, ${initial});`);
    }
    if (this.space.siteKnobs.includes(knob)) return;
    for (const version of this.space.versionsWith([knob]))
      this.#statements.push(`weft_scope_knob(tuner, ${this.space.knobs.indexOf(knob)}, ${version});`);
  }

  #addRanges() {
    const statements = this.space.knobs.flatMap((knob, index) => {
      if (Description.#runTimeParts(knob).length === 0) return [];
      const spell = (/** @type {string | number} */ part) =>
        typeof part === "number" ? literal(part) : this.syntax.real(this.#inCallback(parse({ text: part, at: knob.at })));
      const initial = spell(knob.initialAtRunTime ?? knob.numberOf(knob.initial));
      const own = knob.startsAtVariable ? [`weft_set_own_value_(space, ${index}, ${initial});`] : [];
      return [`weft_set_range(space, ${index}, ${this.#rangeOf(knob, spell)}, ${initial});`, ...own];
    });
    if (statements.length === 0) return;
    this.#addCallback("weft_set_ranges", this.syntax.callback(this.prefix, "ranges", statements));
  }

  #addFilter() {
    const statements = this.space.filters.map(({ expression, versions }) => {
      const tests = versions.map((version) => `version == ${version}`).join(" || ");
      const applies =
        versions.length === this.space.live.length ? "" : versions.length > 1 ? `(${tests}) && ` : `${tests} && `;
      return `if (${applies}!(${this.#inCallback(expression)})) return ${this.syntax.truth(false)};`;
    });
    if (statements.length === 0) return;
    statements.push(`return ${this.syntax.truth(true)};`);
    this.#addCallback("weft_set_filter", this.syntax.callback(this.prefix, "allows", statements));
  }

  #addRules() {
    const statements = this.plan.rules.map(({ when, version: name, knobs, at }) => {
      const { version, setting } = blaming(at, () => this.space.choice(name, knobs));
      const values = [...setting].map(
        ([knob, value]) => `knobs[${this.space.knobs.indexOf(knob)}] = ${knob.literalOf(value)}; `,
      );
      const test = this.#inCallback(parse(when));
      return `if (${test}) ${values.length ? `{ ${values.join("")}return ${version}; }` : `return ${version};`}`;
    });
    if (statements.length === 0) return;
    this.#addCallback("weft_set_rule", this.syntax.callback(this.prefix, "rule", [...statements, "return -1;"]));
  }

  #addMeasurements() {
    for (const { key, version: name, seconds, at } of this.plan.measurements) {
      const { version } = blaming(at, () => this.space.choice(name, {}));
      // A rule's condition may have become a key too.
      const values = Array.from({ length: Math.max(this.inputs.keyCount, 1) }, (_, index) => literal(key[index] ?? 0));
      this.#statements.push(
        `{ ${this.syntax.table("local", "key", values)} weft_add_measurement(tuner, key, ${version}, ${seconds}); }`,
      );
    }
  }

  #addSearch() {
    const { search, facts } = this.plan;
    if (search?.$function)
      this.#addCallback("weft_set_own_search", this.syntax.search(primitives.declareFor(facts.site, search.$function, true).name));
    else if (search) this.#statements.push(`weft_set_search(tuner, ${quoted(search.name)});`);
    for (const { version: name, knobs, at } of search?.list ?? []) {
      const { version, setting } = blaming(at, () => this.space.choice(name, knobs));
      const values = this.space.knobs.map((knob) => knob.literalOf(setting.get(knob) ?? knob.initial));
      this.#statements.push(
        `{ ${this.syntax.table("local", "knobs", values.length ? values : ["0"])} weft_add_point(tuner, ${version}, knobs); }`,
      );
    }
  }

  /**
   * @param {(text: string) => string} identityOf Hashes the description, with all else that knowledge rests on.
   * @param {string[]} goals
   * @param {string[]} generators They come last, since they may add knobs.
   */
  text(identityOf, goals, generators) {
    const { plan, space, inputs } = this;
    this.#statements.push(
      ...inputs.all.map(
        ({ name, type }, index) =>
          `weft_add_${index < inputs.keyCount ? "key" : "input"}(tuner, ${quoted(name)}, ${type});`,
      ),
      ...plan.candidates.map(({ name }) => `weft_add_version(tuner, ${quoted(name)});`),
    );
    for (const knob of space.knobs) this.#addKnob(knob);
    this.#addRanges();
    this.#addFilter();
    this.#addRules();
    this.#addSearch();
    this.#addMeasurements();
    this.#statements.push(
      ...goals,
      ...[...plan.options].map(([option, value]) => `weft_set_option(tuner, ${option}, ${value});`),
      ...plan.extensions.flatMap((extension) => extension(plan)),
      ...generators,
      ...plan.pointFiles.map((path) => `weft_load_points(tuner, ${quoted(path)});`),
    );
    const identity = identityOf([...this.#callbacks, ...this.#statements].join("\n"));
    return [...this.#callbacks, this.syntax.describe(this.name, identity, this.#statements)].join("\n\n");
  }
}
