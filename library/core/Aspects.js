// What src/lara/Aspects.cpp makes of an aspectdef calls these.

import { inOrder } from "./Arguments.js";
import { counts } from "./Counts.js";
import { StrategyError } from "./Errors.js";

/**
 * @typedef {{name: string, isInput: boolean, initial?: (...fields: unknown[]) => unknown}} Field
 * @typedef {{fields: Field[], inputs: string[], body: Function}} Definition
 */

/** @type {Map<unknown, Definition>} */
const definitions = new Map();

/** The names of an aspect's inputs, or undefined for what is no aspect. @param {unknown} aspect */
export function inputsOf(aspect) {
  return definitions.get(aspect)?.inputs;
}

export function aspectNames() {
  return [...definitions.keys()].map((aspect) => /** @type {Function} */ (aspect).name);
}

/** @param {any} aspect @param {(sections: object) => void} describe */
export function define(aspect, describe) {
  /** @type {Field[]} */
  const fields = [];
  describe({
    /** @param {string} name @param {Field["initial"]} initial */
    input: (name, initial) => fields.push({ name, isInput: true, initial }),
    /** @param {string} name @param {Field["initial"]} initial */
    output: (name, initial) => fields.push({ name, isInput: false, initial }),
    /** @param {object} statics @param {Function} body */
    body(statics, body) {
      Object.defineProperties(aspect, Object.getOwnPropertyDescriptors(statics));
      const inputs = fields.filter((field) => field.isInput).map((field) => field.name);
      definitions.set(aspect, { fields, inputs, body });
    },
  });
  Object.defineProperty(aspect.prototype, "call", {
    writable: true,
    value(/** @type {unknown[]} */ ...given) {
      return run(aspect, this, given);
    },
  });
}

/** @param {Function} aspect */
function definitionOf(aspect) {
  const definition = definitions.get(aspect);
  if (!definition) throw new StrategyError(`the aspect '${aspect.name}' is used above its definition`);
  return definition;
}

/** @param {Function} aspect @param {any} instance @param {unknown[]} given */
function assignInputs(aspect, instance, given) {
  const { inputs } = definitionOf(aspect);
  inOrder(given, inputs, aspect.name, "input").forEach((value, index) => {
    if (value !== undefined && index < inputs.length) instance[inputs[index]] = value;
  });
}

/** Gives the inputs that are unset, or all outputs, their defaults. @param {Field[]} fields @param {any} instance @param {boolean} ofInputs */
function assignDefaults(fields, instance, ofInputs) {
  for (const { name, isInput, initial } of fields) {
    if (isInput !== ofInputs || (isInput && instance[name] != null)) continue;
    if (initial) instance[name] = initial.apply(instance, fields.map((field) => instance[field.name]));
    else instance[name] = isInput ? instance[name] : undefined;
  }
}

/** `new A(...)` @param {Function} aspect @param {ArrayLike<unknown>} given */
export function instantiate(aspect, given) {
  const instance = Object.create(aspect.prototype);
  Object.defineProperty(instance, "checked", { value: true, writable: true });
  assignInputs(aspect, instance, Array.from(given));
  return instance;
}

/** @param {Function} aspect @param {any} instance @param {unknown[]} given */
function run(aspect, instance, given) {
  const { fields, body } = definitionOf(aspect);
  counts.aspects++;
  assignInputs(aspect, instance, given);
  assignDefaults(fields, instance, true);
  assignDefaults(fields, instance, false);
  instance.checked = true;
  /** @type {Function | undefined} */
  let finalize;
  const sharing = {
    /** @param {object} accessors @param {Function} [lastSection] */
    share(accessors, lastSection) {
      Object.defineProperties(instance, Object.getOwnPropertyDescriptors(accessors));
      finalize = lastSection;
    },
  };
  const result = body.call(instance, sharing, ...fields.map((field) => instance[field.name]));
  finalize?.call(instance);
  return result;
}

/** `call x(...)` is `runner(x)(...)`, for an aspect or an instance of one. @param {any} callee */
export function runner(callee) {
  const isAspect = definitions.has(callee);
  if (!isAspect && !definitions.has(callee?.constructor)) {
    const isFunction = typeof callee === "function";
    throw new StrategyError(`'call' runs an aspect, but this is ${isFunction ? `the function '${callee.name}'` : String(callee)}`, {
      help: isFunction ? "call a function without 'call'; an aspect must be defined before it runs" : "",
    });
  }
  return (/** @type {unknown[]} */ ...given) => {
    const instance = isAspect ? instantiate(callee, []) : callee;
    run(instance.constructor, instance, given);
    return instance;
  };
}
