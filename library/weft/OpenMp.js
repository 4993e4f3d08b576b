import host from "weft:host";

import Autotuner from "./Autotuner.js";
import Knob from "./Knob.js";
import { regionsIn, requireAnyTeam, scheduledLoops } from "./openmp/Regions.js";
import Range from "./Range.js";
import { operand } from "./tuner/Code.js";
import { requireOptions, wrongArgument } from "./tuner/Mistakes.js";
import { primitives } from "./tuner/Primitives.js";

/**
 * @typedef {object} TuneOptions
 * @property {number[] | Range} [threads] Default: from one to as many as OpenMP would use.
 * @property {string[]} [schedules] Those that are tried with each chunk.
 * @property {number[] | Range} [chunks]
 * @property {boolean} [reassociate] Allows floating-point reductions.
 * @property {boolean} [anyTeam] Vouches that results don't depend on which thread runs what.
 * @property {string} [name] Of the tuner.
 */
/** @typedef {{threads: Knob, schedule?: string, chunk?: Knob}} Team */

const TUNE_OPTIONS = ["threads", "schedules", "chunks", "reassociate", "anyTeam", "name"];
const SCHEDULES = ["static", "dynamic", "guided"];

/**
 * @param {string} what
 * @param {unknown} values
 * @returns {number[]}
 */
function requireCounts(what, values) {
  const counts = values instanceof Range ? values.values : values;
  if (!Array.isArray(counts) || counts.length === 0) throw wrongArgument(what, "an array or a range of numbers", values);
  for (const count of counts)
    if (!Number.isInteger(count) || count < 1) throw wrongArgument(`each of ${what}`, "a whole number from 1 up", count);
  return counts;
}

/**
 * @param {Omp} $region
 * @param {Team} team
 */
function setTeam($region, { threads, schedule, chunk }) {
  const $loops = schedule ? scheduledLoops($region) : [];
  // The program may have sized its arrays for the team that it asks for.
  /** @type {Call[]} */
  const $calls = $region.ancestor("function").descendants("call");
  const setsLimit = $calls.some(({ name }) => name === "omp_set_num_threads");
  const most = $region.numThreads ? operand($region.numThreads) : setsLimit && OpenMp.maxThreads;
  $region.numThreads = most ? `${threads} < ${most} ? ${threads} : ${most}` : `${threads}`;
  if (chunk && $region.hasClause("default") && $region.default !== "shared" && !Number(`${chunk}`))
    $region.firstprivate = [...$region.firstprivate, `${chunk}`];
  for (const $loop of $loops) {
    const modifier = $loop.scheduleModifiers.includes("monotonic") ? "monotonic: " : "";
    $loop.setClause("schedule", `${modifier}${schedule}${chunk ? `, ${chunk}` : ""}`);
  }
}

/** OpenMP's threads, schedule and chunk as knobs. docs/openmp.md is the manual. */
export default class OpenMp {
  /** An expression for how many threads a parallel region would get. */
  static get maxThreads() {
    host.model.checkLanguage("OpenMp");
    // Including <omp.h> at the top of a file would come before the file's own feature macros.
    primitives.declareOnUse("weft_max_threads", 'extern int weft_max_threads(void) __asm__("omp_get_max_threads");');
    return "weft_max_threads()";
  }

  /**
   * A knob for the size of a team. One is always among its values.
   * @param {number[] | Range} [values] Default: up to `maxThreads`.
   * @param {string} [name]
   */
  static threads(values, name = "threads") {
    if (values === undefined) return new Knob(name, Range.linear(1, OpenMp.maxThreads), OpenMp.maxThreads);
    const counts = [1, ...requireCounts("the numbers of threads", values)].sort((a, b) => a - b);
    return new Knob(name, counts, counts.at(-1));
  }

  /**
   * A tuner, yet to be built, for the threads, schedule and chunk of a loop or of parallel regions.
   * @param {Joinpoint} $target A loop to parallelize, an `omp parallel` pragma, or code that holds some.
   * @param {TuneOptions} [options]
   */
  static tune($target, options = {}) {
    host.model.checkLanguage("OpenMp");
    requireOptions("OpenMp.tune", options, TUNE_OPTIONS);
    if (!($target instanceof Joinpoint))
      throw wrongArgument("what OpenMp.tune tunes", "a loop, a pragma, a statement or a function", $target);
    const { schedules = SCHEDULES, chunks = [1, 4, 16, 64, 256], reassociate } = options;
    if (!Array.isArray(schedules)) throw wrongArgument("the option 'schedules'", "an array", schedules);
    for (const kind of schedules)
      if (!SCHEDULES.includes(kind)) throw wrongArgument("a schedule", "static, dynamic or guided", kind);

    const $site = $target instanceof Omp ? $target.target : $target;
    const $regions = $site ? regionsIn($site) : [];
    const isNew = $regions.length === 0;
    if (isNew && ($target !== $site || !($site instanceof Loop)))
      throw new StrategyError("there is no parallel region here to tune", {
        notes: [{ at: $target, message: "this is what was given" }],
        help: "give an 'omp parallel' pragma, code that holds one, or a loop to parallelize",
      });
    // Throws the refusal, and changes nothing.
    if (isNew && !$site.canApply("parallelize", { reassociate })) $site.parallelize({ reassociate });
    for (const $region of $regions) requireAnyTeam($region, options);

    /** @type {($copy: Joinpoint, team: Team) => void} */
    const apply = ($copy, team) => {
      if (isNew) $copy.descendants("loop")[0].parallelize({ ...team, minWork: 0, reassociate });
      else for (const $region of regionsIn($copy)) setTeam($region, team);
    };
    const threads = OpenMp.threads(options.threads);
    const tuner = new Autotuner($site, options.name);
    // What was learned with one limit on threads must not be used under another.
    if (options.threads === undefined) tuner.scenario(OpenMp.maxThreads);
    const hasSchedule = isNew || $regions.some(($region) => scheduledLoops($region).length > 0);
    const blocks = hasSchedule && schedules.length > 0 ? "static" : undefined;
    tuner.addVersion("threads", { knobs: [threads], transform: ($copy) => apply($copy, { threads, schedule: blocks }) });
    if (!blocks) return tuner;

    const schedule = new Knob("schedule", schedules, schedules.includes("dynamic") ? "dynamic" : undefined);
    const chunk = new Knob("chunk", requireCounts("the chunks", chunks));
    return tuner
      .addVersion("chunks", {
        knobs: [threads, schedule, chunk],
        transform: ($copy) => apply($copy, { threads, schedule: `${schedule}`, chunk }),
      })
      .constraint(`threads > 1 || (chunk == ${chunk.initial} && schedule == "${schedule.initial}")`);
  }
}
