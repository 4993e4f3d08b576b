// Writes strategies: those of the trials, and the one that the user gets, from the same text.

/** @typedef {import("./Sites.js").Site} Site */
/** @typedef {import("./Sites.js").Candidate} Candidate */

const WIDTH = 110;

/** @param {string[]} lines @param {number} levels */
const indented = (lines, levels) => lines.map((line) => line && "  ".repeat(levels) + line);
/** @param {unknown[]} values */
export const listed = (values) => values.map((value) => JSON.stringify(value)).join(", ");

/** @param {string} text @param {number} [width] */
export function wrapped(text, width = WIDTH) {
  return text.replace(/\s+/g, " ").match(new RegExp(`\\S.{0,${width - 1}}(?= |$)|\\S+`, "g")) ?? [];
}

/** @param {string} text */
export const commentLines = (text) => wrapped(text, WIDTH - 10).map((line) => `// ${line}`);

/** @param {Pick<Candidate, "name" | "reason" | "code" | "specialize">} candidate */
export function versionLines({ name, reason, code, specialize = [] }) {
  const body = (code ?? "").replace(/^\s*\n|\s+$/g, "").split("\n");
  const margin = Math.min(...body.filter((line) => line.trim()).map((line) => line.search(/\S/)));
  const options = [...(specialize.length ? [`specialize: [${listed(specialize)}]`] : []), ...(body[0] ? ["transform: function ($copy) {"] : [])];
  const opening = `.addVersion(${listed([name])}, {${options.join(", ")}`;
  const lines = body[0] ? [opening, ...indented(body.map((line) => line.slice(margin)), 1), "}})"] : [`${opening}})`];
  return [...commentLines(reason), ...lines];
}

/**
 * @param {Site} site
 * @param {string} tuner The name of its class.
 * @param {string[]} comment
 * @param {string[]} calls The lines between the scenario and `.build()`.
 */
export function siteLines({ name, isFunction, keys, select: { chain, conditions } }, tuner, comment, calls) {
  const scenario = keys.length ? [`.scenario(${listed(keys)})`] : [];
  return [
    ...comment,
    `select ${chain} end`,
    "apply",
    `  new ${tuner}(${isFunction ? "$function" : "$loop"}, ${listed([name])})`,
    ...indented([...scenario, ...calls, ".build();"], 2),
    "end",
    ...(conditions.length ? [`condition ${conditions.join(" && ")} end`] : []),
  ];
}

/**
 * @param {string[]} heading
 * @param {string[]} imports
 * @param {string[][]} sites
 */
export function strategyText(heading, imports, sites) {
  const importLines = [...new Set(imports)].sort().map((name) => `import ${name};`);
  const body = sites.flatMap((lines, at) => [...(at > 0 ? [""] : []), ...indented(lines, 1)]);
  const parts = [heading, importLines, ["aspectdef Auto", ...body, "end"]].filter((lines) => lines.length > 0);
  return `${parts.map((lines) => lines.join("\n")).join("\n\n")}\n`;
}
