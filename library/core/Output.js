// The global functions that print.

import native from "weft:native";
import { isJoinPoint } from "./JoinPoints.js";

/** @param {unknown} [value] */
export function print(value = "") {
  native.print(String(value), false);
}

/** @param {unknown[]} values */
export function println(...values) {
  native.print(`${values.map(String).join(" ")}\n`, false);
}

/** Arrays and plain objects as they are written, on one line. @param {any} value @param {object[]} outer @returns {string} */
function inspected(value, outer = []) {
  if (typeof value === "string" && outer.length > 0) return `'${value}'`;
  if (typeof value !== "object" || value === null || isJoinPoint(value)) return String(value);
  if (outer.includes(value)) return "[Circular]";
  const inner = [...outer, value];
  if (Symbol.iterator in value) {
    const elements = Array.from(value, (element) => inspected(element, inner));
    return elements.length > 0 ? `[ ${elements.join(", ")} ]` : "[]";
  }
  if (value.toString !== undefined && value.toString !== Object.prototype.toString) return String(value);
  const fields = Object.entries(value).map(([name, field]) => `${name}: ${inspected(field, inner)}`);
  return fields.length > 0 ? `{ ${fields.join(", ")} }` : "{}";
}

/** @param {unknown} value */
export function printlnObject(value) {
  println(inspected(value));
}

/** @param {unknown} value */
export function printObject(value) {
  print(inspected(value));
}

/** @param {boolean} isError */
function logger(isError) {
  return (/** @type {unknown[]} */ ...values) => {
    const parts = values.map((value) => inspected(value));
    if (typeof values[0] === "string") parts[0] = values[0].replace(/%[sdifo]/g, (mark) => parts.splice(1, 1)[0] ?? mark);
    native.print(`${parts.join(" ")}\n`, isError);
  };
}

export const console = { log: logger(false), info: logger(false), debug: logger(false), warn: logger(true), error: logger(true) };
