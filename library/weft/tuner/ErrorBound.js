// `.errorBound`: what the audits of a tuner compare, and the code that tells the runtime.
import host from "weft:host";

import { literal } from "./Code.js";
import { namesIn, replaceNames } from "./Expression.js";
import { numbersAt } from "./Inputs.js";
import { requireNumber, requireOptions, suggest, written } from "./Mistakes.js";
import { frozenReport, primitives } from "./Primitives.js";

/** @typedef {import("./Mistakes.js").Written} Written */
/**
 * @typedef {object} BoundOptions
 * @property {string | string[]} [of] Regions, and members of `result`, whose error is bounded.
 * @property {string | string[]} [ignore] Regions that are restored between the two runs, and may differ.
 * @property {string | string[]} [scratch] Names that the site may write or call twice with no harm.
 * @property {string} [norm]
 * @property {number} [every] The most calls from one audit to the next.
 */

const NORMS = ["relative", "rms", "mean", "max"];
const NUMBER_KINDS = ["integer", "floating", "dependent"];
const UNFOLLOWED_WRITE = /^writes through a (pointer|span)$/;
const INPUT_OR_OUTPUT =
  /^calls '(v?[fd]?printf|f?puts|f?putc|putchar|f?write|f?read|f?scanf|f?gets|f?getc|getchar|getline|operator<<|operator>>|MPI_(?!Wtime|Comm_rank|Comm_size)\w+)'/;

/**
 * Whether a region or a scratch name stands for what a site writes. Names in its lengths don't count.
 * @param {string} text
 * @param {string} variable
 * @param {string} field Empty for all of the variable.
 */
function standsFor(text, variable, field) {
  const path = text.replace(/\[[^]*/, "");
  if (variable === "this" && namesIn(path).includes(field)) return true;
  const found = new RegExp(`(?<![\\w.>])${variable}\\b\\W*(\\w*)`).exec(path);
  return found !== null && (!found[1] || !field || found[1] === field);
}

/** @param {Written} region */
const isOfResult = ({ text }) => namesIn(text)[0] === "result";

export default class ErrorBound {
  /**
   * @param {import("./Primitives.js").SiteFacts} facts
   * @param {number | string} bound
   * @param {BoundOptions} options
   */
  constructor(facts, bound, options) {
    host.model.checkLanguage("errorBound");
    requireOptions("errorBound", options, ["of", "ignore", "scratch", "norm", "every"]);
    const { of = [], ignore = [], scratch = [], norm = "relative", every } = options;
    if (!NORMS.includes(norm))
      throw new StrategyError(`there is no norm '${norm}'`, { help: suggest(`${norm}`, NORMS) });
    const limit = typeof bound === "string" ? `(${bound})` : literal(requireNumber("an error bound", bound, 0));
    const compared = [of].flat().map((text) => written("a compared region", text));
    const ignored = [ignore].flat().map((text) => written("an ignored region", text));
    const isInMemory = (/** @type {Written} */ region) => facts.isVoid || !isOfResult(region);
    this.facts = facts;
    this.norm = norm;
    this.every = every === undefined ? 0 : Math.floor(requireNumber("the option 'every'", every, 1, 1e9));
    this.constraint = written("an error bound", `error <= ${limit}`);
    this.ignored = ignored.map(({ text }) => text);
    this.regions = [...compared, ...ignored].filter(isInMemory);
    /** The parts of the returned value that are compared as numbers; undefined if it must be the same. */
    this.results = this.#resultsAmong(compared.filter((region) => !isInMemory(region)));
    const isCarried = facts.carried.some((name) => !this.ignored.includes(name));
    if (!compared.some(isInMemory) && !this.results?.length && !isCarried)
      throw new StrategyError("there is no error to measure: the site returns no number", {
        help: 'name what it writes, as in .errorBound(0.01, {of: "out[n]"}), or a member, as in "result.price"',
      });
    this.#requireAllNamed([scratch].flat());
    if (frozenReport)
      host.warn("frozen code measures no error, so it keeps to this bound only for inputs like those of the report");
  }

  /** @param {Written[]} named */
  #resultsAmong(named) {
    const { site, isVoid } = this.facts;
    if (isVoid || this.ignored.includes("result")) return [];
    numbersAt(
      site,
      named.map((part) => ({ ...part, role: "compared result" })),
      true,
    );
    if (named.length > 0) return named.map(({ text }) => text);
    return NUMBER_KINDS.includes(primitives.probe(site, ["result"], true)[0].kind) ? ["result"] : undefined;
  }

  /**
   * An audit runs the site twice, and measures only what is named.
   * @param {string[]} scratch
   */
  #requireAllNamed(scratch) {
    const named = [...this.regions.map(({ text }) => text), ...scratch];
    for (const { at, reason, written: variable, field } of primitives.purityOf(this.facts.site).effects) {
      if (UNFOLLOWED_WRITE.test(reason) && !scratch.includes("*"))
        throw new Refusal(`can't bound the error of '${this.facts.name}': it ${reason}, and audits run it twice`, {
          notes: [{ at, message: "weft can't tell what this changes" }],
          help: `if it changes only what 'of' and 'ignore' name, or what may be written twice, pass {scratch: "*"}`,
        });
      const member = variable === "this" ? field : field && `${variable}.${field}`;
      const name = member || variable || INPUT_OR_OUTPUT.exec(reason)?.[1];
      if (!name || scratch.includes(name) || (variable && named.some((text) => standsFor(text, variable, field))))
        continue;
      const cause = member && variable !== "this" ? `writes the member '${field}' of '${variable}'` : reason.split(",")[0];
      throw new Refusal(
        `can't bound the error of '${this.facts.name}': it ${cause}, and audits run it twice`,
        {
          notes: [{ at, message: "here" }],
          help: variable
            ? `name that under 'of' to compare it, under 'ignore' to restore it, or as {scratch: "${name}"} if it may be written twice`
            : `take a site with no input or output, or allow it with {scratch: "${name}"}`,
        },
      );
    }
  }

  /** What `describe` says. */
  get description() {
    return `weft_audit(tuner, WEFT_${this.norm.toUpperCase()}, ${this.every});`;
  }

  /**
   * The statement that says how to compare a region.
   * @param {string} call
   * @param {Written} region
   * @param {import("./Primitives.js").ValueType} type Of one element.
   * @param {string} element An expression for one.
   */
  comparing(call, { text, at }, { kind, size, isSigned, spelling }, element) {
    const as = (/** @type {string} */ how) => `weft_compare_as(${call}, ${how});`;
    if (this.ignored.includes(text)) return as("WEFT_RESTORED");
    if (kind === "dependent" || kind === "sequence") return as(`WEFT_TYPE_OF(${element})`);
    if (kind === "floating") return as(`WEFT_ARRAY(WEFT_DOUBLE, ${size})`);
    if (kind === "integer" || kind === "boolean")
      return as(`WEFT_ARRAY(${isSigned ? "WEFT_INT" : "WEFT_UNSIGNED"}, ${size})`);
    if (this.facts.carried.includes(text) && !this.regions.some((region) => region.text === text))
      return as("WEFT_BYTES");
    throw new StrategyError(`can't measure the error of '${text}': a '${spelling}' is no number`, {
      location: at,
      help: "name the numbers in it, as in 'sum->value', 'rows[h][w]' or '((float*)points)[3 * n]'",
    });
  }

  /**
   * The statements that compare two returned values; undefined if they must be the same.
   * @param {string} call
   * @param {string} given
   * @param {string} exact
   */
  comparingResults(call, given, exact) {
    const spelled = (/** @type {string} */ text, /** @type {string} */ variable) =>
      replaceNames(text, (name) => (name === "result" ? variable : undefined));
    return this.results?.map(
      (text) => `WEFT_COMPARE_RESULTS(${call}, (${spelled(text, given)}), (${spelled(text, exact)}));`,
    );
  }
}
