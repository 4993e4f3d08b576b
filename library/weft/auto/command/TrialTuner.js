// The tuner of a trial build. A candidate that is refused is noted, and the others go on.
import host from "weft:host";
import native from "weft:native";

import Autotuner from "../../Autotuner.js";
import { definitionOf } from "../../concepts/Marks.js";
import { primitives } from "../../tuner/Primitives.js";
import { asBuilt } from "../../tuner/Variants.js";

/** runtime/trial/Run.h has room for no more. */
const MOST_RESULTS = 30;

/** A number that stands for a value; nothing for a pointer, or what may have padding. @param {string} name @param {Type} type */
function digestOf(name, type) {
  if (type.isFloat) return `(double)${name}`;
  if (type.isInteger) return `weft_digest_word((weft_word)${name})`;
  let element = type;
  while (element.isArray && element.elementType) element = element.elementType;
  return type.isArray && (element.isInteger || (element.isFloat && (element.size ?? 0) <= 8)) ? `weft_digest(${name}, sizeof ${name})` : [];
}

/** What the site leaves in its own frame, where no memory is compared. @param {Joinpoint} $site */
function resultsOf($site) {
  if ($site instanceof FunctionJp) return $site.returnType.isArray ? [] : [digestOf("result", $site.returnType)].flat();
  const { exit, carried = [] } = primitives.siteFacts($site) ?? {};
  /** @type {Varref[]} */
  const uses = exit ? [] : $site.descendants("varref");
  const isResult = (/** @type {Varref} */ { name, vardecl }) =>
    vardecl && !vardecl.isGlobal && !$site.contains(vardecl) && (vardecl.type.isArray ? !vardecl.isParam : carried.includes(name));
  return [...new Set(uses.filter(isResult).flatMap(({ name, vardecl }) => digestOf(name, /** @type {Vardecl} */ (vardecl).type)))];
}

/** For the original that the result is compared with. @param {Joinpoint} $site */
export const forbidFusing = ($site) => primitives.forbidFusing(definitionOf($site));

export default class TrialTuner extends Autotuner {
  #site;
  #name;
  #declaration;

  /** @param {Joinpoint} $selected @param {string} name */
  constructor($selected, name) {
    super($selected, name);
    const $site = definitionOf($selected);
    this.#site = $site;
    this.#name = name;
    this.#declaration = $site.code.split("{")[0];
    const results = resultsOf($site).slice(0, MOST_RESULTS);
    primitives.requireRuntime();
    if (results.length > 0) host.model.addSupport($site.ancestor("file"), "WEFT_TRIAL", "#include <weft/trial.h>");
    results.forEach((expression, at) => this.metric(`result${at}`, expression));
  }

  /**
   * @override
   * @param {string} name
   * @param {import("../../Autotuner.js").VersionOptions} options
   */
  addVersion(name, { transform, ...others }) {
    const tolerant = (/** @type {Joinpoint} */ $copy) => {
      try {
        transform?.($copy);
      } catch (error) {
        const { folder } = JSON.parse(host.settings.auto ?? "{}");
        const reason = error instanceof Error ? error.message : String(error);
        native.appendFile(`${folder}/refused.jsonl`, `${JSON.stringify({ site: this.#name, name, reason })}\n`);
      }
    };
    return super.addVersion(name, { ...others, transform: transform && tolerant });
  }

  /** The code as a plain build compiles it, with its multiply-adds fused. */
  addPlainCopy() {
    return super.addVersion("plain", { transform: asBuilt });
  }

  /** @override */
  build() {
    super.build();
    // With a frame of its own, the function's results are told from its scratch on the stack.
    if (this.#site instanceof FunctionJp && !/always_inline/.test(this.#declaration)) primitives.keepOutOfLine(this.#site);
  }
}
