// How a tuner's description is spelled in C. java/Syntax.js has the same for Java.
import { functionText } from "./Code.js";
import { namesIn } from "./Expression.js";
import { primitives } from "./Primitives.js";

/** @typedef {{text?: string, name?: string}} Callback Its definition, and what its setter is given. */
/** @typedef {"ranges" | "allows" | "rule"} Role */

/**
 * @typedef {object} Syntax
 * @property {(value: boolean) => string} truth
 * @property {(code: string) => string} real
 * @property {(knob: import("../Knob.js").default, code: string) => string} knob Its value, from a real.
 * @property {(kind: "text" | "number" | "local", name: string, values: string[]) => string} table
 * @property {(prefix: string, role: Role, statements: string[]) => Callback} callback
 * @property {(callee: string) => Callback} search
 * @property {(name: string, identity: string, statements: string[]) => string} describe
 */

const SIGNATURES = {
  ranges: ["void", "weft_space* space", "const weft_input* inputs"],
  allows: ["int", "int version", "const double* knobs", "const weft_input* inputs"],
  rule: ["int", "double* knobs", "const weft_input* inputs"],
};

/** @type {Syntax} */
const C = {
  truth: (value) => `${Number(value)}`,
  real: (code) => `WEFT_REAL(${code})`,
  knob: ({ type }, code) => (type === "double" ? code : `WEFT_COUNT(${code})`),
  table: (kind, name, values) => `static const ${kind === "text" ? "char* const" : "double"} ${name}[] = {${values.join(", ")}};`,
  callback(prefix, role, statements) {
    const [result, ...parameters] = SIGNATURES[role];
    const name = primitives.freshName(`${prefix}_${role}`);
    const used = namesIn(statements.join(" "));
    const unused = parameters.map((text) => text.replace(/.*\W/, "")).filter((one) => !used.includes(one));
    const header = `static ${result} ${name}(${parameters.join(", ")})`;
    return { name, text: functionText(header, false, (body) => body.add(...unused.map((one) => `(void)${one};`), ...statements)) };
  },
  search: (name) => ({ name }),
  describe: (name, identity, statements) =>
    functionText(`__attribute__((unused)) static void ${name}(weft_tuner* tuner)`, false, (body) =>
      body.add(`weft_set_identity(tuner, "${identity} " __VERSION__);`, ...statements),
    ),
};

export default C;
