// What a tuner optimizes: metrics, and states that each have a rank and constraints.
import { literal, quoted } from "./Code.js";
import { evaluate, namesIn, parse } from "./Expression.js";
import { suggest } from "./Mistakes.js";

/** @typedef {import("./Mistakes.js").Written} Written */
/** @typedef {import("./Expression.js").Expression} Expression */
/** @typedef {Written & {name?: string, priority?: number, confidence?: number}} Constraint */
/** @typedef {{name: string, when?: Written, goal?: Written, constraints: Constraint[]}} State */
/** @typedef {{name: string, source?: Written}} Metric The runtime measures one with no source. */

const BUILT_IN_METRICS = ["time", "throughput", "cpu_time", "memory", "energy", "mpi_messages", "mpi_bytes"];
/** @type {Record<string, string>} */
const MIRRORED = { "<": ">", "<=": ">=", ">": "<", ">=": "<=" };

/**
 * The terms of a sum such as `time + 0.5 * error`; undefined if it is none.
 * @param {Expression} expression
 * @param {number} factor
 * @returns {[string, number][] | undefined}
 */
function linearTerms({ operator, operands, text }, factor) {
  const [left, right] = operands;
  if (operator === "name") return [[text, factor]];
  if (operands.length === 1 && ["(", "+", "-"].includes(operator))
    return linearTerms(left, operator === "-" ? -factor : factor);
  if (operands.length !== 2) return undefined;
  if (operator === "+" || operator === "-")
    return joined(linearTerms(left, factor), linearTerms(right, operator === "-" ? -factor : factor));
  const [a, b] = [evaluate(left), evaluate(right)];
  if (operator === "*" && a) return linearTerms(right, factor * a.value);
  if (operator === "*" && b) return linearTerms(left, factor * b.value);
  return operator === "/" && b?.value ? linearTerms(left, factor / b.value) : undefined;
}

/**
 * The powers of a product such as `throughput^2 / energy`; undefined if it is none.
 * @param {Expression} expression
 * @param {number} power
 * @returns {[string, number][] | undefined}
 */
function geometricTerms({ operator, operands, text }, power) {
  const [left, right] = operands;
  if (operator === "name") return [[text, power]];
  if (operator === "number") return [];
  if (operator === "(") return geometricTerms(left, power);
  if (operands.length !== 2) return undefined;
  if (operator === "*" || operator === "/")
    return joined(geometricTerms(left, power), geometricTerms(right, operator === "/" ? -power : power));
  const exponent = operator === "^" && evaluate(right);
  return exponent ? geometricTerms(left, power * exponent.value) : undefined;
}

/**
 * @template T
 * @param {T[] | undefined} a
 * @param {T[] | undefined} b
 */
function joined(a, b) {
  return a && b && [...a, ...b];
}

export default class Goals {
  /** @type {string[]} What `describe` says of them. */
  description = [];
  /** @type {Written[]} The constraints that are between knobs, and so no goals. */
  filters = [];
  /** @type {{name: string, source: Written}[]} The goal values that are read as the program runs. */
  changing = [];

  /**
   * @param {Metric[]} metrics
   * @param {State[]} states The first has no name, and holds what was said before any state began.
   * @param {string[]} knobNames
   */
  constructor(metrics, states, knobNames) {
    const own = metrics.filter(({ name }) => name !== "time");
    this.recorded = metrics.flatMap((metric) => (metric.source ? { number: own.indexOf(metric) + 1, source: metric.source } : []));
    this.metricNames = [...BUILT_IN_METRICS, ...own.map(({ name }) => name)];
    this.knobNames = knobNames;
    this.description.push(...own.map(({ name }) => `weft_add_metric(tuner, ${quoted(name)});`));

    const [common, ...named] = states;
    this.states = named;
    const limits = common.constraints.filter((constraint) => !this.#takeFilter(constraint));
    for (const state of named.length ? named : [{ ...common, constraints: [] }]) {
      if (state.name) this.description.push(`weft_add_state(tuner, ${quoted(state.name)});`);
      const goal = state.goal ?? common.goal;
      if (goal) this.#addRank(goal);
      this.#addLimits([...limits, ...state.constraints]);
    }
  }

  /** @param {Constraint} constraint */
  #takeFilter(constraint) {
    const isGoal =
      [constraint.name, constraint.priority, constraint.confidence].some((option) => option !== undefined) ||
      namesIn(constraint.text).some((name) => this.metricNames.includes(name));
    if (!isGoal) this.filters.push(constraint);
    return !isGoal;
  }

  /** @param {Written} goal */
  #addRank({ text, at }) {
    const [, direction, rank] = /^(?:(minimi[sz]e|maximi[sz]e|min|max)\s+)?(.*)$/s.exec(text) ?? [];
    const expression = parse({ text: rank, at }, true);
    const linear = linearTerms(expression, 1);
    const terms = linear ?? geometricTerms(expression, 1);
    if (!terms?.length)
      throw new StrategyError(`the goal '${text}' is neither a weighted sum nor a product of powers`, {
        location: at,
        help: "write it like 'minimize time + 0.5 * error' or 'maximize throughput^2 / energy'",
      });
    const isMost = direction ? direction.startsWith("max") : rank === "throughput";
    const how = `${isMost ? "WEFT_MAXIMIZE" : "WEFT_MINIMIZE"} | ${linear ? "WEFT_LINEAR" : "WEFT_GEOMETRIC"}`;
    this.description.push(`weft_set_rank(tuner, ${how});`);
    for (const [field, weight] of terms) {
      if (!this.#isField(field)) throw this.#unknownField(field, at);
      this.description.push(`weft_add_term(tuner, ${quoted(field)}, ${literal(weight)});`);
    }
  }

  /** @param {string} name */
  #isField(name) {
    return this.metricNames.includes(name) || this.knobNames.includes(name);
  }

  /**
   * @param {string} name
   * @param {Written["at"]} location
   */
  #unknownField(name, location) {
    const help = suggest(name, [...this.metricNames, ...this.knobNames]);
    return new StrategyError(`'${name}' is neither a metric nor a knob of this tuner`, { location, help });
  }

  /**
   * Earlier constraints win over later ones, unless they have priorities.
   * @param {Constraint[]} constraints
   */
  #addLimits(constraints) {
    const taken = constraints.flatMap(({ priority }) => priority ?? []);
    let next = Math.max(0, ...taken);
    for (const constraint of constraints) {
      const { priority = ++next, confidence = 0, at } = constraint;
      if (taken.indexOf(priority) !== taken.lastIndexOf(priority))
        throw new StrategyError(`two constraints have the priority ${priority}`, { location: at });
      const { field, comparison, bound } = this.#readLimit(constraint);
      const value = evaluate(bound)?.value;
      const name = constraint.name ?? (value === undefined ? `${field} ${comparison} ${bound.text}` : field);
      if (value === undefined && !this.changing.some((goal) => goal.name === name))
        this.changing.push({ name, source: { text: bound.text, at } });
      const terms = [quoted(name), quoted(field), quoted(comparison), literal(value ?? 0), confidence, priority];
      this.description.push(`weft_add_constraint(tuner, ${terms.join(", ")});`);
    }
  }

  /** @param {Written} constraint */
  #readLimit(constraint) {
    const { operator, operands } = parse(constraint);
    const [left, right] = operands;
    if (operator in MIRRORED) {
      if (this.#isField(left.text)) return { field: left.text, comparison: operator, bound: right };
      if (this.#isField(right.text)) return { field: right.text, comparison: MIRRORED[operator], bound: left };
      if (left.operator === "name") throw this.#unknownField(left.text, constraint.at);
    }
    throw new StrategyError(`the constraint '${constraint.text}' must compare one metric or knob with a value`, {
      location: constraint.at,
      help: "write it like 'error <= 0.01', with <, <=, > or >=",
    });
  }
}
