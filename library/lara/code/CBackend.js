import host from "weft:host";
import { clockSupport, energySupport, fileSupport, logSupport, printSupport } from "./CSupport.js";

/**
 * @typedef {import("./Backend.js").Backend} Backend
 * @typedef {import("./Backend.js").Piece} Piece
 */

/** @type {Record<string, {format: string, type: string}>} */
const conversions = {
  int: { format: "%d", type: "int" },
  long: { format: "%ld", type: "long" },
  longLong: { format: "%lld", type: "weft_long_long" },
  double: { format: "%f", type: "double" },
  char: { format: "%c", type: "int" },
  hex: { format: "%x", type: "unsigned" },
  octal: { format: "%o", type: "unsigned" },
  cString: { format: "%s", type: "weft_text" },
};

/** @type {Record<string, string>} */
const escapes = { "\\": "\\\\", '"': '\\"', "\n": "\\n", "\t": "\\t", "\r": "\\r" };

/** A string literal with exactly these bytes, whatever the standard. @param {string} text */
function literal(text) {
  // A lone surrogate stands for a byte that is no UTF-8.
  const escaped = text.replace(/["\\\p{Cc}\udc80-\udcff]/gu, (character) => {
    const code = character.charCodeAt(0);
    if (code >= 0x80 && code < 0xdc80) return character;
    return escapes[character] ?? `\\${(code & 0xff).toString(8).padStart(3, "0")}`;
  });
  return `"${escaped.replace(/(?<=\?)\?/g, "\\?")}"`;
}

/** The same in every file, so that all write to one stream. @param {string} path */
function streamName(path) {
  return `weft_log_${path.replace(/[^A-Za-z0-9]/g, (character) => `_${character.charCodeAt(0).toString(16)}_`)}`;
}

/** C and C++. @implements {Backend} */
export default class CBackend {
  #point;
  #file;

  /** @param {Joinpoint} point Where the code goes. */
  constructor(point) {
    this.#point = point;
    this.#file = /** @type {FileJp} */ (point.ancestor("file"));
  }

  /** @param {Piece[]} pieces @param {string | undefined} path */
  print(pieces, path) {
    let format = "";
    const values = [];
    for (const { kind, content } of pieces) {
      if (kind === "text") {
        format += content.replaceAll("%", "%%").replaceAll("\0", "%c");
        values.push(...(content.match(/\0/g) ?? []).map(() => "0"));
      } else {
        const conversion = conversions[kind];
        format += conversion.format;
        values.push(this.#file.isCxx ? `${conversion.type}((${content}))` : `(${conversion.type})(${content})`);
      }
    }
    const given = [literal(format), ...values].join(", ");
    if (path === undefined) {
      this.#need(printSupport);
      return `weft_print(${given});`;
    }
    this.#need(fileSupport);
    this.#need(logSupport(streamName(path)));
    return `weft_print_to(${streamName(path)}, ${literal(path)}, ${given});`;
  }

  /** @param {string} result @param {string} start @param {number} perSecond */
  timeProbe(result, start, perSecond) {
    this.#need(clockSupport);
    return this.#probe(result, start, `${start} = weft_seconds();`, `(weft_seconds() - ${start}) * ${perSecond}`);
  }

  /** @param {string} result @param {string} start */
  energyProbe(result, start) {
    this.#need(energySupport);
    return this.#probe(result, `${start}[WEFT_PACKAGES]`, `weft_energy_start(${start});`, `weft_joules_since(${start})`);
  }

  /**
   * @param {string} result @param {string} reading Declares what `start` stores.
   * @param {string} start @param {string} difference
   */
  #probe(result, reading, start, difference) {
    const owner = /** @type {FunctionJp | undefined} */ (this.#point.ancestor("function"));
    // Outside functions, inserted code can't capture local variables.
    const storage = owner || this.#point.ancestor("lambda") ? "" : "static __thread ";
    const mayRunInCompiler = this.#file.isCxx && owner?.isConstexpr;
    const initial = mayRunInCompiler ? "{}" : "";
    return {
      declaration: `${storage}double ${reading}${initial}, ${result} __attribute__((unused))${initial};`,
      start: mayRunInCompiler ? `if (!__builtin_is_constant_evaluated()) ${start}` : start,
      stop: `${result} = ${difference}`,
    };
  }

  /** @param {import("./CSupport.js").Support} support */
  #need({ guard, code }) {
    host.model.addSupport(this.#file, guard, code);
  }
}
