import host from "weft:host";
import native from "weft:native";

import { definitionOf, placeOf } from "./concepts/Marks.js";
import { requireText } from "./tuner/Mistakes.js";

/** @typedef {{kind: string, file: string, line: number, column: number, end_line: number}} Placed */
/** @typedef {{self_seconds: number, total_seconds: number, count: number}} Timed */
/** @typedef {Timed & {name: string, share: number, places: (Placed & Timed)[]}} ConceptFacts */
/** @typedef {{count: number, min: number, max: number, mean: number | undefined, common: {value: number, share: number}[]}} ValueFacts */

/** @type {Profile | undefined} */
let loaded;

/** How many of their last folders and names two paths share. @param {string} first @param {string} second */
function commonEnd(first, second) {
  const [these, those] = [first, second].map((path) => path.split("/").reverse());
  const differing = these.findIndex((part, index) => part !== those[index]);
  return differing < 0 ? these.length : differing;
}

/** @param {string} path */
function readProfile(path) {
  const text = host.readFile(path).replace(/^\uFEFF/, "");
  let data;
  try {
    data = JSON.parse(text);
  } catch (error) {
    throw new StrategyError(`'${path}' is no profile: ${/** @type {Error} */ (error).message}`);
  }
  if (data?.format > 1)
    throw new StrategyError(`'${path}' has format ${data.format}, and this weft reads format 1`, { help: "use a later weft" });
  if (!Array.isArray(data?.concepts))
    throw new StrategyError(`'${path}' is no profile`, { help: "give the folder that 'weft profile -o' wrote" });
  return data;
}

/** What `weft profile` measured. The one that was loaded last answers `timeShare`, `commonValues` and `valueProfile`. */
export default class Profile {
  /** By the path that each has now. @type {Map<string, string | undefined>} */
  #files = new Map();
  /** @type {(Placed & Timed)[]} */
  #places;

  /** @param {string} path profile.json, or its folder. */
  constructor(path) {
    this.path = native.isFolder(requireText("the path of a profile", path)) ? `${path}/profile.json` : path;
    /** All of profile.json. */
    this.data = readProfile(this.path);
    /** The largest first. @type {ConceptFacts[]} */
    this.concepts = this.data.concepts;
    this.#places = this.concepts.flatMap(({ places }) => places ?? []);
    loaded = this;
  }

  /** @param {string} path */
  static load(path) {
    return new Profile(path);
  }

  /** @param {string} attribute */
  static loadedFor(attribute) {
    if (loaded) return loaded;
    throw new StrategyError(`'${attribute}' needs a profile`, {
      help: "run 'weft profile', then import weft.Profile and call Profile.load(folder)",
    });
  }

  /** @param {string} name */
  concept(name) {
    return this.concepts.find((each) => each.name === name);
  }

  /** The profile's name for a file: the project may have moved since. @param {string} path */
  #recordedFile(path) {
    if (this.#files.has(path)) return this.#files.get(path);
    /** @type {{file: string, lines: number}[]} */
    const sources = this.data.sources ?? [];
    const now = host.root().files.map(($file) => `${$file.path}/${$file.name}`);
    const candidates = sources
      .filter(({ file }) => commonEnd(file, path) > 0 && now.every((other) => commonEnd(file, other) <= commonEnd(file, path)))
      .sort((a, b) => commonEnd(b.file, path) - commonEnd(a.file, path));
    const [source] = candidates;
    if (source && source.lines !== host.readFile(path).split("\n").length - 1)
      host.warn(`'${path}' has changed since '${this.path}' was made, so its places may not match`, { help: "profile it again" });
    this.#files.set(path, source?.file);
    return source?.file;
  }

  /** @template {Placed} T @param {T[]} all @param {Joinpoint} $point */
  #at(all, $point) {
    const { file, line, column } = placeOf(definitionOf($point));
    const recorded = file && this.#recordedFile(file);
    return all.filter((each) => each.line === line && each.column === column && each.file === recorded);
  }

  /** An inner loop, which has no mark of its own, has the share of its nest. @param {Joinpoint} $point @returns {number} */
  timeShare($point) {
    const own = this.#at(this.#places, $point);
    if (own.length > 0) return Math.min(1, Math.max(...own.map((each) => each.total_seconds)) / this.data.thread_seconds);
    if ($point instanceof Loop && !$point.isOutermost) return this.timeShare($point.ancestor("loop"));
    if (!this.#places.some(({ kind }) => kind !== "concept"))
      host.warn(`'${this.path}' has only marked concepts, so other code has a share of 0`, { help: "profile with --functions" });
    return 0;
  }

  /** @param {Joinpoint} $point @returns {ValueFacts | undefined} */
  values($point) {
    /** @type {(Placed & Record<string, any>)[]} */
    const all = this.data.values ?? [];
    if (all.length === 0) host.warn(`'${this.path}' has no values`, { help: "profile with --values" });
    const [found] = this.#at(all, $point).sort((a, b) => b.count - a.count);
    if (!found) return undefined;
    /** @type {{value: number | string, count: number}[]} */
    const common = found.common;
    return {
      count: found.count,
      min: Number(found.min),
      max: Number(found.max),
      mean: found.mean ?? undefined,
      common: common.map(({ value, count }) => ({ value: Number(value), share: count / found.count })),
    };
  }
}
