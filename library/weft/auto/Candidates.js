// What `weft auto` tries at a hot site: each rule's recipes, ranked by the cost model. See docs/heuristics.md.
import Clava from "../../clava/Clava.js";
import { constantsOf, hasShortLoops } from "./Constants.js";
import { registerTiles } from "./Contractions.js";
import { cyclesOf, sum } from "./Cost.js";
import { borderedLoops, borders, fission, noOverlap, pivots, reorderedInterior } from "./Cuts.js";
import { fusion } from "./Fusion.js";
import { helpersOf, inlineHelpers } from "./Helpers.js";
import { findKernels, innermostOf } from "./Kernels.js";
import { reorder, reordering } from "./Orders.js";
import { repeats } from "./Rule.js";
import Script from "./Script.js";
import { rescheduling, timeTiling, wavefronts } from "./Stencils.js";
import { vectorStrips, wideLoops } from "./Strips.js";
import { addThreads } from "./Threads.js";

/** @typedef {import("./Kernels.js").Kernel} Kernel */
/** @typedef {import("./Rule.js").Rule} Rule */
/** @typedef {{name: string, reason: string}} Refused */

/**
 * @typedef {object} Facts What a profile says of a site.
 * @property {number[]} [trips] For each of its loops, the mean number of iterations each time that it starts.
 * @property {number} [seconds] Of one call.
 * @property {Record<string, number>} [scalars] The integers that stay the same from call to call.
 * @property {string[]} [arrays] The small arrays that do, as `specialize` names them.
 * @property {boolean} [canSpecialize] It is called often enough for code to be generated meanwhile.
 * @property {boolean} [threads] Threads are allowed.
 * @property {boolean} [acrossNests] Each of its nests is a site too, so only what joins them is wanted.
 */

/**
 * @typedef {object} Choice What a candidate is made from.
 * @property {string} [rule]
 * @property {import("./Rule.js").Settings} [settings]
 * @property {string} [constants]
 * @property {boolean} [threads]
 * @property {boolean} [isRefined]
 */

/**
 * @typedef {object} Candidate
 * @property {string} name
 * @property {string} reason
 * @property {string} code The body of `transform: function ($copy) {...}`; empty for none.
 * @property {string[]} [specialize]
 * @property {number} gain The speed-up that the cost model expects.
 * @property {Choice} choice
 */

/** @typedef {Partial<Candidate> & {name: string}} Tried */
/** @typedef {{candidates: Candidate[], refusals: Refused[]}} Proposal */

/** A strategy may add its own. @type {Rule[]} */
export const rules = [
  registerTiles,
  vectorStrips,
  reordering,
  timeTiling,
  wavefronts,
  pivots,
  borders,
  reorderedInterior,
  fusion,
  rescheduling,
  fission,
  wideLoops,
  noOverlap,
];

/** A kernel with less of the site's time than this is left alone. */
const LEAST_SHARE = 0.002;
const MOST_KERNELS = 12;
const MOST_CANDIDATES = 10;
/** What a short loop usually gains from a fixed length. */
const GAIN_OF_CONSTANTS = 5;
/** A runner-up this close to the winner is refined too. */
const CLOSE = 0.8;

/** Writes one site's candidates. */
class Proposer {
  /** @type {Candidate[]} */
  #candidates = [];
  /** Those of earlier rounds. @type {Tried[]} */
  tried = [];

  /** @param {Joinpoint} $site @param {Facts} facts */
  constructor($site, facts) {
    const own = $site.descendantsAndSelf("loop");
    this.helpers = inlineHelpers($site, facts);
    const loops = /** @type {Loop[]} */ ($site.descendantsAndSelf("loop"));
    const { kernels, obstacles } = findKernels(loops, this.helpers.trips);
    const cyclesIn = (/** @type {Kernel} */ kernel) => kernel.iterations * cyclesOf(kernel);
    this.cycles = sum(kernels.map(cyclesIn));
    // A helper whose loops can't trade places with the caller's is better tuned by itself.
    const isOwn = (/** @type {Kernel} */ kernel) =>
      kernel.loops.some(({ loop }, depth) => own.includes(loop) && !repeats(kernel, depth));
    this.kernels = kernels
      .filter(
        (kernel) =>
          cyclesIn(kernel) >= LEAST_SHARE * this.cycles && (isOwn(kernel) || own.includes(innermostOf(kernel).loop)),
      )
      .sort((a, b) => cyclesIn(b) - cyclesIn(a))
      .slice(0, MOST_KERNELS);
    this.constants = constantsOf(facts, loops[0]?.descendantsAndSelf("loop").length === loops.length);
    this.hasShortLoops = hasShortLoops(kernels);
    /** @type {Refused[]} */
    this.refusals = facts.acrossNests ? [] : [...this.helpers.refusals, ...obstacles];
  }

  /**
   * Lets `use` add candidates, and then undoes all that this did to the program.
   * @param {Joinpoint} $site @param {Facts} facts @param {(proposer: Proposer) => Proposal} use
   */
  static work($site, facts, use) {
    // A rehearsal writes no text, but `parallelize` also adds a flag.
    const edits = facts.threads || helpersOf($site).length > 0;
    if (edits) Clava.pushAst();
    try {
      const proposer = new Proposer($site, facts);
      return Script.rehearse(() => {
        // A recipe that does nothing has each nest modelled once and whole, rather than in parts for every trial.
        for (const $root of new Set(proposer.kernels.map(({ loops }) => loops[0].loop)))
          new Script([]).attempt(() => $root.unrollAndJam(1));
        return use(proposer);
      });
    } finally {
      if (edits) Clava.popAst();
    }
  }

  /**
   * The share of the cycles that remains, or nothing if the rule applies nowhere.
   * @param {Script} script
   * @param {Rule} rule
   * @param {Choice} choice
   */
  #write(script, rule, { settings = {} }) {
    const after = new Map(this.kernels.map((kernel) => [kernel, rule.apply(script, kernel, settings)]));
    if ([...after.values()].every((cycles) => cycles === undefined)) return undefined;
    let saved = 0;
    for (const [kernel, planned] of after) {
      const isLeft = planned === undefined && !rule.isWhole && rule !== reordering && !script.isTaken(kernel);
      const cycles = isLeft ? reorder(script, kernel, {}) : planned;
      if (cycles !== undefined) saved += kernel.iterations * (cyclesOf(kernel) - cycles);
    }
    return 1 - saved / this.cycles;
  }

  /** Adds a candidate, unless it is refused or says nothing new. @param {Choice} choice */
  add(choice) {
    const rule = rules.find(({ name }) => name === choice.rule);
    const constants = this.constants.find(({ name }) => name === choice.constants);
    const script = new Script(this.kernels);
    const share = Script.rehearse(() => {
      const left = rule ? this.#write(script, rule, choice) : 1;
      if (left === undefined || !choice.threads) return left;
      return addThreads(script, this.kernels) ? left / 2 : undefined;
    });
    const kind = [choice.rule, choice.constants, choice.threads && "threads"].filter(Boolean).join(", ");
    if (share === undefined) {
      if (script.refusal && !this.refusals.some(({ name }) => name === kind))
        this.refusals.push({ name: kind, reason: script.refusal });
      return;
    }
    const { specialize, condition, remark } = constants ?? {};
    const recipes = script.codeFor(condition);
    const { lines, names } = recipes ? this.helpers : { lines: [], names: [] };
    const code = [...lines, recipes].join("\n");
    const known = [...this.tried, ...this.#candidates];
    if (known.some((other) => other.code === code && String(other.specialize) === String(specialize))) return;
    const reason = [...names.map((helper) => `${helper} inlined`), ...script.remarks, ...(remark ? [remark] : [])].join(
      "; ",
    );
    const ofConstants = !constants ? 1 : this.hasShortLoops ? GAIN_OF_CONSTANTS : 1.05;
    this.#candidates.push({
      name: kind,
      reason,
      code,
      ...(specialize && { specialize }),
      gain: ofConstants / share,
      choice,
    });
  }

  /** Best first, but each kind's first before any kind's second. */
  get ranked() {
    const all = this.#candidates.toSorted((a, b) => b.gain - a.gain);
    const kindOf = (/** @type {Candidate} */ { choice }) => `${choice.rule} ${choice.constants} ${choice.threads}`;
    const doubted = (/** @type {Candidate} */ one) =>
      one.gain / 1.5 ** all.slice(0, all.indexOf(one)).filter((other) => kindOf(other) === kindOf(one)).length;
    return all.toSorted((a, b) => doubted(b) - doubted(a));
  }

  /** Hands over the candidates added so far. */
  take() {
    return this.#candidates.splice(0);
  }

  /** Numbers those of one name. @param {Candidate[]} chosen @returns {Proposal} */
  proposal(chosen) {
    const candidates = chosen.slice(0, MOST_CANDIDATES);
    const names = new Set(this.tried.map(({ name }) => name));
    for (const candidate of candidates) {
      const kind = candidate.name;
      for (let number = 2; names.has(candidate.name); ++number) candidate.name = `${kind} ${number}`;
      names.add(candidate.name);
    }
    return { candidates, refusals: this.refusals };
  }
}

/**
 * The candidates for a function or a nest, most promising first. The program is left as it is.
 * @param {Joinpoint} $site @param {Facts} [facts]
 * @returns {Proposal}
 */
export function propose($site, facts = {}) {
  return Proposer.work($site, facts, (proposer) => {
    const all = firstRound(proposer, facts);
    // What lies far behind waits for `refine`, in case the favourites disappoint.
    return proposer.proposal(all.filter(({ gain }) => gain >= 0.8 * Math.sqrt(all[0].gain)));
  });
}

/** @param {Proposer} proposer @param {Facts} facts */
function firstRound(proposer, facts) {
  for (const rule of facts.acrossNests ? [fusion] : rules)
    for (const settings of rule.first) proposer.add({ rule: rule.name, settings });
  const hasBorders = proposer.kernels.some((kernel) => borderedLoops(kernel).length > 0);
  for (const { name } of proposer.constants.slice(0, proposer.hasShortLoops ? 3 : facts.acrossNests ? 0 : 1))
    proposer.add({ rule: hasBorders && proposer.hasShortLoops ? borders.name : undefined, constants: name });
  if (facts.threads) {
    const best = proposer.ranked.find(({ specialize }) => !specialize);
    if (best) proposer.add({ ...best.choice, threads: true });
    if (!facts.acrossNests) proposer.add({ threads: true });
  }
  return proposer.ranked;
}

/**
 * Variations of the candidates that did best: other sizes, and combinations with constants and threads.
 * @param {Joinpoint} $site @param {Facts} facts
 * @param {{candidate: Tried, speedup?: number}[]} results Of every trial so far.
 * @returns {Proposal}
 */
export function refine($site, facts, results) {
  const gains = results.flatMap(({ candidate, speedup = 0 }) =>
    speedup > 1.03 && candidate.choice ? [{ ...candidate.choice, speedup }] : [],
  );
  gains.sort((a, b) => b.speedup - a.speedup);
  return Proposer.work($site, facts, (proposer) => {
    proposer.tried = results.map(({ candidate }) => candidate);
    const reached = gains[0]?.speedup ?? 1;
    const isFirstRefinement = !proposer.tried.some(({ choice }) => choice?.isRefined);
    const waiting = isFirstRefinement ? firstRound(proposer, facts).filter(({ gain }) => gain > reached) : [];
    proposer.take();
    if (gains.length > 0) addVariations(proposer, facts, gains);
    return proposer.proposal([...waiting.slice(0, 3), ...proposer.take()]);
  });
}

/** @param {Proposer} proposer @param {Facts} facts @param {(Choice & {speedup: number})[]} gains Best first. */
function addVariations(proposer, facts, gains) {
  const [best, ...others] = gains;
  const add = (/** @type {Choice} */ base, /** @type {Choice} */ change) => {
    const { rule, settings, constants, threads } = { ...base, ...change };
    proposer.add({ rule, settings, constants, threads, isRefined: true });
  };
  const variations = (/** @type {Choice} */ { rule, settings = {} }) =>
    (rules.find(({ name }) => name === rule)?.vary?.(settings) ?? []).map((change) => ({
      settings: { ...settings, ...change },
    }));

  if (facts.threads && !best.constants) add(best, { threads: true });
  const recipes = gains.find(({ rule, threads }) => rule && !threads);
  if (!best.threads && proposer.hasShortLoops)
    for (const { name } of proposer.constants) {
      if (best.constants) add(best, { constants: name });
      if (recipes && (name === best.constants || !best.constants)) add(recipes, { constants: name });
    }
  for (const change of variations(best)) add(best, change);
  const rival = others.find(({ rule, speedup }) => rule && rule !== best.rule && speedup > CLOSE * best.speedup);
  if (rival) for (const change of variations(rival).slice(0, 2)) add(rival, change);
}
