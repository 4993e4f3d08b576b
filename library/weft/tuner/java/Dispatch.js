// Puts the choice among variants around a Java method's body, a call or a statement. The code as written stays
// where it is, and runs when no branch is taken.
import { Lines } from "../Code.js";
import { RESULT } from "../Dispatch.js";
import { namesIn, replaceNames } from "../Expression.js";
import { primitives } from "../Primitives.js";
import { primitiveIn } from "./Values.js";

/** @typedef {import("../Primitives.js").SiteFacts} SiteFacts */

/**
 * @typedef {object} Dispatch
 * @property {string} call The name for the weft.Call.
 * @property {string} site The weft.Tuner.
 * @property {string[]} before Statements that come first.
 * @property {string} enter The expression that makes the choice.
 * @property {boolean} [mayThrow] Whether that may fail to read its inputs.
 * @property {boolean} [reenters] Calls from inside the site run as written.
 * @property {string[]} settings Give the knobs their values.
 * @property {import("../Dispatch.js").Branch[]} branches
 * @property {string[]} records Give the metrics.
 * @property {import("./Values.js").Checks} [checks]
 * @property {string} original A call of the code as written, where its result must be seen.
 */

const indented = (/** @type {string} */ text) => text.replace(/^/gm, "\t");
const block = (/** @type {string} */ head, /** @type {string[]} */ statements) =>
  new Lines(false).block(head, (body) => body.add(...statements)).closed();
const when = (/** @type {string} */ condition, /** @type {string[]} */ statements = []) =>
  statements.length ? [block(`if (${condition})`, statements)] : [];

/**
 * Whether the dispatch is an expression. It then has no `try`, which javac miscompiles there.
 * @param {SiteFacts} facts
 * @param {boolean} needsResult
 */
export function isInExpression({ kind, isVoid, site }, needsResult) {
  return kind === "call" && !isVoid && (needsResult || !isOwnStatement(site));
}

/** @param {Joinpoint} $call */
function isOwnStatement($call) {
  return primitives.callContext($call) === "statement";
}

class Writer {
  /**
   * @param {SiteFacts} facts
   * @param {Dispatch} dispatch
   */
  constructor(facts, dispatch) {
    this.facts = facts;
    this.dispatch = dispatch;
    this.isObserved = Boolean(dispatch.checks) || dispatch.records.length > 0;
    const fresh = (/** @type {string} */ role) => primitives.freshName(`${dispatch.call}_${role}`);
    this.thrown = fresh("thrown");
    this.result = fresh("result");
    this.expected = fresh("expected");
    this.outermost = fresh("outermost");
  }

  /** The statements that make the choice, and open the `try` that `#ending` closes. */
  #opening() {
    const { call, site, enter, mayThrow, reenters } = this.dispatch;
    const choice = reenters ? `${this.outermost} ? ${enter} : ${site}.asWritten()` : enter;
    const declared = mayThrow
      ? `weft.Call ${call};\n${block("try", [`${call} = ${choice};`])} ${block(`catch (java.lang.RuntimeException ${this.thrown})`, [`${call} = ${site}.asWritten();`])}`
      : `final weft.Call ${call} = ${choice};`;
    return [...this.dispatch.before, ...(reenters ? [`final boolean ${this.outermost} = ${site}.descend();`] : []),
      declared, "try {"];
  }

  #ending() {
    const { call, site, reenters } = this.dispatch;
    const caught = block(`catch (java.lang.Throwable ${this.thrown})`, [`${call}.abandon();`, `throw ${this.thrown};`]);
    return `} ${caught} ${block("finally", [`${call}.leave();`, ...(reenters ? [`if (${this.outermost}) ${site}.ascend();`] : [])])}`;
  }

  #recording() {
    const { call, records } = this.dispatch;
    return when(`${call}.isMeasured()`, records.length
      ? [`${call}.stop();`, ...records.map((text) => text.replaceAll(RESULT, this.result))] : []);
  }

  /** The branches, as the start of an expression or statement that the code as written ends. */
  #chain(isExpression = !this.facts.isVoid) {
    return this.dispatch.branches
      .flatMap(({ condition, call }) =>
        (!call ? [] : isExpression ? `${condition} ? ${call}\n\t\t: ` : `if (${condition})\n\t${call};\nelse `))
      .join("");
  }

  /** A checked call's second run, of a method or of a call that has a result. */
  #again() {
    const { call, checks, settings, original } = this.dispatch;
    if (!checks) return [];
    const { result, expected } = this;
    const run = this.facts.isVoid
      ? [`${original};`]
      : [`${this.facts.resultType || "var"} ${expected} = ${original};`,
        `${call}.check().compare(${result}, ${expected});`, `${result} = ${expected};`];
    return when(`${call}.again()`, [...checks.between, ...settings, ...run, ...checks.after, `${call}.again();`]);
  }

  #observedMethod() {
    const { call, checks, original } = this.dispatch;
    const { isVoid, resultType } = this.facts;
    const primitive = primitiveIn(resultType);
    const run = [`${isVoid ? "" : `${this.result} = `}${this.#chain()}${original};`, ...this.#recording()];
    const forgiving = block(`catch (java.lang.Throwable ${this.thrown})`, [`if (!${call}.forgives()) throw ${this.thrown};`]);
    return when(`${call}.isMeasured()`, [
      ...when(`${call}.isChecked()`, checks?.before),
      ...(isVoid ? [] : [`${resultType} ${this.result} = ${primitive === "boolean" ? "false" : primitive ? "0" : "null"};`]),
      ...(checks ? [`${block("try", run)} ${forgiving}`] : run),
      ...this.#again(),
      isVoid ? "return;" : `return ${this.result};`,
    ]);
  }

  method() {
    const { settings, branches, reenters } = this.dispatch;
    const returns = branches.map(({ condition, call }) =>
      this.facts.isVoid ? block(`if (${condition})`, [`${call};`, "return;"]) : `if (${condition}) return ${call};`,
    );
    const inside = [...(reenters ? when(this.outermost, settings) : settings),
      ...(this.isObserved ? this.#observedMethod() : []), ...returns];
    primitives.scaffoldInside(this.facts.site, [...this.#opening(), ...inside.map(indented)].join("\n"), this.#ending());
  }

  /** The text before and after a statement. */
  statement() {
    const { call, checks, settings } = this.dispatch;
    const loop = checks ? [...when(`${call}.isChecked()`, checks.before), "while (true) {"] : [];
    const repeat = checks ? [...when(`${call}.isRepeated()`, checks.after), `if (!${call}.again()) break;`,
      ...checks.between, "}"] : [];
    const first = [...loop, ...settings, this.#chain(false)].filter(Boolean).map(indented);
    return [[...this.#opening(), ...first].join("\n"),
      [...[...this.#recording(), ...repeat].map(indented), this.#ending()].join("\n")];
  }

  /** The choice, where no `try` may stand. */
  #choiceInExpression() {
    const { call, site, enter, mayThrow } = this.dispatch;
    if (!mayThrow) return [`final weft.Call ${call} = ${enter};`];
    // A lambda takes only variables that never change.
    const used = namesIn(enter);
    const locals = this.facts.site.ancestor("function").descendants("vardecl")
      .map((/** @type {Vardecl} */ $variable) => $variable.name);
    const copies = new Map(used.filter((name) => locals.includes(name))
      .map((name) => [name, primitives.freshName(`${name}_now`)]));
    return [
      ...[...copies].map(([name, copy]) => `final var ${copy} = ${name};`),
      `final weft.Call ${call} = ${site}.orAsWritten(() -> ${replaceNames(enter, (name) => copies.get(name))});`,
    ];
  }

  expression() {
    const { call, checks, settings } = this.dispatch;
    const { site, resultType } = this.facts;
    const first = [...this.dispatch.before, ...this.#choiceInExpression(), ...settings,
      ...when(`${call}.isChecked()`, checks?.before), `${resultType || "var"} ${this.result} = ${this.#chain()}`];
    const last = [...this.#recording(), ...this.#again(), `${call}.leave();`, `yield ${this.result};`];
    const opening = primitives.callContext(site) === "operand" ? "(" : "weft.Tuner.same(";
    primitives.scaffoldAround(site, `${opening}switch (0) { default -> {\n${first.map(indented).join("\n")}`,
      `;\n${last.map(indented).join("\n")}\n} })`);
  }
}

/**
 * @param {SiteFacts} facts
 * @param {Joinpoint} $prepared For a statement, the block around it and its copies.
 * @param {Dispatch} dispatch
 */
export function weaveDispatch(facts, $prepared, dispatch) {
  const writer = new Writer(facts, dispatch);
  if (facts.kind === "function") return writer.method();
  if (isInExpression(facts, writer.isObserved)) return writer.expression();
  const [first, last] = writer.statement();
  if (facts.kind === "statement") {
    for (const { condition, $block } of dispatch.branches) if ($block) primitives.scaffoldAround($block,
      `if (${condition}) `, " else");
    return primitives.scaffoldInside($prepared, first, last);
  }
  const isStatement = isOwnStatement(facts.site);
  primitives.scaffoldAround((isStatement && facts.site.parent)
    || facts.site, `{\n${indented(first)}`, `${isStatement ? "" : ";"}\n${indented(last)}\n}`);
}
