import native from "weft:native";

/** @import {Run, Workload} from "../Executable.js" */
/** @import Executable from "../Executable.js" */
/** @typedef {Run & {files: (string | undefined)[]}} Result */

/** Punctuation parts them too, so that a time in a line of CSV or JSON doesn't hide the results beside it. @param {string} text */
const wordsOf = (text) => text.match(/[,;:=|/()[\]{}"]|[^\s,;:=|/()[\]{}"]+/g) ?? [];

/** What the program as written gives, which every variant must give too. */
export default class Reference {
  /** @type {Workload} */
  #workload;
  #files;
  #same;
  #result;
  /** @type {(string | undefined)[]} Undefined where two runs disagree, as on a time that they print. */
  #words;

  /**
   * @param {Executable} original
   * @param {Workload} workload
   * @param {string[]} files That the program writes.
   * @param {(variant: Run, original: Run) => boolean} [same] In place of comparing standard output.
   */
  constructor(original, workload, files, same) {
    this.#workload = workload;
    this.#files = files.map((file) => (file.startsWith("/") ? file : `${workload.directory ?? "."}/${file}`));
    this.#same = same;
    const [first, second] = [this.run(original), this.run(original)];
    const failed = [first, second].find((run) => run.status !== 0);
    if (failed)
      throw new StrategyError(`the program as written ${failed.timedOut ? "ran out of time" : `exits with status ${failed.status}`}`, {
        help: `${failed.output}${failed.errors}`.trim().slice(-2000) || "check the arguments that the exploration gives it",
      });
    const unsteady = files.find((_, at) => first.files[at] === undefined || first.files[at] !== second.files[at]);
    if (unsteady) throw new StrategyError(`two runs of the program as written don't write the same '${unsteady}'`);
    const [words, again] = [wordsOf(first.output), wordsOf(second.output)];
    if (!same && words.length !== again.length)
      throw new StrategyError("two runs of the program as written print different things", {
        help: "say what must be the same with .check((variant, original) => ...)",
      });
    this.#result = first;
    this.#words = words.map((word, at) => (word === again[at] ? word : undefined));
    this.#workload = { timeout: 5 + 10 * first.seconds, ...workload };
  }

  /** @param {Executable} executable @returns {Result} */
  run(executable) {
    const read = () => this.#files.map((file) => (native.isFile(file) ? native.readFile(file) : undefined));
    const before = read();
    const result = { ...executable.run(this.#workload), files: read() };
    // The next run must not find this one's files, nor the user a wrong variant's.
    this.#files.forEach((file, at) => {
      if (before[at] === result.files[at]) return;
      if (before[at] === undefined) native.remove(file);
      else native.writeFile(file, before[at]);
    });
    return result;
  }

  /** @param {Result} result @returns {string | undefined} Why it won't do. */
  faultOf(result) {
    if (result.timedOut) return "it ran out of time";
    if (result.status !== 0) return `it exits with status ${result.status}`;
    const file = this.#files.find((_, at) => result.files[at] !== this.#result.files[at]);
    if (file) return `it writes another '${file.replace(/^\.\//, "")}'`;
    if (this.#same) return this.#same(result, this.#result) ? undefined : "it fails the check";
    const words = wordsOf(result.output);
    const at = this.#words.findIndex((word, index) => word !== undefined && word !== words[index]);
    if (at >= 0) return `it prints '${words[at] ?? ""}' where the original prints '${this.#words[at]}'`;
    return words.length === this.#words.length ? undefined : "it prints more or less than the original";
  }

  /** Which comparisons are made. */
  toString() {
    const varying = this.#words.filter((word) => word === undefined).length;
    const output = varying > 0 ? `output but for ${varying} of ${this.#words.length} words, which vary from run to run` : "output";
    const printed = this.#same ? ["the strategy's check"] : this.#words.length > varying ? [output] : [];
    return ["exit status", ...this.#files.map((file) => file.replace(/^\.\//, "")), ...printed].join(", ");
  }
}
