// The program's loop nests, and the values that each runs with.
import { functionsWorthTiming, isQuick, isSmall, loopsOf } from "../../concepts/Defaults.js";

/**
 * @typedef {object} Value A whole number or a small array that the nest reads and doesn't change.
 * @property {string} text
 * @property {string} input Code for its weft_input.
 * @property {boolean} isArray
 * @property {boolean} steers It may decide how often a loop runs.
 * @property {boolean} isKnownOnEntry It has this value when the function starts.
 */

/** The census takes no more. */
const MOST_SCALARS = 24;
const MOST_ARRAYS = 4;

/** @type {Map<string, boolean>} */
const reachingOutside = new Map();

/** Whether it may do input or output. @param {Call} $call @returns {boolean} */
function reachesOutside($call) {
  const $definition = $call.definition;
  if (!$definition?.body) return !isQuick($call);
  if (!reachingOutside.has($definition.astId)) {
    reachingOutside.set($definition.astId, false);
    reachingOutside.set($definition.astId, $definition.descendants("call").some(reachesOutside));
  }
  return reachingOutside.get($definition.astId) ?? false;
}

/** The loop, and if it only drives others, as one does that prints or waits for convergence, those. @param {Loop} $loop @returns {Loop[]} */
function nestsIn($loop) {
  if (isSmall($loop)) return [];
  /** @type {Loop[]} */
  const inner = $loop.descendants("loop").filter(($inner) => $inner.ancestor("loop").equals($loop));
  const isCounted = $loop.kind === "foreach" || $loop.endValue !== undefined;
  const drives = inner.length > 0 && (!isCounted || $loop.descendants("call").some(reachesOutside));
  return [$loop, ...(drives ? inner.flatMap(nestsIn) : [])];
}

/** Whether the nest only computes, and calls the function with what changes from one iteration to the next. @param {Loop} $nest @param {FunctionJp} $function */
export function callsAcross($nest, $function) {
  /** @type {Call[]} */
  const calls = $nest.descendants("call");
  const counters = $nest.descendantsAndSelf("loop").map(({ controlVar }) => controlVar);
  const varies = (/** @type {Call} */ $call) => $call.descendants("varref").some(({ name, vardecl }) => counters.includes(name) || (vardecl && $nest.contains(vardecl)));
  return !calls.some(reachesOutside) && calls.some(($call) => $call.definition?.equals($function) && varies($call));
}

/** In the same order in every process. @returns {Loop[]} */
export function allNests() {
  return functionsWorthTiming().flatMap(($function) =>
    loopsOf($function)
      .filter(($loop) => $loop.isOutermost)
      .flatMap(nestsIn),
  );
}

/** The names that are assigned, or whose address is taken. @param {Joinpoint} $code */
function changedIn($code) {
  /** @type {(Varref | MemberAccess)[]} */
  const uses = [...$code.descendants("varref"), ...$code.descendants("memberAccess")];
  const isAddressed = (/** @type {Joinpoint} */ $use) => $use.parent instanceof UnaryOp && $use.parent.kind === "addr_of";
  return new Set(uses.filter(($use) => $use.use !== "read" || isAddressed($use)).map(($use) => $use.code));
}

/** The names in loop headers, in arguments, and in what those are computed from. @param {Loop} $nest */
function steeringNames($nest) {
  const namesIn = (/** @type {Joinpoint | undefined} */ $code) =>
    ["varref", "memberAccess"].flatMap((type) => $code?.descendantsAndSelf(type) ?? []).map(($use) => $use.code);
  /** @type {Loop[]} */
  const loops = $nest.descendantsAndSelf("loop");
  const bounds = loops.flatMap(($loop) => [$loop.init, $loop.cond, $loop.step, $loop.range]);
  /** @type {Call[]} */
  const calls = $nest.descendants("call").filter(($call) => $call.definition?.descendants("loop").length);
  const names = new Set([...bounds, ...calls.flatMap(($call) => $call.args)].flatMap(namesIn));
  const $function = $nest.ancestor("function");
  /** @type {[string, Joinpoint | undefined][]} */
  const definitions = [
    ...$function.descendants("vardecl").map((/** @type {Vardecl} */ $one) => [$one.name, $one.init]),
    ...$function
      .descendants("binaryOp")
      .filter((/** @type {BinaryOp} */ $one) => $one.isAssignment && $one.left instanceof Varref)
      .map((/** @type {BinaryOp} */ $one) => [$one.left.code, $one.right]),
  ];
  for (const name of names)
    for (const [defined, $value] of definitions) if (defined === name) namesIn($value).forEach((one) => names.add(one));
  return names;
}

class Values {
  /** @param {Loop} $nest */
  constructor($nest) {
    this.$nest = $nest;
    /** @type {FunctionJp} */
    this.$function = $nest.ancestor("function");
    this.changed = changedIn($nest);
    this.changedInFunction = changedIn(this.$function);
    this.steering = steeringNames($nest);
  }

  /** Whether it has one value all through the nest, and can be read before. @param {Joinpoint | undefined} $value @returns {boolean} */
  isFixed($value) {
    if (!$value || $value instanceof This) return true;
    if ($value instanceof ParenExpr) return this.isFixed($value.subExpr);
    if ($value instanceof Op) return /^[-+*]$/.test($value.operator) && $value instanceof BinaryOp && $value.children.every(($part) => this.isFixed($part));
    if ($value instanceof Expression && $value.constantValue !== undefined) return !($value instanceof Varref && $value.vardecl && this.$nest.contains($value.vardecl));
    if (this.changed.has($value.code) || $value.type.isVolatile) return false;
    if ($value instanceof Varref) return Boolean($value.vardecl) && !this.$nest.contains(/** @type {Vardecl} */ ($value.vardecl));
    if ($value instanceof MemberCall) return $value.name === "size" && $value.numArgs === 0 && this.#isObject($value.base);
    return $value instanceof MemberAccess && this.#isObject($value.base);
  }

  /** A container counts as changed when its elements are, so only its place is looked at. @param {Expression | undefined} $base */
  #isObject($base) {
    if ($base instanceof MemberAccess) return !$base.base || $base.base instanceof This;
    if (!($base instanceof Varref)) return !$base || $base instanceof This;
    return Boolean($base.vardecl) && !this.$nest.contains(/** @type {Vardecl} */ ($base.vardecl)) && !($base.type.isPointer && this.changed.has($base.code));
  }

  /** @param {Joinpoint} $value */
  isKnownOnEntry($value) {
    /** @type {Varref[]} */
    const uses = $value.descendantsAndSelf("varref");
    const isGiven = (/** @type {Varref} */ { vardecl, code, type }) =>
      !vardecl || ((vardecl.isParam || (vardecl.isGlobal && !this.$function.contains(vardecl))) && !(this.changedInFunction.has(code) && (type.isPointer || type.isInteger)));
    return !this.$nest.ancestor("lambda") && !this.changedInFunction.has($value.code) && uses.every(isGiven);
  }

  /** @returns {Value[]} */
  scalars() {
    /** @type {Loop[]} */
    const loops = this.$nest.descendantsAndSelf("loop");
    const inBounds = (/** @type {string} */ type) => loops.flatMap(($loop) => $loop.cond?.descendants(type) ?? []);
    const ownMembers = this.$nest.descendants("memberAccess").filter(($use) => !$use.base || $use.base instanceof This);
    const steeringParameters = this.$function.params.filter(({ name }) => this.steering.has(name)).flatMap(($one) => $one.references.slice(0, 1));
    /** @type {Expression[]} */
    const uses = [...inBounds("memberCall"), ...inBounds("memberAccess"), ...this.$nest.descendants("varref"), ...ownMembers];
    if (!this.$nest.ancestor("lambda")) uses.push(...steeringParameters);
    /** @type {Map<string, Value>} */
    const found = new Map();
    for (const $use of uses) {
      const text = $use.code;
      if (found.has(text) || !$use.type.isInteger || ($use.type.size ?? 0) > 8) continue;
      if ($use.constantValue !== undefined || !this.isFixed($use)) continue;
      const $base = $use instanceof MemberAccess || $use instanceof MemberCall ? $use.base : undefined;
      const read = $base?.type.isPointer && !($base instanceof This) ? `${$base.code} ? ${text} : 0` : text;
      const steers = this.steering.has(text) || $use instanceof MemberCall;
      found.set(text, { text, input: `weft_int((weft_integer)(${read}))`, isArray: false, steers, isKnownOnEntry: this.isKnownOnEntry($use) });
    }
    return [...found.values()].slice(0, MOST_SCALARS);
  }

  /** The bound of the loop, if `$index` is its counter and goes through all from 0. @param {Joinpoint} $index */
  #boundOf($index) {
    if (!($index instanceof Varref)) return undefined;
    /** @type {Loop | undefined} */
    let $loop = $index.ancestor("loop");
    while ($loop && $loop.controlVar !== $index.name) $loop = $loop.ancestor("loop");
    if (!$loop || $loop.initValue !== "0" || $loop.stepValue !== "1" || $loop.condRelation !== "lt") return undefined;
    const $test = $loop.cond?.expr;
    return $test instanceof BinaryOp && $test.left.code === $index.name && this.isFixed($test.right) ? $test.right : undefined;
  }

  /** The factors of how many elements a subscript goes through: `i`, or `r * k + c`. @param {Expression} $index */
  #extentOf($index) {
    const $bound = this.#boundOf($index);
    if ($bound) return [$bound];
    if (!($index instanceof BinaryOp && $index.operator === "+" && $index.left instanceof BinaryOp)) return undefined;
    const [$rows, $columns] = [this.#boundOf($index.left.left), this.#boundOf($index.right)];
    return $index.left.operator === "*" && $rows && $columns?.code === $index.left.right.code ? [$rows, $columns] : undefined;
  }

  /** Only elements that the nest surely reads are named, since a call must be able to read them all. @returns {Value[]} */
  arrays() {
    if (["break", "returnStmt", "gotoStmt", "continue"].some((type) => this.$nest.descendants(type).length > 0)) return [];
    // A test before the nest may turn away the calls whose array is shorter than they say.
    const isTestedFirst = ["if", "switch"].some((type) =>
      this.$function.descendants(type).some(({ line }) => line <= Number(this.$nest.line)),
    );
    /** @type {ArrayAccess[]} */
    const accesses = this.$nest.descendants("arrayAccess");
    const written = new Set(accesses.filter(({ use }) => use !== "read").map(({ arrayVar }) => arrayVar.code));
    /** @type {Map<string, Value>} */
    const found = new Map();
    for (const $access of accesses) {
      const { arrayVar: $array, type, subscript } = $access;
      if (found.has($array.code) || written.has($array.code) || subscript.length !== 1) continue;
      const isPlain = $array instanceof Varref && ($array.type.isPointer || $array.type.isArray) && this.isFixed($array);
      const isConditional = $access.ancestor("if") || $access.ancestor("ternaryOp") || $access.ancestor("switch") || /&&|\|\|/.test($access.stmt?.code ?? "");
      const factors = isPlain && !isConditional && (type.isFloat || type.isInteger) && !type.isVolatile && this.#extentOf(subscript[0]);
      if (!factors) continue;
      const count = factors.map(({ code }) => (factors.length > 1 && /\W/.test(code) ? `(${code})` : code)).join(" * ");
      found.set($array.code, {
        text: `${$array.code}[${count}]`,
        input: `weft_nest_array(${$array.code}, (weft_integer)(${count}), sizeof *${$array.code})`,
        isArray: true,
        steers: false,
        isKnownOnEntry: !isTestedFirst && [$array, ...factors].every(($part) => this.isKnownOnEntry($part)),
      });
    }
    return [...found.values()].slice(0, MOST_ARRAYS);
  }
}

/** Scalars come first. @param {Loop} $nest */
export function valuesOf($nest) {
  const values = new Values($nest);
  return [...values.scalars(), ...values.arrays()];
}
