// The options `generator` and `keep` of a specialized version.
import Range from "../Range.js";

const FLAG = /^-(fno-(vectorize|slp-vectorize|unroll-loops)|ffast-math|ffp-contract=fast|mprefer-vector-width=\d+|mno-[\w.]+)$/;

/** @type {Record<string, {wanted: string, accepts: (value: string) => boolean}>} */
const SETTINGS = {
  unroll: { wanted: "0, or a power of two up to 16", accepts: (value) => /^(0|1|2|4|8|16)$/.test(value) },
  vectorWidth: { wanted: "0, or a power of two up to 64", accepts: (value) => /^(0|1|2|4|8|16|32|64)$/.test(value) },
  optimization: { wanted: '0 to 3, "s" or "z"', accepts: (value) => /^[0-3sz]$/.test(value) },
  flags: {
    wanted:
      "any of -fno-vectorize, -fno-slp-vectorize, -fno-unroll-loops, -mprefer-vector-width=BITS, -mno-FEATURE, -ffp-contract=fast and -ffast-math",
    accepts: (value) => value.split(/\s+/).every((flag) => flag === "" || FLAG.test(flag)),
  },
  passes: { wanted: 'a pipeline for LLVM\'s opt, such as "default<O2>"', accepts: (value) => /^[\w<>(),;=-]*$/.test(value) },
};

/**
 * Each setting with the values to try, the first of which is tried first.
 * @param {unknown} generator
 * @returns {[string, string[]][]}
 */
export function generatorOptions(generator = {}) {
  const help = `the settings are ${Object.keys(SETTINGS).join(", ")}`;
  if (typeof generator !== "object" || generator === null || Array.isArray(generator))
    throw new StrategyError("'generator' must be an object, such as {unroll: [1, 2, 4]}", { help });
  return Object.entries(generator).map(([name, given]) => {
    if (!Object.hasOwn(SETTINGS, name)) throw new StrategyError(`the generator has no setting '${name}'`, { help });
    const values = [...new Set((given instanceof Range ? (given.values ?? []) : [given].flat()).map(String))];
    const wrong = values.length === 0 ? "[]" : values.find((value) => !SETTINGS[name].accepts(value));
    if (wrong !== undefined)
      throw new StrategyError(`'${wrong}' is no value for the generator's '${name}'`, { help: `it takes ${SETTINGS[name].wanted}` });
    return [name, values];
  });
}

/**
 * How many sets of values get code in one scenario; undefined for the runtime's default.
 * @param {unknown} keep
 */
export function keptVersions(keep) {
  if (keep === "latest") return 1;
  if (keep === undefined || (Number.isInteger(keep) && Number(keep) >= 1 && Number(keep) <= 1024)) return keep;
  throw new StrategyError(`'keep' must be "latest" or a number from 1 to 1024, not ${JSON.stringify(keep)}`);
}
