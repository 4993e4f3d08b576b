// Reads the C expressions of constraints, goals, ranges and rules: enough to tell which parts are knobs,
// which the site must supply, and what the whole comes to where all its parts are known.

/**
 * @typedef {object} Expression
 * @property {string} operator Or "name", "number", "call", or "opaque" for whatever isn't looked into.
 * @property {string} text
 * @property {number} start Where `text` stands in the whole.
 * @property {Expression[]} operands
 */
/** @typedef {{value: number, isInteger: boolean}} Quantity */

const TOKEN =
  /\.?\d(?:[eEpP][+-]|[\w.])*|[\p{L}_$][\p{L}\d_$]*|"(?:\\.|[^"\\])*"|'(?:\\.|[^'\\])*'|->|::|<<|>>|[<>=!]=|&&|\|\||\S/gu;
const NAME = /^[\p{L}_$]/u;
const TYPE_WORD = /^(?:const|unsigned|signed|char|short|int|long|float|double|bool|\w+_t)$/;
const LEVELS = ["||", "&&", "|", "^", "&", "== !=", "< <= > >=", "<< >>", "+ -", "* / %"].map((all) => all.split(" "));

/** @param {string} text */
function tokensOf(text) {
  return [...text.matchAll(TOKEN)].map((match) => ({ text: match[0], start: match.index ?? 0 }));
}

/**
 * `text` with each name that isn't a member's replaced by what `replacement` gives for it, if anything.
 * @param {string} text
 * @param {(name: string) => string | undefined} replacement
 */
export function replaceNames(text, replacement) {
  let previous = "";
  return text.replace(TOKEN, (token) => {
    const isFree = NAME.test(token) && ![".", "->", "::"].includes(previous);
    previous = token;
    return (isFree && replacement(token)) || token;
  });
}

/** @param {string} text */
export function namesIn(text) {
  /** @type {Set<string>} */
  const names = new Set();
  replaceNames(text, (name) => void names.add(name));
  return [...names];
}

/**
 * Equal for expressions that differ only in white space.
 * @param {string} text
 */
export function normalized(text) {
  return tokensOf(text)
    .map((token) => token.text)
    .join(" ");
}

class Parser {
  #at = 0;

  /**
   * @param {string} text
   * @param {string[][]} levels
   */
  constructor(text, levels) {
    this.text = text;
    this.levels = levels;
    this.tokens = tokensOf(text);
  }

  whole() {
    const expression = this.#conditional();
    if (this.#at < this.tokens.length) throw this.#unexpected();
    return expression;
  }

  #unexpected() {
    return new SyntaxError(this.#next() ? `'${this.#next()}' is not expected` : "it ends too soon");
  }

  #next(ahead = 0) {
    return this.tokens[this.#at + ahead]?.text ?? "";
  }

  /** @param {string} token */
  #take(token) {
    const isNext = this.#next() === token;
    if (isNext) this.#at++;
    return isNext;
  }

  /** @param {string} token */
  #expect(token) {
    if (!this.#take(token)) throw this.#unexpected();
  }

  /**
   * @param {number} first
   * @param {string} operator
   * @param {Expression[]} operands
   * @returns {Expression}
   */
  #since(first, operator, operands = []) {
    const { start } = this.tokens[first];
    const last = this.tokens[this.#at - 1];
    return { operator, operands, start, text: this.text.slice(start, last.start + last.text.length) };
  }

  /** @returns {Expression} */
  #conditional() {
    const first = this.#at;
    const condition = this.#binary(0);
    if (!this.#take("?")) return condition;
    const then = this.#conditional();
    this.#expect(":");
    return this.#since(first, "?", [condition, then, this.#conditional()]);
  }

  /**
   * @param {number} level
   * @returns {Expression}
   */
  #binary(level) {
    if (level === this.levels.length) return this.#unary();
    const first = this.#at;
    let left = this.#binary(level + 1);
    for (let operator; this.levels[level].includes((operator = this.#next()));) {
      this.#at++;
      left = this.#since(first, operator, [left, this.#binary(level + 1)]);
    }
    return left;
  }

  /** @returns {Expression} */
  #unary() {
    const first = this.#at;
    const operator = this.#next();
    if (["-", "+", "!", "~", "*"].includes(operator)) {
      this.#at++;
      return this.#since(first, operator, [this.#unary()]);
    }
    let words = 0;
    while (TYPE_WORD.test(this.#next(1 + words))) words++;
    if (operator !== "(" || words === 0 || this.#next(1 + words) !== ")") return this.#postfix();
    this.#at += words + 2;
    return this.#since(first, "cast", [this.#unary()]);
  }

  #postfix() {
    const first = this.#at;
    let whole = this.#primary();
    for (;;) {
      if (this.#take(".") || this.#take("->") || this.#take("::")) {
        this.#primary();
        whole = this.#since(first, "opaque");
      } else if (this.#take("[")) {
        const subscript = this.#conditional();
        this.#expect("]");
        whole = this.#since(first, "[", [whole, subscript]);
      } else if (this.#take("(")) {
        const operands = [];
        for (; !this.#take(")"); this.#take(",")) operands.push(this.#conditional());
        whole = this.#since(first, "call", operands);
      } else return whole;
    }
  }

  #primary() {
    const first = this.#at;
    const token = this.#next();
    if (this.#take("(")) {
      const inner = this.#conditional();
      this.#expect(")");
      return this.#since(first, "(", [inner]);
    }
    if (!NAME.test(token) && !/^(?:\.?\d|["'].)/.test(token)) throw this.#unexpected();
    this.#at++;
    if (/^(?:\.?\d|true$|false$)/.test(token)) return this.#since(first, "number");
    return this.#since(first, NAME.test(token) ? "name" : "opaque");
  }
}

/**
 * @param {import("./Mistakes.js").Written} source
 * @param {boolean} [withPowers] Read `^` as a power, which binds tightest.
 */
export function parse({ text, at }, withPowers = false) {
  const levels = withPowers ? [...LEVELS.filter((level) => level[0] !== "^"), ["^"]] : LEVELS;
  try {
    return new Parser(text, levels).whole();
  } catch (error) {
    if (!(error instanceof SyntaxError)) throw error;
    throw new StrategyError(`can't read '${text}': ${error.message}`, { location: at });
  }
}

/**
 * The text of `expression`, with each outermost part for which `replacement` gives something replaced.
 * @param {Expression} expression
 * @param {(part: Expression) => string | undefined} replacement
 * @returns {string}
 */
export function rewrite(expression, replacement) {
  const whole = replacement(expression);
  if (whole !== undefined) return whole;
  let text = expression.text;
  for (const part of expression.operands.toReversed()) {
    const start = part.start - expression.start;
    text = text.slice(0, start) + rewrite(part, replacement) + text.slice(start + part.text.length);
  }
  return text;
}

/** @type {Record<string, (a: number, b: number) => number | boolean>} */
const ARITHMETIC = {
  "+": (a, b) => a + b,
  "-": (a, b) => a - b,
  "*": (a, b) => a * b,
  "/": (a, b) => a / b,
  "%": (a, b) => a % b,
  "<<": (a, b) => a * 2 ** b,
  ">>": (a, b) => Math.floor(a / 2 ** b),
  "&": (a, b) => a & b,
  "|": (a, b) => a | b,
  "^": (a, b) => a ^ b,
  "<": (a, b) => a < b,
  "<=": (a, b) => a <= b,
  ">": (a, b) => a > b,
  ">=": (a, b) => a >= b,
  "==": (a, b) => a === b,
  "!=": (a, b) => a !== b,
};

/**
 * @param {number | boolean} value
 * @param {boolean} isInteger
 * @returns {Quantity | undefined}
 */
function quantity(value, isInteger) {
  if (typeof value === "boolean") return { value: Number(value), isInteger: true };
  return Number.isFinite(value) ? { value: isInteger ? Math.trunc(value) : value, isInteger } : undefined;
}

/** @param {string} text */
function numberIn(text) {
  if (text === "true" || text === "false") return quantity(text === "true", true);
  const whole = /^(0x[\da-f]+|[1-9]\d*|0)[ul]*$/i.exec(text);
  if (whole) return quantity(Number(whole[1]), true);
  return /[.e]/i.test(text) ? quantity(Number(text.replace(/[fl]$/i, "")), false) : undefined;
}

/**
 * What C makes of `expression`; undefined if that depends on something unknown.
 * @param {Expression} expression
 * @param {(name: string) => Quantity | undefined} [valueOf]
 * @returns {Quantity | undefined}
 */
export function evaluate({ operator, operands, text }, valueOf = () => undefined) {
  if (operator === "number") return numberIn(text);
  if (operator === "name") return valueOf(text);
  const [a, b, c] = operands.map((part) => evaluate(part, valueOf));
  if (operator === "&&" || operator === "||") {
    const decisive = operator === "||";
    if ([a, b].some((side) => side && Boolean(side.value) === decisive)) return quantity(decisive, true);
    return a && b && quantity(!decisive, true);
  }
  if (!a) return undefined;
  if (operator === "?") return a.value ? b : c;
  if (operands.length === 2)
    return b && operator in ARITHMETIC
      ? quantity(ARITHMETIC[operator](a.value, b.value), a.isInteger && b.isInteger)
      : undefined;
  if (operator === "!") return quantity(!a.value, true);
  if (operator === "-") return quantity(-a.value, a.isInteger);
  return operator === "(" || operator === "+" ? a : undefined;
}
