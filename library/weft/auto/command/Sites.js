// Profiles the workload, and chooses the functions and nests that are worth trying.
import host from "weft:host";
import native from "weft:native";

import { primitives } from "../../tuner/Primitives.js";
import { build } from "./Builds.js";
import { pathOf, progress, secondsLeft } from "./Job.js";
import { allNests, callsAcross, valuesOf } from "./Nests.js";
import { groupsOf, scenariosOf, sumOf } from "./Scenarios.js";
import { run } from "./Workload.js";

/**
 * @typedef {object} Candidate What Candidates.js proposes, and what has become of it.
 * @property {string} name
 * @property {string} reason
 * @property {string} [code]
 * @property {string[]} [imports]
 * @property {string[]} [specialize]
 * @property {number[]} scenarios Those that it was proposed for.
 * @property {boolean} [isTried]
 * @property {string} [dropped] Why, if it failed outside a contest.
 */

/**
 * @typedef {object} Site
 * @property {string} name Its tuner's.
 * @property {string} title
 * @property {string} place
 * @property {number} share Of the processor time of a run.
 * @property {boolean} isFunction
 * @property {boolean} acrossNests It is a function whose nests are sites too.
 * @property {{chain: string, conditions: string[]}} select
 * @property {string[] | undefined} sources What must be woven for it; undefined for all.
 * @property {boolean} mayFuse A plain build may fuse multiply-adds in it.
 * @property {number} argumentBytes At most this much is passed to its function on the stack.
 * @property {string[]} rivals The sites inside it: either it gets a tuner, or they do.
 * @property {string[]} keys
 * @property {import("./Scenarios.js").Scenario[]} scenarios
 * @property {boolean} [isUnanalyzed] The budget ended before any candidate was proposed.
 * @property {Candidate[]} candidates
 * @property {{name: string, reason: string}[]} refusals
 */

/** @typedef {import("./Scenarios.js").CountedNest} CountedNest */

const LEAST_SHARE = 0.005;
const MOST_HOT_NESTS = 12;
/** A program with more is first only timed, so that weaving it takes no longer than compiling it. */
const MOST_DETAILED_NESTS = 60;
/** A nest that runs for less is counted in the one around it too. See runtime/trial/Clocks.h. */
const LONG_CALL = 30e-6;

/** @param {CountedNest} nest */
const ownSecondsOf = ({ tallies }) => sumOf(tallies, ({ ownSeconds }) => ownSeconds);
/** @param {CountedNest} nest */
const callsOf = ({ tallies }) => sumOf(tallies, ({ calls }) => calls);
/** @param {CountedNest} nest */
const isShort = ({ tallies }) => sumOf(tallies, ({ seconds }) => seconds) < LONG_CALL * sumOf(tallies, ({ calls }) => calls);

/**
 * @param {Loop[]} loops
 * @param {number[] | undefined} detailed
 * @returns {{seconds: number, nests: CountedNest[], hot: CountedNest[]} | string} Or why there is none.
 */
function takeCensus(loops, detailed) {
  const [executable, path] = [pathOf("census"), pathOf("census.json")];
  const request = { output: executable, module: "weft/auto/command/Census.js", detailed, isQuiet: true, needsRuntime: true };
  const built = build(request, Math.max(secondsLeft(), 0.1));
  if (!built.succeeded) return built.timedOut ? "the budget ended" : `its build failed: ${built.cause}`;
  native.remove(path);
  const outcome = run(executable, { timeoutSeconds: Math.max(secondsLeft(), 0.1), environment: { WEFT_CENSUS: path } });
  if (outcome.timedOut) return "the budget ended";
  if (outcome.status !== 0) return `its run ended with status ${outcome.status}, unlike the first`;
  if (!native.isFile(path)) return "it reached no loop, or ended by _exit or exec";
  /** @type {{seconds: number, nests: Omit<CountedNest, "$loop" | "values">[]}} */
  const census = JSON.parse(host.readFile(path));
  const nests = census.nests.map((nest) => ({ ...nest, $loop: loops[nest.number], values: /** @type {CountedNest["values"]} */ ([]) }));
  const hot = nests.filter((nest) => ownSecondsOf(nest) >= LEAST_SHARE * census.seconds);
  return { seconds: census.seconds, nests, hot: hot.sort((a, b) => ownSecondsOf(b) - ownSecondsOf(a)).slice(0, MOST_HOT_NESTS) };
}

/** @param {Loop} $loop @returns {FunctionJp} */
const functionOf = ($loop) => $loop.ancestor("function");

/**
 * A helper that holds one loop, such as a column's sum, offers little by itself: it gains once the loop that
 * calls it is reordered with it. So the calling nest is hot too, with the helper's time.
 * @param {CountedNest[]} hot
 * @param {CountedNest[]} all
 */
function withCallers(hot, all) {
  const found = new Set(hot);
  for (const nest of hot.filter((one) => !isShort(one))) {
    const [caller] = all.filter(({ number }) => nest.callers.includes(number)).sort((a, b) => callsOf(b) - callsOf(a));
    if (!caller || callsOf(nest) < 4 * callsOf(caller) || !callsAcross(caller.$loop, functionOf(nest.$loop))) continue;
    caller.helpers = [...(caller.helpers ?? []), nest];
    found.add(caller);
  }
  // Callers are woven first, since a helper can't be inlined once it has a tuner of its own.
  const calls = (/** @type {CountedNest} */ { number, $loop }) =>
    hot.some((other) => other.callers.includes(number) && !functionOf(other.$loop).equals(functionOf($loop)));
  return [...found].sort((a, b) => Number(calls(b)) - Number(calls(a)));
}

/** Why it can't be tuned, if it can't. @param {Joinpoint} $site */
function obstacleAt($site) {
  try {
    return primitives.siteFacts($site) ? "" : "it has no definition";
  } catch (error) {
    if (error instanceof StrategyError) return error.message;
    throw error;
  }
}

/** Says no more than it takes to single out the site, so that the strategy outlives edits. @param {Joinpoint} $site @param {FunctionJp} $function */
function selectOf($site, $function) {
  /** @type {FunctionJp[]} */
  let alike = host.root().descendants("function").filter(($other) => $other.name === $function.name && $other.body && !$other.equals($function));
  const conditions = [];
  for (const attribute of /** @type {const} */ (["filename", "qualifiedName", "signature", "filepath", "line"])) {
    const left = alike.filter(($other) => $other[attribute] === $function[attribute]);
    if (left.length < alike.length) conditions.push(`$function.${attribute} == ${JSON.stringify($function[attribute])}`);
    alike = left;
  }
  const chain = `function{${JSON.stringify($function.name)}}`;
  if (!($site instanceof Loop)) return { chain, conditions };
  const rank = $site.rank.join(".");
  const isUnique = $function.descendants("loop").filter(($other) => $other.rank.join(".") === rank).length === 1;
  conditions.push(isUnique ? `$loop.rank.join(".") == "${rank}"` : `$loop.line == ${$site.line} && $loop.column == ${$site.column}`);
  return { chain: `${chain}.loop`, conditions };
}

/** @param {FunctionJp} $function */
function argumentBytesOf($function) {
  const inRegisters = $function instanceof Method ? 4 : 5;
  const bytesOf = (/** @type {Param} */ { type }, /** @type {number} */ at) => {
    const size = type.isArray || type.isReference ? 8 : 8 * Math.ceil((type.size ?? 8) / 8);
    return size > 8 || at >= inRegisters ? size : 0;
  };
  return sumOf($function.params.map(bytesOf), Number);
}

/** The function and all that it calls. @param {FunctionJp} $function */
function reachedFrom($function) {
  const all = new Map([[$function.astId, $function]]);
  for (const $one of all.values()) for (const { definition } of $one.descendants("call")) if (definition?.body) all.set(definition.astId, definition);
  return [...all.values()];
}

/**
 * @param {Joinpoint} $site
 * @param {CountedNest[]} nests
 * @param {number} runSeconds
 * @returns {Site}
 */
function describe($site, nests, runSeconds) {
  const $function = functionOf(nests[0].$loop);
  const reached = reachedFrom($function);
  /** @type {FileJp[]} */
  const files = reached.map(($one) => $one.ancestor("file"));
  const mayBeReal = (/** @type {BinaryOp} */ { operator, type }) => /^[*/]/.test(operator) && !type.isInteger;
  const flags = host.root().userFlags.filter((flag) => /^-(ffp-contract=|ffast-math|Ofast)/.test(flag));
  const obstacle = obstacleAt($site);
  return {
    name: $site instanceof Loop ? `${$function.name}.loop${$site.rank.join(".")}` : $function.name,
    title: $site instanceof Loop ? `loop in ${$function.qualifiedName}` : $function.qualifiedName,
    place: `${$site.filename}:${$site.line}`,
    share: Math.min(1, sumOf(nests.flatMap((nest) => [nest, ...(nest.helpers ?? [])]), ownSecondsOf) / runSeconds),
    isFunction: $site instanceof FunctionJp,
    acrossNests: false,
    select: selectOf($site, $function),
    sources: files.some(({ isHeader }) => isHeader) ? undefined : files.map(({ path, name }) => `${path}/${name}`),
    mayFuse: (flags.at(-1) ?? "=on").endsWith("=on") && reached.some(($one) => $one.descendants("binaryOp").some(mayBeReal)),
    argumentBytes: argumentBytesOf($function),
    rivals: [],
    ...(obstacle ? { keys: [], scenarios: [] } : scenariosOf($site, nests)),
    candidates: [],
    refusals: obstacle ? [{ name: "everything", reason: obstacle }] : [],
  };
}

/** Whether it plainly takes memory from the heap outside its loops. @param {FunctionJp} $function */
function allocates($function) {
  const calls = $function.descendants("call").filter(({ name }) => /alloc|memalign|^(resize|reserve|assign)$/.test(name));
  return [...calls, ...$function.descendants("newExpr"), ...$function.descendants("constructExpr")].some(($one) => !$one.ancestor("loop"));
}

/**
 * A function is the site where it can be; several hot nests of one are tried apart as well.
 * @param {CountedNest[]} hot Of one function.
 * @param {CountedNest[]} all
 * @returns {{$site: Joinpoint, nests: CountedNest[]}[]}
 */
function sitesAmong(hot, all) {
  const $function = functionOf(hot[0].$loop);
  const holdsLongOne = (/** @type {CountedNest} */ { $loop }) => hot.some((other) => !$loop.equals(other.$loop) && $loop.contains(other.$loop) && !isShort(other));
  const outer = hot.filter((nest) => !holdsLongOne(nest));
  const apart = outer.filter(({ $loop }) => !outer.some((other) => !other.$loop.equals($loop) && other.$loop.contains($loop)));
  const loops = apart.sort((a, b) => b.number - a.number).map((nest) => ({ $site: nest.$loop, nests: [nest] }));
  const isTop = (/** @type {CountedNest} */ { $loop }) => $loop.isOutermost && !$loop.ancestor("lambda");
  if (!apart.every(isTop) || obstacleAt($function)) return loops;
  // A version's scratch memory would overwrite the heap's bookkeeping, which would then count as a result.
  if (allocates($function) && loops.every(({ $site }) => !obstacleAt($site))) return loops;
  const whole = { $site: $function, nests: all.filter((nest) => isTop(nest) && functionOf(nest.$loop).equals($function)) };
  return apart.length === 1 ? [whole] : [whole, ...loops];
}

/**
 * A function comes before its nests, and those last to first: a tuner changes the ranks of the loops after it.
 * @returns {{sites: Site[], points: Joinpoint[], loopSeconds: number} | string} Or why there is no profile.
 */
export function profile() {
  const loops = allNests();
  progress(`profiling ${loops.length} loop nest${loops.length === 1 ? "" : "s"}`);
  let census = takeCensus(loops, loops.length > MOST_DETAILED_NESTS ? [] : undefined);
  /** @type {number[]} */
  let detailed = loops.length > MOST_DETAILED_NESTS ? [] : [...loops.keys()];
  if (typeof census === "string" && detailed.length > 0 && secondsLeft() > 0) census = takeCensus(loops, (detailed = []));
  if (typeof census === "string") return census;
  if (detailed.length === 0 && census.hot.length > 0) {
    const functions = census.hot.map(({ $loop }) => functionOf($loop).astId);
    const wanted = census.nests.filter(({ $loop }) => functions.includes(functionOf($loop).astId)).map(({ number }) => number);
    const second = takeCensus(loops, wanted);
    if (typeof second !== "string") [census, detailed] = [second, wanted];
  }
  const { seconds, nests, hot } = census;
  for (const nest of nests) if (detailed.includes(nest.number)) nest.values = valuesOf(nest.$loop);

  const chosen = groupsOf(withCallers(hot, nests), ({ $loop }) => functionOf($loop).astId).flatMap((group) => sitesAmong(group, nests));
  const sites = chosen.map(({ $site, nests: own }) => describe($site, own, seconds));
  sites.forEach((site, at) => {
    if (sites.slice(0, at).some(({ name }) => name === site.name)) site.name += `.${at}`;
  });
  chosen.forEach(({ $site, nests: own }, at) => {
    const isNested = (/** @type {typeof chosen[0]} */ other) => other.$site !== $site && $site.contains(other.$site);
    const isCalled = (/** @type {typeof chosen[0]} */ other) =>
      other.$site !== $site &&
      other.nests.some((nest) => !own.includes(nest) && own.some(({ number, helpers }) => helpers?.includes(nest) || (isShort(nest) && nest.callers.includes(number))));
    sites[at].acrossNests = chosen.some(isNested);
    sites[at].rivals = sites.filter((_, other) => isNested(chosen[other]) || isCalled(chosen[other])).map(({ name }) => name);
  });
  return { sites, points: chosen.map(({ $site }) => $site), loopSeconds: sumOf(nests, ownSecondsOf) };
}
