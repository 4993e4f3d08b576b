// Logger, Timer and Energy decide where code goes. A back end writes it, in the file's language.

import { withArticle } from "../../core/Errors.js";
import Weaver from "../../weaver/Weaver.js";
import CBackend from "./CBackend.js";
import JavaBackend from "./JavaBackend.js";

/**
 * @typedef {"int" | "long" | "longLong" | "double" | "char" | "hex" | "octal" | "cString"} ValueKind
 * @typedef {{kind: "text" | ValueKind, content: string}} Piece Text, or an expression and how to show it.
 *
 * @typedef {object} Probe The code of one measurement.
 * @property {string} declaration Of its variables.
 * @property {string} start A statement.
 * @property {string} stop An expression that assigns the result, a double, and has it as its value.
 *
 * @typedef {object} Backend
 * @property {(pieces: Piece[], path: string | undefined) => string} print A statement.
 * @property {(result: string, start: string, perSecond: number) => Probe} timeProbe
 * @property {(result: string, start: string) => Probe} energyProbe
 */

/** @param {Joinpoint} point @returns {Backend} */
export function backendFor(point) {
  return point.root.isJava ? new JavaBackend() : new CBackend(point);
}

/**
 * Where code that runs with `point` is inserted: for a function, its body.
 * @param {any} point @param {string} verb
 * @returns {Joinpoint}
 */
export function runningPartOf(point, verb) {
  if (!Weaver.isJoinPoint(point)) throw new StrategyError(`can't ${verb} ${String(point)}, which is no join point`);
  const isFunction = point.instanceOf("function");
  const part = isFunction ? point.body : point;
  if (part && (part.instanceOf(["statement", "expression"]) || part.ancestor("scope"))) return part;
  throw new Refusal(`can't ${verb} ${isFunction ? "a function that has no body here" : `${withArticle(point.joinPointType)} outside functions`}`, {
    notes: [{ at: point, message: "it is declared here" }],
    help: isFunction ? "select function{hasDefinition == true}" : "",
  });
}
