// Writing C that is valid from C89 to C++20. Lines are indented with tabs, which become the file's own unit.

/**
 * A string literal that holds exactly `text`.
 * @param {string} text
 */
export function quoted(text) {
  const escape = (/** @type {string} */ character) =>
    character >= " " ? `\\${character}` : `\\${character.charCodeAt(0).toString(8).padStart(3, "0")}`;
  // A second question mark could start a trigraph.
  return `"${text.replace(/["\\]|(?<=\?)\?|[^ -\uffff]/g, escape)}"`;
}

/**
 * `text` made safe inside a comment.
 * @param {string} text
 */
export function comment(text) {
  return `/* ${text.replace(/[^ -\uffff]/g, " ").replace(/\*(?=\/)|\/(?=\*)|\?(?=\?)/g, "$& ")} */`;
}

/**
 * @param {number} value
 * @param {boolean} [isReal]
 */
export function literal(value, isReal = false) {
  const text = Object.is(value, -0) ? "-0" : String(value);
  return isReal && /^-?\d+$/.test(text) ? `${text}.0` : text;
}

/**
 * `text` as an operand of any operator.
 * @param {string} text
 */
export function operand(text) {
  return /^[\w.]+$/.test(text) ? text : `(${text})`;
}

/**
 * The identifier that is most like `text`.
 * @param {string} text
 */
export function identifierFrom(text) {
  const words = text.split(/[^A-Za-z0-9]+/).filter(Boolean);
  return words.join("_").replace(/^(?=\d)|^$/, "v");
}

/** The statements of a block, among which declarations may stand anywhere. */
export class Lines {
  /** @type {{text: string, declares: boolean}[]} */
  #entries = [];

  /** @param {boolean} isC89 */
  constructor(isC89) {
    this.isC89 = isC89;
  }

  /** @param {string} text */
  declare(text) {
    this.#entries.push({ text, declares: true });
    return this;
  }

  /** @param {...string} statements */
  add(...statements) {
    for (const text of statements) this.#entries.push({ text, declares: false });
    return this;
  }

  /** @param {Lines} other */
  append(other) {
    this.#entries.push(...other.#entries);
    return this;
  }

  /**
   * Adds `head { ... }`.
   * @param {string} head
   * @param {(body: Lines) => void} fill
   */
  block(head, fill) {
    const body = new Lines(this.isC89);
    fill(body);
    return this.add(`${head} {\n${body.closed().replace(/^/gm, "\t")}\n}`);
  }

  /**
   * The text, to be followed by more code and then `closing`. C89 needs a new block for a declaration that
   * follows a statement.
   * @param {boolean} [beforeDeclarations] Whether that code may start with declarations.
   * @param {string} [opening] What starts such a block. `closing` has one brace for each.
   */
  open(beforeDeclarations = false, opening = "{") {
    const lines = [];
    let closing = "";
    let afterStatement = false;
    const last = beforeDeclarations ? [{ text: "", declares: true }] : [];
    for (const { text, declares } of [...this.#entries, ...last]) {
      if (this.isC89 && declares && afterStatement) {
        lines.push(opening);
        closing += "}";
      }
      afterStatement = !declares;
      if (text) lines.push(text);
    }
    return { text: lines.join("\n"), closing };
  }

  closed() {
    const { text, closing } = this.open();
    return closing ? `${text}\n${closing}` : text;
  }
}

/**
 * A function at file scope.
 * @param {string} header
 * @param {boolean} isC89
 * @param {(body: Lines) => void} fill
 */
export function functionText(header, isC89, fill) {
  return new Lines(isC89).block(header, fill).closed();
}
