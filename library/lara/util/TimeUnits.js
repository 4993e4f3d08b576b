const units = [
  { name: "NANOSECONDS", symbol: "ns", nanoseconds: 1 },
  { name: "MICROSECONDS", symbol: "us", nanoseconds: 1e3 },
  { name: "MILLISECONDS", symbol: "ms", nanoseconds: 1e6 },
  { name: "SECONDS", symbol: "s", nanoseconds: 1e9 },
  { name: "MINUTES", symbol: "minutes", nanoseconds: 60e9 },
  { name: "HOURS", symbol: "hours", nanoseconds: 3600e9 },
  { name: "DAYS", symbol: "days", nanoseconds: 86400e9 },
];

/** `TimerUnit.SECONDS` is "SECONDS". @type {Record<string, string>} */
export const TimerUnit = Object.freeze(Object.fromEntries(units.map(({ name }) => [name, name])));

export default class TimeUnits {
  #unit;

  /** @param {string} [name] Such as "SECONDS" or "s". */
  constructor(name = "MILLISECONDS") {
    const unit = units.find((each) => each.name === String(name).toUpperCase() || each.symbol === name);
    if (!unit) {
      throw new StrategyError(`there is no time unit '${name}'`, { help: `the units are: ${Object.keys(TimerUnit).join(", ")}` });
    }
    this.#unit = unit;
  }

  getUnitsString() {
    return this.#unit.symbol;
  }

  /** How many of the unit make a second. */
  getMagnitudeFactorFromSeconds() {
    return 1e9 / this.#unit.nanoseconds;
  }

  /** @param {number} amount */
  toNanos(amount) {
    return amount * this.#unit.nanoseconds;
  }
}
