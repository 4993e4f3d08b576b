// Holds variables as integers that count a power of two. Sums, differences and products of them and of literals are
// integer arithmetic; for anything else they are converted back. A value that leaves its range sticks at the end.
import host from "weft:host";

import { isPlainObject, suggest, wrongArgument } from "../tuner/Mistakes.js";
import { applyWraps, casting, isReal, obstacleToRetyping, plainName, retyping, userOf } from "./Reals.js";

/** @typedef {{ranges?: Record<string, [number, number]>, bits?: number}} FixedOptions */
/** @typedef {{whole: number, fraction: number}} Format Its size is below 2^whole, and it counts 2^-fraction. */

const SUPPORT = `__extension__ typedef __INT64_TYPE__ weft_fixed;
#define WEFT_FIXED_ static __inline__ __attribute__((__always_inline__, __unused__)) weft_fixed
WEFT_FIXED_ weft_widen(weft_fixed value) { return value; }
WEFT_FIXED_ weft_rescale(weft_fixed value, int bits) {
  if (bits < -62 || bits > 62) return 0;
  return bits >= 0 ? value * (weft_widen(1) << bits) : (value + (weft_widen(1) << (-bits - 1))) >> -bits;
}
WEFT_FIXED_ weft_saturate(weft_fixed value, weft_fixed most) { return value > most ? most : value < -most ? -most : value; }
WEFT_FIXED_ weft_to_fixed(double value, double scale, double most) {
  value *= scale;
  return (weft_fixed)(value > -most && value < most ? value + (value < 0 ? -0.5 : 0.5) : value < 0 ? -most : most);
}`;

/** What a weft_fixed holds with room for a sum's carry. */
const MOST_BITS = 61;

/** @param {number} size */
const bitsAbove = (size) => (size > 0 ? Math.floor(Math.log2(size)) + 1 : 0);
/** @param {number} exponent */
const power = (exponent) => `${2 ** exponent}`.replace(/^\d+$/, "$&.0");
/** @param {Format} format */
const most = ({ whole, fraction }) => 2 ** (whole + fraction) - 1;

class FixedPoint {
  /** @type {import("./Reals.js").Wrap[]} */
  #wraps = [];

  /**
   * @param {Map<Vardecl, Format>} formats
   * @param {string} storage
   * @param {boolean} isCpp
   */
  constructor(formats, storage, isCpp) {
    this.formats = formats;
    this.storage = storage;
    this.isCpp = isCpp;
  }

  /** @param {Joinpoint} $at @param {string} name @param {(string | number)[]} rest */
  #call($at, name, ...rest) {
    this.#wraps.push({ $at, before: `${name}(`, after: `${rest.map((one) => `, ${one}`).join("")})` });
  }

  /** The format of the integer variable that it names. @param {Joinpoint} $point */
  #storedAs($point) {
    const $variable = $point instanceof Varref ? $point.vardecl : $point instanceof Vardecl ? $point : undefined;
    return $variable && !$variable.isParam ? this.formats.get($variable) : undefined;
  }

  /** @param {Joinpoint} $point @returns {Expression[]} */
  #operandsOf($point) {
    if ($point instanceof ParenExpr) return [$point.subExpr];
    if ($point instanceof UnaryOp && $point.operator === "-") return [$point.operand];
    return $point instanceof BinaryOp && "+-*".includes($point.operator) ? [$point.left, $point.right] : [];
  }

  /** @param {Joinpoint} $point @returns {"fixed" | "constant" | "other"} */
  #natureOf($point) {
    if ($point instanceof FloatLiteral || ($point instanceof IntLiteral && $point.value !== undefined))
      return "constant";
    if ($point instanceof Varref)
      return this.formats.has(/** @type {Vardecl} */ ($point.vardecl)) && $point.use === "read" ? "fixed" : "other";
    if ($point instanceof BinaryOp && $point.operator === "=") return this.#storedAs($point.left) ? "fixed" : "other";
    const natures = this.#operandsOf($point).map(($operand) => this.#natureOf($operand));
    return natures.length === 0 || natures.includes("other")
      ? "other"
      : natures.includes("fixed")
        ? "fixed"
        : "constant";
  }

  /** @param {Joinpoint} $at @param {Format} format @param {number} fraction @returns {Format} */
  #rescale($at, format, fraction) {
    if (fraction !== format.fraction) this.#call($at, "weft_rescale", fraction - format.fraction);
    return { whole: format.whole, fraction };
  }

  /** @param {Joinpoint} $at @param {Format} format */
  #fromReal($at, format) {
    this.#call($at, "weft_to_fixed", power(format.fraction), `${most(format)}.0`);
    return format;
  }

  /** Makes it a weft_fixed. @param {Joinpoint} $point @returns {Format} */
  #compute($point) {
    if ($point instanceof FloatLiteral || $point instanceof IntLiteral) {
      const whole = bitsAbove(Math.abs($point.value ?? 0));
      return this.#fromReal($point, { whole, fraction: 30 - whole });
    }
    const $operands = this.#operandsOf($point);
    if ($operands.length === 0) {
      const $name = /** @type {Varref} */ ($point instanceof BinaryOp ? $point.left : $point);
      const format = /** @type {Format} */ (this.formats.get(/** @type {Vardecl} */ ($name.vardecl)));
      if (!this.#storedAs($name)) return this.#fromReal($point, format);
      this.#call($point, "weft_widen");
      return format;
    }
    const formats = $operands.map(($operand) => this.#compute($operand));
    if (!($point instanceof BinaryOp)) return formats[0];
    if ($point.operator === "*") {
      const [a, b] = formats.map((format, index) =>
        this.#rescale($operands[index], format, Math.min(format.fraction, 30 - format.whole)),
      );
      return { whole: a.whole + b.whole + 1, fraction: a.fraction + b.fraction };
    }
    const whole = Math.max(...formats.map((format) => format.whole)) + 1;
    const fraction = Math.min(Math.max(...formats.map((format) => format.fraction)), MOST_BITS - whole);
    formats.forEach((format, index) => this.#rescale($operands[index], format, fraction));
    return { whole, fraction };
  }

  /** @param {Expression} $value @param {Format} wanted */
  #store($value, wanted) {
    if (this.#natureOf($value) === "fixed") {
      const format = this.#compute($value);
      // What would overflow on its way to the finer format is cut down first.
      const fits = format.whole + wanted.fraction <= MOST_BITS || wanted.fraction <= format.fraction;
      if (!fits)
        this.#call($value, "weft_saturate", Math.max(Math.ceil(most({ ...format, whole: wanted.whole })), 0) + 1);
      this.#rescale($value, format, wanted.fraction);
      this.#call($value, "weft_saturate", most(wanted));
    } else {
      this.#fromReal($value, wanted);
    }
    this.#wraps.push(casting($value, this.storage, this.isCpp));
  }

  /** @param {Expression} $expression */
  #plan($expression) {
    const $user = /** @type {Joinpoint} */ ($expression.parent);
    const isAssigned = $user instanceof BinaryOp && $user.operator === "=";
    if (isAssigned && $user.left === $expression) return;
    const wanted = isAssigned
      ? this.#storedAs($user.left)
      : $user instanceof Vardecl
        ? this.#storedAs($user)
        : undefined;
    if (wanted) return this.#store($expression, wanted);
    const isOperand = this.#operandsOf($user).length > 0 && this.#natureOf($user) === "fixed";
    const isDiscarded = $user instanceof ExprStmt && !$user.isInsideHeader;
    if (isOperand || isDiscarded || this.#natureOf($expression) !== "fixed" || !$expression.isEvaluated) return;
    const { fraction } = this.#compute($expression);
    const type = plainName($expression.type);
    this.#wraps.push({ $at: $expression, before: `((${type})((double)(`, after: `) * ${power(-fraction)}))` });
  }

  /** @param {Joinpoint} $code */
  apply($code) {
    for (const $expression of $code.descendants("expression")) this.#plan($expression);
    const retype = retyping(
      $code,
      [...this.formats.keys()].filter(({ isParam }) => !isParam),
      this.storage,
    );
    host.model.addSupport($code.ancestor("file"), "WEFT_SUPPORT_FIXED", SUPPORT);
    applyWraps(this.#wraps);
    retype();
  }
}

/** @param {Vardecl} $variable */
function canBeFixed($variable) {
  const isPlain = (/** @type {Expression} */ $use) => {
    const { $user } = userOf($use);
    if ($use.use === "read") return !host.model.isAddressTaken($use);
    return $variable.isParam || ($user instanceof BinaryOp && $user.left === $use);
  };
  return (
    isReal($variable.type) &&
    ($variable.isParam || !obstacleToRetyping($variable)) &&
    $variable.references.every(isPlain)
  );
}

/**
 * @param {Vardecl} $variable
 * @param {FixedOptions["ranges"]} ranges
 * @returns {number[] | undefined}
 */
function rangeOf($variable, ranges) {
  if (!ranges) return $variable.valueProfile && [$variable.valueProfile.min, $variable.valueProfile.max];
  const range = Object.hasOwn(ranges, $variable.name) ? ranges[$variable.name] : undefined;
  if (range === undefined || (Array.isArray(range) && range.length === 2 && range.every(Number.isFinite))) return range;
  throw wrongArgument(`the range of '${$variable.name}'`, "two numbers, such as [0, 255]", range);
}

/**
 * @param {Joinpoint} $code
 * @param {Vardecl[]} $variables
 * @param {boolean} isWhole Whether those that have no range, or can't be changed, are left as they are.
 * @param {FixedOptions} options
 */
export function useFixedPoint($code, $variables, isWhole, { ranges, bits = 32 }) {
  if (bits !== 16 && bits !== 32) throw wrongArgument("the option 'bits'", "16 or 32", bits);
  if (ranges !== undefined && !isPlainObject(ranges))
    throw wrongArgument("the option 'ranges'", "an object such as {x: [0, 1]}", ranges);
  const names = $code.descendants("vardecl").map(({ name }) => name);
  const unknown = Object.keys(ranges ?? {}).find((name) => !names.includes(name));
  if (unknown)
    throw new StrategyError(`this code declares no variable '${unknown}'`, { help: suggest(unknown, names) });
  const help = "give {ranges: {x: [0, 1]}}, or load a profile that was made with Concept.countValues($variable)";

  /** @type {Map<Vardecl, Format>} */
  const formats = new Map();
  for (const $variable of $variables) {
    const size = Math.max(...(rangeOf($variable, ranges) ?? [NaN]).map(Math.abs));
    const isKnown = size < 1e30 && (size > 1e-30 || size === 0);
    // One bit more than the range needs, for inputs that the profile didn't see.
    const whole = bitsAbove(size) + 1;
    if (isKnown && canBeFixed($variable)) formats.set($variable, { whole, fraction: bits - 1 - whole });
    else if (!isWhole)
      throw new Refusal(
        `can't make '${$variable.name}' fixed point: ${isKnown ? "it is no scalar that is only read and assigned" : "it has no known range between 1e-30 and 1e30"}`,
        {
          notes: [{ at: $variable, message: "it is declared here" }],
          help: isKnown ? "" : help,
        },
      );
  }
  if (formats.size === 0)
    throw new Refusal("can't use fixed point: none of this code's variables has a known range", {
      notes: [{ at: $code, message: "this is the code" }],
      help,
    });

  /** @type {BinaryOp[]} */
  const $updates = $code
    .descendants("binaryOp")
    .filter(($each) => /^[-+*/]=$/.test($each.operator) && $each.left instanceof Varref);
  for (const $update of $updates.reverse()) {
    const { left, right, operator } = $update;
    const $variable = /** @type {Vardecl} */ (left.vardecl);
    if (formats.has($variable) && !$variable.isParam)
      $update.replaceWith(`${left.code} = ${left.code} ${operator[0]} (${right.code})`);
  }
  new FixedPoint(formats, bits === 16 ? "short" : "int", $code.ancestor("file").isCxx).apply($code);
}
