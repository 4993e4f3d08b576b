/** A set of strings, as scripts written for Clava use it. New scripts can use Set. */
export default class StringSet {
  /** @type {Set<string>} */
  #strings;

  /** @param {unknown[]} elements */
  constructor(...elements) {
    this.#strings = new Set(elements.flat().map(String));
  }

  /** @param {unknown} element @returns {string | undefined} The element, if it was there already. */
  add(element) {
    const known = this.has(element);
    this.#strings.add(String(element));
    return known ? String(element) : undefined;
  }

  /** @param {unknown} element */
  has(element) {
    return this.#strings.has(String(element));
  }

  /** @param {unknown} element */
  remove(element) {
    return this.#strings.delete(String(element));
  }

  values() {
    return [...this.#strings];
  }

  isEmpty() {
    return this.#strings.size === 0;
  }

  copy() {
    return new StringSet(this.values());
  }

  [Symbol.iterator]() {
    return this.#strings.values();
  }

  toString() {
    return `{${this.values().join(", ")}}`;
  }
}
