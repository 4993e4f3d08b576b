// Parses the part of JavaScript that `apply dynamic` allows. src/lara has already checked the grammar.

/** @typedef {{text: string, at: number[]}} Source With its first line and column. */
/** @typedef {{name: string, keyword: string, type?: string, code?: string}} Variable One that the body declares. */
/**
 * @typedef {object} Node
 * @property {string} kind
 * @property {SourceLocation} at
 * @property {string} text An operator or a name.
 * @property {Node[]} parts
 * @property {unknown} [value] Of a literal.
 * @property {Variable} [variable]
 */
/** @typedef {{text: string, kind: string, begin: number, startsLine: boolean}} Token */

const SPACE = /(?:\s|\/\/.*|\/\*[^]*?\*\/)*/y;
const TOKENS = Object.entries({
  number: /0[xob][\da-f_]+n?|(?:\d[\d_]*\.?[\d_]*|\.\d[\d_]*)(?:e[-+]?\d+)?n?/iy,
  word: /[\p{ID_Start}$_][\p{ID_Continue}$]*/uy,
  string: /"(?:\\[^]|[^"\\])*"|'(?:\\[^]|[^'\\])*'/y,
  sign: />>>=?|[=!]==|\.\.\.|(?:\*\*|<<|>>|&&|\|\||\?\?)=?|=>|\+\+|--|\?\.(?!\d)|%\{|[-+*/%&|^<>=!~]=|[^]/y,
});
const TEMPLATE_TEXT = /(?:\\[^]|\$(?!\{)|[^`\\$])*/y;
const LEVELS = ["||", "&&", "|", "^", "&", "== != === !==", "< <= > >=", "<< >> >>>", "+ -", "* / %", "**"].map(
  (level) => level.split(" "),
);
const ASSIGNING = /^(?:[-+*/%&|^]|\*\*|<<|>>>?|&&|\|\|)?=$/;
const FOREIGN_WORDS = `function class new this super return switch try throw typeof void delete await yield async with
  in of instanceof each debugger import`.split(/\s+/);
const ACTIONS = ["insert", "exec", "def", "call", "replace", "cmd", "run"];
/** @type {Record<string, string>} */
const FOREIGN_SIGNS = {
  "[": "an array",
  "{": "an object",
  "=>": "a function",
  "/": "a regular expression",
  "%{": "a code literal",
  ":": "a label",
};

/**
 * @param {string} what
 * @param {SourceLocation} location
 * @param {string} [help]
 */
export function outsideSubset(what, location, help = "") {
  return new StrategyError(`${what} can't be part of 'apply dynamic', which runs in the woven program`, {
    location,
    help:
      help || "it has numbers, variables, if, loops, printing, run-time values and knobs; work out the rest before it",
  });
}

/** The value of a literal, as the engine reads it. @param {string} text */
const literalValue = (text) => new Function(`return ${text};`)();

export default class Syntax {
  /** @type {Map<string, Variable>[]} */
  #scopes = [new Map()];
  /** @type {Set<string>} */
  #declared = new Set();
  /** @type {Node[]} */
  #free = [];
  #loops = 0;
  /** @type {Node[]} The names outside the body that it assigns to. */
  assigned = [];

  /**
   * @param {string} file
   * @param {Source} source
   */
  constructor(file, { text, at }) {
    this.file = file;
    this.text = text;
    this.start = at;
    this.token = this.#tokenAt(0);
  }

  /** @param {number} offset @returns {Token} */
  #tokenAt(offset) {
    SPACE.lastIndex = offset;
    const space = SPACE.exec(this.text)?.[0] ?? "";
    const [begin, startsLine] = [offset + space.length, /[\r\n]/.test(space)];
    for (const [kind, pattern] of TOKENS) {
      pattern.lastIndex = begin;
      const text = pattern.exec(this.text)?.[0];
      if (text) return { text, kind, begin, startsLine };
    }
    return { text: "", kind: "end", begin, startsLine };
  }

  /** @param {Token} token @returns {SourceLocation} */
  #placeOf({ begin, text }) {
    const lines = this.text.slice(0, begin).split(/\r\n?|\n/);
    // Columns count bytes.
    const column = encodeURIComponent(lines[lines.length - 1].replace(/\p{Cs}/gu, "?")).replace(/%../g, "?").length;
    return {
      file: this.file,
      line: this.start[0] + lines.length - 1,
      column: column + (lines.length === 1 ? this.start[1] : 1),
      length: text.length,
    };
  }

  #advance() {
    const { token } = this;
    this.token = this.#tokenAt(token.begin + token.text.length);
    return token;
  }

  /** @param {string} text */
  #accept(text) {
    return this.token.text === text && Boolean(this.#advance());
  }

  /** @returns {never} */
  #reject() {
    const { text } = this.token;
    throw outsideSubset(FOREIGN_SIGNS[text] ?? `'${text}'`, this.#placeOf(this.token));
  }

  /** @param {string} text */
  #expect(text) {
    if (!this.#accept(text)) this.#reject();
  }

  /** @param {string} kind @param {Token} token @param {Node[]} [parts] @param {Partial<Node>} [rest] @returns {Node} */
  #node(kind, token, parts = [], rest = {}) {
    return { kind, at: this.#placeOf(token), text: token.text, parts, ...rest };
  }

  /** @param {string} name */
  #lookUp(name) {
    return this.#scopes.findLast((scope) => scope.has(name))?.get(name);
  }

  /** @template T @param {() => T} parse */
  #inScope(parse) {
    this.#scopes.push(new Map());
    const result = parse();
    this.#scopes.pop();
    return result;
  }

  /** All of the text, as a block. */
  body() {
    const block = this.#node("block", this.token);
    while (this.token.kind !== "end") block.parts.push(this.#statement());
    const early = this.#free.find(({ text }) => this.#declared.has(text));
    if (early)
      throw outsideSubset(
        `a use of '${early.text}' before its declaration or outside its block`,
        early.at,
        "declare it first, in a block around all its uses",
      );
    return block;
  }

  /** All of the text, as an expression. */
  condition() {
    const node = this.#assignment();
    return this.token.kind === "end" ? node : this.#reject();
  }

  #endStatement() {
    const { text, kind, startsLine } = this.token;
    if (!this.#accept(";") && text !== "}" && kind !== "end" && !startsLine) this.#reject();
  }

  /** @returns {Node} */
  #statement() {
    const { token } = this;
    if (this.#accept(";")) return this.#node("block", token);
    if (this.#accept("{"))
      return this.#inScope(() => {
        const block = this.#node("block", token);
        while (!this.#accept("}")) block.parts.push(this.#statement());
        return block;
      });
    if (this.#accept("if")) {
      const parts = [this.#parenthesized(), this.#statement()];
      return this.#node("if", token, this.#accept("else") ? [...parts, this.#statement()] : parts);
    }
    if (this.#accept("for")) return this.#inScope(() => this.#for(token));
    if (this.#accept("while")) return this.#node("while", token, [this.#parenthesized(), this.#loopBody()]);
    if (this.#accept("do")) {
      const body = this.#loopBody();
      this.#expect("while");
      const node = this.#node("do", token, [this.#parenthesized(), body]);
      this.#accept(";");
      return node;
    }
    if (token.text === "break" && this.#loops === 0)
      throw outsideSubset("'break' outside a loop", this.#placeOf(token), "'continue' ends the body");
    const node = this.#accept("break") || this.#accept("continue") ? this.#node("jump", token) : this.#effects();
    this.#endStatement();
    return node;
  }

  #loopBody() {
    this.#loops++;
    const body = this.#statement();
    this.#loops--;
    return body;
  }

  /** @param {Token} token */
  #for(token) {
    this.#expect("(");
    const init = this.token.text === ";" ? this.#node("effects", token) : this.#effects();
    this.#expect(";");
    const test = this.token.text === ";" ? this.#node("literal", token, [], { value: true }) : this.#assignment();
    this.#expect(";");
    const step = this.token.text === ")" ? this.#node("effects", token) : this.#effects();
    this.#expect(")");
    return this.#node("for", token, [test, this.#loopBody(), init, step]);
  }

  /** A declaration, or expressions with commas between them. */
  #effects() {
    const node = this.#node("effects", this.token);
    const keyword = ["var", "let", "const"].includes(this.token.text) && this.#advance().text;
    do node.parts.push(keyword ? this.#declarator(keyword) : this.#assignment());
    while (this.#accept(","));
    return node;
  }

  /** @param {string} keyword */
  #declarator(keyword) {
    if (this.token.kind !== "word") this.#reject();
    const name = this.#advance();
    if (["in", "of"].includes(this.token.text)) this.#reject();
    if (!this.#accept("="))
      throw outsideSubset("a variable with no value", this.#placeOf(name), `write '${keyword} ${name.text} = 0'`);
    const value = this.#assignment();
    const known = this.#lookUp(name.text);
    const variable = keyword === "var" && known?.keyword === "var" ? known : { name: name.text, keyword };
    this.#scopes[this.#scopes.length - 1].set(name.text, variable);
    this.#declared.add(name.text);
    return this.#node("declare", name, [value], { variable });
  }

  #parenthesized() {
    this.#expect("(");
    const node = this.#assignment();
    this.#expect(")");
    return node;
  }

  /** @param {Token} sign @param {Node} target @param {Node} value */
  #assign(sign, target, value) {
    if (target.kind === "name" && !target.variable) this.assigned.push(target);
    const text = sign.text === "++" || sign.text === "--" ? sign.text[0] : sign.text.slice(0, -1);
    return this.#node("assign", sign, [target, text ? this.#node("binary", sign, [target, value], { text }) : value]);
  }

  /** @returns {Node} */
  #assignment() {
    const left = this.#binary(0);
    const { token } = this;
    if (ASSIGNING.test(token.text)) return this.#assign(this.#advance(), left, this.#assignment());
    if (!this.#accept("?")) return left;
    const taken = this.#assignment();
    this.#expect(":");
    return this.#node("conditional", token, [left, taken, this.#assignment()]);
  }

  /** @param {number} level @returns {Node} */
  #binary(level) {
    if (level === LEVELS.length) return this.#unary();
    let left = this.#binary(level + 1);
    while (LEVELS[level].includes(this.token.text)) {
      const sign = this.#advance();
      left = this.#node("binary", sign, [left, this.#binary(sign.text === "**" ? level : level + 1)]);
    }
    return left;
  }

  /** @returns {Node} */
  #unary() {
    const { token } = this;
    const one = this.#node("literal", token, [], { value: 1 });
    if (["!", "~", "+", "-"].includes(token.text)) return this.#node("unary", this.#advance(), [this.#unary()]);
    if (this.#accept("++") || this.#accept("--")) return this.#assign(token, this.#unary(), one);
    let node = this.#primary();
    for (let next = this.token; ; next = this.token) {
      if (this.#accept(".")) {
        const name = this.#advance();
        node = this.#node("member", name, [node, this.#node("literal", name, [], { value: name.text })]);
      } else if (this.#accept("[")) {
        node = this.#node("member", next, [node, this.#assignment()]);
        this.#expect("]");
      } else if (this.#accept("(")) {
        node = { ...node, kind: "call", parts: [node] };
        while (!this.#accept(")")) {
          node.parts.push(this.#assignment());
          if (this.token.text !== ")") this.#expect(",");
        }
      } else {
        const steps = (next.text === "++" || next.text === "--") && !next.startsLine;
        return steps ? this.#assign(this.#advance(), node, one) : node;
      }
    }
  }

  /** @returns {Node} */
  #primary() {
    const { token } = this;
    if (token.text === "(")
      return this.#tokenAt(token.begin + 1).text === ")" ? this.#rejectFunction() : this.#parenthesized();
    if (token.text === "`") return this.#template();
    const isLiteral =
      token.kind === "string" ||
      (token.kind === "number" && !token.text.endsWith("n")) ||
      ["true", "false", "null"].includes(token.text);
    if (isLiteral) return this.#node("literal", this.#advance(), [], { value: literalValue(token.text) });
    if (token.kind !== "word" || FOREIGN_WORDS.includes(token.text)) this.#reject();
    this.#advance();
    if (
      ACTIONS.includes(token.text) &&
      !this.token.startsLine &&
      (this.token.kind !== "sign" || this.token.text === "%{")
    )
      throw outsideSubset(`the action '${token.text}'`, this.#placeOf(token), "put it in an apply of its own");
    const node = this.#node("name", token, [], { variable: this.#lookUp(token.text) });
    if (!node.variable) this.#free.push(node);
    return node;
  }

  /** @returns {never} */
  #rejectFunction() {
    throw outsideSubset("a function", this.#placeOf(this.token));
  }

  /** As a sum that starts with a string. */
  #template() {
    const { token } = this;
    let node = this.#node("literal", token, [], { value: "" });
    const add = (/** @type {Node} */ part) => (node = this.#node("binary", token, [node, part], { text: "+" }));
    for (let offset = token.begin + 1; ; offset = this.token.begin + 1) {
      TEMPLATE_TEXT.lastIndex = offset;
      const text = TEMPLATE_TEXT.exec(this.text)?.[0] ?? "";
      add(this.#node("literal", token, [], { value: literalValue(`\`${text}\``) }));
      const isLast = this.text[offset + text.length] === "`";
      this.token = this.#tokenAt(offset + text.length + (isLast ? 1 : 2));
      if (isLast) return node;
      add(this.#assignment());
      if (this.token.text !== "}") this.#reject();
    }
  }
}
