// The join point classes, made from the model's table. An object holds only its number in the host's pool, and
// there is one object for each number.

import native from "weft:native";
import { inOrder } from "./Arguments.js";
import { advised, counts } from "./Counts.js";
import { StrategyError, warn, withArticle } from "./Errors.js";
import { freeFunctions, typeNamed, types } from "./Model.js";

/** @typedef {import("./Model.js").JoinPointType} JoinPointType */

/** What JavaScript itself looks for in any object. */
const probedNames = new Set(["then", "toJSON", "length", "inspect"]);
const deepestArgument = 64;

class Point {
  #id;
  /** @type {JoinPointType | undefined} */
  #type;

  /** @param {number} id @param {JoinPointType | undefined} type */
  constructor(id, type) {
    if (typeof id !== "number") {
      throw new StrategyError("a join point can't be made with 'new'", { help: "clava.ClavaJoinPoints makes new code" });
    }
    this.#id = id;
    this.#type = type;
  }

  /** @param {any} value @returns {value is Joinpoint} */
  static is(value) {
    return typeof value === "object" && value !== null && #id in value;
  }

  /** @param {any} point @returns {number} */
  static idOf(point) {
    return point.#id;
  }

  /** Parses inserted text, if that is what it takes. @param {any} point @returns {JoinPointType} */
  static typeOf(point) {
    return point.#type ?? Point.settle(point, native.typeOf(point.#id));
  }

  /** @param {any} point @param {number} typeIndex */
  static settle(point, typeIndex) {
    if (point.#type === undefined) Object.setPrototypeOf(point, constructors[typeIndex].prototype);
    return (point.#type ??= types[typeIndex]);
  }

  /** @param {unknown} value */
  static [Symbol.hasInstance](value) {
    if (!Point.is(value)) return false;
    if (this !== constructors[0]) Point.typeOf(value);
    return this === constructors[0] || Object.prototype.isPrototypeOf.call(this.prototype, value);
  }

  /** @this {Joinpoint} */
  toString() {
    return this.code;
  }

  /** @param {string} name @param {unknown} value */
  def(name, value) {
    /** @type {any} */ (this)[name] = value;
  }
}

export const { is: isJoinPoint, idOf, typeOf } = Point;

/** Its type takes a parse to learn, so that waits until it is used. */
class Unparsed extends Point {}

/** @param {JoinPointType} type @param {string} name */
function readUnknown(type, name) {
  const { message, help, belongsToOthers } = type.lacking(name);
  if (!belongsToOthers) throw new StrategyError(message, { help });
  // Scripts written for Clava test for an attribute by reading it.
  warn(`${message}, so it reads as undefined`, { help: `${help}; to test for it, write '"${name}" in $joinPoint'` });
}

// The end of every join point's prototype chain, which only unknown names reach.
Object.setPrototypeOf(
  Point.prototype,
  new Proxy(
    {},
    {
      get(object, name, point) {
        if (typeof name === "symbol" || name in object || !isJoinPoint(point)) return Reflect.get(object, name, point);
        if (probedNames.has(name) && !isUnparsed(point)) return undefined;
        const type = typeOf(point);
        if (type.members.has(name)) return Reflect.get(point, name);
        return probedNames.has(name) ? undefined : readUnknown(type, name);
      },
      set(object, name, value, point) {
        if (typeof name === "symbol" || !isJoinPoint(point)) return Reflect.set(object, name, value, point);
        const type = typeOf(point);
        if (type.members.has(name)) return Reflect.set(point, name, value);
        const { message, help } = type.lacking(name, "attribute");
        throw new StrategyError(message, { help: help.startsWith("did") ? help : "keep your own data in a Map" });
      },
    },
  ),
);

/** @param {object} point */
function isUnparsed(point) {
  return Object.getPrototypeOf(point) === Unparsed.prototype;
}

/**
 * An argument in the form that the host reads.
 * @param {any} value @param {MemberDescription} member @param {boolean} wantsNumber @param {number} [depth]
 * @returns {unknown}
 */
function marshal(value, member, wantsNumber, depth = 0) {
  if (typeof value === "function" && typesByClass.has(value)) return typeOfChoice(value).name;
  if (typeof value === "function" || typeof value === "symbol" || depth > deepestArgument) {
    const what = depth > deepestArgument ? "an object that holds itself" : withArticle(typeof value);
    throw new StrategyError(`'${member.name}' can't take ${what}`, {
      help: typeof value === "function" ? "is a () missing after its name?" : "",
    });
  }
  if (typeof value !== "object" || value === null) return value;
  if (isJoinPoint(value)) return { point: idOf(value) };
  const each = (/** @type {unknown} */ part) => marshal(part, member, wantsNumber, depth + 1);
  if (value instanceof String) return String(value);
  if (Symbol.iterator in value) return Array.from(value, each);
  if (Symbol.toPrimitive in value) return wantsNumber ? Number(value) : String(value);
  if (value.toString !== undefined && value.toString !== Object.prototype.toString) return String(value);
  return { keys: Object.keys(value), values: Object.values(value).map(each) };
}

/** @param {MemberDescription} member @param {unknown[]} given */
function checkedArguments(member, given) {
  const { name, parameters } = member;
  const values = typeof given[0] === "object" ? inOrder(given, parameters.map((each) => each.name), name, "parameter") : given;
  const takesRest = parameters.at(-1)?.name.startsWith("...");
  const missing = parameters.find((each, index) => index >= values.length && !each.optional && !each.name.startsWith("..."));
  if (missing || (!takesRest && values.some((value, index) => index >= parameters.length && value !== undefined))) {
    const signature = parameters.map((each) => `${each.name}${each.optional ? "?" : ""}: ${each.type}`).join(", ");
    const problem = missing ? `needs the argument '${missing.name}'` : `takes no more than ${parameters.length}, not ${values.length} arguments`;
    throw new StrategyError(`'${name}' ${problem}`, { help: `it is ${name}(${signature})` });
  }
  return values;
}

/** @param {Joinpoint} point */
function noteAction(point) {
  counts.actions++;
  advised.add(point);
}

/** @param {MemberDescription} member @param {any} point @param {unknown[]} given */
function invoke(member, point, given) {
  const values = checkedArguments(member, given);
  if (member.inLibrary) functions.checkLanguage(member.name);
  if (member.inLibrary) return native.loadLibrary(`weft/actions/${member.name}.js`).default(point, ...values);
  // Under `weft cc` each source is woven alone, and can't know whether another defines the variable.
  if (member.name === "addGlobal" && !native.warnsAboutEmptySelects) values[3] ??= true;
  const { parameters } = member;
  const marshalled = Array.from(values, (value, index) => marshal(value, member, parameters[index]?.type === "number"));
  const result = native.run(member.index, idOf(point), ...marshalled);
  if (member.kind === "action") noteAction(point);
  return result;
}

/**
 * LARA reads `$x.descendants` as well as it calls `$x.descendants("loop")`, so such a member is a function that
 * also acts as the array that it gives for no arguments.
 * @param {MemberDescription} member @param {Point} point
 */
function callableList(member, point) {
  /** @type {any} */
  let list;
  const all = () => (list ??= invoke(member, point, []));
  return new Proxy(() => {}, {
    apply: (_, __, given) => invoke(member, point, given),
    has: (_, name) => name in all(),
    get(_, name) {
      if (name === Symbol.isConcatSpreadable) return true;
      const value = all()[name];
      return typeof value === "function" ? value.bind(list) : value;
    },
  });
}

/** @param {MemberDescription} member @returns {PropertyDescriptor & ThisType<any>} */
function descriptorOf(member) {
  const { index, kind, name } = member;
  if (kind === "query" && member.isList && member.parameters.every((each) => each.optional)) {
    return {
      configurable: true,
      get() {
        return callableList(member, this);
      },
    };
  }
  if (kind !== "attribute") {
    return {
      configurable: true,
      writable: true,
      value(/** @type {unknown[]} */ ...given) {
        return invoke(member, this, given);
      },
    };
  }
  return {
    configurable: true,
    get() {
      return member.inLibrary ? invoke(member, this, []) : native.run(index, idOf(this));
    },
    set(value) {
      if (!member.writable) throw new StrategyError(`the attribute '${name}' of ${withArticle(typeOf(this).name)} can't be set`);
      native.set(index, idOf(this), marshal(value, member, false));
      noteAction(this);
    },
  };
}

/** @type {(typeof Point)[]} */
const constructors = [];
/** @type {Map<unknown, JoinPointType>} */
const typesByClass = new Map();
/** By class name. @type {Record<string, any>} */
export const classes = {};

for (const type of types) {
  const Parent = type.parent ? classes[type.parent.className] : Point;
  const made = class extends Parent {};
  Object.defineProperty(made, "name", { value: type.className });
  for (const member of type.ownMembers) {
    const descriptor = descriptorOf(member);
    for (const name of [member.name, ...member.aliases]) Object.defineProperty(made.prototype, name, descriptor);
  }
  constructors.push((classes[type.className] = /** @type {any} */ (made)));
  typesByClass.set(made, type);
}
constructors.push(Unparsed);

native.classes = classes;

/** @param {unknown} choice A type's name or class, or a join point. */
export function typeOfChoice(choice) {
  if (isJoinPoint(choice)) return typeOf(choice);
  return typesByClass.get(choice) ?? typeNamed(String(Object(choice).name ?? choice));
}

/** By number. @type {any[]} */
const pool = [];

/** @param {number} id @param {number} typeIndex One past the last for an unknown type. @returns {Joinpoint} */
export function wrap(id, typeIndex) {
  const known = pool[id];
  if (known === undefined) return (pool[id] = /** @type {any} */ (new constructors[typeIndex](id, types[typeIndex])));
  if (typeIndex < types.length) Point.settle(known, typeIndex);
  return known;
}

/** @param {Uint32Array} pairs */
export function wrapAll(pairs) {
  const points = [];
  for (let at = 0; at < pairs.length; at += 2) points.push(wrap(pairs[at], pairs[at + 1]));
  return points;
}

/** The model's functions of no join point. @type {Record<string, (...given: any[]) => any>} */
export const functions = {};
for (const member of freeFunctions) {
  for (const name of [member.name, ...member.aliases]) functions[name] = (...given) => invoke(member, native.root(), given);
}
