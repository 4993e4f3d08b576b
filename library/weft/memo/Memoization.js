// `memoize`: puts a lookup at the start of a function. A miss calls a copy, and with the table off the code as
// written runs where it stands. docs/memoization.md is the manual.
import host from "weft:host";

import Knob from "../Knob.js";
import { noteApproximation } from "../tuner/Approximating.js";
import { comment, identifierFrom, Lines, literal, quoted } from "../tuner/Code.js";
import {
  actingAs,
  isPlainObject,
  requireNumber,
  requireOptions,
  requireText,
  suggest,
  written,
  wrongArgument,
} from "../tuner/Mistakes.js";
import { frozenReport, primitives } from "../tuner/Primitives.js";
import { ignoring } from "../tuner/Prototypes.js";
import { reportedAs } from "../tuner/Winners.js";
import Key from "./Key.js";

/** @typedef {number | Knob | {bits: number | Knob}} Rounding A step, or how many leading bits count. */
/**
 * @typedef {object} MemoOptions
 * @property {boolean} [pure] The strategy vouches that it is.
 * @property {string | string[]} [reads] Memory that belongs in the key.
 * @property {string | string[]} [constant] Names of what it reads, and never changes.
 * @property {number | [number, number] | Knob} [size] Entries, or the least and the most.
 * @property {boolean | Knob} [enabled] By default it switches itself.
 * @property {Record<string, Rounding>} [approximate]
 * @property {number} [keyBytes] Room for the parts of a key whose length varies.
 */

const MOST_ENTRIES = 2 ** 30;
const USUAL_TABLE_BYTES = 64 << 20;

/** @type {Map<Joinpoint, string>} With the strategy's line that did it. */
const memoized = new Map();
/** @type {Set<string>} */
const memoNames = new Set();

class Memoization {
  /**
   * @param {import("../tuner/Primitives.js").SiteFacts} facts
   * @param {string} name
   * @param {MemoOptions} options
   */
  constructor(facts, name, options) {
    this.facts = facts;
    this.$function = /** @type {FunctionJp} */ (facts.site);
    this.shownName = name;
    this.options = options;
    this.name = `${name}.memo`;
    for (let number = 2; memoNames.has(this.name); number++) this.name = `${name}.memo.${number}`;
    const fresh = (/** @type {string} */ role) => primitives.freshName(`${identifierFrom(name)}_${role}`);
    this.fresh = fresh;
    this.lane = fresh("lane");
    this.call = fresh("lookup");
  }

  /** @type {(reason: string, $at: Joinpoint, help?: string) => Error} */
  refusal = (reason, $at, help) =>
    new Refusal(`can't memoize '${this.shownName}': ${reason}`, { notes: [{ at: $at, message: "here" }], help });

  #requireResult() {
    const { $function, facts } = this;
    if (facts.isVoid) throw this.refusal("it returns nothing", $function);
    if ($function.returnType.isReference) throw this.refusal("it returns a reference", $function);
    const [{ isTrivial, kind, size }] = primitives.probe($function, ["result"], true);
    if (facts.isTemplate) throw this.refusal("it is a template", $function, "memoize a call of it, with {pure: true}");
    const { code } = $function.returnType.desugarAll;
    // Only its assignment keeps a pair of numbers from being trivial.
    const isPair = /^(const )?(std::)?pair<(\b(bool|char|short|int|long|unsigned|float|double)\b,? ?)+>$/.test(code);
    const isPlain = isPair || (isTrivial && (kind !== "sequence" || /\barray</.test(code)));
    if (!isPlain || !size)
      throw this.refusal(`it returns a '${$function.returnType.code}', which can't be copied as bytes`, $function);
    this.resultBytes = size;
    return $function.returnType.unqualifiedType.code;
  }

  /** Declarations of the rounded arguments, and the name of each. */
  #roundings() {
    const { approximate = {} } = this.options;
    if (!isPlainObject(approximate))
      throw wrongArgument("the option 'approximate'", "an object such as {x: 0.01}", approximate);
    /** @type {Map<string, string>} */
    const names = new Map();
    const declarations = Object.entries(approximate).map(([name, how]) => {
      const $parameter = this.$function.params.find((one) => one.name === name);
      if (!$parameter)
        throw new StrategyError(`'${this.shownName}' has no parameter '${name}'`, {
          help: suggest(name, this.$function.paramNames),
        });
      if (!$parameter.type.isFloat || ($parameter.type.size ?? 0) > 8)
        throw this.refusal(`'${name}' is no float or double, so it can't be rounded`, $parameter);
      const inBits = isPlainObject(how);
      if (inBits) requireOptions(`the rounding of '${name}'`, how, ["bits"]);
      const amount = inBits ? how.bits : how;
      const knob = amount instanceof Knob ? amount : undefined;
      for (const value of knob ? (knob.values ?? []) : [amount])
        requireNumber(inBits ? "a number of bits" : "a step", value, inBits ? 1 : 0, inBits ? 53 : undefined);
      noteApproximation("an approximate key", knob, inBits ? 53 : 0);
      const text = knob ? `${knob}` : literal(Number(amount));
      names.set(name, this.fresh(name));
      const rounded = `weft_memo_round_${inBits ? "bits" : "step"}(${name}, ${text})`;
      return `const double ${names.get(name)} = weft_memo_as_written(${this.lane}) ? ${name} : ${rounded};`;
    });
    return { names, declarations };
  }

  /** @param {number} keyBytes */
  #sizes(keyBytes) {
    const { size } = this.options;
    const most = 2 ** Math.floor(Math.log2(USUAL_TABLE_BYTES / (keyBytes + (this.resultBytes ?? 0) + 24)));
    const given =
      size instanceof Knob ? (size.values ?? [1]) : [size ?? [Math.min(1024, most), Math.min(most, 2 ** 20)]].flat();
    const all = given.map((value) => Math.ceil(requireNumber("the size of a table", value, 1, MOST_ENTRIES)));
    if (!(size instanceof Knob)) return { least: Math.min(...all), most: Math.max(...all), entries: "0" };
    return { least: all[0], most: all[0], entries: `WEFT_MEMO_ENTRIES(${size})` };
  }

  #key(/** @type {Map<string, string>} */ rounded) {
    const { pure = false, reads = [], constant = [] } = this.options;
    const purity = primitives.purityOf(this.$function);
    const isDeclaredPure = pure || purity.isDeclared;
    const [effect] = purity.effects;
    if (effect && !isDeclaredPure)
      throw this.refusal(
        `it ${effect.reason}`,
        effect.at,
        "if a call that is skipped is never missed, and the same arguments give the same result, say {pure: true}",
      );
    const regions = [reads].flat().map((text) => written("a region that is read", text));
    const constants = [constant].flat().map((name) => requireText("the name of a constant", name));
    // What a function that is declared pure writes is its own business, such as a count of its calls.
    const own = purity.effects.map(({ written: name }) => name);
    const outside = purity.reads.filter(({ kind, name }) => kind !== "global" || !own.includes(name));
    const key = new Key(this.$function, this.call, this.refusal);
    return key.build({ ...purity, reads: outside }, { regions, constants, isDeclaredPure }, rounded);
  }

  /** Whether a report that is being frozen ended with the table off. */
  #isFrozenOff() {
    const { enabled, approximate } = this.options;
    if (!frozenReport) return false;
    const wasOn = reportedAs(this.name).some(({ scenarios }) => scenarios[0]?.best?.version === "memoized");
    if (!wasOn && enabled === undefined && !approximate) return true;
    host.warn(`the table of '${this.shownName}' is kept by weft's runtime, so the frozen program links that`);
    return false;
  }

  weave() {
    const { $function, facts, options, lane, call } = this;
    const { enabled } = options;
    if (enabled !== undefined && typeof enabled !== "boolean" && !(enabled instanceof Knob))
      throw wrongArgument("the option 'enabled'", "true, false or a knob", enabled);
    const type = this.#requireResult();
    const rounding = this.#roundings();
    const key = this.#key(rounding.names);
    const room = Math.ceil(requireNumber("the option 'keyBytes'", options.keyBytes ?? 128, 1, 4096));
    const keyBytes = Math.max(key.fixedBytes + (key.hasVariableLength ? room : 0), 8);
    const { least, most, entries } = this.#sizes(keyBytes);

    const passed = facts.arguments.map(({ text }, index) => rounding.names.get($function.params[index].name) ?? text);
    const compute = this.fresh("computed");
    // Lookups make the frames larger, so a deep recursion goes on as written.
    const deep = facts.isRecursive && this.fresh("deep");
    const [memo, shape, wanted, found, result] = ["memo", "shape", "wanted", "found", "result"].map(this.fresh);
    const flags = [facts.isRecursive && "WEFT_MEMO_RECURSIVE", enabled !== undefined && "WEFT_MEMO_ALWAYS"].filter(
      Boolean,
    );
    const fields = [quoted(this.name), keyBytes, `sizeof(${type})`, least, most, flags.join(" | ") || 0];
    const isOn = `weft_memo_wanted(&${memo}, &${lane})${enabled === undefined || enabled === true ? "" : ` && ${enabled || 0}`}`;
    const spelled = /[([]/.test(type) ? `__typeof__(${type})` : type;
    const computing = `${compute}(${passed.join(", ")})`;
    const lines = new Lines(facts.isC89)
      .declare(
        `${comment(`The table "${this.name}".`)}\nstatic const weft_memo_shape ${shape} = {${fields.join(", ")}};`,
      )
      .declare(`static weft_memo ${memo} = WEFT_MEMO(&${shape});`)
      .declare(`static WEFT_THREAD weft_memo_lane* ${lane};`)
      .declare(`const int ${wanted} = ${isOn};`);
    for (const declaration of rounding.declarations) lines.declare(declaration);
    if (deep) lines.add(`if (weft_memo_is_deep(${lane}))\n\treturn ${deep}(${passed.join(", ")});`);
    lines.block(`if (${wanted})`, (body) =>
      body
        .declare(`WEFT_MEMO_CALL(${call}, ${keyBytes});`)
        .declare(`union { char none; ${spelled} value; } ${found} = {0};`)
        .add(...key.statements, `if (weft_memo_find(&${call}, ${lane}, &${found}, ${entries})) return ${found}.value;`)
        .declare(`${spelled} ${result} = ${computing};`)
        .add(`weft_memo_store(&${call}, &${result});`, `return ${result};`),
    );
    // So that results don't change when the table is switched.
    if (rounding.names.size > 0) lines.add(`if (!weft_memo_as_written(${lane}))\n\treturn ${computing};`);

    memoNames.add(this.name);
    if (this.#isFrozenOff()) return;
    const copy = (/** @type {string} */ name) =>
      $function.clone(name, true, { isPrivate: true, recurseIntoCopy: name === deep, hidden: true, before: true });
    const $copies = [copy(compute), ...(deep ? [copy(deep)] : [])];
    primitives.requireRuntime();
    primitives.scaffoldAbove($function, "#include <weft/memo.h>");
    const { text, closing } = lines.open(true);
    primitives.scaffoldInside($function, text, closing);
    for (const $code of [$function, ...$copies]) primitives.forbidFusing($code);
  }
}

/**
 * Gives the call a function of its own, and memoizes that.
 * @param {Call} $call
 * @param {string} name
 * @param {MemoOptions} options
 */
function memoizeCall($call, name, options) {
  const wrapper = primitives.freshName(`${identifierFrom($call.name)}_memoized`);
  const $file = $call.ancestor("file");
  $call.wrap(wrapper);
  const $wrapper = $file.descendants("function").find((/** @type {FunctionJp} */ $one) => $one.name === wrapper);
  const facts = primitives.siteFacts($wrapper);
  if (facts) new Memoization(facts, name, options).weave();
}

/**
 * @param {FunctionJp | Call} $point
 * @param {MemoOptions} [options]
 */
export default function memoize($point, options = {}) {
  host.model.checkLanguage("memoize");
  requireOptions("memoize", options, ["pure", "reads", "constant", "size", "enabled", "approximate", "keyBytes"]);
  const facts = primitives.siteFacts($point);
  if (!facts) return void ignoring({}, $point, false);
  const { name, site } = facts;
  // A select yields a function's prototypes as well as its definition.
  const place = JSON.stringify(host.here());
  if (memoized.get(site) === place) return;
  if (memoized.has(site)) throw new StrategyError(`'${name}' is already memoized`);
  actingAs("memoize", () =>
    $point instanceof Call ? memoizeCall($point, name, options) : new Memoization(facts, name, options).weave(),
  );
  memoized.set(site, place);
}
