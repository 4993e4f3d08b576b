// Finds the stretches that `@concept_begin` and `@concept_end` comments mark.
import host from "weft:host";

import { primitives } from "../tuner/Primitives.js";
import { functionsOf, placeOf, stretchOf } from "./Marks.js";

/** @typedef {{$comment: Comment, name: string, isBegin: boolean}} Tag */

/** @param {Comment} $comment @param {string} message @param {Advice} [advice] */
function mistakeAt($comment, message, advice = {}) {
  return new StrategyError(message, { ...advice, location: __weft.locationOf($comment) });
}

/** @param {Comment} $comment @returns {Tag[]} */
function tagsIn($comment) {
  return [...$comment.text.matchAll(/^[\s*/!]*@concept_(\w*)(.*)/gm)].map(([, word, rest]) => {
    const name = rest.replace(/\s\*+$/, "").trim();
    if (word !== "begin" && word !== "end")
      throw mistakeAt($comment, `'@concept_${word}' is no mark`, { help: "write '@concept_begin' or '@concept_end'" });
    if (!name) throw mistakeAt($comment, `'@concept_${word}' needs the concept's name`);
    if (name === "unmarked") throw mistakeAt($comment, "'unmarked' is the name of all that has no mark");
    return { $comment, name, isBegin: word === "begin" };
  });
}

/** @param {Tag} end @param {Tag[]} open */
function mismatch({ $comment, name }, open) {
  const inner = open.at(-1);
  if (inner && open.some((tag) => tag.name === name))
    return mistakeAt($comment, `concepts cross: '${name}' ends here, while '${inner.name}' inside it is still open`, {
      notes: [{ at: inner.$comment, message: `'${inner.name}' begins here` }],
      help: `end '${inner.name}' first`,
    });
  const near = host.didYouMean(name, open.map((tag) => tag.name));
  return mistakeAt($comment, `the concept '${name}' ends here, but has no begin`, {
    notes: inner ? [{ at: inner.$comment, message: `'${inner.name}' is open` }] : [],
    help: near || `put '// @concept_begin ${name}' above its code, in the same block`,
  });
}

/** The inner ones first. @param {FileJp} $file @returns {[Tag, Tag][]} */
function pairsIn($file) {
  if (!$file.code.includes("@concept_")) return [];
  /** @type {Tag[]} */
  const open = [];
  /** @type {[Tag, Tag][]} */
  const pairs = [];
  for (const tag of $file.descendants("comment").flatMap(tagsIn)) {
    if (tag.isBegin) open.push(tag);
    else if (open.at(-1)?.name === tag.name) pairs.push([/** @type {Tag} */ (open.pop()), tag]);
    else throw mismatch(tag, open);
  }
  const unended = open.at(-1);
  if (unended)
    throw mistakeAt(unended.$comment, `the concept '${unended.name}' begins here, but is never ended`, {
      help: `put '// @concept_end ${unended.name}' below its code, in the same block`,
    });
  return pairs;
}

/** @param {[Tag, Tag]} pair @returns {import("./Marks.js").Stretch[]} */
function stretchesOf([{ $comment, name }, end]) {
  /** @type {Joinpoint[]} */
  const points = host.model.codeBetween($comment, end.$comment);
  if (points[0] instanceof Statement) {
    if (points[0].ancestor("function")?.isConstexpr)
      throw mistakeAt($comment, "can't mark code in a constexpr function: the compiler may run it", {
        help: "mark its calls instead",
      });
    const stretch = stretchOf(name, "CONCEPT", points[0], points.at(-1));
    return [{ ...stretch, place: { ...stretch.place, endLine: placeOf(end.$comment).line } }];
  }
  const functions = new Map(points.flatMap(functionsOf).map(($function) => [$function.astId, $function]));
  if (functions.size === 0)
    host.warn(`the concept '${name}' holds no code that can be timed`, { location: __weft.locationOf($comment) });
  return [...functions.values()].map(($function) => stretchOf(name, "CONCEPT", $function));
}

/** In an order of marking that nests them as their comments do. */
export function commentedStretches() {
  const all = host.root().files.flatMap(pairsIn).flatMap(stretchesOf);
  if (primitives.isJavaProgram()) return all.reverse();
  // What is put first in a body later runs earlier, and what is put beside a statement later lies closer.
  const isBody = (/** @type {import("./Marks.js").Stretch} */ { $first, $last }) =>
    $first.instanceOf("function", "scope") && $first.equals($last);
  return [...all.filter(isBody), ...all.filter((stretch) => !isBody(stretch)).reverse()];
}
