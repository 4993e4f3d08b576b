// Fills in the steps that a chain leaves out.

import { didYouMean, StrategyError, warn, withArticle } from "./Errors.js";
import { findType, typeNamed, types } from "./Model.js";

/** @typedef {import("./Model.js").JoinPointType} JoinPointType */

/** @param {string} name @param {SourceLocation} location */
export function checkStepName(name, location) {
  if (types.some((type) => type.selects.has(name))) return;
  const selects = types.flatMap((type) => [...type.selects.values()]);
  const yielding = selects.find((select) => select.type === name);
  if (!yielding && findType(name)) {
    throw new StrategyError(`no select yields ${withArticle(name)}`, { location, help: `Query.search("${name}") finds them` });
  }
  const help = yielding ? `did you mean '${yielding.name}'?` : didYouMean(name, new Set(selects.map((each) => each.name)));
  throw new StrategyError(`there is no join point '${name}'`, { location, help });
}

/**
 * The shortest path of selects from `start` that ends with `name`; of several, the first in the table's order.
 * @param {JoinPointType} start @param {string} name @param {SourceLocation} location
 * @returns {SelectDescription[]}
 */
export function pathTo(start, name, location) {
  const seen = new Set([start]);
  /** @type {{type: JoinPointType, path: SelectDescription[]}[]} */
  const queue = [{ type: start, path: [] }];
  for (const { type, path } of queue) {
    const last = type.selects.get(name);
    if (last) {
      if (path.length > 0) warnOfTwins(start, [...path, last], location);
      return [...path, last];
    }
    for (const select of type.selects.values()) {
      const next = typeNamed(select.type);
      if (!seen.has(next)) queue.push({ type: next, path: [...path, select] });
      seen.add(next);
    }
  }
  const direct = [...start.selects.keys()];
  throw new StrategyError(`'${name}' can't be selected from ${withArticle(start.name)}`, {
    location,
    help: direct.length > 0 ? `from there you can select: ${direct.join(", ")}` : "nothing can be selected from it",
  });
}

/**
 * `if.loop` could as well pass through `else` as through `then`.
 * @param {JoinPointType} start @param {SelectDescription[]} path @param {SourceLocation} location
 */
function warnOfTwins(start, path, location) {
  const [first] = path;
  const sides = ["then", "else", "left", "right", "trueExpr", "falseExpr"];
  const twin = [...start.selects.values()].find((other) => other !== first && other.type === first.type && sides.includes(other.name));
  if (!twin) return;
  const names = path.map((select) => select.name);
  warn(`this is read as '${start.name}.${names.join(".")}', which leaves out '${twin.name}'`, {
    location,
    help: `write the step that you mean before '${names.at(-1)}'`,
  });
}
