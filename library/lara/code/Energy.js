import Measurer from "./Measurer.js";

/** Weaves code that prints the joules that the processors used meanwhile, by their RAPL counters. */
export default class Energy extends Measurer {
  /** @param {unknown} [path] */
  constructor(path) {
    super(path);
  }

  /**
   * Measures from before `start` until after `end`, or `start` alone.
   * @param {Joinpoint} start @param {unknown} [prefix] Printed before the energy. @param {Joinpoint} [end]
   */
  measure(start, prefix, end) {
    return this.weave({ start, end, prefix, quantity: "joules", unit: this.getPrintUnit() }, (backend, result, began) =>
      backend.energyProbe(result, began),
    );
  }

  getPrintUnit() {
    return "J";
  }
}
