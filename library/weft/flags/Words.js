import { wrongArgument } from "../tuner/Mistakes.js";

/**
 * The flags in a string or in a list of strings. Only a space before a dash parts two flags.
 * @param {unknown} flags
 * @returns {string[]}
 */
export function flagWords(flags) {
  return [flags].flat(2).flatMap((text) => {
    if (typeof text !== "string") throw wrongArgument("a flag", "a string", text);
    const words = text.trim().split(/\s+(?=-)/).filter(Boolean);
    const odd = words.find((word) => !/^-(?![cSE]$|o)[^\s=]+(=.*)?$/s.test(word));
    if (odd !== undefined)
      throw new StrategyError(`'${odd}' is no flag that a strategy can add`, {
        help: "start it with a dash, and join a value to its flag, as in --param=name=1 or -mllvm=-option",
      });
    return words;
  });
}
