// The values that a Java method can be specialized for, and the regions that `.check` compares.
import host from "weft:host";

import { numbersAt, typesAt } from "../Inputs.js";
import { shapeOf } from "../Regions.js";

/** @typedef {import("./Inputs.js").Input} Input */
/** @typedef {import("../Mistakes.js").Written} Written */

/** The type that the runtime takes each primitive for, and its size. @type {Record<string, [string, number]>} */
const PRIMITIVES = {
  boolean: ["WEFT_BOOL", 1],
  byte: ["WEFT_INT", 1],
  short: ["WEFT_INT", 2],
  char: ["WEFT_UNSIGNED", 2],
  int: ["WEFT_INT", 4],
  long: ["WEFT_INT", 8],
  float: ["WEFT_FLOAT", 4],
  double: ["WEFT_DOUBLE", 8],
};
const PATH = /^[\p{L}_$][\p{L}\d_$]*(?:\.[\p{L}_$][\p{L}\d_$]*|\[\d+\])*$/u;

/** @param {string} spelling Of a type. */
function partsOf(spelling) {
  const element = spelling.replace(/\b(?:final|const|volatile)\s+|\[\]|\.\.\./g, "");
  return { element, dimensions: spelling.match(/\[\]|\.\.\./g)?.length ?? 0 };
}

/**
 * The primitive type of that spelling, if it is one.
 * @param {string} spelling
 */
export function primitiveIn(spelling) {
  const { element, dimensions } = partsOf(spelling);
  return dimensions === 0 && Object.hasOwn(PRIMITIVES, element) ? element : undefined;
}

/**
 * @param {string} text
 * @param {string} spelling
 * @returns {Input}
 */
export function scalarInput(text, spelling) {
  const [type] = PRIMITIVES[partsOf(spelling).element];
  return { name: text, type, value: type === "WEFT_INT" || type === "WEFT_UNSIGNED" ? text : `weft.Inputs.bits(${text})` };
}

/**
 * @param {Joinpoint} $at
 * @param {Written[]} sources
 * @param {string} role
 */
function shapesAt($at, sources, role) {
  const shapes = sources.map(shapeOf).map((shape) => ({ ...shape, base: shape.base.replace(/^(\(+)([^()]*)\)+$/, "$2") }));
  const types = typesAt($at, shapes.map(({ base, at }) => ({ text: base, at, role })));
  numbersAt($at, shapes.flatMap(({ counts, at }) => counts.map((text) => ({ text, at, role: "length" }))));
  return shapes.map((shape, index) => ({ ...shape, ...partsOf(types[index].spelling), type: types[index] }));
}

/**
 * For each value, the inputs that read it and the statements that mark it for weft.Kernel.
 * @param {Joinpoint} $at
 * @param {string[]} values
 * @returns {{inputs: Input[], marks: string[]}[]}
 */
export function boundValuesAt($at, values, at = host.here()) {
  return shapesAt($at, values.map((text) => ({ text, at })), "value")
    .map(({ text, base, counts, element, dimensions, type }) => {
    const refusal = (/** @type {string} */ reason, /** @type {string} */ help) =>
      new Refusal(`can't specialize for '${text}': ${reason}`, { location: at, help });
    const otherwise = "put it in a local variable, and specialize a statement";
    if (!PATH.test(base.replace(/\s/g, ""))) throw refusal("it is no variable, field, length or array", otherwise);
    if (type.isVolatile) throw refusal("it is volatile", otherwise);
    if (!Object.hasOwn(PRIMITIVES, element) || dimensions > 2)
      throw refusal(`it is a '${type.spelling}'`, "name primitives, or arrays of them with one or two dimensions");
    if (counts.length > 0 && counts.length !== dimensions)
      throw refusal(`'${base}' is a '${type.spelling}'`, "give a length for each dimension, or none");
    if (dimensions === 0) return { inputs: [scalarInput(text, element)], marks: [`bind(${base})`] };

    const isWhole = counts.length === 0;
    const lengths = isWhole ? [`${base}.length`, `${base}[0].length`].slice(0, dimensions) : counts;
    const contents = {
      name: text,
      type: `WEFT_ARRAY(${PRIMITIVES[element].join(", ")})`,
      value: [base, ...lengths].join(", "),
      parameters: [`java.lang.Object${dimensions === 2 ? "[]" : ""}`, ...lengths.map(() => "long")],
    };
    const last = { ...scalarInput(lengths[dimensions - 1], "int"),
      name: `the length of ${dimensions === 2 ? "a row of " : ""}${base}` };
    if (dimensions === 2) return { inputs: [last, contents], marks: [`bindRows(${base}, ${isWhole})`] };
    if (isWhole) return { inputs: [last, contents], marks: [`bind(${base}.length)`, `bindElements(${base})`] };
    return { inputs: [contents], marks: [`bindElements(${base})`] };
  });
}

/** @typedef {{before: string[], between: string[], after: string[]}} Checks Statements around a checked call's two runs. */

/**
 * @param {import("../Primitives.js").SiteFacts} facts
 * @param {Written[]} regions
 * @param {string} call The weft.Call.
 * @returns {Checks}
 */
export function checksOf({ site, kind, carried, unset }, regions, call) {
  const check = `${call}.check()`;
  const shapes = shapesAt(site, regions, "checked region");
  const named = shapes.flatMap(({ text, at, base, counts, element, dimensions, type }) => {
    const mistake = (/** @type {string} */ reason, help = "") =>
      new StrategyError(`can't check '${text}': ${reason}`, { location: at, help });
    if (counts.length > dimensions) throw mistake(`'${base}' is a '${type.spelling}'`);
    if (!Object.hasOwn(PRIMITIVES, element) && !/^(java\.lang\.)?String$/.test(element))
      throw mistake(`a '${element}' can't be restored`, "name the fields and arrays that the site writes");
    if (dimensions > 0) return [];
    if (type.isConst) throw mistake("it is final, so the site doesn't write it");
    if (!type.isObject) throw mistake("it names no variable");
    if (kind === "function" && type.isCopy) throw mistake("it is the method's own copy of an argument");
    return base;
  });
  const variables = [...new Set([...named, ...carried])];
  const arrays = shapes.filter(({ dimensions }) => dimensions > 0);
  return {
    before: [
      ...arrays.map(({ base, counts }) => `${check}.array(${[base, ...counts].join(", ")});`),
      ...variables.map((name) => `${check}.variable(${unset.includes(name) ? "null" : name});`),
      `${call}.beginCheck();`,
    ],
    between: variables.map((name) => `${unset.includes(name) ? "" : `${name} = `}${check}.restore(${name});`),
    after: variables.map((name) => `${check}.compare(${name});`),
  };
}
