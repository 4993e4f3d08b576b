import Weaver from "../../weaver/Weaver.js";
import { backendFor, runningPartOf } from "./Backend.js";

/** @typedef {string | number | Joinpoint} Operand An expression of the woven program. */

/** Weaves code that prints. Each method adds to a line, which `log` inserts. */
export default class Logger {
  /** @type {import("./Backend.js").Piece[]} */
  #pieces = [];
  #path;
  /** @type {Joinpoint | undefined} */
  #after;

  /**
   * @param {boolean} [_isGlobal] Has no effect: all loggers of one file share it.
   * @param {unknown} [path] A file for the program to write, in place of standard output.
   */
  constructor(_isGlobal, path) {
    if (typeof _isGlobal === "string") {
      throw new StrategyError("a Logger's file is its second argument", { help: `write new Logger(false, ${JSON.stringify(_isGlobal)})` });
    }
    this.#path = path == null ? undefined : String(path);
  }

  /** Printed exactly as given. @param {unknown} text */
  text(text) {
    this.#pieces.push({ kind: "text", content: String(text) });
    return this;
  }

  ln() {
    return this.text("\n");
  }

  tab() {
    return this.text("\t");
  }

  /** @param {unknown} text */
  appendln(text) {
    return this.text(text).ln();
  }

  /** @param {Operand} value */
  int(value) {
    return this.#value("int", value);
  }

  /** @param {Operand} value */
  long(value) {
    return this.#value("long", value);
  }

  /** @param {Operand} value */
  longLong(value) {
    return this.#value("longLong", value);
  }

  /** @param {Operand} value */
  double(value) {
    return this.#value("double", value);
  }

  /** @param {Operand} value */
  hex(value) {
    return this.#value("hex", value);
  }

  /** @param {Operand} value */
  octal(value) {
    return this.#value("octal", value);
  }

  /** A string of one character is that character. @param {Operand} value */
  char(value) {
    return typeof value === "string" && [...value].length === 1 ? this.text(value) : this.#value("char", value);
  }

  /** A string that the program holds. @param {Operand} value */
  cString(value) {
    return this.#value("cString", value);
  }

  /** Inserts the line after `point`, or before it, and starts a new one. @param {Joinpoint} point */
  log(point, before = false) {
    const pieces = this.#pieces.splice(0);
    const place = runningPartOf(point, "log at");
    if (pieces.length === 0) throw new StrategyError("there is nothing to log", { help: "each call of log uses up the text before it" });
    const statement = backendFor(place).print(pieces, this.#path);
    if (before) place.insertBefore(statement);
    this.#after = before ? point : place.insertAfter(statement);
    return this;
  }

  /** @param {Joinpoint} point */
  logBefore(point) {
    return this.log(point, true);
  }

  /** What to insert after, so as to follow the last line. */
  getAfterJp() {
    return this.#after;
  }

  /** @param {import("./Backend.js").ValueKind} kind @param {any} value */
  #value(kind, value) {
    if (value == null) throw new StrategyError(`Logger.${kind} needs an expression, not ${value}`);
    this.#pieces.push({ kind, content: Weaver.isJoinPoint(value, "vardecl") ? value.name : String(value) });
    return this;
  }
}

// Clava's other names.
for (const [name, aliases] of Object.entries({
  text: ["append", "string", "appendString"],
  int: ["appendInt"],
  long: ["appendLong"],
  longLong: ["appendLongLong"],
  double: ["appendDouble"],
  hex: ["appendHex"],
  octal: ["appendOctal"],
  char: ["appendChar"],
})) {
  for (const alias of aliases) Reflect.set(Logger.prototype, alias, Reflect.get(Logger.prototype, name));
}
