// Runs a build of the program as the user would: with the same name, arguments and standard input each time.
import host from "weft:host";
import native from "weft:native";

import { copyFile, job, pathOf, shell } from "./Job.js";

/**
 * @typedef {object} Outcome
 * @property {number} status
 * @property {boolean} timedOut
 * @property {number} seconds
 * @property {number} processorSeconds To a hundredth.
 * @property {string} output The file that has its standard output.
 * @property {string} errors The same for standard error.
 */

/** A pipe may never end, so it is recorded only as far as the first run takes it. */
const RECORDING = `
  if [ -f "/dev/fd/$fd" ]; then cat <"/dev/fd/$fd" >"$input"; from=$input
  else mkfifo "$input.pipe"; from=$input.pipe; tee "$from" <&"$fd" >"$input" 2>/dev/null & recorder=$!; fi`;
const RUNNING = `
  "$@" <"$from" >"$output" 2>"$errors"; status=$?
  [ -z "$recorder" ] || kill "$recorder" 2>/dev/null
  times; exit "$status"`;
const SHOWN_BYTES = "4000";

/**
 * @param {string} executable
 * @param {{timeoutSeconds: number, environment?: Record<string, string>}} options
 * @returns {Outcome}
 */
export function run(executable, { timeoutSeconds, environment = {} }) {
  const [input, output, errors] = [pathOf("input"), `${executable}.output`, `${executable}.errors`];
  const records = !native.isFile(input) && job.input >= 0;
  if (!native.isFile(input)) host.writeFile(input, "");
  const program = pathOf(`bin/${job.output.replace(/.*\//, "")}`);
  copyFile(executable, program);
  const script = `fd=$1 input=$2 from=$2 output=$3 errors=$4 recorder=; shift 4 ${records ? RECORDING : ""}${RUNNING}`;
  const began = Date.now();
  const result = shell(script, [String(job.input), input, output, errors, program, ...job.arguments], {
    environment: { WEFT_MODE: "tune", WEFT_FORCE: "", WEFT_REPORT: "", WEFT_CACHE: pathOf("cache"), ...environment },
    timeoutSeconds,
  });
  const times = [...result.output.matchAll(/(\d+)m([\d.]+)s/g)].slice(2);
  const processorSeconds = times.reduce((sum, [, minutes, seconds]) => sum + 60 * Number(minutes) + Number(seconds), 0);
  const { status, timedOut } = result;
  return { status, timedOut, seconds: (Date.now() - began) / 1000, processorSeconds, output, errors };
}

/** Such as "exited with status 3". @param {Outcome} outcome */
export function failureOf({ status, timedOut, seconds }) {
  if (timedOut) return `was still running after ${seconds.toFixed(0)} s`;
  if (status <= 128) return `exited with status ${status}`;
  const name = shell('kill -l "$1"', [String(status)]);
  return name.status === 0 ? `was ended by SIG${name.output.trim()}` : `exited with status ${status}`;
}

/** The ends of what it printed. @param {Outcome} outcome */
export function printedBy({ output, errors }) {
  const streams = Object.entries({ "standard output": output, "standard error": errors });
  const texts = streams.flatMap(([name, path]) => {
    const text = shell('tail -c "$1" "$2"', [SHOWN_BYTES, path]).output.trimEnd();
    return text ? `\nIts ${name} ends:\n${text.replace(/^/gm, "  ")}` : [];
  });
  return texts.join("") || "\nIt printed nothing.";
}

/**
 * Runs the command of --verify, with the build in the place of EXE, and then puts back what was there.
 * @param {string} executable
 * @param {Outcome} outcome Of the run that it has just made.
 * @param {number} timeoutSeconds
 */
export function verifyByCommand(executable, outcome, timeoutSeconds) {
  const earlier = native.isFile(job.output) ? pathOf("earlier") : "";
  if (earlier) copyFile(job.output, earlier);
  copyFile(executable, job.output);
  const environment = { WEFT_CACHE: pathOf("cache"), WEFT_WAIT: "1" };
  const result = shell('exec sh -c "$1" <"$2" 2>&1', [job.verify, outcome.output], { environment, timeoutSeconds });
  if (earlier) copyFile(earlier, job.output);
  else native.remove(job.output);
  return { passed: result.status === 0, output: result.output.slice(-Number(SHOWN_BYTES)).trimEnd() };
}
