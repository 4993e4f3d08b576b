/** Helpers for text. */
export class Strings {
  /** @param {unknown} text */
  static isEmpty(text) {
    return String(text).trim() === "";
  }

  /**
   * A pattern given as a string is a regular expression, and all its matches are replaced.
   * @param {unknown} text @param {string | RegExp} pattern @param {string} replacement
   */
  static replacer(text, pattern, replacement) {
    return String(text).replace(pattern instanceof RegExp ? pattern : new RegExp(pattern, "g"), replacement);
  }

  /** Without their ends. @param {unknown} text */
  static asLines(text) {
    const lines = String(text ?? "").split(/\r\n|\r|\n/);
    return lines.at(-1) === "" ? lines.slice(0, -1) : lines;
  }

  /**
   * The rest of the first line that starts with `prefix`.
   * @param {string} prefix @param {unknown} text @param {boolean} [isRequired] Throw if there is none.
   */
  static extractValue(prefix, text, isRequired = false) {
    const line = Strings.asLines(text).map((each) => each.trim()).find((each) => each.startsWith(prefix));
    if (line === undefined && isRequired) throw new StrategyError(`no line starts with '${prefix}'`);
    return line?.slice(prefix.length);
  }

  /** The lines that aren't blank, trimmed. @param {unknown} text */
  static normalize(text) {
    return Strings.asLines(text).map((line) => line.trim()).filter(Boolean).join("\n");
  }

  /** @param {unknown} text */
  static escapeHtml(text) {
    /** @type {Record<string, string>} */
    const entities = { "&": "&amp;", "<": "&lt;", ">": "&gt;", '"': "&quot;", "'": "&#39;" };
    return String(text).replace(/[&<>"']/g, (character) => entities[character]);
  }

  /** For use between double quotes. @param {unknown} text */
  static escapeJson(text) {
    return JSON.stringify(String(text)).slice(1, -1);
  }

  /** @param {unknown} value */
  static toJson(value) {
    return JSON.stringify(value);
  }

  /** A random identifier. */
  static uuid() {
    return "id_xxxxxxxx_xxxx_xxxx_xxxx_xxxxxxxxxxxx".replace(/x/g, () => Math.floor(Math.random() * 16).toString(16));
  }
}

export default Strings;
