// The file that `.operatingPoints` names. The program reads it as it runs, but its mistakes are found here.
import host from "weft:host";
import native from "weft:native";

import { suggest } from "./Mistakes.js";

/**
 * Has `weft report` read the file, since only its reader knows the line of a mistake.
 * @param {string} file
 */
function requireWellFormed(file) {
  const request = { arguments: ["/proc/self/exe", "report", file], directory: "", environment: {}, timeoutSeconds: 0 };
  const { status, errors } = native.runProcess(request);
  if (status === 0) return;
  const [, line, column, cause = errors] = /(?::(\d+)(?::(\d+))?: )?error: (.*)/.exec(errors) ?? [];
  throw new StrategyError(`can't use these operating points: ${cause}`, {
    location: line ? { file, line: Number(line), column: Number(column ?? 1), length: 1 } : undefined,
    notes: line ? [{ location: host.here(), message: "they are named here" }] : [],
  });
}

/**
 * @param {string} path Relative to the strategy.
 * @param {string} tuner
 * @returns {string} The absolute path.
 */
export default function findPoints(path, tuner) {
  const folder = host.here().file.replace(/[^/]*$/, "");
  const file = native.absolutePath(path.startsWith("/") ? path : folder + path);
  const text = host.readFile(file);
  if (!/"tuners"\s*:/.test(text))
    throw new StrategyError(`'${path}' is no tuning report`, {
      help: `make one of mARGOt's XML or JSON with: weft report ${path} --json points.json`,
    });
  requireWellFormed(file);
  /** @type {{tuners: {name: string}[]}} */
  const { tuners } = JSON.parse(text.replace(/^\ufeff/, ""));
  const names = tuners.map(({ name }) => name.replace(/ \[.*/, ""));
  if (!names.some((name) => name.toLowerCase() === tuner.toLowerCase()))
    host.warn(`'${path}' has no points for the tuner '${tuner}'`, { help: suggest(tuner, names) });
  return file;
}
