import host from "weft:host";

/**
 * @typedef {import("./Backend.js").Backend} Backend
 * @typedef {import("./Backend.js").Piece} Piece
 */

/** They print as C's do. @type {Record<string, {format: string, type: string}>} */
const conversions = {
  int: { format: "%d", type: "int" },
  long: { format: "%d", type: "long" },
  longLong: { format: "%d", type: "long" },
  double: { format: "%f", type: "double" },
  char: { format: "%c", type: "char" },
  hex: { format: "%x", type: "int" },
  octal: { format: "%o", type: "int" },
  cString: { format: "%s", type: "Object" },
};

/** Each line is written at once, for a crash or another thread. */
const logClass = String.raw`public final class Log {
  private static final java.util.Map<String, java.io.OutputStream> FILES = new java.util.HashMap<>();

  private Log() {}

  public static synchronized void print(String path, String line) {
    try {
      if (!FILES.containsKey(path)) FILES.put(path, new java.io.FileOutputStream(path));
      if (FILES.get(path) != null) FILES.get(path).write(line.getBytes(java.nio.charset.StandardCharsets.UTF_8));
    } catch (java.io.IOException failure) {
      FILES.put(path, null);
      System.err.println("weft: can't write " + failure.getMessage());
    }
  }
}`;

/** A string literal in ASCII, which reads the same in every encoding. @param {string} text */
export function javaString(text) {
  return JSON.stringify(text).replace(/[^ -~]/g, (unit) => `\\u${unit.charCodeAt(0).toString(16).padStart(4, "0")}`);
}

/** @implements {Backend} */
export default class JavaBackend {
  /** @param {Piece[]} pieces @param {string | undefined} path */
  print(pieces, path) {
    const format = pieces.map(({ kind, content }) => (kind === "text" ? content.replaceAll("%", "%%") : conversions[kind].format));
    const values = pieces.filter(({ kind }) => kind !== "text").map(({ kind, content }) => `(${conversions[kind].type}) (${content})`);
    const line =
      values.length === 0
        ? javaString(pieces.map(({ content }) => content).join(""))
        : `String.format(java.util.Locale.ROOT, ${[javaString(format.join("")), ...values].join(", ")})`;
    if (path === undefined) return `System.out.print(${line});`;
    return `${host.model.addSupportClass("Log", logClass)}.print(${javaString(path)}, ${line});`;
  }

  /** @param {string} result @param {string} start @param {number} perSecond */
  timeProbe(result, start, perSecond) {
    return {
      declaration: `long ${start} = 0; double ${result} = 0;`,
      start: `${start} = System.nanoTime();`,
      stop: `${result} = (System.nanoTime() - ${start}) * ${(perSecond / 1e9).toExponential()}`,
    };
  }

  /** @returns {never} */
  energyProbe() {
    throw new Refusal("can't use 'Energy' here: it exists only for C and C++", { help: "docs/java.md lists what there is for Java" });
  }
}
