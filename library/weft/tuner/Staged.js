// A candidate whose code comes from a staged generator: a function of the program that returns a weft::Function.
import Knob from "../Knob.js";
import { literal } from "./Code.js";
import { normalized } from "./Expression.js";
import { blaming, requireOptions, requireText } from "./Mistakes.js";
import { primitives } from "./Primitives.js";

/** @typedef {{$function: FunctionJp, inputs?: (string | Knob)[]}} Generating What `addGenerator` was given. */

/**
 * @typedef {object} GeneratorOptions
 * @property {string} [name] Default: the function's.
 * @property {Knob[]} [knobs] They live only in this candidate.
 * @property {(string | Knob)[]} [inputs] Its arguments. Default: the scenario's values, then `knobs`.
 */

/** @param {string} code */
const asNumber = (code) => `::weft::stage::Number{${code}}`;

/**
 * The name by which a call site calls; undefined for a method's, or one through an expression.
 * @param {import("./Primitives.js").SiteFacts} facts
 */
function calleeOf({ site, definition }) {
  return definition instanceof Method ? undefined : /^[\w:]+(?=\s*\()/.exec(site.code)?.[0];
}

export default class Staged {
  /**
   * Refuses a site that generated code can't stand in for.
   * @param {import("./Primitives.js").SiteFacts} facts
   */
  static #requireSite(facts) {
    const refuse = (/** @type {string} */ reason, /** @type {string} */ help) =>
      new Refusal(`can't add a generator to '${facts.name}': ${reason}`, {
        notes: [{ at: facts.site, message: "this is the site" }],
        help,
      });
    if (!facts.isCpp) throw refuse("staged generators are C++, and the site is C", "compile its file as C++");
    if (facts.kind === "statement") throw refuse("a statement has no signature", "take a function or a call as the site");
    if (facts.kind === "call" && !calleeOf(facts))
      throw refuse("the call is not of a plain function", "take the function as the site");
  }

  /**
   * What `addGenerator` adds.
   * @param {import("./Primitives.js").SiteFacts} facts
   * @param {string | FunctionJp} fn
   * @param {GeneratorOptions} options
   */
  static candidate(facts, fn, options) {
    requireOptions("addGenerator", options, ["name", "knobs", "inputs"]);
    Staged.#requireSite(facts);
    const $function = fn instanceof FunctionJp ? fn : primitives.findFunction(facts.site, requireText("a generator", fn));
    if (!$function) throw new StrategyError(`the program has no function named '${fn}'`);
    const inputs = options.inputs && [options.inputs].flat();
    for (const input of inputs ?? []) if (!(input instanceof Knob)) requireText("an input that is no knob", input);
    const knobs = [...new Set([[options.knobs ?? []].flat(), inputs?.filter((one) => one instanceof Knob) ?? []].flat())];
    return { name: options.name ?? $function.name, knobs, staged: { $function, inputs } };
  }

  /**
   * @param {import("./Plan.js").default} plan
   * @param {import("./Space.js").default} space
   * @param {number} version
   */
  constructor({ facts, keys, candidates }, space, version) {
    const { at, staged, knobs } = candidates[version - 1];
    const { $function, inputs = [...keys.map(({ text }) => text), ...knobs] } = /** @type {Generating} */ (staged);
    this.facts = facts;
    this.space = space;
    this.inputs = inputs;
    this.name = blaming(at, () => {
      for (const input of inputs)
        if (typeof input === "string" && !keys.some(({ text }) => normalized(text) === normalized(input)))
          throw new StrategyError(`the generator's input '${input}' is no part of the scenario`, {
            help: `add it with .scenario(${JSON.stringify(input)})`,
          });
      const count = $function.params.length;
      if (inputs.length > count || $function.params.slice(inputs.length).some(($one) => !$one.hasInit))
        throw new StrategyError(`the generator '${$function.name}' takes ${count} values, and is given ${inputs.length}`, {
          notes: [{ at: $function, message: "it is declared here" }],
          help: "it gets the scenario's values and then its knobs, or else what the option 'inputs' lists",
        });
      primitives.scaffoldAbove(facts.site, "#include <weft/stage/candidate.hpp>");
      return primitives.declareFor(facts.site, $function, true).name;
    });
  }

  /**
   * A call of the generator.
   * @param {(text: string) => string} keyOf
   * @param {import("./Settings.js").Values} valueOf
   */
  #generating(keyOf, valueOf) {
    const passed = this.inputs.map((input) => {
      if (!(input instanceof Knob)) return asNumber(keyOf(input));
      return input.isNamed ? input.decode(valueOf(input), true) : asNumber(valueOf(input));
    });
    return `${this.name}(${passed.join(", ")})`;
  }

  /**
   * What the site calls, given code for the address of the generated function.
   * @param {string} address
   */
  callee(address) {
    const { kind, arguments: passed, resultType } = this.facts;
    const zero = () => "0";
    const generated = `decltype(${this.#generating(zero, zero)})`;
    const pointer = `${generated}::Pointer`;
    const result = resultType || `decltype(::std::declval<${pointer}>()(${passed.map(({ text }) => text).join(", ")}))`;
    const signature =
      kind === "call"
        ? `::std::remove_pointer_t<decltype(static_cast<${pointer}>(${calleeOf(this.facts)}))>`
        : `${result}(${passed.map(({ text, kept }) => `decltype(${kept || text})`).join(", ")})`;
    return `::weft::stage::as<${generated}, ${signature}>(${address})`;
  }

  /**
   * The statement of the tuner's description that hands it the generator.
   * @param {number} version
   * @param {import("./Inputs.js").default} inputs
   */
  describe(version, inputs) {
    const call = this.#generating(
      (text) => inputs.read(inputs.indexOf(text), "weft_request_->inputs"),
      (knob) => `static_cast<${knob.type}>(weft_request_->knobs[${this.space.knobs.indexOf(knob)}])`,
    );
    const body = `return ::weft::stage::answer(weft_request_, [&] { return ${call}; });`;
    return `weft_set_generator(tuner, ${version}, [](const void*, weft_request* weft_request_) { ${body} }, nullptr);`;
  }

  /**
   * The values of the scenario that it is given, out of all that a report has; none for a rule.
   * @param {Record<string, unknown>} [bound]
   */
  #keysAmong(bound) {
    const names = this.inputs.filter((input) => typeof input === "string");
    if (!bound && names.length)
      throw new Refusal(`can't freeze a rule that chooses the generator '${this.name}': it needs a scenario's values`, {
        help: "leave the rule out when freezing; the report has its winners",
      });
    return new Map(
      names.map((name) => [name, Object.entries(bound ?? {}).find(([key]) => normalized(key) === normalized(name))?.[1]]),
    );
  }

  /**
   * What a frozen site calls: the code for these values, generated at the first call.
   * @param {Record<string, unknown> | undefined} bound
   * @param {import("./Space.js").Setting} setting
   */
  frozenCallee(bound, setting) {
    const keys = this.#keysAmong(bound);
    const call = this.#generating(
      (text) => literal(Number(keys.get(text))),
      (knob) => knob.literalOf(setting.get(knob) ?? knob.initial),
    );
    return this.callee(`[] { static const auto weft_kept_ = ::weft::stage::keep(${call}); return weft_kept_; }()`);
  }
}
