// Writes the body of a `transform`, rehearsing each recipe on the site so that only legal ones are written.
import host from "weft:host";

/** @typedef {import("./Kernels.js").Kernel} Kernel */
/** @typedef {import("./Kernels.js").Level} Level */

const model = /** @type {ModelFunctions} */ (/** @type {unknown} */ (host.model));

/** A variable of the script, and the loop that it holds in the rehearsal. */
export class Named {
  /** @param {string} name @param {Loop} $loop */
  constructor(name, $loop) {
    this.name = name;
    this.$loop = $loop;
  }
}

/** @param {unknown} value @returns {string} */
function spelled(value) {
  if (value instanceof Named) return value.name;
  if (Array.isArray(value)) return `[${value.map(spelled).join(", ")}]`;
  if (typeof value !== "object" || value === null) return JSON.stringify(value);
  return `{${Object.entries(value)
    .map(([key, part]) => `${key}: ${spelled(part)}`)
    .join(", ")}}`;
}

export default class Script {
  /** @type {string[]} */
  #lines = [];
  /** @type {Map<number, Named>} */
  #sources = new Map();
  /** @type {Set<string>} */
  #names = new Set(["$copy"]);
  /** The loops of each kernel that recipes have given copies of its own. @type {Map<Kernel, Named[] | undefined>} */
  #copies = new Map();
  /** What the recipes do, in words. @type {string[]} */
  remarks = [];
  /** Why the first recipe that was refused was. */
  refusal = "";
  latestRefusal = "";
  /** The slow recipes that need not be asked for again. @type {Set<string>} */
  refused = new Set();

  /** @param {Kernel[]} kernels Those that it may change. */
  constructor(kernels) {
    this.kernels = kernels;
    for (const level of kernels.flatMap((kernel) => kernel.loops))
      if (!this.#sources.has(level.index)) this.#sources.set(level.index, this.#name(level.counter, level.loop));
  }

  /**
   * Runs `write`, and then forgets what its recipes did to the site.
   * @template T @param {() => T} write
   */
  static rehearse(write) {
    model.beginRehearsal();
    try {
      return write();
    } finally {
      model.endRehearsal(false);
    }
  }

  /** @param {() => unknown} write @param {boolean} keeps */
  #rehearse(write, keeps) {
    const before = {
      lines: [...this.#lines],
      remarks: [...this.remarks],
      copies: new Map(this.#copies),
      names: new Set(this.#names),
    };
    let isLegal = false;
    model.beginRehearsal();
    try {
      write();
      isLegal = true;
    } catch (error) {
      if (!(error instanceof Refusal)) throw error;
      this.latestRefusal = error.message;
      this.refusal ||= error.message;
    } finally {
      model.endRehearsal(isLegal && keeps);
    }
    if (!isLegal || !keeps)
      ({ lines: this.#lines, remarks: this.remarks, copies: this.#copies, names: this.#names } = before);
    return isLegal;
  }

  /** Keeps all that `write` does or, if one of its recipes is refused, nothing. @param {() => unknown} write */
  attempt(write) {
    return this.#rehearse(write, true);
  }

  /** Whether `attempt` would keep it. @param {() => unknown} write */
  allows(write) {
    return this.#rehearse(write, false);
  }

  /** Whether a loop, which kernels may share, has yet to get a recipe. @param {Named} loop @param {string} recipe */
  isFirst(loop, recipe) {
    return !this.#lines.some((line) => line.includes(`${loop.name}.${recipe}(`));
  }

  /** @param {string} stem @param {Loop} $loop */
  #name(stem, $loop) {
    let name = `$${stem}`;
    for (let number = 2; this.#names.has(name); ++number) name = `$${stem}${number}`;
    this.#names.add(name);
    return new Named(name, $loop);
  }

  /** A loop of the source. @param {Level} level */
  loop(level) {
    return /** @type {Named} */ (this.#sources.get(level.index));
  }

  /** A kernel's loops, by their depth in the source. @param {Kernel} kernel */
  loopsOf(kernel) {
    const own = kernel.loops.map((level) => this.loop(level));
    if (!this.#copies.has(kernel)) return own;
    const inner = own[own.length - 1];
    const loops = this.#copies.get(kernel) ?? [...this.#loopsAround(inner, own.length - 1), inner];
    this.#copies.set(kernel, loops);
    return loops;
  }

  /** Makes `loopsOf` mean one piece of a kernel. @param {Kernel} kernel @param {Named[]} loops */
  narrow(kernel, loops) {
    this.#copies.set(kernel, loops);
  }

  /** @param {Loop[]} loops @param {string} expression What gives them. */
  #nameAll(loops, expression) {
    const named = loops.map(($loop) => this.#name($loop.controlVar ?? "loop", $loop));
    if (named.length) this.#lines.push(`var ${spelled(named)} = ${expression};`);
    return named;
  }

  /** @param {Named} loop @param {number} count */
  #loopsAround(loop, count) {
    return count > 0
      ? this.#nameAll(loop.$loop.enclosingLoops.slice(-count), `${loop.name}.enclosingLoops.slice(-${count})`)
      : [];
  }

  /** @param {Named} loop */
  loopsInside(loop) {
    return this.#nameAll(loop.$loop.innerLoops, `${loop.name}.innerLoops`);
  }

  /**
   * Notes that a recipe has distributed a kernel's loops from `depth` on.
   * @param {Kernel} kernel
   * @param {number} depth
   */
  separated(kernel, depth) {
    for (const other of this.kernels)
      if (other !== kernel && other.loops[depth] === kernel.loops[depth]) this.#copies.set(other, undefined);
  }

  /** @param {Named} loop @param {string} recipe @param {unknown[]} values @returns {any} */
  apply(loop, recipe, ...values) {
    const given = values.map((value) => (value instanceof Named ? value.$loop : value));
    const result = /** @type {any} */ (loop.$loop)[recipe](...given);
    this.#lines.push(`${loop.name}.${recipe}(${values.map(spelled).join(", ")});`);
    return result;
  }

  /** Lets the script go on if its latest recipe is refused, as one may be for the size of what it prints. */
  mayBeRefused() {
    this.#lines.push(`try { ${this.#lines.pop()} } catch (refusal) { /* It is only a hint. */ }`);
  }

  /**
   * As `apply`, with names for the loops that it returns.
   * @param {string} stem
   * @param {Named} loop
   * @param {string} recipe
   * @param {unknown[]} values
   */
  make(stem, loop, recipe, ...values) {
    /** @type {Loop | Loop[]} */
    const result = this.apply(loop, recipe, ...values);
    const made = [result].flat().map(($loop) => this.#name(stem, $loop));
    this.#lines.push(`var ${spelled(Array.isArray(result) ? made : made[0])} = ${this.#lines.pop()}`);
    return made;
  }

  /** The loops of its nest that now lie around a kernel's statements. @param {Kernel} kernel */
  loopsNowAround(kernel) {
    const inner = (this.#copies.get(kernel) ?? [this.loop(kernel.loops[kernel.loops.length - 1])]).slice(-1)[0];
    return [...this.#loopsAround(inner, inner.$loop.nestedLevel - kernel.outside), inner, ...this.loopsInside(inner)];
  }

  /** Whether a recipe for another kernel has taken in this one's nest. @param {Kernel} kernel */
  isTaken(kernel) {
    return kernel.loops.some((level) =>
      ["registerTile", "vectorize"].some((recipe) => !this.isFirst(this.loop(level), recipe)),
    );
  }

  /** @param {string} remark */
  say(remark) {
    if (!this.remarks.includes(remark)) this.remarks.push(remark);
  }

  /**
   * The script, without the variables that nothing uses.
   * @param {string} [condition] It then works on a twin of the site's one nest, which runs where this holds.
   */
  codeFor(condition) {
    const uses = (/** @type {string[]} */ lines, /** @type {string} */ name) =>
      lines.some((line) => line.match(/\$\w+/g)?.includes(name));
    /** @type {string[]} */
    const lines = [];
    for (const line of this.#lines.toReversed()) {
      const [, declared, value] = line.match(/^var (.*?) = (.*)$/) ?? [];
      if (!declared || declared.match(/\$\w+/g)?.some((name) => uses(lines, name))) lines.unshift(line);
      else if (!/^\$\w+\.(enclosing|inner)Loops/.test(value)) lines.unshift(value);
    }
    const twin = `$copy.descendants("loop")[0].version(${spelled(condition)})`;
    if (lines.length === 0) return condition ? `${twin};` : "";
    const taken = [...this.#sources].filter(([, { name }]) => uses(lines, name)).sort(([a], [b]) => a - b);
    const handles = taken.map(([index, { name }]) => `${name} = loops[${index}]`).join(", ");
    const loops = condition ? `${twin}.descendantsAndSelf("loop")` : `$copy.descendants("loop")`;
    return [`var loops = ${loops};`, `var ${handles};`, ...lines].join("\n");
  }
}
