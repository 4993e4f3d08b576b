// The code that gives knobs their values, wherever those come from.
import { Lines } from "./Code.js";
import { namesIn } from "./Expression.js";
import { primitives } from "./Primitives.js";

/** @typedef {import("../Knob.js").default} Knob */
/** @typedef {import("./Variants.js").Variant} Variant */
/** @typedef {(knob: Knob) => string} Values Code for the number of each knob's value. */

/**
 * @param {boolean} isCpp
 * @param {string} type
 * @param {string} code
 */
export function converted(isCpp, type, code) {
  return isCpp ? `static_cast<${type}>(${code})` : `(${type})${code}`;
}

/** @param {Vardecl | Field} $variable */
function holdsText($variable) {
  return /\bchar\b.*\*|string|^String$/.test($variable.type.code);
}

/**
 * Decides how each knob of Knob.of reaches its variable. Comes before any copy is made.
 * @param {Knob[]} knobs
 * @param {Joinpoint} $update
 * @param {Joinpoint} $site
 */
export function connectVariables(knobs, $update, $site) {
  for (const knob of knobs) {
    const $variable = knob.variable;
    if (!$variable) continue;
    const { isInScope, isAssigned, isLocal, isConst } = primitives.variableFacts($variable, $update);
    const refuse = (/** @type {string} */ reason, /** @type {string} */ help) =>
      new Refusal(`can't tune '${knob.name}': ${reason}`, {
        location: knob.at,
        notes: [{ at: $variable, message: "it is declared here" }],
        help,
      });
    if (isLocal && (!isInScope || isConst) && $variable.init) {
      knob.initializesVariable = true;
      knob.publish();
      $variable.setInit(knob.decode(knob.published, holdsText($variable)));
    } else if (isConst) {
      throw refuse("it is const", "put a new Knob in the code that uses it");
    } else if (!isInScope) {
      throw refuse("it is not in scope at the update point", "name a point where it is, with .updateBefore($jp)");
    } else if (knob.followsProgram && !knob.isNamed && (isAssigned || !knob.hasGivenInitial)) {
      if (!primitives.variableFacts($variable, $site).isInScope) continue;
      knob.initialAtRunTime = knob.name;
      // The knob must be able to hold whatever the program has put there.
      const [{ kind, size }] = primitives.probe($site, [knob.name]);
      if (kind === "floating") knob.type = "double";
      else if (size > 4 && knob.type === "int") knob.type = "long";
    } else {
      knob.ownsVariable = !isAssigned && !knob.initialAtRunTime;
    }
  }
}

/**
 * The knobs that a version's copies take as parameters.
 * @param {Knob[]} live
 */
export function parametersAmong(live) {
  return live.filter((knob) => !knob.variable || knob.initializesVariable);
}

/**
 * Statements that store the knobs where code anywhere can read them.
 * @param {Knob[]} knobs
 * @param {Values} valueOf
 */
export function publishing(knobs, valueOf) {
  return knobs.filter((knob) => knob.isPublished).map((knob) => knob.publishing(valueOf(knob)));
}

/**
 * Statements that set the program's own variables.
 * @param {Knob[]} knobs
 * @param {Values} valueOf
 * @param {string} condition Whether there is a choice to apply; empty if there always is.
 * @param {boolean} isCpp
 */
export function assigning(knobs, valueOf, condition, isCpp) {
  return knobs.flatMap((knob) => {
    const { name, variable: $variable } = knob;
    if (!$variable || knob.initializesVariable) return [];
    if (holdsText($variable))
      return `${condition && `if (${condition}) `}${name} = ${knob.decode(valueOf(knob), true)};`;
    // Threads may share the variable, so it is written only when it changes.
    const type = $variable.type.code.replace(/\s*&$|^volatile /g, "");
    const value = type === knob.type ? knob.decode(valueOf(knob)) : converted(isCpp, type, knob.decode(valueOf(knob)));
    const assignment = knob.remembersOwnValue ? `WEFT_OVERWRITE(${name}, ${value})` : `${name} = ${value}`;
    return `if (${condition && `${condition} && `}${name} != ${value}) ${assignment};`;
  });
}

/**
 * Declarations that hide the thread-local variables behind constants, which other threads of an OpenMP region
 * share, and which the compiler can keep in registers.
 * @param {Knob[]} knobs
 * @param {Values} valueOf
 * @param {boolean} isC89
 */
export function constantsFor(knobs, valueOf, isC89) {
  const lines = new Lines(isC89);
  for (const knob of knobs.filter(({ isPublished }) => isPublished))
    lines.declare(`__attribute__((unused)) const ${knob.type} ${knob.identifier} = ${valueOf(knob)};`);
  return lines;
}

/**
 * @param {Variant} variant
 * @param {Values} valueOf
 * @param {string} [repeated] A condition under which the arguments are needed again.
 */
export function argumentsOf({ leading, arguments: passed }, valueOf, repeated) {
  const texts = passed.map(({ text, kept }) => {
    const isMoved = repeated && kept !== text && namesIn(text).includes("decltype");
    return isMoved ? `weft_lend<decltype(${kept})>(${kept}, ${repeated})` : text;
  });
  return [...leading.map(valueOf), ...texts];
}

/**
 * Sends calls that reach a function site from inside it straight to the code as written: the outer call is
 * the one that is measured, and an algorithm that falls back on the site must not be chosen again.
 * @param {string} prefix
 * @param {string} shortcut The statement that runs the code as written.
 * @param {boolean} isC89
 */
export function reentry(prefix, shortcut, isC89) {
  const [running, scope, end] = ["running", "scope", "end"].map((name) => primitives.freshName(`${prefix}_${name}`));
  const lines = new Lines(isC89)
    .declare(`static __thread int ${running};`)
    .add(`if (${running})\n\t${shortcut}`, `${running} = 1;`)
    .declare(`__attribute__((cleanup(${end}), unused)) int* ${scope} = &${running};`);
  return { above: `static __inline__ void ${end}(int** running) { **running = 0; }`, lines };
}
