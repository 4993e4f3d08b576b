// What is profiled where nobody has said: functions and outermost loops, but for those that are plainly too
// small to time. A mark in those would keep the compiler from inlining and vectorizing; the runtime finds the rest.
import host from "weft:host";

import { primitives } from "../tuner/Primitives.js";
import { stretchOf } from "./Marks.js";
import { generatedCode } from "./Specialized.js";

const mostSmallTrips = 16;
/** Functions of the standard libraries that take nanoseconds. */
const quickCallee = new RegExp(
  "^(__builtin_.*|_mm.*|__assert_fail|__ctype_.*|__errno_location|abort|l{0,2}abs|(is|to)[a-z]+|" +
    "(a?(sin|cos|tan)h?|atan2|sqrt|cbrt|hypot|exp2?|log(2|10)?|pow|fabs|floor|ceil|l?round|trunc|fm(in|ax|od|a)|copysign)[fl]?|" +
    "min|max|clamp|move|forward|get|size|length|empty|data|at|front|back|c?begin|c?end|charAt|isEmpty)$",
);
/** A variable with a cleanup doesn't work in these, or would be closed on another stack. */
const unmarkable = /\b(musttail|naked|co_await|co_yield|co_return|omp\s+declare\s+(simd|target))\b/;

/** @type {Map<string, boolean>} */
const smallFunctions = new Map();

/** @param {Call} $call */
export function isQuick($call) {
  const $definition = $call.definition;
  if ($definition?.body) return isSmall($definition);
  return $call.isOperator ? !/<<|>>|\(\)/.test($call.name) : quickCallee.test($call.name);
}

/** @param {Joinpoint} $code A function or a loop. @returns {boolean} */
export function isSmall($code) {
  const known = smallFunctions.get($code.astId);
  if (known !== undefined) return known;
  // So recursion is not small.
  smallFunctions.set($code.astId, false);
  const trips = $code.descendantsAndSelf("loop").reduce((product, $loop) => product * ($loop.tripCount ?? Infinity), 1);
  const result = trips <= mostSmallTrips && $code.descendants("call").every(isQuick);
  smallFunctions.set($code.astId, result);
  return result;
}

/** @returns {FunctionJp[]} */
export function functionsWorthTiming() {
  /** @type {FunctionJp[]} */
  const all = [...host.root().descendants("function")];
  const generated = generatedCode();
  return all.filter(($function) => {
    if (!$function.body || $function.isConstexpr || generated.has($function.astId)) return false;
    const pragmas = $function.pragmas.map(($pragma) => $pragma.code);
    return !unmarkable.test([...pragmas, $function.code].join("\n")) && ($function.name === "main" || !isSmall($function));
  });
}

/** A lambda is constexpr without saying so. @param {Lambda | undefined} $lambda @returns {boolean} */
function mayRunInCompiler($lambda) {
  if (!$lambda) return false;
  const uses = $lambda.parent instanceof Vardecl ? $lambda.parent.references : [];
  const isConstant = /^[^{]*\b(constexpr|consteval)\b/.test($lambda.code) || [$lambda, ...uses].some(($use) => !$use.isEvaluated);
  return isConstant || mayRunInCompiler($lambda.ancestor("lambda"));
}

/** Those that can have a mark. @param {FunctionJp} $function @returns {Loop[]} */
export function loopsOf($function) {
  return $function
    .descendants("loop")
    .filter(($loop) => $loop.ancestor("function").equals($function) && !mayRunInCompiler($loop.ancestor("lambda")));
}

/** Whether it calls itself, and only directly, so that its inner runs change no concept's time. @param {FunctionJp} $function */
function onlyRecursesDirectly($function) {
  /** @type {(FunctionJp | undefined)[]} */
  const callees = $function.descendants("call").flatMap(($call) => ($call.isExternal ? [] : [$call.definition]));
  const others = callees.filter(($callee) => !$callee?.equals($function));
  return others.length < callees.length && others.every(($callee) => $callee && !primitives.mayCall($callee, $function));
}

/**
 * @param {FunctionJp[]} functions
 * @param {boolean} hasLongJumps They would leave a function believing that it is still running.
 * @returns {import("./Marks.js").Stretch[]}
 */
export function defaultStretches(functions, hasLongJumps) {
  /** @type {Map<string, Set<string | undefined>>} */
  const filesByName = new Map();
  for (const { qualifiedName, filepath } of functions)
    filesByName.set(qualifiedName, (filesByName.get(qualifiedName) ?? new Set()).add(filepath));
  return functions.flatMap(($function) => {
    const { qualifiedName, filename } = $function;
    const name = filesByName.get(qualifiedName)?.size === 1 ? qualifiedName : `${qualifiedName} (${filename})`;
    const loops = loopsOf($function).filter(($loop) => $loop.isOutermost && !isSmall($loop));
    const recursesInLoop = loops.some(($loop) => $loop.descendants("call").some(($call) => $call.name === $function.name));
    const skipsRecursion = !hasLongJumps && !recursesInLoop && !$function.isInline && onlyRecursesDirectly($function);
    return [
      { ...stretchOf(name, "FUNCTION", $function), skipsRecursion },
      ...loops.map(($loop) => stretchOf(`${name}: loop at line ${$loop.line}`, "LOOP", $loop)),
    ];
  });
}
