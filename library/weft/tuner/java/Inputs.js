// The values that a Java site hands its tuner, and the method that compares them with a thread's lanes.
import { functionText } from "../Code.js";
import Inputs from "../Inputs.js";
import { boundValuesAt, scalarInput } from "./Values.js";

/** @typedef {import("../Inputs.js").Input & {parameters?: string[]}} Input `value` has an argument for each type. */

export default class JavaInputs extends Inputs {
  /** @type {Inputs["scalar"]} */
  scalar(text, type) {
    return scalarInput(text, type.spelling);
  }

  /** @type {Inputs["specialized"]} */
  specialized(values) {
    return boundValuesAt(this.$site, values).flatMap(({ inputs }) => inputs);
  }

  /** @type {Inputs["read"]} */
  read(index, array = "inputs") {
    return this.all[index].type === "WEFT_BOOL" ? `weft_as_bool(${array}[${index}])` : super.read(index, array);
  }

  get arguments() {
    return this.all.map(({ value }) => value).join(", ");
  }

  /** Whether reading them may throw. */
  get mayThrow() {
    return /[.[(/%]/.test(this.arguments.replace(/weft\.Inputs\.bits\(|weft\.Cpu\.|\bthis\./g, ""));
  }

  /**
   * The settled path. Each site has its own, so that the JVM compiles it for just these inputs.
   * @param {number[]} bound The inputs that generated code may hold as constants.
   */
  enterMethod(bound) {
    const inputs = this.all.map((/** @type {Input} */ { parameters = ["long"] }, index) => {
      const names = parameters.map((_, part) => `input${index}${["", "_count", "_width"][part]}`);
      return { index, names, declared: parameters.map((type, part) => `${type} ${names[part]}`) };
    });
    const keys = inputs.slice(0, this.keyCount);
    const tests = (/** @type {typeof inputs} */ some, /** @type {string} */ method) =>
      some.map(({ index, names }) => `${method}(${index}, ${names.join(", ")})`).join(" && ") || "true";
    const held = inputs.slice(this.keyCount).filter(({ index }) => bound.includes(index));
    const passing = held.length
      ? `for (weft.Call call = lane.choice(); call != null; call = call.next)\n\tif (${tests(held, "call.holds")}) return lane.pass(call);`
      : "weft.Call call = lane.choice();\nif (call != null) return lane.pass(call);";
    const hash = keys.map(({ names }) => names.at(-1))
      .reduce((sum, name) => (sum ? `(${sum}) * 1000003 + ${name}` : name), "");
    const words = inputs.map(({ names }) => `, weft.Inputs.of(${names.join(", ")})`).join("");
    return functionText(`weft.Call enter(${inputs.flatMap(({ declared }) => declared).join(", ")})`, false, (body) =>
      body
        .add(`long hash = ${hash || 0};`, "weft.Lane lane = lanes(hash);")
        .add(...(keys.length ? [`while (lane != null && !(${tests(keys, "lane.has")})) lane = lane.next;`] : []))
        .block("if (lane != null)", (inner) => inner.add(passing))
        .add(`return isIdle() ? asWritten() : enterSlowly(hash${words});`),
    );
  }
}
