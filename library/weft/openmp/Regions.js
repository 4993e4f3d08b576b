// The parallel regions that a program already has, and whether their results depend on the team.
import { primitives } from "../tuner/Primitives.js";

/** @param {Omp} $pragma @param {string} word */
const isKind = ($pragma, word) => $pragma.kind.split(" ").includes(word);

/** @param {Joinpoint} $code The pragmas above it and in it. */
function directivesOf($code) {
  const all = [...$code.pragmas, ...$code.descendants("omp")];
  return all.filter(($pragma) => $pragma instanceof Omp);
}

/**
 * The outermost parallel regions that govern `$code` or lie in it.
 * @param {Joinpoint} $code
 */
export function regionsIn($code) {
  const $all = directivesOf($code).filter(($pragma) => $pragma.kind.startsWith("parallel"));
  return $all.filter(($region) => !$all.some(($outer) => $outer.target.contains($region)));
}

/**
 * The directives that share a loop among the region's threads, if their schedules are free to change.
 * @param {Omp} $region
 */
export function scheduledLoops($region) {
  if (isKind($region, "for")) return [$region];
  const $loops = directivesOf($region.target).filter(($pragma) => $pragma.kind.split(" ")[0] === "for");
  /** @type {Loop[]} */
  const $all = $region.target.descendantsAndSelf("loop");
  const isRepeated = (/** @type {Omp} */ $loop) => $all.some(($outer) => $outer.body.contains($loop));
  // Without a barrier between them, loops may rely on each thread getting the same iterations of both.
  return $loops.some(($loop) => $loop.hasClause("nowait") && ($loop !== $loops.at(-1) || isRepeated($loop))) ? [] : $loops;
}

/**
 * Whether a declaration, or a part of a loop's header, changes no variable but `$own`, and calls nothing.
 * @param {Joinpoint} $code
 * @param {Vardecl[]} $own
 */
function changesOnly($code, $own) {
  const isOwn = (/** @type {Expression} */ $part) => $part instanceof Varref && $own.some(($one) => $one.equals($part.vardecl));
  return $code
    .descendants("expression")
    .every((/** @type {Expression} */ $part) => !$part.instanceOf("call", "newExpr") && ($part.use === "read" || isOwn($part)));
}

/**
 * Whether a variable holds its first value throughout `$code`.
 * @param {Vardecl} $variable
 * @param {Joinpoint} $code
 */
function isSteadyIn($variable, $code) {
  return !$variable.references.some(($name) => $code.contains($name) && primitives.mayChange($name));
}

/**
 * The first statement of a plain region that each thread runs for itself.
 * @param {Joinpoint} $statement
 * @returns {Joinpoint | undefined}
 */
function repeatedStatement($statement) {
  const isShared = (/** @type {Pragma} */ $pragma) =>
    $pragma instanceof Omp && /^(for|sections|single|master|masked|loop)\b/.test($pragma.kind);
  if ($statement.instanceOf("pragma", "comment") || $statement.pragmas.some(isShared)) return undefined;
  if ($statement instanceof Scope) return $statement.children.map(repeatedStatement).find(Boolean);
  if ($statement instanceof Loop && $statement.kind === "for") {
    // As with time steps around shared loops: all threads count alike.
    const { init, cond, step, body } = $statement;
    const $counters = init?.descendants("vardecl") ?? [];
    const countsAlike =
      $counters.every(($counter) => isSteadyIn($counter, body)) &&
      [init, cond, step].every(($part) => !$part || changesOnly($part, $counters));
    return countsAlike ? repeatedStatement(body) : $statement;
  }
  const isScratch =
    $statement.instanceOf("declStmt") &&
    changesOnly($statement, []) &&
    $statement.descendants("vardecl").every(($variable) => !$variable.hasInit || isSteadyIn($variable, $statement.parent ?? $statement));
  return isScratch ? undefined : $statement;
}

/**
 * Why the region's results may depend on which thread runs what.
 * @param {Omp} $region
 * @returns {[string, Joinpoint] | undefined}
 */
function dependenceOnTeam($region) {
  const $code = [$region.target, ...primitives.functionsReachedFrom($region.target)];
  const $names = $code.flatMap(($part) => $part.descendants("varref"));
  const $asking = $names.find(({ name }) => /^omp_get_(thread_num|num_threads|team_size|ancestor_thread_num)$/.test(name));
  if ($asking) return [`it calls ${$asking.name}`, $asking];

  const listed = $region.root
    .descendants("omp")
    .flatMap(($pragma) => ($pragma.kind === "threadprivate" ? ($pragma.content.match(/\w+/g)?.slice(1) ?? []) : []));
  const $own = $names.find(
    ({ name, declaration }) =>
      listed.includes(name) || /\b(__thread|thread_local|_Thread_local)\b/.test(declaration?.stmt?.code ?? declaration?.code ?? ""),
  );
  if ($own) return [`each thread has its own '${$own.name}'`, $own];

  const copied = [$region, ...directivesOf($region.target)].flatMap(($pragma) => $pragma.firstprivate);
  const $carried = $region.target
    .descendants("varref")
    .find((/** @type {Varref} */ $name) => copied.includes($name.name) && primitives.mayChange($name));
  if ($carried) return [`each thread carries its own '${$carried.name}' from one iteration to the next`, $carried];

  const $repeated = $region.kind === "parallel" ? repeatedStatement($region.target) : undefined;
  return $repeated && ["each thread runs a statement outside its shared loops", $repeated];
}

/**
 * Refuses a region whose results might change with its threads or its schedule.
 * @param {Omp} $region
 * @param {{reassociate?: boolean, anyTeam?: boolean}} options
 */
export function requireAnyTeam($region, { reassociate, anyTeam }) {
  const refusal = (/** @type {[string, Joinpoint]} */ [reason, at], /** @type {string} */ help) =>
    new Refusal(`can't tune the threads of this region: ${reason}`, { notes: [{ at, message: "this is where" }], help });
  const dependence = anyTeam ? undefined : dependenceOnTeam($region);
  if (dependence) throw refusal(dependence, "if its results are the same for any team, pass {anyTeam: true}");
  if (reassociate) return;
  for (const $pragma of [$region, ...directivesOf($region.target)]) {
    const kinds = $pragma.reductionKinds.filter((kind) => !["min", "max", "&&", "||"].includes(kind));
    const names = kinds.flatMap((kind) => $pragma.reduction(kind)).map((item) => item.replace(/\[.*/, "[0]"));
    const inexact = names.find((name) => {
      const [{ kind, spelling }] = primitives.probe($pragma.target, [name]);
      return !["integer", "boolean", "enum"].includes(kind) && !(kind === "array" && /\b(int|long|short|char)\b(?! double)/.test(spelling));
    });
    if (inexact)
      throw refusal([`the last bits of '${inexact}' would change`, $pragma], "pass {reassociate: true} to allow that");
  }
}
