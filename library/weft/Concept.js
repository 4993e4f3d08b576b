import host from "weft:host";

import { endingPlaces, planEnding, wanted } from "./concepts/Ending.js";
import { definitionOf, endings, functionsOf, marked, stretchOf, timing, weaveMarks } from "./concepts/Marks.js";
import { counterOf } from "./concepts/Values.js";
import { requireText, wrongArgument } from "./tuner/Mistakes.js";

/** A name for an intent, which a profile shows the time of. All concepts of one name are the same. */
export default class Concept {
  /** @param {string} name */
  constructor(name) {
    this.name = requireText("the name of a concept", name);
    if (this.name === "unmarked") throw new StrategyError("'unmarked' is the name of all that has no mark");
  }

  /**
   * Makes a stretch of code part of this concept.
   * @param {Joinpoint} $first A function, statement or expression; or a class, namespace or file, for its functions.
   * @param {Joinpoint} [$last] A later statement of the same block, where the stretch ends.
   */
  mark($first, $last) {
    if (!($first instanceof Joinpoint)) throw wrongArgument("what .mark takes", "a join point", $first);
    if ($last !== undefined && !($first instanceof Statement && $last instanceof Statement))
      throw new StrategyError("a stretch from one join point to another needs two statements");
    const $code = $first instanceof Vardecl && $first.init ? $first.init : definitionOf($first);
    const stretches = $code.instanceOf("statement", "expression")
      ? [stretchOf(this.name, "CONCEPT", $code, $last)]
      : functionsOf($code).map(($function) => stretchOf(this.name, "CONCEPT", $function));
    if (stretches.length === 0)
      throw new Refusal(`can't mark this ${$first.joinPointType}: it has no code that can be timed`, {
        notes: [{ at: $first, message: "this is it" }],
        help: $first instanceof FunctionJp ? "mark its calls instead" : "",
      });
    // A select finds a function's prototypes too.
    const fresh = stretches.filter(({ $first }) => !($first instanceof FunctionJp) || this.#isNew($first));
    weaveMarks(fresh.map(timing));
    planEnding();
    return this;
  }

  /** @type {WeakMap<Joinpoint, Set<string>>} */
  static #namesOfFunctions = new WeakMap();

  /** @param {Joinpoint} $function */
  #isNew($function) {
    const names = Concept.#namesOfFunctions.get($function) ?? new Set();
    Concept.#namesOfFunctions.set($function, names);
    return !names.has(this.name) && Boolean(names.add(this.name));
  }

  /**
   * Runs code each time a stretch of this concept has ended, however it was left, and whether or not the run
   * is profiled. The stretches are those that comments mark and those that `mark` is given afterwards.
   * @param {string} code Statements. They stand above the stretch's function, so they see globals and knobs.
   * @param {string} [condition]
   */
  atEnd(code, condition) {
    requireText("the code for a concept's end", code);
    if (marked.has(this.name))
      throw new StrategyError(`'${this.name}' has been marked already`, { help: "call .atEnd before .mark" });
    const test = condition === undefined ? "" : `if (${requireText("the condition", condition)}) `;
    endings.set(this.name, [...(endings.get(this.name) ?? []), `${test}{\n${code.replace(/^/gm, "\t")}\n}`]);
    endingPlaces.set(this.name, host.here());
    planEnding();
    return this;
  }

  /**
   * Has the profile count the values of a parameter, variable or expression, or the trips of a loop.
   * @param {Joinpoint} $point
   */
  static countValues($point) {
    if (!($point instanceof Joinpoint) || !$point.instanceOf("loop", "vardecl", "expression"))
      throw wrongArgument("what .countValues takes", "a loop, parameter, variable or expression", $point);
    weaveMarks([counterOf($point)]);
  }

  /** Weaves the marks that comments ask for, as `weft profile` does by itself. */
  static markComments() {
    wanted.comments = true;
    planEnding();
  }

  /** Marks functions and outermost loops, as `weft profile` does where there are no marks. */
  static markFunctions() {
    wanted.functions = true;
    planEnding();
  }
}
