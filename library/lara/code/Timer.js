import TimeUnits from "../util/TimeUnits.js";
import Measurer from "./Measurer.js";

export { TimerUnit } from "../util/TimeUnits.js";

/** Weaves code that prints how long something took. */
export default class Timer extends Measurer {
  #unit;

  /** @param {string} [unit] Milliseconds by default. @param {unknown} [path] */
  constructor(unit, path) {
    super(path);
    this.#unit = new TimeUnits(unit ?? undefined);
  }

  getUnit() {
    return this.#unit;
  }

  /**
   * Times from before `start` until after `end`, or `start` alone.
   * @param {Joinpoint} start @param {unknown} [prefix] Printed before the time. @param {Joinpoint} [end]
   */
  time(start, prefix, end) {
    return this.weave({ start, end, prefix, quantity: "time", unit: this.#unit.getUnitsString() }, (backend, result, began) =>
      backend.timeProbe(result, began, this.#unit.getMagnitudeFactorFromSeconds()),
    );
  }
}
