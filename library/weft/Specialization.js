// A version whose code is generated at run time, for the values that its calls bring.
import host from "weft:host";

import { specialized } from "./concepts/Specialized.js";
import { generatorOptions, keptVersions } from "./tuner/Generator.js";

/**
 * @typedef {object} Input What a site hands the tuner.
 * @property {string} name As the strategy wrote it.
 * @property {string} type For weft_add_input.
 * @property {string} value Code for the weft_input.
 */

/**
 * @typedef {object} Primitives The functions of src/model/Specialization.cpp.
 * @property {(fn: Joinpoint, values: string[]) => Input[]} specializedInputs
 * @property {(fn: Joinpoint, values: string[], knobs: number) => {mark: string, isTemplate: boolean, isMethod: boolean, inputs: Input[]}} markSpecialized
 * @property {(...functions: unknown[][]) => void} embedBitcode
 * @property {(fn: Joinpoint, values: string[], numbers: number[][]) => string} freezeSpecialized
 */

const primitives = /** @type {Primitives} */ (/** @type {unknown} */ (host.model));

/** @param {unknown[][]} marked */
const embedBitcode = (marked) => primitives.embedBitcode(...marked);

export default class Specialization {
  #copy;
  #facts;
  #options;
  #kept;

  /**
   * Code that reads the values at the start of a function.
   * @param {Joinpoint} $function
   * @param {string[]} values
   */
  static inputs($function, values) {
    return primitives.specializedInputs($function, values);
  }

  /**
   * Makes the values constants of `$copy` as plain source, and returns the condition for calling it.
   * @param {FunctionJp} $copy
   * @param {string[]} values
   * @param {Record<string, unknown>} bound The values by name, as a report gives them.
   */
  static freeze($copy, values, bound) {
    const numbers = values.map((name) => [bound[name] ?? []].flat().map(Number));
    return primitives.freezeSpecialized($copy, values, numbers);
  }

  /**
   * @param {FunctionJp} $copy The version's own function, with every change made.
   * @param {string[]} values
   * @param {{knobs?: number, generator?: unknown, keep?: unknown}} options `knobs` counts its leading parameters.
   */
  constructor($copy, values, { knobs = 0, generator, keep } = {}) {
    this.#copy = $copy;
    specialized.push($copy);
    this.#options = generatorOptions(generator);
    this.#kept = keptVersions(keep);
    this.#facts = primitives.markSpecialized($copy, values, knobs);
    const { mark, isTemplate, inputs } = this.#facts;
    const tag = `${mark}_instantiation`;
    /** Declarations that the site needs before its inputs. */
    this.prologue = isTemplate ? [`struct ${tag};`] : [];
    const instantiation = `weft_unsigned(WEFT_ADDRESS_(WEFT_INSTANTIATION(${tag})))`;
    this.inputs = isTemplate ? [...inputs, { name: tag, type: "WEFT_UNSIGNED", value: instantiation }] : inputs;

    const { file, line, column, length } = host.here();
    host.beforeBuild(embedBitcode, [mark, $copy, file, line, column, length]);
  }

  /**
   * Statements for the end of the tuner's `describe`.
   * @param {{tuner: string, version: number, inputs: number[], knobs: number[]}} numbers
   * @returns {string[]}
   */
  describe({ tuner, version, inputs, knobs }) {
    const bound = inputs.slice(0, this.#facts.inputs.length);
    const statements = [
      ...this.#options.map(([name, values]) => `static const char* const weft_${name}[] = {${values.map((value) => JSON.stringify(value)).join(", ")}};`),
      `weft_kernel* kernel = weft_specialize(${tuner}, ${version}, weft_this_unit, "${this.#facts.mark}");`,
      ...bound.map((input) => `weft_kernel_input(kernel, ${input});`),
      ...knobs.map((knob) => `weft_kernel_knob(kernel, ${knob});`),
      ...inputs.slice(bound.length).map((input) => `weft_kernel_instance(kernel, ${input});`),
      ...this.#options.map(([name, values]) => `weft_kernel_option(kernel, "${name}", weft_${name}, ${values.length});`),
      ...(this.#kept ? [`weft_keep_versions(${tuner}, ${version}, ${this.#kept});`] : []),
    ];
    return ["{", ...statements.map((statement) => `\t${statement}`), "}"];
  }

  /**
   * An expression that calls generated code where `callee(...arguments)` would call the copy.
   * @param {{code: string, arguments: string[], callee: string}} call
   */
  call({ code, arguments: passed, callee }) {
    // A pointer to a function knows nothing of default arguments.
    const defaults = this.#copy.params.slice(passed.length).map(($parameter) => $parameter.init?.code);
    const list = [...passed, ...defaults].join(", ");
    const [, object = "this", operator = "->", name] = /** @type {string[]} */ (
      /^(?:(.*)(\.|->))?((?:template )?[\w:]+(?:<.*>)?)$/s.exec(callee)
    );
    if (!this.#facts.isMethod && name === callee) return `weft_as(${code}, &${callee})(${list})`;
    const self = operator === "." ? object : `*${object}`;
    const member = `weft_as(${code}, &decltype(weft_class_of(${self}))::${name})`;
    return this.#facts.isMethod ? `(${object}${operator}*${member})(${list})` : `${member}(${list})`;
  }
}
