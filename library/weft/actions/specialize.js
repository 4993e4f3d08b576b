import Autotuner from "../Autotuner.js";

/**
 * `$function.specialize(...)`: a tuner with one specialized version, and those values as its scenario.
 * @param {FunctionJp} $function
 * @param {...(string | string[])} values
 */
export default function specialize($function, ...values) {
  new Autotuner($function).addVersion("specialized", { specialize: values.flat() }).scenarioOfSpecialized().build();
}
