// What a strategy has said of one tuner. Autotuner gathers it, and `weave` turns it into code.

/** @typedef {import("./Mistakes.js").Written} Written */
/** @typedef {import("./Mistakes.js").Place} Place */
/** @typedef {import("../Knob.js").default} Knob */

/**
 * @typedef {object} Candidate
 * @property {string} name
 * @property {Place} at
 * @property {ReturnType<import("./Primitives.js").Primitives["findAlgorithm"]>} [algorithm]
 * @property {Knob[]} knobs
 * @property {Record<string, string | FunctionJp>} replace
 * @property {($copy: any) => void} [transform]
 * @property {string[]} specialize
 * @property {unknown} [generator]
 * @property {unknown} [keep]
 * @property {import("./Staged.js").Generating} [staged]
 */

/** @typedef {{version: unknown, knobs: unknown, at: Place}} SpelledChoice */
/** @typedef {SpelledChoice & {when: Written}} Rule */

export default class Plan {
  /** @type {Written[]} */
  keys = [];
  /** Whether the values that the first version is specialized for are the scenario. */
  keysAreSpecialized = false;
  /** @type {Knob[]} */
  knobs = [];
  /** @type {Candidate[]} */
  candidates = [];
  /** @type {Written[] | undefined} What `.check` compares. */
  regions;
  /** @type {import("./ErrorBound.js").default | undefined} It compares the regions instead. */
  errorBound;
  /** @type {import("./Approximating.js").Approximation[]} */
  standIns = [];
  /** @type {{name: string, list?: SpelledChoice[], $function?: FunctionJp} | undefined} */
  search;
  /** @type {Rule[]} */
  rules = [];
  /** @type {import("./Goals.js").Metric[]} */
  metrics = [];
  /** @type {import("./Goals.js").State[]} */
  states = [{ name: "", constraints: [] }];
  /** @type {((plan: Plan) => string[])[]} What modules add to `describe`. They may refuse the plan. */
  extensions = [];
  /** @type {string[]} */
  pointFiles = [];
  /** @type {{key: number[], version: string, seconds: number, at: Place}[]} */
  measurements = [];
  isFrozen = false;
  /** @type {Map<string, number>} For weft_set_option. */
  options = new Map();
  /** @type {{$at: Joinpoint, keys: Written[]} | undefined} */
  update;
  /** @type {import("./Primitives.js").SiteFacts | undefined} */
  measured;
  /** @type {{when: Written, $at?: Joinpoint}[]} */
  triggers = [];

  /**
   * @param {string} name
   * @param {import("./Primitives.js").SiteFacts} facts
   */
  constructor(name, facts) {
    this.name = name;
    this.facts = facts;
  }
}
