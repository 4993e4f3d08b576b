import host from "weft:host";
import native from "weft:native";

import { finishForBuild, tentatively } from "../core/Finishing.js";
import { requireOptions } from "./tuner/Mistakes.js";

/**
 * @typedef {object} Workload How to run the program.
 * @property {(string | number)[]} [arguments]
 * @property {string} [input] Its standard input; default: none.
 * @property {Record<string, string>} [environment]
 * @property {string} [directory]
 * @property {number} [timeout] In seconds.
 */

/** @typedef {{status: number, timedOut: boolean, output: string, errors: string, seconds: number}} Run */

export const WORKLOAD_OPTIONS = ["arguments", "input", "environment", "directory", "timeout"];

let built = 0;

/** A build of the program that a strategy makes for itself. It is deleted when weft ends. */
export default class Executable {
  /** @param {string} path */
  constructor(path) {
    this.path = path;
  }

  /**
   * Builds the program as it is woven so far. If that fails, the error's `help` holds the compiler's messages.
   * @param {{flags?: string | string[], compiler?: string}} [options]
   */
  static build(options = {}) {
    host.model.checkLanguage("Executable");
    requireOptions("Executable.build", options, ["flags", "compiler"]);
    // Each has the same name, which the program may print.
    const folder = `${native.scratchFolder()}/${++built}`;
    native.makeFolder(folder);
    tentatively(() => {
      host.root().addFlags(options.flags ?? []);
      finishForBuild();
      native.compile({ output: `${folder}/program`, source: "", compiler: options.compiler ?? "", flags: [] });
    });
    return new Executable(`${folder}/program`);
  }

  /** @param {Workload} [workload] @returns {Run} */
  run(workload = {}) {
    requireOptions("run", workload, WORKLOAD_OPTIONS);
    return native.runProcess({
      arguments: [this.path, ...[workload.arguments ?? []].flat().map(String)],
      input: workload.input,
      directory: String(workload.directory ?? ""),
      environment: { WEFT_CACHE: "off", ...workload.environment },
      timeoutSeconds: workload.timeout ?? 0,
    });
  }

  /** Frees its room on the disk now. */
  delete() {
    native.remove(this.path);
  }
}
