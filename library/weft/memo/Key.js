// The key of a memoized call: the arguments, and all else that the function reads.
import host from "weft:host";

import { operand } from "../tuner/Code.js";
import { namesIn } from "../tuner/Expression.js";
import { numbersAt, typesAt } from "../tuner/Inputs.js";
import { primitives } from "../tuner/Primitives.js";
import { shapeOf } from "../tuner/Regions.js";

/** @typedef {import("../tuner/Primitives.js").Purity} Purity */
/** @typedef {Purity["reads"][number]} Read */
/** @typedef {import("../tuner/Mistakes.js").Written} Written */
/** @typedef {{text: string, type?: Type, $at: Joinpoint}} Part An object whose value belongs in the key. */

/** A longer key takes longer to compare than most functions take to run. */
const MOST_FIXED_BYTES = 512;

/** The members of a class, if each can be named by anyone. @param {Type | undefined} type */
function openFieldsOf(type) {
  const $declared = type?.desugarAll.unqualifiedType.decl;
  const $record = $declared instanceof RecordJp ? $declared.implementation : undefined;
  if (!$record || $record.kind === "union" || $record.bases.length > 0 || $record.isTemplate) return undefined;
  const isOpen = $record.fields.every(($field) => $field.name && $field.isPublic && !$field.type.isReference);
  return isOpen && $record.descendants("record").length === 0 ? $record.fields : undefined;
}

/** @param {Type | undefined} type @returns {boolean} */
function mayHoldAddress(type) {
  if (type?.isArray) return mayHoldAddress(type.elementType);
  if (type?.isInteger || type?.isFloat || type?.isBuiltin) return false;
  return openFieldsOf(type)?.some(($field) => mayHoldAddress($field.type)) ?? true;
}

/**
 * Whether a region that the strategy names stands for something that the function reads.
 * @param {Written} region
 * @param {Read} read
 * @param {boolean} isPointer Whether the read is through a parameter that is one.
 */
function covers({ text }, { name, field, isBeyond }, isPointer) {
  const path = text.replace(/\[[^]*/, "[").replace(/\bthis\s*->|\w+::/g, "");
  const [root, member] = path.match(/\w+/g) ?? [];
  if (name === "this" ? root !== field : root !== name || (member !== undefined && member !== field)) return false;
  const steps = (path.match(/\*|\[|->/g) ?? []).length;
  return !isBeyond || steps > (isPointer ? 1 : 0);
}

export default class Key {
  /** @type {string[]} They add to the key of the weft_memo_call. */
  statements = [];
  fixedBytes = 0;
  hasVariableLength = false;
  /** Whether it matters where things lie. */
  usesAddresses = false;

  /**
   * @param {FunctionJp} $function
   * @param {string} call
   * @param {(reason: string, $at: Joinpoint, help: string) => Error} refusal
   */
  constructor($function, call, refusal) {
    this.$function = $function;
    this.call = call;
    this.refusal = refusal;
    this.isCpp = $function.ancestor("file").isCxx;
    /** @type {Field[]} */
    this.$fields = [];
    if ($function instanceof Method && $function.record && !$function.isStatic)
      this.$fields = [$function.record, ...$function.record.allBases].flatMap(({ fields }) => fields);
  }

  /** @param {string} kind @param {number} bytes @param {string[]} values */
  #adding(kind, bytes, ...values) {
    this.fixedBytes += bytes;
    return `WEFT_MEMO_${kind}(${[this.call, ...values.map(operand)].join(", ")});`;
  }

  /** @param {string} start @param {string} count @param {number} bytes Where they are known. */
  #array(start, count, bytes) {
    const contents = this.#adding("ARRAY", 8 + bytes, start, count);
    return this.usesAddresses ? [this.#adding("ADDRESS", 8, start), contents] : [contents];
  }

  /** @param {string} name */
  #pointerNamed(name) {
    return this.$function.params.find((one) => one.name === name && (one.type.isPointer || one.type.isArray));
  }

  /**
   * Adds the values of objects, member by member so that padding is left out.
   * @param {Part[]} parts
   * @returns {string[]}
   */
  #values(parts) {
    if (parts.length === 0) return [];
    const types = primitives.probe(
      this.$function,
      parts.map(({ text }) => text),
    );
    /** @type {Part[]} */
    const members = [];
    const statements = parts.flatMap(({ text, type, $at }, index) => {
      const { error, kind, size, isTrivial, spelling } = types[index];
      const root = namesIn(text)[0] ?? "this";
      const help = `name what matters of it, as in {reads: "${root}[n]"}, or say {constant: "${root}"} if it never changes once the function has been called`;
      if (error) throw this.refusal(`it reads '${text}', which can't be named at its start`, $at, help);
      // What follows an error is not probed.
      if (types.some((other) => other.error)) return [];
      if (["integer", "boolean", "enum"].includes(kind) && size <= 8) return this.#adding("INTEGER", 8, text);
      if (kind === "pointer") return this.#adding("ADDRESS", 8, text);
      if (kind === "floating" && size <= 16 && !/128|complex/i.test(spelling) && size >= 4)
        return this.#adding(size === 4 ? "FLOAT" : size === 8 ? "DOUBLE" : "LONG_DOUBLE", size, text);
      const isText = kind === "record" && /^(const )?std::(basic_)?string(_view)?\b/.test(spelling);
      if ((kind === "sequence" && isTrivial && !/\bvector<bool/.test(spelling)) || isText) {
        this.hasVariableLength = true;
        return this.#array(`${operand(text)}.data()`, `${operand(text)}.size()`, 0);
      }
      const $fields = kind === "record" && openFieldsOf(type);
      if ($fields)
        members.push(...$fields.map(($field) => ({ text: `${operand(text)}.${$field.name}`, type: $field.type, $at })));
      else if (!isTrivial || !size || kind === "dependent")
        throw this.refusal(
          `it reads '${text}', and a '${spelling}' can't be part of a key`,
          $at,
          kind === "dependent" ? "memoize a call of it" : help,
        );
      else if (size > MOST_FIXED_BYTES)
        throw this.refusal(
          `it reads '${text}', which has ${size} bytes, and a key may have ${MOST_FIXED_BYTES}`,
          $at,
          help,
        );
      return $fields ? [] : this.#adding("BYTES", size, text);
    });
    return [...statements, ...this.#values(members)];
  }

  /** What the strategy has named, such as "v[n]" or "*p". @param {Written} region */
  #region(region) {
    const { base, counts, at, text } = shapeOf(region);
    if (counts.length > 1)
      throw new StrategyError(`can't make '${text}' part of a key: it has more than one length`, { location: at });
    const role = "region";
    const [type] = typesAt(this.$function, [{ text: counts.length ? `${base}[0]` : text, at, role }]);
    numbersAt(
      this.$function,
      counts.map((count) => ({ text: count, at, role: "length" })),
    );
    const $pointer = this.#pointerNamed(namesIn(text)[0]);
    if (counts.length === 0 && $pointer?.name === text)
      throw new StrategyError(`can't make '${text}' part of a key: it is a pointer, whose length is unknown`, {
        location: at,
        help: `give the length, as in '${text}[n]', or write '*${text}'`,
      });
    let statements;
    if (counts.length === 0) {
      const pointee =
        $pointer && text === `*${$pointer.name}` ? ($pointer.type.pointee ?? $pointer.type.elementType) : undefined;
      statements = this.#values([{ text, type: pointee, $at: this.$function }]);
    } else {
      if (!type.isTrivial || type.kind === "sequence")
        throw new StrategyError(`can't make '${text}' part of a key: a '${type.spelling}' isn't plain data`, {
          location: at,
        });
      const isFixed = /^\d+$/.test(counts[0]);
      this.hasVariableLength ||= !isFixed;
      statements = this.#array(`&${base}[0]`, counts[0], isFixed ? Number(counts[0]) * type.size : 0);
    }
    if (!$pointer) return statements;
    return [this.#adding("INTEGER", 8, `!${$pointer.name}`), `if (${$pointer.name}) { ${statements.join(" ")} }`];
  }

  /**
   * The object to put in the key for something that the function reads.
   * @param {Read} read
   * @returns {Part[]}
   */
  #partsFor({ at: $at, kind, name, qualifiedName, field, isBeyond, isHidden }) {
    const $parameter = this.$function.params.find((one) => one.name === name);
    const shown = name === "this" && field ? field : name;
    const constant = `say {constant: "${shown}"} if that never changes once the function has been called`;
    if (kind === "unknown")
      throw this.refusal(
        "it reads through a pointer that weft can't follow",
        $at,
        "if the result depends only on the arguments and on what 'reads' names, say {pure: true}",
      );
    if (isBeyond || (kind === "argument" && $parameter && !$parameter.type.isReference))
      throw this.refusal(
        `it reads through '${shown}', and the length of that is unknown`,
        $at,
        `name it, as in {reads: "${shown}[n]"} or {reads: "*${shown}"}, or ${constant}`,
      );
    if (isHidden || (kind === "global" && !this.isCpp && $parameter))
      throw this.refusal(`it reads '${name}', which may change and can't be named at its start`, $at, constant);
    if (name === "this") {
      const $fields = this.$fields.filter(($field) => !field || $field.name === field);
      if ($fields.length === 0 && field) return [{ text: `this->${field}`, $at }];
      const isHiding = (/** @type {Field} */ $field) =>
        this.$fields.some(($other) => $other !== $field && $other.name === $field.name);
      const owner = (/** @type {Field} */ $field) => (isHiding($field) ? `${$field.record?.name}::` : "");
      return $fields.map(($field) => ({ text: `this->${owner($field)}${$field.name}`, type: $field.type, $at }));
    }
    const $global = () =>
      host
        .root()
        .descendants("vardecl")
        .find(($one) => $one.isGlobal && $one.name === name);
    const type = kind === "global" ? $global()?.type : $parameter?.type.pointee;
    const text =
      kind === "global" && this.isCpp ? `::${qualifiedName.replaceAll("(anonymous namespace)::", "")}` : name;
    const $field = field ? openFieldsOf(type)?.find((one) => one.name === field) : undefined;
    const isOpen = $field || (field && !primitives.probe(this.$function, [`${text}.${field}`])[0].error);
    return [isOpen ? { text: `${text}.${field}`, type: $field?.type, $at } : { text, type, $at }];
  }

  /**
   * The same, where it can be named and is of one of these kinds.
   * @param {Read} read
   * @param {string[]} kinds
   */
  #optionalParts(read, kinds) {
    if (
      read.isBeyond ||
      read.isHidden ||
      (read.kind === "global" && !this.isCpp && this.$function.paramNames.includes(read.name))
    )
      return [];
    return this.#partsFor(read).filter(({ text }) => {
      const [{ error, kind }] = primitives.probe(this.$function, [text]);
      return !error && kinds.includes(kind);
    });
  }

  /**
   * @param {Purity} purity
   * @param {{regions: Written[], constants: string[], isDeclaredPure: boolean}} given
   * @param {Map<string, string>} rounded What stands for a parameter.
   */
  build(purity, { regions, constants, isDeclaredPure }, rounded) {
    const { $function } = this;
    const named = regions.flatMap(({ text }) => namesIn(text.replace(/\bthis\s*->/, "")).slice(0, 1));
    const usesAddresses = (this.usesAddresses = purity.usesAddresses || mayHoldAddress($function.returnType));
    // Code that weft can't see into may read all of an object.
    const whole = [
      ...$function.params.filter(({ type }) => type.isReference).map(({ name }) => name),
      ...(this.$fields.length ? ["this"] : []),
    ];
    const presumed = (purity.effects.length > 0 ? whole : []).flatMap((name) =>
      (name === "this" ? this.$fields.map(($field) => $field.name) : [""]).map((field) => ({
        at: $function,
        kind: "argument",
        name,
        qualifiedName: name,
        field,
        isBeyond: false,
        isHidden: false,
      })),
    );
    /** @type {Set<string>} Objects that count by which they are. */
    const identified = new Set(usesAddresses ? whole : []);
    /** @type {Written[]} Members that are read through a pointer which the strategy has vouched for. */
    const members = [];
    const parts = [...purity.reads, ...presumed].flatMap((/** @type {Read} */ read) => {
      const { name, field, kind, isBeyond } = read;
      const isPointer = kind === "argument" && this.#pointerNamed(name);
      if ((kind === "unknown" && isDeclaredPure) || regions.some((region) => covers(region, read, Boolean(isPointer))))
        return [];
      if (constants.includes(name) || (name === "this" && constants.includes(field))) {
        if (kind === "argument" && whole.includes(name)) identified.add(name);
        // What a pointer leads to is constant, and it may still be set to lead elsewhere.
        return isPointer ? [] : this.#optionalParts(read, ["pointer"]);
      }
      // A tuner or a later action may yet write it.
      if (read.isSteady) return this.#optionalParts(read, ["integer", "boolean", "enum", "floating", "pointer"]);
      if (!isPointer || !field || isBeyond || !named.includes(name)) return this.#partsFor(read);
      members.push({ text: `${name}->${field}`, at: regions[0].at });
      return [];
    });
    const passed = $function.params
      .filter(
        ({ name, type }) =>
          !type.isReference && !((type.isPointer || type.isArray) && named.includes(name) && !usesAddresses),
      )
      .map(($parameter) => ({ text: $parameter.name, type: $parameter.type, $at: $parameter }));
    const unique = [...new Map([...passed, ...parts].map((part) => [part.text, part])).values()];
    this.statements = [
      ...[...rounded.values()].map((variable) => this.#adding("DOUBLE", 8, variable)),
      ...this.#values(unique.filter(({ text }) => !rounded.has(text))),
      ...[...identified].map((name) =>
        this.#adding("ADDRESS", 8, name === "this" ? name : `__builtin_addressof(${name})`),
      ),
      ...[...regions, ...members].flatMap((region) => this.#region(region)),
    ];
    if (this.fixedBytes > MOST_FIXED_BYTES)
      throw this.refusal(
        `its key would have ${this.fixedBytes} bytes, and the most is ${MOST_FIXED_BYTES}`,
        $function,
        "list what never changes under 'constant'",
      );
    return this;
  }
}
