// Weaves a report's winners as plain code: each runs under a test for its scenario, and all else as written.
import host from "weft:host";

import Specialization from "../Specialization.js";
import { comment, literal, operand, quoted } from "./Code.js";
import { parse, rewrite } from "./Expression.js";
import Inputs from "./Inputs.js";
import { blaming } from "./Mistakes.js";
import { frozenReport, primitives } from "./Primitives.js";
import { argumentsOf, assigning, converted, parametersAmong, publishing } from "./Settings.js";
import Weaver from "./Weaver.js";
import { failedCheck, winnersOf } from "./Winners.js";

/** @typedef {import("../Knob.js").default} Knob */
/** @typedef {import("./Space.js").Choice} Choice */
/** @typedef {import("./Winners.js").Winner} Winner */
/** @typedef {Choice & {identity: string, variant?: import("./Variants.js").Variant, guard?: string}} Outcome */

/**
 * A test that `text` has one of these values, with runs of whole numbers as ranges.
 * @param {import("./Inputs.js").Input} input
 * @param {string} text
 * @param {unknown[]} values
 */
function isAmong({ type }, text, values) {
  const numbers = [...new Set(values.map(Number).filter(Number.isFinite))].sort((a, b) => a - b);
  const name = operand(text);
  if (type === "WEFT_BOOL") return numbers.length === 2 ? "1" : numbers[0] ? name : `!${name}`;
  const isReal = type === "WEFT_FLOAT" || type === "WEFT_DOUBLE";
  const suffix = type === "WEFT_FLOAT" ? "f" : type === "WEFT_UNSIGNED" ? "u" : "";
  const spell = (/** @type {number} */ value) => literal(value, type === "WEFT_FLOAT") + suffix;
  /** @type {[number, number][]} */
  const runs = [];
  for (const value of numbers.filter((one) => isReal || Number.isSafeInteger(one))) {
    const last = runs.at(-1);
    if (!isReal && last && last[1] + 1 === value) last[1] = value;
    else runs.push([value, value]);
  }
  const tests = runs.map(([low, high]) => {
    if (low === high) return `${name} == ${spell(low)}`;
    return low === 0 && suffix
      ? `${name} <= ${spell(high)}`
      : `(${name} >= ${spell(low)} && ${name} <= ${spell(high)})`;
  });
  return tests.length > 1 ? `(${tests.join(" || ")})` : (tests[0] ?? "0");
}

/**
 * Whether the knob's variable may hold a value that the program gave it.
 * @param {Knob} knob
 */
function isProgramsToo({ variable, initializesVariable, ownsVariable }) {
  return Boolean(variable) && !initializesVariable && !ownsVariable;
}

class Freezing extends Weaver {
  /** @type {Outcome[]} Numbered from 1 in the code, where 0 is the code as written. */
  #outcomes = [];

  /** @param {import("./Plan.js").default} plan */
  constructor(plan) {
    super(plan);
    this.inputs = Inputs.keysOf(plan);
    const keyNames = this.inputs.all.map(({ name }) => name);
    this.winners = plan.isFrozen ? [] : winnersOf(plan.name, this.space, keyNames);
  }

  /**
   * The number of the code that makes this choice, which is made the first time that it is asked for.
   * @param {import("./Variants.js").default} maker
   * @param {Choice} choice
   * @param {Winner["bound"]} [bound]
   */
  #outcomeOf(maker, { version, setting }, bound) {
    const candidate = this.plan.candidates[version - 1];
    const isSpecialized = bound && candidate?.specialize.length > 0;
    const values = this.space.live[version].map((knob) => setting.get(knob));
    const isAsWritten = (/** @type {Knob} */ knob) =>
      !knob.initialAtRunTime && !isProgramsToo(knob) && (setting.get(knob) ?? knob.initial) === knob.initial;
    if (version === 0 && this.space.live[0].every(isAsWritten)) return 0;
    const identity = JSON.stringify([
      version,
      values,
      isSpecialized && candidate.specialize.map((name) => bound[name] ?? bound),
      candidate?.staged && bound,
    ]);
    const known = this.#outcomes.findIndex((outcome) => outcome.identity === identity);
    if (known >= 0) return known + 1;

    /** @type {Outcome} */
    const outcome = { version, setting, identity };
    if (candidate) {
      const variant = (outcome.variant = maker.copy(
        version,
        new Map(),
        parametersAmong(this.space.live[version]).filter((knob) => knob.isPublished),
      ));
      maker.transform(variant, setting);
      variant.callee ??= variant.staged?.frozenCallee(bound, setting);
      const $copy = /** @type {FunctionJp} */ (variant.$code);
      if (isSpecialized)
        outcome.guard = blaming(candidate.at, () =>
          this.#guardAtSite(maker, variant, Specialization.freeze($copy, candidate.specialize, bound)),
        );
    }
    return this.#outcomes.push(outcome);
  }

  /**
   * A copy's guard as the site spells it, less the null tests of what are arrays there, which compilers warn of.
   * @param {import("./Variants.js").default} maker
   * @param {import("./Variants.js").Variant} variant
   * @param {string} guard
   */
  #guardAtSite(maker, variant, guard) {
    const { site, kind } = this.facts;
    const isArray = (/** @type {string} */ test) => {
      if (kind === "function" || !/^[A-Za-z_]\w*$/.test(test)) return false;
      const argument = maker.atSite(variant, test, false);
      return argument.startsWith("(&") || primitives.probe(site, [argument])[0].kind === "array";
    };
    const tests = guard.split(" && ").filter((test) => !isArray(test));
    return maker.atSite(variant, tests.join(" && ") || "1");
  }

  /**
   * A rule's condition, in which what is read through a null pointer counts as 0, as it does while tuning.
   * @param {import("./Mistakes.js").Written} when
   */
  #nullSafe(when) {
    const guarded = rewrite(parse(when), ({ text }) => {
      const { pointers } = this.inputs.all[this.inputs.indexOf(text)] ?? {};
      return pointers && `(${pointers.join(" && ")} ? ${operand(text)} : 0)`;
    });
    return operand(guarded);
  }

  /**
   * For each outcome that is reached, when it is.
   * @param {import("./Variants.js").default} maker
   * @returns {(keys: string[]) => {test: string, outcome: number}[]}
   */
  #rows(maker) {
    const { plan, space, inputs } = this;
    const rules = plan.rules.map(({ when, version, knobs, at }) => {
      const choice = blaming(at, () => space.choice(version, knobs));
      const test = this.#nullSafe(when);
      if (plan.isFrozen || !failedCheck(plan.name, space.versionNames[choice.version], choice.setting))
        return { test, choice };
      host.warn(`this rule's choice gave a wrong result in '${frozenReport}', so it is frozen as the code as written`, {
        location: at,
      });
      return { test, choice: undefined };
    });
    /** @type {Map<string, {outcome: number, instance: string, keys: unknown[][]}>} */
    const groups = new Map();
    // Scenarios that differ only in their last value share one test.
    const scalars = plan.keysAreSpecialized ? [] : [...inputs.all.keys()];
    for (const { choice, bound, instance, key } of this.winners) {
      const outcome = this.#outcomeOf(maker, choice, bound);
      const values = scalars.map((at) => key[at]);
      if (outcome > 0 && scalars.some((at) => !Array.isArray(key[at]) && isAmong(inputs.all[at], "", [key[at]]) === "0"))
        host.warn(`the scenario (${values.join(", ")}) of '${plan.name}' is frozen as the code as written`, {
          help: "frozen code tests only for finite numbers, and for whole numbers below 2^53",
        });
      const name = JSON.stringify([outcome, instance, values.slice(0, -1)]);
      if (outcome > 0) groups.set(name, { outcome, instance, keys: [...(groups.get(name)?.keys ?? []), values] });
    }
    const ruled = rules.map(({ test, choice }) => ({ test, outcome: choice ? this.#outcomeOf(maker, choice) : 0 }));

    return (keys) => {
      const learned = [...groups.values()].map(({ outcome, instance, keys: values }) => {
        const tests = [
          instance && `__builtin_strstr(__PRETTY_FUNCTION__, ${quoted(instance)})`,
          ...scalars.flatMap((at) => (keys[at] ? [] : (inputs.all[at].pointers ?? []))),
          ...scalars.map((at, index) =>
            isAmong(
              inputs.all[at],
              keys[at] ?? inputs.all[at].name,
              values.map((key) => key[index]),
            ),
          ),
          ...(this.#outcomes[outcome - 1].guard?.split(" && ") ?? []),
        ];
        return { outcome, test: [...new Set(tests)].filter((test) => test && test !== "1").join(" && ") || "1" };
      });
      // What was learned already follows the rules, and may be specialized as well.
      return [
        ...learned.filter(({ outcome }) => this.#outcomes[outcome - 1].guard),
        ...ruled,
        ...learned.filter(({ outcome }) => !this.#outcomes[outcome - 1].guard),
      ];
    };
  }

  /**
   * @param {string} winner
   * @returns {import("./Settings.js").Values}
   */
  #valuesBy(winner) {
    return (knob) => {
      const isOwn = !knob.initialAtRunTime || knob.variable;
      const initial = isOwn
        ? knob.literalOf(knob.initial)
        : converted(this.facts.isCpp, knob.type, `(${knob.initialAtRunTime})`);
      const tests = this.#outcomes.flatMap(({ setting }, index) => {
        const value = setting.get(knob);
        return value === undefined || knob.literalOf(value) === initial
          ? []
          : `${winner} == ${index + 1} ? ${knob.literalOf(value)} : `;
      });
      return tests.length ? `(${tests.join("")}${initial})` : initial;
    };
  }

  /**
   * Sets the program's variables. One that only the tuner writes goes back to its initial value for other inputs.
   * @param {string} winner
   */
  #assigning(winner) {
    return this.space.knobs.flatMap((knob) => {
      const tests = this.#outcomes.flatMap(({ setting }, index) =>
        setting.has(knob) || !(knob.followsProgram || knob.initialAtRunTime) ? `${winner} == ${index + 1}` : [],
      );
      if (!knob.ownsVariable && tests.length === 0) return [];
      const condition = knob.ownsVariable ? "" : tests.length > 1 ? `(${tests.join(" || ")})` : tests[0];
      return assigning([knob], this.#valuesBy(winner), condition, this.facts.isCpp);
    });
  }

  /**
   * Sets the knobs at an update point that lies apart, and gives what the site must do for that.
   * @param {Joinpoint} $update
   * @param {string} winner
   * @param {(keys: string[]) => string} choosing
   */
  #updateApart($update, winner, choosing) {
    const { space, facts, plan } = this;
    const chosen = this.fresh("chosen");
    const valueOf = this.#valuesBy(chosen);
    const known = space.knobs.filter((knob) => knob.variable || !knob.initialAtRunTime);
    const statements = [...publishing(known, valueOf), ...this.#assigning(chosen)];
    if (statements.length === 0) return [];
    const keys = (plan.update?.keys ?? []).map(({ text }) => text);
    const isKnownThere =
      plan.rules.length === 0 &&
      !facts.isTemplate &&
      keys.length >= this.inputs.all.length &&
      this.#outcomes.every(({ guard }) => !guard);
    const last = this.sharedName("last_winner");
    const guard = `${last.toUpperCase()}_DEFINED`;
    primitives.declareOnUse(
      last,
      `#ifndef ${guard}\n#define ${guard}\n__attribute__((weak, visibility("hidden"))) int ${last};\n#endif`,
    );
    const value = isKnownThere ? choosing(keys) : `__atomic_load_n(&${last}, __ATOMIC_RELAXED)`;
    const lines = [`__attribute__((unused)) const int ${chosen} = ${value};`, ...statements];
    primitives.scaffoldBefore(this.outside($update), `{\n${lines.join("\n").replace(/^/gm, "\t")}\n}`);
    return isKnownThere
      ? []
      : [
          `if (__atomic_load_n(&${last}, __ATOMIC_RELAXED) != ${winner}) __atomic_store_n(&${last}, ${winner}, __ATOMIC_RELAXED);`,
        ];
  }

  weave() {
    const { space, facts, $update } = this;
    const isAsWritten =
      this.plan.rules.length === 0 &&
      space.knobs.length === 0 &&
      this.winners.every(({ choice }) => choice.version === 0);
    if (isAsWritten) return [];
    const rows = this.#rows(this.start());
    const choosing = (/** @type {string[]} */ keys) =>
      `${rows(keys)
        .map(({ test, outcome }) => `\n\t\t${test} ? ${outcome} :`)
        .join("")} 0`;
    const winner = this.fresh("winner");
    const valueOf = this.#valuesBy(winner);
    const { above, lines } = this.opening();
    if (above.length) primitives.scaffoldAbove(facts.site, above.join("\n"));
    const legend = this.#outcomes.map(({ version, setting }, index) =>
      [
        `${index + 1} is ${space.versionNames[version]}`,
        ...[...setting].map(([{ name }, value]) => `${name} = ${value}`),
      ].join(", "),
    );
    lines.declare(
      `${comment(`Frozen winners: ${[...legend, "0 is the code as written"].join("; ")}.`)}\n__attribute__((unused)) const int ${winner} =${choosing([])};`,
    );

    const branches = this.#outcomes.flatMap(({ variant, setting }, index) => {
      if (!variant) return [];
      const condition = `${winner} == ${index + 1}`;
      const passed = argumentsOf(variant, (knob) => knob.literalOf(setting.get(knob) ?? knob.initial));
      return variant.callee
        ? { condition, call: `${variant.callee}(${passed.join(", ")})` }
        : { condition, $block: variant.$code };
    });
    const assignments = $update ? this.#updateApart($update, winner, choosing) : this.#assigning(winner);
    this.finish(
      this.#outcomes.flatMap(({ variant }) => variant ?? []),
      valueOf,
      { enter: lines, assignments, branches },
    );
    return space.knobs;
  }
}

/**
 * @param {import("./Plan.js").default} plan
 * @returns {import("../Knob.js").default[]} Its knobs.
 */
export default function weaveWinners(plan) {
  return new Freezing(plan).weave();
}
