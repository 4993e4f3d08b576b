// A version of a Java method whose bytecode is specialized at run time. runtime/java/src/weft/Kernel.java is its other half.
import { specialized } from "../../concepts/Specialized.js";
import { replaceNames } from "../Expression.js";
import { keptVersions } from "../Generator.js";
import { primitives } from "../Primitives.js";
import { objectIn } from "./Syntax.js";
import { boundValuesAt, primitiveIn } from "./Values.js";

/** @type {($point: Joinpoint) => RecordJp} */
const classOf = ($point) => $point.ancestor("record");

/**
 * Generated code takes every object as an Object, so an argument that needs its parameter's type is given that.
 * @param {string} text
 * @param {Expression} $argument
 */
function withTargetType(text, $argument) {
  const type = $argument.type.code;
  return /->|::/.test(text) && !primitiveIn(type) ? `weft.Tuner.<${type}>same(${text})` : text;
}

export default class Kernel {
  /**
   * Marks the values in the variant's copy, and adds to the site's inputs.
   * @param {import("./Tuning.js").JavaTuning} tuning
   * @param {import("../Variants.js").Variant} variant
   * @param {string} fingerprint Of the code.
   */
  constructor(tuning, variant, fingerprint) {
    const { plan, facts, inputs, space } = tuning;
    const { name, at, specialize, keep, algorithm } = plan.candidates[variant.version - 1];
    const $copy = /** @type {Method} */ (variant.$code);
    this.variant = variant;
    this.face = primitives.freshName(`${$copy.name}_code`);
    Kernel.#requireFit(name, $copy, facts);
    const values = boundValuesAt($copy, specialize, at);
    const parameters = $copy.params.map(($parameter) => $parameter.name);
    const owner = classOf($copy).qualifiedName;
    const isInherited = facts.site.ancestor("record").equals(classOf($copy)) || !classOf($copy).contains(facts.site);
    const object = objectIn(facts.object);
    this.receiver = $copy.isStatic ? [] : [object && object !== "super" ? object : isInherited ? "this" : `${owner}.this`];

    // At a call, the fields that the callee names are those of its own object or class.
    const fields = facts.kind === "call" ? classOf($copy).fields.filter(($field) => !parameters.includes($field.name)) : [];
    const reach = (/** @type {string} */ word) => {
      const $field = fields.find((one) => one.name === word);
      if ($field?.isStatic) return `${owner}.${word}`;
      if (!$field && (word !== "this" || facts.kind !== "call")) return undefined;
      if (/[(=]|\+\+|--/.test(object))
        throw new Refusal(`can't specialize this call for '${word}': its object can't be evaluated twice`, {
          notes: [{ at: facts.site, message: "this is the call" }],
          help: "tune the method itself",
        });
      return $field ? `${this.receiver[0]}.${word}` : this.receiver[0];
    };
    const atSite = (/** @type {string} */ code) => tuning.variants?.atSite(variant, replaceNames(code, reach)) ?? code;
    this.inputs = values
      .flatMap((value) => value.inputs)
      .map((input) => inputs.bind({ ...input, value: atSite(input.value) }, facts.kind !== "call" && !algorithm));

    const types = $copy.params.slice(variant.leading.length)
      .map(($parameter) => primitiveIn($parameter.type.code) ?? "java.lang.Object");
    this.arguments = variant.arguments.map(({ text }, index) =>
      (facts.kind === "call" ? withTargetType(text, /** @type {Call} */ (facts.site).args[index]) : text));
    const result = $copy.returnType.code === "void" ? "void" : (primitiveIn($copy.returnType.code) ?? "<R> R");
    const declared = [...this.receiver.map(() => "java.lang.Object self"),
      ...types.map((type, index) => `${type} argument${index}`)];
    /** What the generated class implements. */
    this.declaration = `interface ${this.face} {\n\t${result} run(${declared.join(", ")});\n}`;

    const id = JSON.stringify(`${$copy.name} ${primitives.fingerprint([], fingerprint + $copy.code + specialize)}`);
    const knobs = variant.leading.map((knob) => space.knobs.indexOf(knob));
    const kept = keptVersions(keep);
    this.description = [
      `weft_specialize(tuner, ${variant.version}, new weft.Kernel(java.lang.invoke.MethodHandles.lookup(), ${owner}.class,\n` +
        `\t\t${id}, ${this.face}.class, new int[] {${this.inputs.join(", ")}}, new int[] {${knobs.join(", ")}}));`,
      ...(kept ? [`weft_keep_versions(tuner, ${variant.version}, ${kept});`] : []),
    ];
    const marks = values.flatMap((value) => value.marks).map((mark) => `\tweft.Kernel.${mark};\n`);
    primitives.scaffoldInside($copy, `if (weft.Kernel.marks(${id})) {\n${marks.join("")}}`, "");
    specialized.push($copy);
  }

  /**
   * @param {string} version
   * @param {Method} $copy
   * @param {import("../Primitives.js").SiteFacts} facts
   */
  static #requireFit(version, $copy, { kind, site }) {
    const refuse = (/** @type {string} */ reason, /** @type {string} */ help) => {
      throw new Refusal(`can't specialize version '${version}': ${reason}`,
        { notes: [{ at: site, message: "this is the site" }], help });
    };
    for (let $class = classOf($copy); $class; $class = classOf($class))
      if (!$class.parent?.instanceOf("file", "record"))
        refuse("it lies in a local or anonymous class", "specialize a method of a named class that it calls");
    if ($copy.descendants("statement").some((/** @type {Statement} */ $statement) => /^synchronized\s*\(/.test($statement.code) && !$statement.ancestor("lambda")))
      refuse("it has a synchronized block", "specialize a statement inside that block, or a method that it calls");
    if (kind === "call" && $copy.params.some(($parameter) => $parameter.code.includes("...")))
      refuse("this call passes variable arguments", "take the method as the site");
  }

  /**
   * What runs generated code in place of the copy.
   * @param {string} tuner The tuner's class.
   * @param {string} call The weft.Call.
   */
  call(tuner, call) {
    const { callee = "" } = this.variant;
    // A statement's copy may return a variable, which `callee` then assigns.
    const assigned = /^[^=(]*= /.exec(callee)?.[0] ?? "";
    return `${assigned}((${tuner}.${this.face}) ${call}.code()).run(${[...this.receiver, ...this.arguments].join(", ")})`;
  }
}
