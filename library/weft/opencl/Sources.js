// Kernel sources that are woven. The running program reads its own as it always did, and the runtime puts the woven text
// in their place.
import host from "weft:host";

import { quoted } from "../tuner/Code.js";
import { primitives } from "../tuner/Primitives.js";

/** @typedef {{$file: FileJp, original: string}} Source */

/** @type {Source[]} */
const known = [];

/** @param {FileJp} $file */
export const isKernelSource = ($file) => $file.name.endsWith(".cl");

/** A string literal, with a line for each of the text's. @param {string} text */
export function linesOf(text) {
  // A byte that isn't UTF-8 is read as a lone surrogate.
  const byte = (/** @type {string} */ letter) => `\\${(letter.charCodeAt(0) & 0xff).toString(8)}`;
  const line = (/** @type {string} */ one) => quoted(one).replace(/\\012"$/, '\\n"').replace(/\p{Cs}/gu, byte);
  return text === "" ? '""' : text.split(/(?<=\n)/).map((one) => `\n    ${line(one)}`).join("");
}

/**
 * Adds code to the host's source that has `main` or launches kernels. Under `weft cc`, most sources are neither.
 * @param {string} code
 */
export function addToHost(code) {
  const sources = host.root().files.filter(($file) => !$file.isHeader && !isKernelSource($file));
  const $host = sources.find(($file) => $file.hasMain) ?? sources.find(($file) => /nqueueNDRangeKernel|KernelFunctor/.test($file.code));
  if (!$host) return false;
  primitives.requireRuntime();
  $host.insertEnd(`#ifndef WEFT_CL_HOOKED\n#define WEFT_CL_HOOKED\n#include <weft/opencl.h>\nWEFT_CL_HOOKS\n#endif\n\n${code}`);
  return true;
}

/**
 * An `#if` condition for the macros being what they were when the source was woven; empty if it tests none.
 * @param {string} text
 */
function macrosAsWoven(text) {
  const flags = host.root().userFlags.join("\0").replaceAll("-D\0", "-D").split("\0");
  const given = new Map(flags.flatMap((flag) => [...flag.matchAll(/^-D(\w+)(?:=(.*))?/gs)]).map(([, name, value]) => [name, value ?? "1"]));
  const directives = text.replace(/\\\r?\n|\/\*.*?\*\/|\/\/[^\n]*/gs, "").match(/(?<=^\s*#\s*(?:ifn?def|if|elif)\b).*/gm) ?? [];
  const tested = directives.join(" ").match(/\b(?!defined\b|cl_|CL_)[A-Za-z]\w*/g) ?? [];
  const used = [...given.keys()].filter((name) => new RegExp(`\\b${name}\\b`).test(text));
  const tests = [...new Set([...tested, ...used])].map((name) => {
    const value = given.get(name);
    if (value === undefined) return `!defined ${name}`;
    return /^-?\d+$/.test(value) ? `defined ${name} && ${name} + 0 == ${value}` : `defined ${name}`;
  });
  return tests.join(" && ");
}

/** A file's text as a device gets it. Recipes compute in `long long`, which OpenCL calls `long`. @param {FileJp} $file */
export function deviceText($file) {
  const { original } = /** @type {Source} */ (known.find((source) => source.$file.equals($file)));
  const { code } = $file;
  return code === original || /long\s+long|\dU?LL\b/.test(original) ? code : code.replace(/\blong long\b/g, "long").replace(/(\dU?L)L\b/g, "$1");
}

/** A byte order mark may stand only first. @param {string} text */
const unmarked = (text) => text.replace(/^\uFEFF/, "");

/** A version's text, made to stop a build for which it wasn't made. @param {string} text @param {string} original */
export function withMacroCheck(text, original) {
  const same = macrosAsWoven(original);
  return same ? `\n#if !(${same})\n#error the host defines other macros than weft was given\n#endif\n${unmarked(text)}` : text;
}

/** @param {Source[]} sources */
function embed(sources) {
  for (const { $file, original } of sources.filter((source) => source.$file.code !== source.original)) {
    const same = macrosAsWoven(original);
    const text = deviceText($file);
    const warning = "#warning this source is not woven: the host defines other macros than weft was given";
    const woven = same ? `\n#if ${same}\n${unmarked(text)}\n#else\n${warning}\n${unmarked(original)}\n#endif\n` : text;
    const name = primitives.freshName("weft_add_kernels");
    addToHost(`__attribute__((constructor(200))) static void ${name}(void) {
  __extension__ weft_cl_add_source(${linesOf(original)},${linesOf(woven)});
}`);
  }
}

/** Call it before the file is edited. @param {FileJp} $file @param {boolean} isEmbedded */
export function addSource($file, isEmbedded) {
  const source = { $file, original: $file.code };
  known.push(source);
  if (isEmbedded) host.beforeBuild(embed, source);
}
