// What changing a precision needs to know of floating-point code.
import { primitives } from "../tuner/Primitives.js";

/** @typedef {{$at: Joinpoint, before: string, after: string}} Wrap */

const SELECTING = ["min", "max", "clamp"];

/** What uses the value of an expression, parentheses aside. @param {Joinpoint} $expression */
export function userOf($expression) {
  let $operand = $expression;
  while ($operand.parent instanceof ParenExpr) $operand = $operand.parent;
  return { $user: /** @type {Joinpoint} */ ($operand.parent), $operand };
}

/** Whether it is std::min or the like, which takes references and needs one type. @param {Joinpoint} $point */
export function selects($point) {
  return $point instanceof Call && SELECTING.includes($point.name) && $point.qualifiedName.startsWith("std::");
}

/** @param {Type | undefined} type */
export function isReal(type) {
  return Boolean(type?.isFloat && !type.isVolatile && /^(float|(long )?double)$/.test(plainName(type)));
}

/** @param {Type} type */
export function plainName(type) {
  return type.desugarAll.unqualifiedType.code;
}

/** Whether a pointer or a reference to it may outlive the expression. @param {Joinpoint} $expression */
export function isLent($expression) {
  return primitives.isAddressTaken($expression) && !selects(userOf($expression).$user);
}

/**
 * Why a variable must keep its type, and where that shows; undefined if it needn't.
 * @param {Vardecl} $variable
 * @returns {{reason: string, at: Joinpoint} | undefined}
 */
export function obstacleToRetyping($variable) {
  const at = $variable;
  if ($variable.isGlobal || $variable.isStatic) return { reason: "it outlives the call", at };
  if ($variable.isParam) return { reason: "it is a parameter", at };
  if (/\b(auto|decltype|__auto_type|(__)?typeof(__)?)\b/.test($variable.stmt?.code.split("=")[0] ?? ""))
    return { reason: "its type is deduced", at };
  if ($variable.isInsideHeader) return { reason: "it is declared in the header of a statement", at };
  if ($variable.init instanceof InitList || /^[^=]*\{/.test($variable.code)) return { reason: "it has braces", at };
  if ($variable.type.isArray && !$variable.type.arrayDims.every((length) => length > 0))
    return { reason: "its length varies", at };
  for (const $use of $variable.references) {
    const $access = $variable.type.isArray ? $use.parent : $use;
    if (!($access instanceof Expression) || !isReal($access.type) || isLent($access))
      return { reason: "a pointer or reference to it is made", at: $use };
    if (!$use.isEvaluated) return { reason: "its type or size is used", at: $use };
  }
  return undefined;
}

/**
 * @param {Joinpoint} $at
 * @param {string} type
 * @param {boolean} isCpp
 * @returns {Wrap}
 */
export function casting($at, type, isCpp) {
  if (isCpp) return { $at, before: `static_cast<${type}>(`, after: ")" };
  return $at instanceof BinaryOp || $at instanceof TernaryOp
    ? { $at, before: `(${type})(`, after: ")" }
    : { $at, before: `(${type})`, after: "" };
}

/** Of several around one expression, the earlier lies inside. @param {Wrap[]} wraps */
export function applyWraps(wraps) {
  /** @type {Map<Joinpoint, Wrap>} */
  const joined = new Map();
  for (const { $at, before, after } of wraps) {
    const inner = joined.get($at);
    joined.set($at, { $at, before: before + (inner?.before ?? ""), after: (inner?.after ?? "") + after });
  }
  for (const { $at, before, after } of joined.values()) primitives.wrapCode($at, before, after);
}

/**
 * Gives the step that changes the element type of these variables, which must come after all other edits.
 * @param {Joinpoint} $code
 * @param {Vardecl[]} $variables
 * @param {string} element
 */
export function retyping($code, $variables, element) {
  const $all = $code.descendants("vardecl");
  const changes = $variables.map(($variable) => {
    const { isArray, arrayDims, isConst } = $variable.type;
    const lengths = isArray ? arrayDims.map((length) => `[${length}]`).join("") : "";
    const isAlone = $variable.stmt instanceof DeclStmt && $variable.stmt.decls.length === 1;
    return {
      $variable,
      isAlone,
      place: $all.indexOf($variable),
      type: `${isConst ? "const " : ""}${element}${lengths}`,
    };
  });
  return () => {
    for (const { $variable, type } of changes.filter(({ isAlone }) => isAlone)) $variable.setType(type);
    // Splitting a declaration makes new join points of its other variables.
    for (const { place, type } of changes.filter(({ isAlone }) => !isAlone))
      $code.descendants("vardecl")[place].setType(type);
  };
}
