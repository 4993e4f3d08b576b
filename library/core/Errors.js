import native from "weft:native";

/** How many of the strategy's frames an error shows. */
const shownFrames = 4;

/** A mistake in the strategy. It is reported at the user's line, even when the library throws it. */
export class StrategyError extends Error {
  /** @param {string} message @param {Advice} [advice] */
  constructor(message, advice = {}) {
    super(message);
    this.name = new.target.name;
    this.help = advice.help ?? "";
    this.notes = placedNotes(advice);
    this.location = advice.location;
  }
}

/** A change that weft won't make. Nothing was changed, so a strategy may catch it and go on. */
export class Refusal extends StrategyError {}

/** A mistake on the command line. */
export class UsageError extends StrategyError {}

/** @param {Advice} advice @returns {PlacedNote[]} */
function placedNotes({ notes = [] }) {
  return notes.map(({ at, location, message }) => ({ location: location ?? (at && __weft.locationOf(at)), message }));
}

/** What C++ throws, as the script catches it. @param {Diagnostic} diagnostic @param {boolean} isRefusal */
export function errorOf(diagnostic, isRefusal) {
  return new (isRefusal ? Refusal : StrategyError)(diagnostic.message, diagnostic);
}

/** @type {Set<string>} */
const warned = new Set();

/** Warns once for each line and message. @param {string} message @param {Advice} [advice] */
export function warn(message, advice = {}) {
  const location = "location" in advice ? advice.location : native.here();
  const key = JSON.stringify([location, message]);
  if (warned.has(key)) return;
  warned.add(key);
  native.warn({ message, location, help: advice.help ?? "", notes: placedNotes(advice) });
}

/** @param {string} typed @param {Iterable<string>} known @returns {string} A question, or nothing. */
export function didYouMean(typed, known) {
  // The first of equally near names wins, and a first letter is seldom mistyped.
  const names = [...known].sort((a, b) => Number(b[0] === typed[0]) - Number(a[0] === typed[0]));
  return native.didYouMean(typed, names);
}

/** "a loop", "an if". @param {string} noun */
export function withArticle(noun) {
  return `${/^[aeio]|^un(?!i)/i.test(noun) ? "an" : "a"} ${noun}`;
}

/** @type {{value: unknown, origin: Error} | undefined} */
let lastThrow;

/** Notes where a value that has no stack of its own is thrown. @template T @param {T} value */
export function thrown(value) {
  if (!(value instanceof Error)) lastThrow = { value, origin: new Error() };
  return value;
}

/** @param {string} name @param {SourceLocation | undefined} location */
function adviceForUnknownName(name, location) {
  const module = native.libraryNames().find((each) => each.endsWith(`.${name}`));
  if (module) {
    return location?.file.endsWith("js")
      ? `add: import ${name} from "${module.replaceAll(".", "/")}.js";`
      : `add: import ${module};`;
  }
  const text = location && native.isFile(location.file) ? native.readFile(location.file) : "";
  const words = text.match(/[A-Za-z_$][\w$]*/g) ?? [];
  const variables = name.startsWith("$") ? words.map((word) => (word.startsWith("$") ? word : `$${word}`)) : words;
  const near = didYouMean(name, new Set([...Object.getOwnPropertyNames(globalThis), ...variables]));
  if (near || !name.startsWith("$")) return near;
  return "a select binds only the steps that are written in it";
}

/**
 * The engine's own errors, in terms of what the user wrote.
 * @param {Error} error @param {SourceLocation | undefined} location
 */
function explain(error, location) {
  const message = String(error.message);
  if (error instanceof RangeError && message.startsWith("Maximum call stack")) {
    return { message: "runaway recursion: the stack is full", help: "does this call have a case that ends it?" };
  }
  const unknown = error instanceof ReferenceError && /^Can't find variable: (.*)/.exec(message);
  if (unknown) {
    return { message: `ReferenceError: '${unknown[1]}' is not defined`, help: adviceForUnknownName(unknown[1], location) };
  }
  const plain = message.replace(/\.? \(In '[^]*/, "").replace(/ \(evaluating '[^]*__(weft|apply)[^]*/, "").replace(/__apply\d+\.target\./, "");
  return { message: error.name === "Error" ? plain : `${error.name}: ${plain}`, help: "" };
}

/** @param {unknown} value */
function textOfThrown(value) {
  try {
    const text = String(value);
    return text === "[object Object]" ? JSON.stringify(value) : text;
  } catch {
    return "the strategy threw a value that has no text";
  }
}

/** What a strategy threw and nobody caught. @param {unknown} value @returns {Diagnostic & {isUsage?: boolean}} */
export function describeFailure(value) {
  const origin = value instanceof Error ? value : lastThrow?.value === value ? lastThrow?.origin : undefined;
  let stack = origin?.stack ?? "";
  // The engine points just past an unknown name, where the dot of its member may stand.
  if (value instanceof ReferenceError) stack = stack.replace(/\d+$/m, (column) => String(Number(column) - 1));
  const [here, ...callers] = native.userFrames(stack, shownFrames);
  const trail = callers.map((location) => ({ location, message: "called from here" }));
  if (value instanceof StrategyError) {
    const { message, help, notes, location } = value;
    const isUsage = value instanceof UsageError;
    return { message, help, location: location ?? here, notes: location ? notes : [...notes, ...trail], isUsage };
  }
  const text = value instanceof Error ? explain(value, here) : { message: textOfThrown(value), help: "" };
  return { ...text, location: here, notes: trail };
}
