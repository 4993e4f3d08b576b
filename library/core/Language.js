// Loaded before every strategy. It defines the globals, and exports what src/script calls.

import native from "weft:native";
import { adviceAbout, NamedArguments } from "./Arguments.js";
import { aspectNames, define, inputsOf, instantiate, runner } from "./Aspects.js";
import { Chain, matches } from "./Chain.js";
import { advised, counts } from "./Counts.js";
import { Refusal, StrategyError, thrown, UsageError } from "./Errors.js";
import { classes, idOf, isJoinPoint, typeOf } from "./JoinPoints.js";
import * as output from "./Output.js";
import { Cursor, join } from "./Tuples.js";

export { describeFailure, errorOf } from "./Errors.js";
export { wrap, wrapAll } from "./JoinPoints.js";

/** @typedef {import("./Tuples.js").Tuple} Tuple */

/** A code literal: text and the values of placeholders, in turn. @param {unknown[]} parts */
function code(...parts) {
  let text = "";
  for (const part of parts) {
    if (part === undefined) {
      const before = text.slice(-30).split("\n").pop()?.trim();
      throw new StrategyError(`the placeholder ${before ? `after '${before}' ` : ""}in this code is undefined`);
    }
    text += String(part);
  }
  return text;
}

/** What translated code calls. */
export const support = {
  define,
  instantiate,
  runner,
  join,
  matches,
  code,
  thrown,
  /** @param {ConstructorParameters<typeof Chain>} parts */
  chain: (...parts) => new Chain(...parts),
  /** @param {Tuple[][]} selections */
  apply: (...selections) => new Cursor(selections),
  /** `apply dynamic`. @param {unknown[]} parts */
  dynamic: (...parts) => new (native.loadLibrary("lara/dynamic/Apply.js").default)(...parts),
  /** @param {Record<string, unknown>} values */
  named: (values) => new NamedArguments(values),
  /** `for each`. @param {any} object */
  values: (object) => (Symbol.iterator in Object(object) ? object : Object.values(object ?? {})),
  /** `import()`. @param {{require: (path: string) => object}} module */
  importer: (module) => async (/** @type {string} */ path) => module.require(path),
  /** @param {Joinpoint} point */
  locationOf: (point) => native.locationOf(idOf(point)),
};

/** @returns {never} */
function noJava() {
  throw new StrategyError("there is no Java.type: weft doesn't run on a JVM", {
    help: "use JavaScript's own Map, Set and String, lara.Io for files, and lara.util.ProcessExecutor for programs",
  });
}

Object.assign(globalThis, classes, output, {
  __weft: support,
  Refusal,
  StrategyError,
  Java: new Proxy({}, { get: (_, name) => (typeof name === "symbol" ? undefined : noJava) }),
  /** @param {string} name */
  laraImport: (name) => native.importDotted(name),
  /** @param {unknown[]} given */
  cmd: (...given) => native.loadLibrary("core/Command.js").default(...given),
  isJoinPoint,
  /** @param {unknown} value */
  isUndefined: (value) => value === undefined,
  /** @param {unknown} value */
  isString: (value) => typeof value === "string" || value instanceof String,
  /** @param {unknown} value */
  isNumber: (value) => typeof value === "number",
  /** @param {unknown} value */
  isFunction: (value) => typeof value === "function",
  /** @param {unknown} value */
  isObject: (value) => typeof value === "object" && value !== null,
  isArray: Array.isArray,
  currentTime: Date.now,
});

/** In Clava an import also brings all that it imports, so its scripts use these without asking. */
const loadedOnUse = {
  Query: "weaver/Query",
  Weaver: "weaver/Weaver",
  Clava: "clava/Clava",
  ClavaJoinPoints: "clava/ClavaJoinPoints",
  AstFactory: "clava/ClavaJoinPoints",
  Io: "lara/Io",
  Strings: "lara/Strings",
  Check: "lara/Check",
  Platforms: "lara/Platforms",
  IdGenerator: "lara/util/IdGenerator",
  StringSet: "lara/util/StringSet",
  Logger: "lara/code/Logger",
};
for (const [name, module] of Object.entries(loadedOnUse)) {
  const set = (/** @type {unknown} */ value) => Object.defineProperty(globalThis, name, { value, writable: true });
  Object.defineProperty(globalThis, name, {
    configurable: true,
    get: () => Reflect.get(set(native.loadLibrary(`${module}.js`).default), name),
    set,
  });
}

/** A value of `--arg`: a number, boolean, array, object or quoted string if it is one in JSON, or else the text. @param {string} text */
function argumentValue(text) {
  try {
    const value = JSON.parse(text);
    // "1.10" is more likely a version than a number, and a long one would lose digits.
    return value === null || (typeof value === "number" && String(value) !== text) ? text : value;
  } catch {
    return text;
  }
}

/** @type {Record<string, unknown>} */
const commandLine = {};

/** @param {Record<string, string>} texts */
export function setArguments(texts) {
  for (const [name, text] of Object.entries(texts)) commandLine[name] = argumentValue(text);
  Object.assign(globalThis, { laraArgs: commandLine });
}

/** @param {string} wanted Empty for the first. @param {string[]} ownAspects Those of the strategy's file. */
export function runEntry(wanted, ownAspects) {
  const name = wanted || ownAspects[0];
  if (!name) return;
  const aspect = Reflect.get(globalThis, name);
  const inputs = inputsOf(aspect);
  if (!inputs) throw new UsageError(`the strategy has no aspect '${name}'`, { help: adviceAbout(name, aspectNames()) });
  const unknown = Object.keys(commandLine).find((input) => !inputs.includes(input));
  if (unknown !== undefined) {
    throw new UsageError(`the aspect '${name}' has no input '${unknown}'`, { help: adviceAbout(unknown, inputs) });
  }
  runner(aspect)(new NamedArguments(commandLine));
}

export function conclude() {
  Chain.warnAboutEmptySelects(true);
  return { ...counts, advised: advised.size };
}

/** @param {any} point */
function summaryOf(point) {
  const type = typeOf(point);
  const isNamed = ["namedDecl", "file", "program"].some((name) => point.instanceOf(name));
  const text = String(isNamed ? point.name : point.code).trim().split(/[\r\n]/, 1)[0].trimEnd();
  const longest = 80;
  return `${type.name} ${text.length > longest ? `${text.slice(0, longest - 3)}...` : text}`.trimEnd();
}

/** `weft query`. @param {unknown} aspect Has the output `found`. */
export function runQuery(aspect) {
  /** @type {Set<Joinpoint>} */
  const found = new Set(runner(aspect)().found);
  Chain.warnAboutEmptySelects(false);
  return [...found].map((point) => ({ location: support.locationOf(point), summary: summaryOf(point) }));
}
