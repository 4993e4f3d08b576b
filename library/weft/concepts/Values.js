// Counts the values of variables and expressions, and the trips of loops.
import host from "weft:host";

import { primitives } from "../tuner/Primitives.js";
import { placeOf } from "./Marks.js";

/** @typedef {import("./Marks.js").Use} Use */

/** @param {Joinpoint} $point @param {string} what */
function markAt($point, what) {
  const owner = $point.ancestor("function")?.qualifiedName;
  return { name: owner ? `${what} in ${owner}` : what, $file: $point.ancestor("file"), place: placeOf($point) };
}

/** @param {Joinpoint} $point @param {string} reason */
function refusal($point, reason) {
  return new Refusal(`can't count these values: ${reason}`, { notes: [{ at: $point, message: "this is the place" }] });
}

/** @param {Loop} $loop @returns {Use} */
function tripCounter($loop) {
  /** @type {(code: string) => boolean} */
  let clashes = (code) => /\bomp\b.*\b(for|simd|taskloop|distribute|loop)\b/.test(code);
  for (let $outer = $loop; $outer; $outer = $outer.ancestor("loop")) {
    if ($outer.pragmas.some(($pragma) => clashes($pragma.code))) throw refusal($loop, "OpenMP divides this loop's trips");
    clashes = (code) => /\bomp\b.*\b(collapse|simd|ordered)\b/.test(code);
  }
  const mark = { ...markAt($loop, "trips of a loop"), kind: "TRIP_COUNT" };
  const $body = $loop.body;
  const weave = (/** @type {string} */ pointer) => {
    const variable = primitives.freshName("weft_loop");
    if (primitives.isJavaProgram()) {
      host.model.guardStretch($loop, $loop, variable, `long ${variable} = 0;`, "", "", `weft.Mark.count(${pointer}, ${variable});`);
      return void $body.insertBegin(`++${variable};`);
    }
    host.model.guardStretch($loop, $loop, variable, `WEFT_TRIPS(${variable}, ${pointer});`, "", "", "");
    $body.insertBegin(`++${variable}.count;`);
  };
  return { mark, weave };
}

/** Where a variable gets a new value. @param {Vardecl} $variable @returns {Joinpoint[]} */
function assignmentsOf($variable) {
  const changes = $variable.references
    .filter(($use) => $use.use !== "read")
    .flatMap(($use) => ($use.parent instanceof Op && $use.parent.kind !== "addr_of" ? $use.parent : []));
  const isSetAtOnce = $variable.hasInit && !$variable.isGlobal && !$variable.isInsideHeader;
  return isSetAtOnce && $variable.stmt ? [$variable.stmt, ...changes] : changes;
}

/** @param {Joinpoint} $point @returns {(statement: string) => void} */
function observerOf($point) {
  if ($point instanceof Param) {
    const $body = ($point.ancestor("lambda") ?? $point.ancestor("function")).body;
    if (!$body) throw refusal($point, "it is a parameter of a prototype");
    return (statement) => $body.insertBegin(statement);
  }
  if ($point instanceof Vardecl) {
    const assignments = assignmentsOf($point);
    if (assignments.some(($at) => $at.filepath !== $point.filepath)) throw refusal($point, "another file assigns to it");
    return (statement) => assignments.forEach(($at) => $at.insertAfter(statement));
  }
  const hasEffects = $point
    .descendantsAndSelf("expression")
    .some(($part) => $part instanceof Call || $part.use !== "read" || $part.type.isVolatile);
  if (hasEffects) throw refusal($point, "the expression has effects, so it can't be evaluated once more");
  return (statement) => $point.insertBefore(statement);
}

/** @param {Joinpoint} $point A loop, a parameter, a variable or an expression. @returns {Use} */
export function counterOf($point) {
  if ($point.ancestor("function")?.isConstexpr) throw refusal($point, "the function is constexpr");
  if ($point instanceof Loop) return tripCounter($point);
  const type = $point.type.isReference ? $point.type.pointee : $point.type;
  if (!type || !(type.isFloat || type.isInteger) || type.isVolatile || (type.isInteger && (type.size ?? 0) > 8))
    throw refusal($point, `'${$point.type.code}' is no plain number`);
  const code = $point instanceof Vardecl ? $point.name : $point.code;
  if (!code) throw refusal($point, "it has no name");
  const kind = type.isFloat ? "REAL_VALUE" : type.isSigned ? "SIGNED_VALUE" : "UNSIGNED_VALUE";
  const mark = { ...markAt($point, code), kind };
  const observe = observerOf($point);
  const macro = primitives.isJavaProgram() ? "weft.Mark.count" : type.isFloat ? "WEFT_COUNT_REAL" : "WEFT_COUNT_INTEGER";
  return { mark, weave: (pointer) => observe(`${macro}(${pointer}, (${code}));`) };
}
