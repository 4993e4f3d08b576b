// Builds the user's program, each time in a process of its own.
import native from "weft:native";

import { job, pathOf } from "./Job.js";

/**
 * @typedef {object} BuildRequest src/cli/AutoCommand.cpp reads it.
 * @property {string} output
 * @property {string} [strategy]
 * @property {string} [module] Of the library, to run in place of a strategy.
 * @property {string[]} [changed] The only sources to weave; the others' objects come from the plain build.
 * @property {boolean} [keepsObjects] This is the plain build.
 * @property {string} [extraSource] In C.
 * @property {boolean} [isQuiet] No warnings, and so no errors made of them.
 * @property {boolean} [needsRuntime]
 * @property {number[]} [detailed] For the census: the nests whose values and trips are counted, if not all.
 */

/**
 * @param {BuildRequest} request
 * @param {number} [timeoutSeconds]
 */
export function build(request, timeoutSeconds = 0) {
  const step = JSON.stringify({ ...request, objects: pathOf("objects"), folder: job.folder });
  const { status, timedOut, errors } = native.runProcess({
    arguments: [job.weft, "auto", ...job.words],
    directory: "",
    environment: { WEFT_AUTO_STEP: step },
    timeoutSeconds,
  });
  const cause = /(?:\berror: |: (?=undefined reference))(.*)/.exec(errors)?.[1] ?? `the build ended with status ${status}`;
  return { succeeded: status === 0, timedOut, messages: errors, cause };
}

/** The sources to weave for these sites; all, where one lies in a header. @param {import("./Sites.js").Site[]} sites */
export function sourcesOf(sites) {
  return sites.every(({ sources }) => sources) ? sites.flatMap(({ sources }) => sources ?? []) : undefined;
}
