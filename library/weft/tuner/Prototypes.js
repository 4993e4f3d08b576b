// What becomes of a tuner whose site is a prototype.
import host from "weft:host";
import native from "weft:native";

/** @type {{$definition: Joinpoint, place: string, byPrototype: boolean}[]} */
const tunedFunctions = [];

/**
 * A select yields a function's prototypes as well as its definition, and they share one tuner.
 * @param {Joinpoint} $given
 * @param {Joinpoint} $definition
 */
export function isRepeatedForPrototype($given, $definition) {
  if (!($given instanceof FunctionJp)) return false;
  const place = JSON.stringify(host.here());
  const byPrototype = !$given.equals($definition);
  const isRepeated = tunedFunctions.some(
    (other) => other.place === place && (byPrototype || other.byPrototype) && other.$definition.equals($definition),
  );
  tunedFunctions.push({ $definition, place, byPrototype });
  return isRepeated;
}

/**
 * A tuner that takes every call and weaves nothing.
 * @template {object} Tuner
 * @param {Tuner} blank
 * @param {Joinpoint} $prototype
 * @param {boolean} isDefined
 * @returns {Tuner}
 */
export function ignoring(blank, $prototype, isDefined) {
  // Under `weft cc` most files see only the prototype.
  if (!isDefined && native.warnsAboutEmptySelects && !($prototype instanceof Method && $prototype.isPure))
    host.warn("this function is not tuned: its definition is in none of the sources", {
      notes: [{ at: $prototype, message: "it is declared here" }],
      help: "name the file that defines it too, or take a call of it as the site",
    });
  /** @type {Tuner} */
  const tuner = new Proxy(blank, { get: () => () => tuner });
  return tuner;
}
