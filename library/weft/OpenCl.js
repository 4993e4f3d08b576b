import host from "weft:host";
import native from "weft:native";

import { addSource } from "./opencl/Sources.js";
import { wrongArgument } from "./tuner/Mistakes.js";

/** @type {Record<string, string>} */
const ESCAPES = { n: "\n", r: "\r", t: "\t", v: "\v", f: "\f", a: "\x07", b: "\b", "\n": "", "\r\n": "" };

/** What string literals that stand side by side hold. @param {string} code @returns {string | undefined} */
function textOfLiterals(code) {
  const piece = /\s+|\/\*.*?\*\/|\/\/[^\n]*|R"([^(\s]*)\((.*?)\)\1"|"((?:[^"\\]|\\.)*)"/gs;
  if (code.replace(piece, "") !== "") return undefined;
  /** @param {string} _ @param {string} escape */
  const unescape = (_, escape) =>
    /^[0-7x]/.test(escape) ? String.fromCharCode(Number(escape[0] === "x" ? `0${escape}` : `0o${escape}`)) : (ESCAPES[escape] ?? escape);
  const parts = [...code.matchAll(piece)];
  return parts.map(([, , raw, plain = ""]) => raw?.replaceAll("\r\n", "\n") ?? plain.replace(/\\([0-7]{1,3}|x[\da-fA-F]+|\r\n|.)/gs, unescape)).join("");
}

/** OpenCL C that the command doesn't name. */
export default class OpenCl {
  /**
   * Makes a kernel source part of the program, so that selects and actions work on it.
   * @param {string | Vardecl | Expression} source The path of a file, or a string of the host, or a variable that holds one.
   * @returns {FileJp}
   */
  static load(source) {
    host.model.checkLanguage("OpenCl");
    let text;
    let name = "kernels";
    if (typeof source === "string") {
      text = host.readFile(source);
      name = source.replace(/.*\/|\.cl$/g, "");
    } else if (source instanceof Vardecl || source instanceof Expression) {
      const $literal = source.descendantsAndSelf("literal").find(($one) => $one.type.isArray);
      text = $literal && textOfLiterals($literal.code);
      if (source instanceof Vardecl) name = source.name;
      if (text === undefined)
        throw new StrategyError("this is not a string that is written out", {
          notes: [{ at: source, message: "weft reads plain and raw string literals" }],
          help: "a KernelTuner needs no source, unless it has versions",
        });
    } else {
      throw wrongArgument("the argument of OpenCl.load", "a path, a string literal or a variable", source);
    }
    const folder = host.root().baseFolder;
    const isTaken = (/** @type {string} */ one) => native.isFile(`${folder}/${one}`) || host.root().files.some(($file) => $file.name === one);
    while (isTaken(`${name}.cl`)) name += ".woven";
    const $file = host.root().addFile(`${name}.cl`, text);
    addSource($file, true);
    return $file;
  }
}
