import host from "weft:host";

/** @type {Map<string, number>} */
const counters = new Map();

export default class IdGenerator {
  /** `prefix` and a number, from 0 up, such that the program has no such name and it wasn't given before. */
  static next(prefix = "") {
    for (let number = counters.get(prefix) ?? 0; ; number++) {
      const name = `${prefix}${number}`;
      if (host.model.freshName(name) !== name) continue;
      counters.set(prefix, number + 1);
      return name;
    }
  }
}
