// What the user asked of `weft auto`, the time that is left for it, and what its steps tell each other.
import host from "weft:host";
import native from "weft:native";

/**
 * @typedef {object} Job
 * @property {string} weft The path of the command.
 * @property {string[]} words The sources, their flags and -p.
 * @property {string[]} arguments The workload's.
 * @property {string} output
 * @property {string} heading How a strategy that may be overwritten begins.
 * @property {string} folder Private, and removed at the end.
 * @property {string} library
 * @property {number} began In seconds since 1970.
 * @property {number} budget In seconds.
 * @property {string} verify
 * @property {boolean} freezes
 * @property {boolean} threads
 * @property {boolean} isVerbose
 * @property {string} candidates The module that proposes them.
 * @property {number} input The descriptor of weft's own standard input, or -1.
 * @property {"done" | "interrupted" | "failed"} [ending] Of the search.
 */

/**
 * @typedef {object} Findings All that the search knows. It is saved at each step, so that it outlives the search.
 * @property {import("./Workload.js").Outcome} plain
 * @property {import("./Sites.js").Site[]} sites
 * @property {import("./Trials.js").Round[]} rounds
 * @property {string[]} notes Sentences for the end of the table.
 */

/** @type {Job} */
export const job = JSON.parse(host.settings.auto ?? "{}");

/** @param {string} name */
export const pathOf = (name) => `${job.folder}/${name}`;
export const secondsSpent = () => Date.now() / 1000 - job.began;
export const secondsLeft = () => job.budget - secondsSpent();

/** @param {string} text */
export function progress(text) {
  native.print(`[${secondsSpent().toFixed(0).padStart(3)} s] ${text}\n`, true);
}

/**
 * Runs a shell script, which reads `words` as $1 and so on.
 * @param {string} script
 * @param {string[]} words
 * @param {{environment?: Record<string, string>, timeoutSeconds?: number}} [options]
 */
export function shell(script, words, { environment = {}, timeoutSeconds = 0 } = {}) {
  return native.runProcess({ arguments: ["sh", "-c", script, "sh", ...words], directory: "", environment, timeoutSeconds });
}

/** Replaces the file at once. @param {string} from @param {string} to */
export function copyFile(from, to) {
  const script = 'mkdir -p -- "$(dirname -- "$2")" && cp -p -- "$1" "$2.$$" && mv -f -- "$2.$$" "$2"';
  const { status, errors } = shell(script, [from, to]);
  if (status !== 0) throw new StrategyError(`can't write '${to}': ${errors.trim()}`);
}

/** @param {Findings} findings */
export function save(findings) {
  host.writeFile(pathOf("findings.new"), JSON.stringify(findings));
  shell('mv -f "$1" "$2"', [pathOf("findings.new"), pathOf("findings.json")]);
}

/** @returns {Findings} */
export const savedFindings = () => JSON.parse(host.readFile(pathOf("findings.json")));
