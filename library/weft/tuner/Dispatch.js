// Puts the choice among variants around a function's body, a call or a statement. The code as written stays
// where it is, and runs when no branch is taken.
import { Lines } from "./Code.js";
import { primitives } from "./Primitives.js";

/** @typedef {import("./Primitives.js").SiteFacts} SiteFacts */

/**
 * @typedef {object} Branch
 * @property {string} condition
 * @property {string} [call] An expression to evaluate in place of the site, or else...
 * @property {Joinpoint} [$block] ...a copy of the statement.
 */

/**
 * @typedef {object} Observer What must see the site's result before the measurement ends.
 * @property {string} call The weft_call.
 * @property {string[]} records Statements that give the metrics, which may read `result`.
 * @property {string[]} [checks] Statements that name the regions to compare.
 * @property {import("./ErrorBound.js").default} [bound] Lets the results differ.
 */

/**
 * @typedef {object} Dispatch
 * @property {string} prefix For the names of its variables.
 * @property {Lines} enter Makes the choice.
 * @property {string[]} assignments Give the knobs their values.
 * @property {Branch[]} branches
 * @property {Lines} constants For the code that stands in place.
 * @property {Observer} [observer]
 * @property {string} [original] At a function with an observer: a call of the code as written.
 */

/**
 * @param {Branch[]} branches
 * @param {string} otherwise
 */
function chain(branches, otherwise) {
  return branches.map(({ condition, call }) => `${condition} ? ${call}\n\t\t: `).join("") + otherwise;
}

/**
 * @param {SiteFacts} facts
 * @param {string} call
 */
export function returning({ isVoid, isCpp }, call) {
  return isVoid && !isCpp ? `{ ${call}; return; }` : `return ${call};`;
}

/**
 * @param {SiteFacts} facts
 * @param {Branch[]} branches
 */
export function returns(facts, branches) {
  return branches.map(({ condition, call = "" }) => `if (${condition})\n\t${returning(facts, call)}`);
}

/** The code before and after a call whose result an observer sees. */
class Observed {
  /**
   * @param {SiteFacts} facts
   * @param {Dispatch} dispatch
   * @param {Observer} observer
   * @param {string} original
   */
  constructor(facts, dispatch, observer, original) {
    this.facts = facts;
    this.dispatch = dispatch;
    this.observer = observer;
    this.original = original;
    this.result = primitives.freshName(`${dispatch.prefix}_result`);
    this.differs = primitives.freshName(`${dispatch.prefix}_differs`);
  }

  /** @param {string} name */
  #declaring(name) {
    const { isVoid, isCpp, resultType } = this.facts;
    return isVoid ? "" : `${resultType || `${isCpp ? "decltype" : "__typeof__"}(${this.original})`} ${name} = `;
  }

  /** @param {string} name */
  #value(name) {
    return this.facts.isRvalueReference ? `static_cast<decltype(${name})>(${name})` : name;
  }

  /**
   * Ends with the start of the statement that makes the call.
   * @param {Lines} lines
   * @param {string} call
   */
  begin(lines, call) {
    const { checks, call: measurement } = this.observer;
    const mayDiffer = this.facts.isVoid || this.observer.bound?.results;
    const compared = mayDiffer ? [] : [`weft_check(${measurement}, &${this.differs}, sizeof ${this.differs});`];
    if (checks && compared.length) lines.declare(`int ${this.differs} = 0;`);
    if (checks && checks.length + compared.length > 0)
      lines.block(`if (weft_checked(${measurement}))`, (body) => body.add(...checks, ...compared));
    return this.facts.isVoid ? lines.add(call) : lines.declare(this.#declaring(this.result) + call);
  }

  /**
   * @param {Lines} lines
   * @param {boolean} returns Whether the result is returned, rather than being the value of the block.
   */
  end(lines, returns) {
    const { isVoid } = this.facts;
    const { checks, call } = this.observer;
    addRecords(lines, this.observer, isVoid ? "" : this.result);
    if (checks) lines.block(`if (weft_again(&${call}))`, (body) => this.#again(body, returns));
    else lines.add(`weft_leave(${call});`);
    if (returns) return lines.add(isVoid ? "return;" : `return ${this.#value(this.result)};`);
    return isVoid ? lines : lines.add(`${this.result};`);
  }

  /**
   * @param {Lines} lines
   * @param {boolean} returns
   */
  #again(lines, returns) {
    const finish = `weft_again(&${this.observer.call});`;
    lines.add(...this.dispatch.assignments);
    if (this.facts.isVoid) return lines.add(`${this.original};`, finish);
    const expected = primitives.freshName(`${this.dispatch.prefix}_expected`);
    lines.declare(`${this.#declaring(expected)}${this.original};`);
    const comparing = this.observer.bound?.comparingResults(this.observer.call, this.result, expected);
    lines.add(...(comparing ?? [`${this.differs} = !WEFT_SAME(${this.result}, ${expected});`]), finish);
    return lines.add(returns ? `return ${this.#value(expected)};` : `${this.result} = ${expected};`);
  }
}

/** Stands in a metric for the variable that holds the result. */
export const RESULT = "@result@";

/**
 * @param {Lines} lines
 * @param {Observer} observer
 * @param {string} result
 */
function addRecords(lines, { call, records }, result) {
  if (records.length === 0) return;
  const statements = records.map((record) => record.replaceAll(RESULT, result));
  lines.block(`if (weft_measured(${call}))`, (body) => body.add(`weft_stop(${call});`, ...statements));
}

/**
 * @param {SiteFacts} facts
 * @param {Dispatch} dispatch
 */
function dispatchFunction(facts, dispatch) {
  const { enter, assignments, branches, constants, observer, original = "" } = dispatch;
  const lines = new Lines(facts.isC89).append(enter).add(...assignments);
  if (observer) {
    const observed = new Observed(facts, dispatch, observer, original);
    const measured = `weft_measured(${observer.call})`;
    lines.block(`if (${branches.length ? `${observer.call}.choice->version != 0 || ` : ""}${measured})`, (body) =>
      observed.end(observed.begin(body, `${chain(branches, original)};`), true),
    );
  } else lines.add(...returns(facts, branches));
  const { text, closing } = lines.append(constants).open(true);
  primitives.scaffoldInside(facts.site, text, closing);
}

/**
 * @param {SiteFacts} facts
 * @param {Dispatch} dispatch
 */
function dispatchCall(facts, dispatch) {
  const { enter, assignments, branches, observer, original = "" } = dispatch;
  const { site, lambdaResult, isC89 } = facts;
  const before = new Lines(isC89).append(enter).add(...assignments);
  const after = new Lines(isC89).add(";");
  if (observer) {
    const observed = new Observed(facts, dispatch, observer, original);
    observed.begin(before, chain(branches, ""));
    observed.end(after, Boolean(lambdaResult));
  } else before.add((lambdaResult ? "return " : "") + chain(branches, ""));
  // A statement expression takes its value from its last statement, which C89 may have put in an inner block.
  const { text, closing } = before.open(false, "__extension__({");
  const [opening, ending] = lambdaResult ? [`[&]() -> ${lambdaResult} {`, "}()"] : ["__extension__({", "})"];
  const rest = after.closed().replace(/\n/g, "\n\t");
  primitives.scaffoldAround(
    site,
    `${opening}\n${text.replace(/^/gm, "\t")}`,
    `${rest}${closing.replaceAll("}", " });")}\n${ending}`,
  );
}

/**
 * @param {SiteFacts} facts
 * @param {Dispatch} dispatch
 * @param {Joinpoint} $enclosing The block around the statement and its copies.
 */
function dispatchStatement(facts, { enter, assignments, branches, constants, observer }, $enclosing) {
  const outer = new Lines(facts.isC89).append(enter);
  const inner = new Lines(facts.isC89).add(...assignments).append(constants);
  const last = new Lines(facts.isC89);
  if (observer) addRecords(last, observer, "");
  const { checks, call: measurement } = observer ?? {};
  if (checks) outer.block(`if (weft_checked(${measurement}))`, (body) => body.add(...checks)).add("do {");
  else if (observer) last.add(`weft_leave(${measurement});`);

  for (const { condition, call, $block } of branches)
    if ($block) primitives.scaffoldAround($block, `if (${condition}) `, " else");
    else inner.add(`if (${condition})\n\t${call};\nelse`);
  const [first, second] = checks
    ? [outer.open(), inner.open()]
    : [outer.append(inner).open(), { text: "", closing: "" }];
  const repeat = checks ? `} while (weft_again(&${measurement}));` : "";
  const join = (/** @type {string[]} */ ...parts) => parts.filter(Boolean).join("\n");
  primitives.scaffoldInside(
    $enclosing,
    join(first.text, second.text),
    join(last.closed(), second.closing, repeat, first.closing),
  );
}

/**
 * The join point that holds all of a site once it is woven.
 * @param {SiteFacts} facts
 */
export function prepare({ kind, site }) {
  return kind === "statement" ? primitives.enclose(site) : site;
}

/**
 * @param {SiteFacts} facts
 * @param {Joinpoint} $prepared
 * @param {Dispatch} dispatch
 */
export function weaveDispatch(facts, $prepared, dispatch) {
  if (facts.kind === "function") dispatchFunction(facts, dispatch);
  else if (facts.kind === "call") dispatchCall(facts, dispatch);
  else dispatchStatement(facts, dispatch, $prepared);
}
