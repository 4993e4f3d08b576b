// `setPrecision`: computes a function, a statement or chosen variables in another type. What the code is given
// and gives back keeps its type, and is converted where it is read.
import host from "weft:host";

import Knob from "../Knob.js";
import { noteApproximation } from "../tuner/Approximating.js";
import { requireOptions, show, suggest } from "../tuner/Mistakes.js";
import { useFixedPoint } from "./FixedPoint.js";
import {
  applyWraps,
  casting,
  isLent,
  isReal,
  obstacleToRetyping,
  plainName,
  retyping,
  selects,
  userOf,
} from "./Reals.js";

/** @type {Record<string, string>} */
const SUFFIXES = { float: "f", double: "", "long double": "l" };
const MATH =
  /^(a?(?:sin|cos|tan)h?|atan2|exp|exp2|expm1|log|log2|log10|log1p|pow|sqrt|cbrt|hypot|erfc?|tgamma|fabs|fmod|fmin|fmax|fdim|fma|floor|ceil|trunc|round|rint|nearbyint|copysign|remainder)[fl]?$/;
const ARITHMETIC = ["+", "-", "*", "/"];
const COMBINING = [...ARITHMETIC, "+=", "-=", "*=", "/=", "<", "<=", ">", ">=", "==", "!="];

/** @param {Joinpoint} $point @returns {$point is Call} */
function isMath($point) {
  return (
    $point instanceof Call &&
    MATH.test($point.name) &&
    !$point.definition &&
    !$point.isMemberAccess &&
    isReal($point.type)
  );
}

class FloatingPrecision {
  /** @type {import("./Reals.js").Wrap[]} */
  #wraps = [];
  /** @type {(() => void)[]} Nothing is edited until all is known, since edits change the types. */
  #edits = [];

  /**
   * @param {Joinpoint} $code
   * @param {string} type
   * @param {Vardecl[]} $variables
   * @param {boolean} isWhole Whether all arithmetic changes, and not only these variables.
   */
  constructor($code, type, $variables, isWhole) {
    this.type = type;
    this.isWhole = isWhole;
    this.isCpp = $code.ancestor("file").isCxx;
    this.$chosen = new Set($variables);
    this.$retyped = new Set($variables.filter(($variable) => !obstacleToRetyping($variable)));
    this.retype = retyping($code, [...this.$retyped], type);
    for (const $expression of $code.descendants("expression")) {
      const { $user } = userOf($expression);
      if (!isReal($expression.type) || !$expression.isEvaluated || $expression.parent instanceof ParenExpr) continue;
      if (!this.#operandsOf($user)?.includes($expression)) this.#planComputation($expression);
    }
  }

  /**
   * The real operands of what computes in their type; undefined for anything else.
   * @param {Joinpoint} $point
   * @returns {Expression[] | undefined}
   */
  #operandsOf($point) {
    let $all;
    if ($point instanceof ParenExpr) $all = [$point.subExpr];
    else if ($point instanceof UnaryOp && ARITHMETIC.slice(0, 2).includes($point.operator)) $all = [$point.operand];
    else if ($point instanceof BinaryOp && ARITHMETIC.includes($point.operator)) $all = [$point.left, $point.right];
    else if ($point instanceof TernaryOp && $point.use === "read" && !isLent($point))
      $all = [$point.trueExpr, $point.falseExpr];
    else if (this.isWhole && (isMath($point) || selects($point))) $all = /** @type {Call} */ ($point).args;
    return isReal($all && $point.type) ? $all?.filter(($operand) => isReal($operand?.type)) : undefined;
  }

  /** @param {Expression} $expression */
  #isRetyped($expression) {
    const isAssignment = $expression instanceof BinaryOp && $expression.isAssignment;
    const $object = isAssignment
      ? $expression.left
      : $expression instanceof UnaryOp && !$expression.isPointerDeref
        ? $expression.operand
        : $expression;
    const $name = $object instanceof ArrayAccess ? $object.arrayVar : $object;
    return $name instanceof Varref && this.$retyped.has(/** @type {Vardecl} */ ($name.vardecl));
  }

  /**
   * Returns whether its type may have changed.
   * @param {Expression} $expression
   * @param {boolean} isOperand
   * @returns {boolean}
   */
  #convert($expression, isOperand) {
    const $operands = this.#operandsOf($expression);
    if ($operands) {
      const isParen = $expression instanceof ParenExpr;
      const changes = $operands.map(($operand) => this.#convert($operand, isOperand || !isParen));
      if (!isMath($expression) || /^std::/.test($expression.callee?.code ?? "")) return changes.includes(true);
      const name = `${MATH.exec($expression.name)?.[1]}${SUFFIXES[this.type]}`;
      if (name !== $expression.name) this.#edits.push(() => $expression.setName(name));
      return true;
    }
    if (this.#isRetyped($expression)) return true;
    const isChosen = $expression instanceof Varref && this.$chosen.has(/** @type {Vardecl} */ ($expression.vardecl));
    const isWanted = this.isWhole ? isOperand : isChosen;
    const isValue = $expression instanceof Op || $expression.use === "read";
    if (!isWanted || !isValue || isLent($expression) || plainName($expression.type) === this.type) return false;
    const isPlainLiteral =
      $expression instanceof FloatLiteral && !$expression.isInMacro && /^[\d.]+$/.test($expression.code);
    if (isPlainLiteral)
      this.#wraps.push({ $at: $expression, before: "", after: SUFFIXES[this.type].replace("l", "L") });
    else if ($expression instanceof Cast && !this.isCpp) this.#edits.push(() => $expression.setType(this.type));
    else this.#wraps.push(casting($expression, this.type, this.isCpp));
    return true;
  }

  /** @param {Expression} $expression A computation that is no part of a larger one. */
  #planComputation($expression) {
    const { $user } = userOf($expression);
    const isBinary = $user instanceof BinaryOp;
    if (isBinary && $user.isAssignment && $user.left === $expression) return;
    // In a narrower type a loop's counter may never reach its bound.
    const isOperand = isBinary && COMBINING.includes($user.operator) && !$user.isInsideLoopHeader;
    if (this.#convert($expression, isOperand) && this.#showsType($user))
      this.#wraps.push(casting($expression, plainName($expression.type), this.isCpp));
  }

  /** Whether the type of an operand may pick an overload, a deduced type or how it is passed. @param {Joinpoint} $user */
  #showsType($user) {
    if ($user instanceof Vardecl)
      return !this.$retyped.has($user) && /\bauto\b|_auto_|\{/.test($user.stmt?.code ?? "auto");
    if ($user instanceof ReturnStmt) return this.isCpp;
    if ($user instanceof BinaryOp) return $user.operator === ",";
    return !(
      $user instanceof Statement ||
      $user instanceof Cast ||
      $user instanceof UnaryOp ||
      $user instanceof TernaryOp
    );
  }

  apply() {
    applyWraps(this.#wraps);
    for (const edit of this.#edits) edit();
    this.retype();
  }
}

/** @param {Vardecl} $variable */
function holdsReals($variable) {
  let { type } = $variable;
  while (type.isArray && type.elementType) type = type.elementType;
  return isReal(type);
}

/**
 * @param {Joinpoint} $code
 * @param {Vardecl | undefined} $one
 * @param {string[] | undefined} only
 */
function chosenVariables($code, $one, only) {
  /** @type {Vardecl[]} */
  const $all = $code.descendants("vardecl").filter(holdsReals);
  const names = $all.map(({ name }) => name);
  const unknown = only?.find((name) => !names.includes(name));
  if (unknown !== undefined)
    throw new StrategyError(`this code declares no floating-point variable '${unknown}'`, {
      help: suggest(unknown, names),
    });
  if (!$one && !only)
    return $all.filter(
      ($variable) => !$variable.references.some(($use) => $use.isInsideLoopHeader && $use.use !== "read"),
    );
  const $chosen = $one ? [$one] : $all.filter(({ name }) => only?.includes(name));
  for (const $variable of $chosen) {
    const notReal = { reason: `a '${$variable.type.code}' is no floating-point number`, at: $variable };
    const obstacle = !holdsReals($variable)
      ? notReal
      : $variable.isParam && !$variable.type.isArray
        ? undefined
        : obstacleToRetyping($variable);
    if (obstacle)
      throw new Refusal(`can't change the precision of '${$variable.name}': ${obstacle.reason}`, {
        notes: [{ at: obstacle.at, message: "here" }],
        help: "set the precision of the function, which converts such values where it reads them",
      });
  }
  return $chosen;
}

/**
 * @param {FunctionJp | Statement | Vardecl} $point
 * @param {string | Knob} precision
 * @param {{only?: string | string[]} & import("./FixedPoint.js").FixedOptions} [options]
 */
export default function setPrecision($point, precision, options = {}) {
  host.model.checkLanguage("setPrecision");
  requireOptions("setPrecision", options, ["only", "ranges", "bits"]);
  const known = [...Object.keys(SUFFIXES), "fixed"];
  for (const value of precision instanceof Knob ? (precision.values ?? [0]) : [precision])
    if (typeof value !== "string" || !known.includes(value))
      throw new StrategyError(`${show(value)} is no precision`, { help: suggest(`${value}`, known) });
  const type = String(precision instanceof Knob ? precision.value : precision);
  noteApproximation("another precision");

  const $one = $point instanceof Vardecl ? $point : undefined;
  const $code = $one ? $one.ancestor("function") : $point instanceof FunctionJp ? $point.definitionJp : $point;
  if (!$code)
    throw new Refusal(
      `can't change the precision of '${/** @type {Vardecl} */ ($point).name}': ${$one ? "it is in no function" : "its source is not in this weave"}`,
      {
        notes: [{ at: $point, message: "it is declared here" }],
        help: $one ? "set the precision of the functions that use it, or change its type with setType" : "",
      },
    );
  const only = options.only === undefined ? undefined : [options.only].flat();
  const $variables = chosenVariables($code, $one, only);
  const isWhole = !$one && !only;
  if (type === "fixed") return useFixedPoint($code, $variables, isWhole, options);
  if (isWhole && !$code.descendants("expression").some((/** @type {Expression} */ $each) => isReal($each.type)))
    throw new Refusal("can't change the precision of this code: it has no float, double or long double", {
      notes: [{ at: $code, message: "this is the code" }],
      help: "functions that it calls keep their precision, unless they are inlined first",
    });
  new FloatingPrecision($code, type, $variables, isWhole).apply();
}
