import native from "weft:native";
import { counts } from "./Counts.js";
import { didYouMean, StrategyError, warn } from "./Errors.js";
import { idOf, isJoinPoint, typeOf } from "./JoinPoints.js";
import { typeNamed } from "./Model.js";
import { checkStepName, pathTo } from "./Paths.js";

/**
 * @typedef {import("./Model.js").JoinPointType} JoinPointType
 * @typedef {import("./Tuples.js").Tuple} Tuple
 * @typedef {[line: number, column: number, length: number]} Place
 * @typedef {{attribute: string | null, comparison: string, value: number, at: Place}} Test
 *   `value` says which argument of `select` it compares with.
 * @typedef {{name: string, variable: string, at: Place, filter: Test[][] | null}} Step
 *   A filter is a list of alternatives, each a list of tests that must all hold.
 * @typedef {{step: Step, path: SelectDescription[], type: JoinPointType}} PlannedStep
 * @typedef {{planned: PlannedStep, rejected: Joinpoint[], values: unknown[]}} Miss
 */

/** LARA's `~=`. @param {unknown} value @param {unknown} pattern */
export function matches(value, pattern) {
  return String(value).search(pattern instanceof RegExp ? pattern : new RegExp(String(pattern))) >= 0;
}

/* eslint-disable eqeqeq -- a filter compares as JavaScript does */
/** @type {Record<string, (left: any, right: any) => boolean>} */
const comparisons = {
  "==": (left, right) => left == right,
  "!=": (left, right) => left != right,
  "===": (left, right) => left === right,
  "!==": (left, right) => left !== right,
  "<": (left, right) => left < right,
  "<=": (left, right) => left <= right,
  ">": (left, right) => left > right,
  ">=": (left, right) => left >= right,
  "~=": matches,
};
/* eslint-enable eqeqeq */

/** Those that have run. @type {Set<Chain>} */
const usedChains = new Set();

/** What stands between `select` and `end`. It is checked when its file is loaded, as far as types are known. */
export class Chain {
  #file;
  #from;
  #steps;
  /** @type {Map<JoinPointType, PlannedStep[]>} */
  #plans = new Map();
  #hasMatched = false;
  /** Where its first run came to nothing, and what was said of that. @type {Advice & {message: string} | undefined} */
  #firstMiss;

  /** @param {string} file @param {{name: string, at: Place} | null} from A variable. @param {Step[]} steps */
  constructor(file, from, steps) {
    this.#file = file;
    this.#from = from;
    this.#steps = steps;
    for (const step of steps) {
      if (!this.#isRoot(step)) checkStepName(step.name, this.#locate(step.at));
    }
    if (!from) this.#planFrom(typeNamed("program"));
  }

  /** @param {unknown[]} values The variable, if it starts from one, then the filters' operands. @returns {Tuple[]} */
  select(...values) {
    counts.selects++;
    usedChains.add(this);
    /** @type {Tuple[]} */
    const found = [];
    /** @type {Miss | undefined} */
    let miss;
    for (const point of this.#starts(values[0])) {
      /** @type {Tuple[]} */
      let tuples = [{ point, name: this.#from?.name ?? "$program", isBound: false, parent: undefined }];
      for (const planned of this.#planFrom(typeOf(point))) {
        /** @type {Joinpoint[]} */
        const rejected = [];
        tuples = tuples.flatMap((tuple) => extend(tuple, planned, values, rejected));
        if (tuples.length > 0) continue;
        miss = { planned, rejected, values };
        break;
      }
      for (const tuple of tuples) found.push(tuple);
    }
    counts.matched += found.length;
    this.#hasMatched ||= found.length > 0;
    if (!this.#hasMatched && miss && native.warnsAboutEmptySelects) this.#firstMiss ??= this.#explain(miss);
    return found;
  }

  /**
   * An aspect may run many times, so only a select that never matched is worth a warning.
   * @param {boolean} showsPlace
   */
  static warnAboutEmptySelects(showsPlace) {
    for (const chain of usedChains) {
      const miss = chain.#firstMiss;
      if (miss && !chain.#hasMatched) warn(miss.message, showsPlace ? miss : { ...miss, location: undefined });
    }
  }

  /** @param {Place} place @returns {SourceLocation} */
  #locate([line, column, length]) {
    return { file: this.#file, line, column, length };
  }

  /** @param {Step} step */
  #isRoot(step) {
    return !this.#from && step === this.#steps[0] && (step.name === "program" || step.name === "app");
  }

  /** @param {any} value @returns {Iterable<Joinpoint>} */
  #starts(value) {
    if (!this.#from) return [native.root()];
    const isList = Object(value) === value && !isJoinPoint(value) && Symbol.iterator in value;
    const points = new Set(isList ? value : [value]);
    for (const point of points) {
      if (isJoinPoint(point)) continue;
      const shown = point == null ? String(point) : `a value of type ${typeof point}`;
      throw new StrategyError(`a select starts from a join point or an array of them, but ${this.#from.name} ${isList ? "holds" : "is"} ${shown}`, {
        location: this.#locate(this.#from.at),
      });
    }
    return points;
  }

  /** @param {JoinPointType} start */
  #planFrom(start) {
    let plan = this.#plans.get(start);
    if (plan) return plan;
    let type = start;
    plan = this.#steps.map((step) => {
      const path = this.#isRoot(step) ? [] : pathTo(type, step.name, this.#locate(step.at));
      type = path.length > 0 ? typeNamed(path[path.length - 1].type) : type;
      for (const test of step.filter?.flat() ?? []) this.#check(test, type);
      return { step, path, type };
    });
    this.#plans.set(start, plan);
    return plan;
  }

  /** @param {Test} test @param {JoinPointType} type */
  #check({ attribute, at }, type) {
    const location = this.#locate(at);
    if (attribute === null) {
      if (type.defaultAttribute) return;
      throw new StrategyError(`'${type.name}' has no default attribute`, { location, help: "name one, as in {line == 12}" });
    }
    const member = type.members.get(attribute);
    if (!member) {
      const { message, help } = type.lacking(attribute, "attribute");
      throw new StrategyError(message, { location, help });
    }
    if (member.kind !== "attribute") {
      throw new StrategyError(`a filter can't call '${attribute}'`, { location, help: "call it in a condition" });
    }
  }

  /** @param {Miss} miss */
  #explain({ planned: { step, type }, rejected, values }) {
    const location = this.#locate(step.at);
    if (rejected.length === 0) {
      const previous = this.#steps[this.#steps.indexOf(step) - 1];
      const where = previous ? `the selected '${previous.name}'` : (this.#from?.name ?? "the sources");
      return { message: `this select matches nothing: there is no '${step.name}' in ${where}`, location };
    }
    const message = `this select matches nothing: the filter leaves no '${step.name}' of ${rejected.length}`;
    for (const { attribute, comparison, value } of step.filter?.flat() ?? []) {
      const wanted = values[value];
      if (typeof wanted !== "string" || !comparison.startsWith("==")) continue;
      const name = attribute ?? type.defaultAttribute;
      const known = [...new Set(rejected.map((point) => String(Reflect.get(point, name))))];
      if (known.includes(wanted)) continue;
      const few = known.length <= 8 && known.every((each) => /^.{1,40}$/.test(each));
      const help = didYouMean(wanted, known) || (few ? `here '${name}' is one of: ${known.join(", ")}` : "");
      return { message: `this select matches nothing: no '${step.name}' has the ${name} '${wanted}'`, location, help };
    }
    return { message, location };
  }
}

/** @param {any} point @param {PlannedStep} planned @param {unknown[]} values */
function passes(point, { step, type }, values) {
  return (
    step.filter === null ||
    step.filter.some((tests) =>
      tests.every((test) => {
        const attribute = point[test.attribute ?? type.defaultAttribute];
        const value = values[test.value];
        return comparisons[test.attribute === null && value instanceof RegExp ? "~=" : test.comparison](attribute, value);
      }),
    )
  );
}

/** @param {Joinpoint} point @param {string} name @returns {Joinpoint[]} */
function selected(point, name) {
  const select = typeOf(point).selects.get(name);
  return select ? native.select(select.index, idOf(point)) : [];
}

/** Its functions, and the lambdas and initializer blocks that lie in none of their bodies. @param {Joinpoint} point */
function ownersOfBodies(point) {
  const functions = selected(point, "function");
  const language = point.instanceOf("file") ? /** @type {FileJp} */ (point).language : "c";
  if (language === "c") return functions;
  const blocks = language === "java" ? selected(point, "initializerBlock") : [];
  const others = [...selected(point, "lambda"), ...blocks].filter((owner) => !owner.ancestor("body"));
  if (others.length === 0) return functions;
  return [...functions, ...others].sort((a, b) => Number(a.line) - Number(b.line) || Number(a.column) - Number(b.column));
}

/**
 * The tuples that one written step, with those inferred before it, makes of `tuple`.
 * @param {Tuple} tuple @param {PlannedStep} planned @param {unknown[]} values
 * @param {Joinpoint[]} rejected Gains what the filter turns away.
 */
function extend(tuple, planned, values, rejected) {
  let level = planned.path.length > 0 ? [tuple] : [{ ...tuple }];
  for (const [index, { name }] of planned.path.entries()) {
    const leadsIntoBodies = name === "function" && planned.path[index + 1]?.name === "body" && index + 2 < planned.path.length;
    /** @type {Tuple[]} */
    const next = [];
    // Several inferred routes may lead to one join point.
    const seen = level.length > 1 ? new Set() : undefined;
    const variable = `$${name}`;
    for (const parent of level) {
      for (const point of leadsIntoBodies ? ownersOfBodies(parent.point) : selected(parent.point, name)) {
        if (seen?.has(point)) continue;
        seen?.add(point);
        next.push({ point, name: variable, isBound: false, parent });
      }
    }
    counts.visited += next.length;
    level = next;
  }
  return level.filter((last) => {
    last.name = planned.step.variable;
    last.isBound = true;
    if (passes(last.point, planned, values)) return true;
    rejected.push(last.point);
    return false;
  });
}
