// The join point table, as src/script/Bindings.cpp describes it.

import native from "weft:native";
import { didYouMean, StrategyError, withArticle } from "./Errors.js";

/** @type {{types: TypeDescription[], functions: MemberDescription[]}} */
const description = JSON.parse(native.model);

export const freeFunctions = description.functions;

export class JoinPointType {
  /** @type {Map<string, MemberDescription> | undefined} */
  #members;

  /** @param {TypeDescription} own @param {JoinPointType | undefined} parent */
  constructor(own, parent) {
    this.name = own.name;
    this.className = own.className;
    /** @type {JoinPointType | undefined} */
    this.parent = parent;
    /** @type {string} */
    this.defaultAttribute = own.defaultAttribute || (parent?.defaultAttribute ?? "");
    this.ownMembers = own.members;
    /** Its own, then those that it inherits. @type {Map<string, SelectDescription>} */
    this.selects = new Map(own.selects.map((select) => [select.name, select]));
    for (const [name, select] of parent?.selects ?? []) {
      if (!this.selects.has(name)) this.selects.set(name, select);
    }
  }

  /** By name and alias, with those that it inherits. @returns {Map<string, MemberDescription>} */
  get members() {
    if (!this.#members) {
      this.#members = new Map(this.parent?.members);
      for (const member of this.ownMembers) {
        for (const name of [member.name, ...member.aliases]) this.#members.set(name, member);
      }
    }
    return this.#members;
  }

  /** @param {JoinPointType} other @returns {boolean} */
  isA(other) {
    return this === other || (this.parent?.isA(other) ?? false);
  }

  /**
   * What to say of a member that this type lacks.
   * @param {string} name @param {string} [noun]
   * @returns {{message: string, help: string, belongsToOthers: boolean}}
   */
  lacking(name, noun = "attribute or action") {
    const owners = types.filter((type) => type.members.has(name) && !type.parent?.members.has(name));
    const near = didYouMean(name, this.members.keys());
    const elsewhere = owners.length > 0 ? `it belongs to: ${owners.map((type) => type.name).join(", ")}` : "";
    return {
      message: `${withArticle(this.name)} has no ${noun} '${name}'`,
      help: elsewhere || near || "docs/join-points.md lists what each join point has",
      belongsToOthers: owners.length > 0,
    };
  }
}

/** @type {Map<string, JoinPointType>} */
const byName = new Map();
for (const own of description.types) byName.set(own.name, new JoinPointType(own, byName.get(own.parent)));

/** Parents come before their children. */
export const types = [...byName.values()];

/** @param {string} name */
export function findType(name) {
  return byName.get(name);
}

/** @param {string} name */
export function typeNamed(name) {
  const type = byName.get(name === "app" ? "program" : name);
  if (type) return type;
  const bySelect = types.find((each) => each.selects.has(name))?.selects.get(name)?.type;
  const help = bySelect ? `did you mean '${bySelect}'?` : didYouMean(name, byName.keys());
  throw new StrategyError(`there is no join point type '${name}'`, { help });
}
