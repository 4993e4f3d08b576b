// `$loop.perforate(stride)`: runs the first iteration of each `stride`.
import host from "weft:host";

import Knob from "../Knob.js";
import { noteApproximation } from "../tuner/Approximating.js";
import { operand } from "../tuner/Code.js";
import { numbersAt } from "../tuner/Inputs.js";
import { requireOptions, requireText, written, wrongArgument } from "../tuner/Mistakes.js";
import { primitives } from "../tuner/Primitives.js";

/** @typedef {{before: string[], all: string, ran: string}} Counts Code for how many iterations there were, and ran. */

const LENGTHS = ["size", "length", "strlen"];

class Perforation {
  /**
   * @param {Loop} $loop
   * @param {string} stride
   */
  constructor($loop, stride) {
    this.$loop = $loop;
    this.stride = stride;
    this.isCpp = $loop.ancestor("file").isCxx;
    /** Whether OpenMP needs its header in the plain form. */
    this.isShared = false;
    for (let $outer = $loop; $outer; $outer = $outer.ancestor("loop")) {
      const shares = $outer === $loop ? /\bomp\b.*\b(for|simd|taskloop|distribute|loop)\b/ : /\bomp\b.*\bcollapse\b/;
      this.isShared ||= $outer.pragmas.some(($pragma) => shares.test($pragma.code));
    }
  }

  /**
   * @param {string} type
   * @param {string} code
   */
  cast(type, code) {
    return this.isCpp ? `static_cast<${type}>(${code})` : `(${type})${operand(code)}`;
  }

  /**
   * Whether its counter can jump over the iterations that are left out.
   * @param {boolean} needsCount
   */
  canJump(needsCount) {
    const { $loop } = this;
    if ($loop.kind !== "for" || !$loop.stepValue) return false;
    const [$test, $step] = [$loop.cond?.expr, $loop.step?.expr];
    if (!($test instanceof BinaryOp) || !$test.left.type.isInteger || !$test.right.type.isInteger) return false;
    if ($step instanceof BinaryOp && $step.operator === ",") return false;
    if (this.isShared) return true;
    // A jump evaluates the bound again, and takes it that only the step changes the counter or the bound.
    const $tested = $test.descendants("expression");
    if ($tested.some(($part) => $part.use !== "read" || ($part instanceof Call && !LENGTHS.includes($part.name))))
      return false;
    const names = $test.descendants("varref").map(({ name }) => name);
    if ($loop.body.descendants("varref").some(({ name, use }) => use !== "read" && names.includes(name))) return false;
    const leaves = $loop.body
      .descendants("statement")
      .some(($each) => $each instanceof GotoStmt || ($each instanceof Break && $each.enclosingStmt === $loop));
    return !needsCount || !leaves;
  }

  /**
   * Code for the number of iterations from `counter` on, if there are any.
   * @param {string} counter
   */
  #left(counter) {
    const { stepValue, endValue = "", condRelation } = this.$loop;
    const [step, end] = [Number(stepValue), operand(endValue)];
    const distance = this.cast("long", step > 0 ? `${end} - ${counter}` : `${counter} - ${end}`);
    const isInclusive = condRelation === "le" || condRelation === "ge";
    if (Math.abs(step) === 1) return isInclusive ? `(${distance} + 1)` : distance;
    return `(${isInclusive ? distance : `(${distance} - 1)`} / ${Math.abs(step)} + 1)`;
  }

  /**
   * @param {boolean} needsCount
   * @returns {{counts: Counts, edit: () => void}}
   */
  jumping(needsCount) {
    const { $loop, stride } = this;
    const { controlVar = "", initValue = "0", endValue = "", condRelation = "" } = $loop;
    const step = Number($loop.stepValue);
    const sign = { lt: "<", le: "<=", gt: ">", ge: ">=", ne: "!=" }[condRelation];
    if (this.isShared && sign === "!=") throw this.refusal("OpenMP allows no other step with '!='", "compare with '<'");
    // The last jump ends where the loop would have, so the counter can't overflow or pass a `!=`.
    const left = this.#left(controlVar);
    const jump = this.isShared ? stride : `(${left} < ${stride} ? ${left} : ${stride})`;
    const code = `${controlVar} ${step > 0 ? "+" : "-"}= ${Math.abs(step) === 1 ? "" : `${Math.abs(step)} * `}${jump}`;
    const [all, start] = [primitives.freshName(`${controlVar}_trips`), operand(initValue)];
    if (needsCount && !this.isShared) {
      // Counted on the way, since code that the body calls may move the bound.
      const ran = primitives.freshName(`${controlVar}_trips_run`);
      const edit = () => $loop.setStep(`${all} += ${jump}, ++${ran}, ${code}`);
      return { counts: { before: [`long ${all} = 0, ${ran} = 0;`], all, ran }, edit };
    }
    const before = [`const long ${all} = ${start} ${sign} ${operand(endValue)} ? ${this.#left(start)} : 0;`];
    return { counts: { before, all, ran: `((${all} + ${stride} - 1) / ${stride})` }, edit: () => $loop.setStep(code) };
  }

  /**
   * @param {string} otherwise
   * @param {boolean} needsCount
   * @returns {{counts: Counts, edit: () => void}}
   */
  skipping(otherwise, needsCount) {
    if (this.isShared)
      throw this.refusal("OpenMP divides its iterations, so it needs a plain counter and no option 'otherwise'");
    const [wait, all, ran] = ["to_skip", "trips", "trips_run"].map((name) => primitives.freshName(name));
    const counting = (/** @type {string} */ name) => (needsCount ? [`++${name};`] : []);
    const skip = otherwise ? `{ ${otherwise}; continue; }`.replace(/;\s*; continue/, "; continue") : "continue;";
    const lines = [...counting(all), `if (${wait}-- > 0) ${skip}`, `${wait} = ${this.stride} - 1;`, ...counting(ran)];
    const edit = () => {
      this.$loop.body.insertBegin(lines.join("\n"));
      this.$loop.insertBefore(`long ${wait} = 0;`);
    };
    return { counts: { before: [`long ${all} = 0, ${ran} = 0;`], all, ran }, edit };
  }

  /**
   * @param {string} reason
   * @param {string} [help]
   */
  refusal(reason, help) {
    return new Refusal(`can't perforate this loop: ${reason}`, {
      notes: [{ at: this.$loop, message: "this is the loop" }],
      help,
    });
  }
}

/**
 * @param {Loop} $loop
 * @param {number | Knob} stride
 * @param {{scale?: string | string[], otherwise?: string}} [options] Sums to scale up as if every iteration had run,
 *   and code to run in place of an iteration that is left out.
 */
export default function perforate($loop, stride, options = {}) {
  host.model.checkLanguage("perforate");
  requireOptions("perforate", options, ["scale", "otherwise"]);
  const knob = stride instanceof Knob ? stride : undefined;
  const values = knob ? (knob.values ?? [`${knob.range}`]) : [stride];
  const wrong = values.find((value) => !Number.isInteger(value) || Number(value) < 1 || Number(value) >= 2 ** 31);
  if (wrong !== undefined) throw wrongArgument("a stride", "a whole number from 1 up, or a knob of such", wrong);
  const otherwise = options.otherwise === undefined ? "" : requireText("the option 'otherwise'", options.otherwise);
  noteApproximation("perforation", knob, 1);

  const perforation = new Perforation($loop, knob?.variable ? knob.name : `${stride}`);
  if ($loop.kind !== "for" && $loop.kind !== "foreach")
    throw perforation.refusal("its body makes it advance, so none of it can be left out", "write it as a 'for' loop");
  const sums = [options.scale ?? []].flat().map((text) => ({ ...written("a sum to scale", text), role: "sum" }));
  const types = numbersAt($loop, sums);
  const isScaled = sums.length > 0;
  const jumps = !otherwise && perforation.canJump(isScaled);
  // The header may set a sum, as in `for (i = 0, sum = 0; ...)`, and then its start is taken in the first iteration.
  const startsLate = !jumps && Boolean($loop.init);
  const { counts, edit } = jumps ? perforation.jumping(isScaled) : perforation.skipping(otherwise, isScaled);
  edit();
  if (!isScaled) return;

  const { all, ran } = counts;
  const real = (/** @type {string} */ code) => perforation.cast("double", code);
  const starts = sums.map(({ text }) => primitives.freshName(`${/\w+/.exec(text)}_before`));
  const saves = sums.map(({ text }, index) => `${starts[index]} = ${real(text)};`);
  if (startsLate) $loop.body.insertBegin(saves.map((save) => `if (${all} == 0) ${save}`).join("\n"));
  const declarations = startsLate ? starts.map((start) => `double ${start} = 0;`) : saves.map((save) => `const double ${save}`);
  const scalings = sums.map(({ text }, index) => {
    const missing = `(${real(text)} - ${starts[index]}) * ${real(`${all} - ${ran}`)} / ${real(ran)}`;
    return `if (${ran} < ${all}) ${text} += ${types[index].kind === "integer" ? perforation.cast("long", missing) : missing};`;
  });
  $loop.insertBefore([...counts.before, ...declarations].join("\n"));
  $loop.insertAfter(scalings.join("\n"));
}
