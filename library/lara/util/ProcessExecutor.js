import native from "weft:native";
import Io from "../Io.js";
import TimeUnits from "./TimeUnits.js";

/** Runs programs while weaving. No shell reads the arguments. */
export default class ProcessExecutor {
  #directory = "";
  /** @type {Record<string, string>} */
  #environment = {};
  #prints = true;
  #stopsOnError = false;
  #appends = false;
  /** @type {string | undefined} */
  #outputFile;
  #timeout = 0;
  #unit = new TimeUnits("SECONDS");
  /** @type {(ReturnType<typeof native.runProcess> & {command: string[]}) | undefined} */
  #last;

  /** @param {unknown} folder */
  setWorkingDir(folder) {
    this.#directory = String(folder);
    return this;
  }

  getWorkingDir() {
    return this.#directory || ".";
  }

  /** @param {string} name @param {unknown} value */
  setEnvironment(name, value) {
    this.#environment[name] = String(value);
    return this;
  }

  /** Whether the output is also shown, once the program has ended. It is by default. */
  setPrintToConsole(prints = true) {
    this.#prints = prints;
    return this;
  }

  /** @param {unknown} path */
  setOutputFile(path) {
    this.#outputFile = String(path);
    return this;
  }

  setAppend(appends = true) {
    this.#appends = appends;
    return this;
  }

  /** Whether an exit status other than 0 throws. */
  setStopOnError(stops = true) {
    this.#stopsOnError = stops;
    return this;
  }

  /** After this long the program is killed, and `execute` throws. @param {number} timeout In seconds, by default. */
  setTimeout(timeout) {
    this.#timeout = timeout;
    return this;
  }

  /** @param {string} unit */
  setTimeUnit(unit) {
    this.#unit = new TimeUnits(unit);
    return this;
  }

  /** @param {unknown[]} words The program, then its arguments; arrays are spread. @returns {string} The console output. */
  execute(...words) {
    const command = words.flat(2).map(String);
    if (!command[0]) throw new StrategyError("there is no program to execute");
    const timeoutSeconds = this.#unit.toNanos(this.#timeout) / 1e9;
    const result = native.runProcess({ arguments: command, directory: this.#directory, environment: this.#environment, timeoutSeconds });
    this.#last = { ...result, command };
    if (this.#prints) {
      native.print(result.output, false);
      native.print(result.errors, true);
    }
    if (this.#outputFile !== undefined) (this.#appends ? Io.appendFile : Io.writeFile)(this.#outputFile, this.getConsoleOutput());
    if (result.timedOut) throw new StrategyError(`'${command[0]}' was stopped after ${timeoutSeconds} s`);
    if (this.#stopsOnError && result.status !== 0) {
      const said = this.#prints ? "" : `\n${result.errors}`.trimEnd();
      throw new StrategyError(`'${command.join(" ")}' ended with status ${result.status}${said}`);
    }
    return this.getConsoleOutput();
  }

  getCommand() {
    return this.#result().command;
  }

  /** The exit status. */
  getReturnValue() {
    return this.#result().status;
  }

  getStdOut() {
    return this.#result().output;
  }

  getStdErr() {
    return this.#result().errors;
  }

  /** Standard output, then standard error. */
  getConsoleOutput() {
    return this.getStdOut() + this.getStdErr();
  }

  #result() {
    if (!this.#last) throw new StrategyError("this ProcessExecutor has run nothing yet", { help: "call execute first" });
    return this.#last;
  }
}
