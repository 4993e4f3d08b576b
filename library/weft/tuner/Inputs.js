// The values that a site hands the tuner at each call: the scenario's keys, then the rest.
import Specialization from "../Specialization.js";
import { operand } from "./Code.js";
import { namesIn, normalized, parse } from "./Expression.js";
import { primitives } from "./Primitives.js";

/** @typedef {import("./Mistakes.js").Written} Written */
/** @typedef {import("./Primitives.js").ValueType} ValueType */
/**
 * @typedef {object} Input
 * @property {string} name As the strategy wrote it.
 * @property {string} type For weft_add_key.
 * @property {string} value Code for the weft_input.
 * @property {string[]} [pointers] Those that it reads through, outermost first.
 */

const SCALAR_KINDS = ["integer", "boolean", "enum", "floating", "dependent"];

/**
 * The types of expressions that must be valid at a join point, and change nothing.
 * @param {Joinpoint} $at
 * @param {(Written & {role: string})[]} sources
 * @param {boolean} [withResult] Whether they run after it, where `result` is what it returned.
 */
export function typesAt($at, sources, withResult = false) {
  if (sources.length === 0) return [];
  const types = primitives.probe(
    $at,
    sources.map(({ text }) => text),
    withResult,
  );
  sources.forEach(({ text, at, role }, index) => {
    const { error, help, hasEffects } = types[index];
    if (error)
      throw new StrategyError(`the ${role} '${text}' is not valid at the site: ${error}`, {
        location: at,
        help,
        notes: [{ at: $at, message: "this is the site" }],
      });
    if (hasEffects)
      throw new StrategyError(`the ${role} '${text}' would change the program's variables`, { location: at });
  });
  return types;
}

/**
 * The same for expressions that must be numbers.
 * @param {Joinpoint} $at
 * @param {(Written & {role: string})[]} sources
 * @param {boolean} [withResult]
 */
export function numbersAt($at, sources, withResult = false) {
  const types = typesAt($at, sources, withResult);
  sources.forEach(({ text, at, role }, index) => {
    const { kind, spelling } = types[index];
    if (SCALAR_KINDS.includes(kind) || (role === "condition" && kind === "pointer")) return;
    throw new StrategyError(`the ${role} '${text}' is a '${spelling}', not a number`, {
      location: at,
      help:
        spelling.endsWith("[]")
          ? `use its length, as in '${operand(text)}.length'`
          : kind === "sequence"
          ? `use its length, as in '${operand(text)}.size()'`
          : "use a length, a member or a comparison",
    });
  });
  return types;
}

/**
 * @param {string} text
 * @param {ValueType} type
 * @param {boolean} isCpp
 * @returns {Input}
 */
function scalarInput(text, { kind, size, isSigned }, isCpp) {
  const make = (/** @type {string} */ type, /** @type {string} */ wrap, cast = "") => {
    const value = !cast ? text : isCpp ? `static_cast<${cast}>(${text})` : `(${cast})${operand(text)}`;
    return { name: text, type, value: `weft_${wrap}(${value})` };
  };
  if (kind === "floating" && size === 4) return make("WEFT_FLOAT", "float");
  // One description serves every instantiation, and a double holds the numbers of any of them.
  if (kind === "floating" || kind === "dependent") return make("WEFT_DOUBLE", "double", size === 8 ? "" : "double");
  if (kind === "enum" || size > 8) return make("WEFT_INT", "int", "weft_integer");
  if (kind === "boolean") return make("WEFT_BOOL", "int");
  return isSigned ? make("WEFT_INT", "int") : make("WEFT_UNSIGNED", "unsigned");
}

export default class Inputs {
  /** @type {Input[]} */
  all = [];
  keyCount = 0;

  /**
   * @param {Joinpoint} $site
   * @param {boolean} isCpp
   */
  constructor($site, isCpp) {
    this.$site = $site;
    this.isCpp = isCpp;
  }

  /** @param {string} name */
  indexOf(name) {
    return this.all.findIndex((input) => normalized(input.name) === normalized(name));
  }

  /**
   * The pointers that `text` reads through whatever their value.
   * @param {string} text
   */
  #pointersIn(text) {
    if (/\?|&&|\|\|/.test(text)) return [];
    const read = [...text.matchAll(/(\*\s*)?((?<![\w.:>\])])[A-Za-z_]\w*(?:(?:\.|->)\w+)*)(\[)?/g)].flatMap(
      ([, star, path, bracket]) => {
        const steps = path.split("->").map((_, index, parts) => parts.slice(0, index + 1).join("->"));
        return bracket || star ? steps : steps.slice(0, -1);
      },
    );
    const paths = [...new Set(read)].filter((path) => path !== "this");
    const types = paths.length ? primitives.probe(this.$site, paths) : [];
    return paths.filter((_, index) => types[index].kind === "pointer");
  }

  /**
   * Adds the expressions that aren't inputs yet.
   * @param {(Written & {role: string})[]} sources
   */
  addExpressions(sources) {
    const fresh = sources.filter(({ text }) => this.indexOf(text) < 0);
    numbersAt(this.$site, fresh).forEach((type, index) => {
      if (this.indexOf(fresh[index].text) < 0) this.all.push(this.scalar(fresh[index].text, type));
    });
  }

  /**
   * @param {string} text
   * @param {ValueType} type
   * @returns {Input}
   */
  scalar(text, type) {
    const input = scalarInput(text, type, this.isCpp);
    // The site may test for null before it reads, so a null pointer must be a scenario like any other.
    const pointers = this.#pointersIn(text);
    const tests = pointers.map((pointer) => `weft_not_null(${pointer})`).join(" && ");
    return tests ? { ...input, pointers, value: `(${tests} ? ${input.value} : weft_int(0))` } : input;
  }

  /**
   * The inputs that read the values which the site is specialized for.
   * @param {string[]} values
   * @returns {Input[]}
   */
  specialized(values) {
    return Specialization.inputs(this.$site, values);
  }

  /**
   * Whether the inputs so far decide `expression`.
   * @param {import("./Expression.js").Expression} expression
   * @returns {boolean}
   */
  #decide({ text, operator, operands }) {
    if (this.indexOf(text) >= 0 || namesIn(text).length === 0) return true;
    const readsMemory =
      ["name", "opaque", "call", "["].includes(operator) || (operator === "*" && operands.length === 1);
    return !readsMemory && operands.every((part) => this.#decide(part));
  }

  /**
   * A tuner's keys, to which other inputs may be added.
   * @param {import("./Plan.js").default} plan
   */
  static keysOf({ facts, keys, keysAreSpecialized, candidates, rules }) {
    const inputs = new this(facts.site, facts.isCpp);
    inputs.addExpressions(keys.map((key) => ({ ...key, role: "scenario" })));
    if (keysAreSpecialized) inputs.all.push(...inputs.specialized(candidates[0].specialize));
    // A rule is asked once for each scenario, so all that it looks at must be part of the scenario.
    for (const { when } of rules)
      if (!inputs.#decide(parse(when))) inputs.addExpressions([{ ...when, role: "condition" }]);
    inputs.keyCount = inputs.all.length;
    return inputs;
  }

  /**
   * The number of an input that generated code holds as a constant. Its own reading of a key replaces ours,
   * since it must get exactly those bits.
   * @param {Input} input
   * @param {boolean} meansTheSame Whether the name means at the site what it means in that code.
   */
  bind(input, meansTheSame) {
    const equal = this.all.findIndex(({ type, value }) => type === input.type && value === input.value);
    if (equal >= 0) return equal;
    const named = meansTheSame ? this.indexOf(input.name) : -1;
    if (named < 0) return this.all.push(input) - 1;
    this.all[named] = input;
    return named;
  }

  /**
   * Code by which a callback reads an input.
   * @param {number} index
   * @param {string} [array]
   */
  read(index, array = "inputs") {
    const { type } = this.all[index];
    const as = type === "WEFT_DOUBLE" ? "double" : type === "WEFT_FLOAT" ? "float" : "int";
    return `weft_as_${as}(${array}[${index}])`;
  }
}
