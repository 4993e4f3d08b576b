// Lifts one function's code out of the assembly of a whole source, so that it can stand in another compile of that source.
//
// The source was compiled with a section for each function and object. Code, and constants that have no name in the
// source, are copied under new names. Whatever has an identity, such as a variable or a function's address, is not:
// the copy refers to the one that the other compile makes.

/** @typedef {{name: string, isShared: boolean, lines: string[]}} Section `isShared`: other objects may hold it too. */

const SYMBOL = /(?<![\w.%@])[A-Za-z_.][\w.$]*/g;
const LABEL = /^([\w.$]+):/;
const TEXT = /^\.(ascii|asciz|string)\b/;
const BRANCH = /^(callq?|j[a-z]+)\s+[\w.]/;
const DROPPED = /^(#|\.(globl|weak|hidden|protected|file|ident|addrsig|addrsig_sym|symver)\b)/;

/** @param {string} line */
const operandsOf = (line) => (TEXT.test(line) || /^\.(type|size)\b/.test(line) ? "" : line.replace(/^\S+/, ""));

/** @param {string} assembly */
function parse(assembly) {
  /** @type {Map<string, Section>} */
  const sections = new Map();
  /** @type {Map<string, Section>} */
  const homes = new Map();
  /** @type {Map<string, string>} */
  const bindings = new Map();
  /** @param {string} name */
  const sectionNamed = (name, isShared = false) => {
    const section = sections.get(name) ?? { name, isShared, lines: [] };
    sections.set(name, section);
    return section;
  };
  const aliases = [];
  const locals = new Set();
  let section = sectionNamed(".text");
  for (const written of assembly.split("\n")) {
    const line = TEXT.test(written.trim()) ? written.trim() : written.replace(/#.*/, "").trim();
    const [directive, first, second] = line.split(/[\s,]+/);
    if (directive === ".section") section = sectionNamed(first.replaceAll('"', ""), /,comdat/.test(line));
    else if (/^\.(text|data|bss)$/.test(directive)) section = sectionNamed(directive);
    else if (directive === ".local") locals.add(first);
    else if (directive === ".comm" && locals.has(first)) homes.set(first, sectionNamed(".bss"));
    else if (directive === ".comm") bindings.set(first, ".globl");
    else if (directive === ".set") aliases.push({ line, name: first, target: second.replace(/[-+].*/, "") });
    else if (directive === ".globl" || directive === ".weak") bindings.set(first, directive);
    else if (line !== "" && !DROPPED.test(line)) section.lines.push(line);
    const label = LABEL.exec(line);
    if (label) homes.set(label[1], section);
  }
  for (const { line, name, target } of aliases) {
    const home = homes.get(target);
    home?.lines.push(line);
    if (home) homes.set(name, home);
  }
  return { homes, bindings };
}

/** @param {Section} section @returns {"text" | "rodata" | "data.rel.ro" | undefined} Undefined if it is written to. */
function kindOf({ name }) {
  if (name.startsWith(".text")) return "text";
  if (/^\.(l?rodata|gcc_except_table)/.test(name)) return "rodata";
  return /^\.l?data\.rel\.ro|DW\.ref\./.test(name) ? "data.rel.ro" : undefined;
}

/** What a symbol that is private to its file is called in the source, if code at the file's end can name it. @param {string} symbol */
function nameInSource(symbol) {
  const mangled = /^_Z(?:L|N12_GLOBAL__N_1L?)(\d+)(.*)/.exec(symbol);
  if (mangled) return mangled[2].slice(0, Number(mangled[1]));
  return /^(?!_Z)\w+$/.test(symbol) ? symbol : undefined;
}

/**
 * @param {string} assembly
 * @param {string} entry A pointer to the function. It keeps its name, which also starts the new ones.
 * @returns {{lines: string[], borrowed: string[], unreachable: string[]}} `borrowed` are the static variables and
 *   functions that the other compile must keep as they are declared; `unreachable` those that can't be named there.
 */
export function liftFunction(assembly, entry) {
  const { homes, bindings } = parse(assembly);
  const entrySection = /** @type {Section} */ (homes.get(entry));
  const kept = new Set([entrySection]);
  /** @type {Set<string>} */
  const borrowed = new Set();
  /** @type {Set<string>} */
  const unreachable = new Set();

  /** @param {string} symbol @param {string} line @param {Section} user */
  const isCopied = (symbol, line, user) => {
    const home = homes.get(symbol);
    const kind = home && kindOf(home);
    if (!home || !kind) return false;
    if (user === entrySection || /^(\.L|DW\.ref\.|GCC_except_table)/.test(symbol)) return true;
    if (kind !== "text") return !bindings.has(symbol) && nameInSource(symbol) === undefined;
    // The compiler made it, as for an OpenMP region, so the program can't compare its address.
    if (symbol.includes(".") && !bindings.has(symbol)) return true;
    // Another definition may take the place of a weak function, or of one that is called through the linkage table.
    const isReplaceable = !home.isShared && (bindings.get(symbol) === ".weak" || line.includes("@PLT"));
    return (BRANCH.test(line) && !isReplaceable) || /^\.(set|cfi_)/.test(line);
  };
  /** @param {string} symbol */
  const renamed = (symbol) => (symbol === entry ? entry : `${symbol.startsWith(".L") ? ".L" : ""}${entry}.${symbol}`);

  /** @type {string[]} */
  const lines = [];
  for (const section of kept) {
    const kind = kindOf(section);
    const access = kind === "text" ? "ax" : kind === "rodata" ? "a" : "aw";
    lines.push(`.pushsection .${kind}.${entry}.${lines.length},"${access}",@progbits`);
    for (const line of section.lines) {
      if (/^\.(pushsection|previous)\b/.test(line)) unreachable.add("inline assembly that changes section");
      const operands = operandsOf(line);
      const rewritten = operands.replace(SYMBOL, (symbol) => {
        const home = homes.get(symbol);
        if (home && isCopied(symbol, line, section)) return kept.add(home) && renamed(symbol);
        if (!home || bindings.has(symbol)) return symbol;
        const name = /^\.t(bss|data)/.test(home.name) ? undefined : nameInSource(symbol);
        (name ? borrowed : unreachable).add(name ?? symbol);
        return symbol;
      });
      const head = line.slice(0, line.length - operands.length).replace(LABEL, (_, label) => `${renamed(label)}:`);
      const isAbout = /^\.(type|size)\b/.test(line);
      lines.push(isAbout ? line.replace(SYMBOL, (one) => (homes.has(one) ? renamed(one) : one)) : head + rewritten);
    }
    lines.push(".popsection");
  }
  return { lines: lines.map((line) => line.replace(/\t/g, " ")), borrowed: [...borrowed], unreachable: [...unreachable] };
}
