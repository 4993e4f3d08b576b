// Writes the marks of runtime/include/weft/trace.h into the program.
import host from "weft:host";

import { identifierFrom, quoted } from "../tuner/Code.js";
import { primitives } from "../tuner/Primitives.js";

/** @typedef {{file: string, line: number, column: number, endLine: number}} Place */

/**
 * @typedef {object} Stretch
 * @property {string} name
 * @property {"CONCEPT" | "FUNCTION" | "LOOP"} kind
 * @property {Joinpoint} $first
 * @property {Joinpoint} $last
 * @property {FileJp} $file
 * @property {Place} place
 * @property {boolean} [skipsRecursion] Only its outermost runs are timed and counted.
 */

/** What runs when a concept ends, by its name. @type {Map<string, string[]>} */
export const endings = new Map();
/** The concepts that have been marked. @type {Set<string>} */
export const marked = new Set();
/** The marks that each file defines. @type {Set<string>} */
const defined = new Set();

/** FNV-1a. @param {string} text */
function hashOf(text) {
  let hash = 0x811c9dc5;
  for (let at = 0; at < text.length; at++) hash = Math.imul(hash ^ text.charCodeAt(at), 0x01000193);
  return (hash >>> 0).toString(16);
}

/** @param {Joinpoint} $first @param {Joinpoint} [$last] @returns {Place} */
export function placeOf($first, $last = $first) {
  return { file: $first.filepath ?? "", line: $first.line ?? 0, column: $first.column ?? 0, endLine: $last.endLine ?? 0 };
}

/** A function's definition, or else the join point itself. @param {Joinpoint} $point @returns {Joinpoint} */
export function definitionOf($point) {
  return $point instanceof FunctionJp ? ($point.definitionJp ?? $point) : $point;
}

/** @param {string} name @param {Stretch["kind"]} kind @param {Joinpoint} $first @param {Joinpoint} [$last] @returns {Stretch} */
export function stretchOf(name, kind, $first, $last = $first) {
  return { name, kind, $first, $last, $file: $first.ancestor("file"), place: placeOf($first, $last) };
}

/** The definitions that marking a declaration stands for. @param {Joinpoint} $declaration @returns {FunctionJp[]} */
export function functionsOf($declaration) {
  /** @type {FunctionJp[]} */
  const all = $declaration instanceof FunctionJp ? [$declaration] : [...$declaration.descendants("function")];
  return all
    .flatMap(($function) => ($function instanceof Method || $function.hasDefinition ? ($function.definitionJp ?? []) : []))
    .filter(($function) => $function.body && !$function.isConstexpr);
}

/**
 * A mark, and the change that uses it. That asks no questions, so a file with many is parsed once.
 * @typedef {object} Use
 * @property {{name: string, kind: string, $file: FileJp, place: Place}} mark
 * @property {(pointer: string) => void} weave
 */

/** The name is the same in every weave of a header, and in no other file. @param {Use["mark"]} mark */
function variableOf({ name, kind, place }) {
  const fields = [`WEFT_${kind}`, quoted(name), quoted(place.file), place.line, place.column, place.endLine].join(", ");
  const variable = `weft_mark_${identifierFrom(name).slice(0, 40)}_${hashOf(fields)}`;
  return { variable, definition: `WEFT_MARK(${variable}, ${fields});` };
}

/** The string that is a mark to weft.Mark. @param {Use["mark"]} mark */
function javaNameOf({ name, kind, place: { file, line, column, endLine } }) {
  return JSON.stringify(`${kind} ${line}:${column}-${endLine} ${name.replaceAll("\t", " ")}\t${file}`);
}

/** @param {Stretch} stretch @param {string} mark */
function timeInJava({ name, $first, $last }, mark) {
  const variable = primitives.freshName("weft_open");
  const close = `${variable} = weft.Mark.end(${variable});`;
  const ending = endings.get(name);
  const end = ending ? `if (${variable} != 0) { ${close} ${ending.join("\n")} }` : close;
  host.model.guardStretch($first, $last, variable, `int ${variable} = weft.Mark.begin(${mark});`, "", "", end);
  marked.add(name);
}

/**
 * Defines the marks, in one piece for each file, and then weaves their uses in order.
 * @param {Use[]} uses
 */
export function weaveMarks(uses) {
  if (primitives.isJavaProgram()) return uses.forEach(({ mark, weave }) => weave(javaNameOf(mark)));
  /** @type {Map<string, {$file: FileJp, lines: string[]}>} */
  const files = new Map();
  for (const { mark } of uses) {
    const { definition } = variableOf(mark);
    const path = `${mark.$file.path}/${mark.$file.name}`;
    if (defined.has(path + definition)) continue;
    defined.add(path + definition);
    if (!files.has(path)) files.set(path, { $file: mark.$file, lines: ["#include <weft/trace.h>"] });
    files.get(path)?.lines.push(definition);
  }
  for (const [path, { $file, lines }] of files) {
    primitives.requireRuntime();
    host.model.addSupport($file, `WEFT_MARKS_${hashOf(path + lines.join())}`, lines.join("\n"));
  }
  for (const { mark, weave } of uses) weave(`&${variableOf(mark).variable}`);
}

/** @param {Stretch} stretch @returns {Use} */
export function timing(stretch) {
  if (primitives.isJavaProgram()) return { mark: stretch, weave: (mark) => timeInJava(stretch, mark) };
  const { name, $first, $last } = stretch;
  const weave = (/** @type {string} */ pointer) => {
    const inside = stretch.skipsRecursion ? primitives.freshName(`weft_in_${identifierFrom(name)}`) : "";
    const ending = [...(inside ? [`${inside} = 0;`] : []), ...(endings.get(name) ?? [])];
    const variable = primitives.freshName("weft_open");
    const end = ending.length > 0 ? primitives.freshName(`weft_end_${identifierFrom(name)}`) : "weft_end";
    const declared = `WEFT_SCOPE(${variable}, ${end})`;
    const begin = inside ? `= ${inside} ? 0 : (${inside} = 1, weft_begin(${pointer}));` : `= weft_begin(${pointer});`;
    const forms = [`${declared} ${begin}`, `${declared} = 0;`, `${variable} ${begin}`, `${end}(&${variable});`];
    const flag = inside ? `static __thread char ${inside};\n` : "";
    if (ending.length > 0) primitives.scaffoldAbove($first, flag + endingFunction(end, ending));
    host.model.guardStretch($first, $last, variable, ...forms);
    marked.add(name);
  };
  return { mark: stretch, weave };
}

/** The same, but left out if it is refused. @param {Use} use @returns {Use} */
export function optional({ mark, weave }) {
  return { mark, weave: (pointer) => ifPossible(() => weave(pointer)) };
}

/** @param {string} name @param {string[]} statements */
function endingFunction(name, statements) {
  const body = ["if (!*weft_ended) return;", "weft_end(weft_ended);", ...statements].join("\n");
  return `static __inline__ __attribute__((__unused__)) void ${name}(weft_scope *weft_ended) {\n${body.replace(/^/gm, "\t")}\n}`;
}

/** Runs `work`, which marks what nobody asked for by name, and goes on if that can't be done. @param {() => void} work */
export function ifPossible(work) {
  try {
    work();
  } catch (error) {
    if (!(error instanceof Refusal)) throw error;
  }
}

/** A longjmp runs no cleanup, so the concepts that it leaves are ended where it lands. @param {Call[]} calls */
export function closeAtLandings(calls) {
  for (const $call of calls) {
    const depth = primitives.freshName("weft_depth");
    host.model.addSupport($call.ancestor("file"), "WEFT_LANDINGS", "#include <weft/trace.h>");
    ifPossible(() => {
      $call.insertBefore(`volatile int ${depth} = weft_concept_depth();`);
      $call.insertAfter(`weft_unwind_concepts(${depth});`);
    });
  }
}
