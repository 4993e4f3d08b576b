import native from "weft:native";

/** A file's or folder's path. It has the methods of java.io.File that scripts written for Clava use. */
export default class Path {
  #text;

  /** @param {string | Path} path */
  constructor(path) {
    if (!(path instanceof Path) && (typeof path !== "string" || path === "" || path.includes("\0"))) {
      throw new StrategyError(`a path is needed here, not ${typeof path === "string" ? JSON.stringify(path) : String(path)}`);
    }
    this.#text = String(path).replace(/\/+/g, "/").replace(/(.)\/$/, "$1");
  }

  toString() {
    return this.#text;
  }

  toJSON() {
    return this.#text;
  }

  getPath() {
    return this.#text;
  }

  getName() {
    return this.#text.slice(this.#text.lastIndexOf("/") + 1);
  }

  getParent() {
    const slash = this.#text.lastIndexOf("/");
    return slash < 0 || this.#text === "/" ? undefined : this.#text.slice(0, Math.max(slash, 1));
  }

  /** @returns {Path | undefined} */
  getParentFile() {
    const parent = this.getParent();
    return parent === undefined ? undefined : new Path(parent);
  }

  /** With links resolved. */
  getAbsolutePath() {
    return String(new Path(native.absolutePath(this.#text)));
  }

  /** @returns {Path} */
  getAbsoluteFile() {
    return new Path(this.getAbsolutePath());
  }

  isAbsolute() {
    return this.#text.startsWith("/");
  }

  isFile() {
    return native.isFile(this.#text);
  }

  isDirectory() {
    return native.isFolder(this.#text);
  }

  exists() {
    return this.isFile() || this.isDirectory();
  }
}
