// How a tuner's description is spelled in Java: as the members of a subclass of weft.Tuner.
import { functionText, operand } from "../Code.js";

const HEADERS = {
  ranges: "void ranges(long space, long[][] inputs)",
  allows: "boolean allows(int version, double[] knobs, long[][] inputs)",
  rule: "int rule(double[] knobs, long[][] inputs)",
  search: "boolean search(double[][] values, int version, double[][] trials, double[] costs, double[] knobs)",
  describe: "void describe(weft.Description tuner)",
};

/**
 * @param {keyof typeof HEADERS} role
 * @param {string[]} statements
 */
function overriding(role, statements) {
  return functionText(`@Override\nprotected ${HEADERS[role]}`, false, (body) => body.add(...statements));
}

/**
 * `code` without the escape that keeps C from reading trigraphs, which Java doesn't have.
 * @param {string} code
 */
export function withJavaEscapes(code) {
  return code.replace(/\\(.)/g, (all, escaped) => (escaped === "?" ? "?" : all));
}

/**
 * The expression in what stands before a called method's name: `list` for `list.<T>`.
 * @param {string} prefix
 */
export function objectIn(prefix) {
  return prefix.replace(/\.\s*(<[^()]*>)?\s*$/s, "");
}

/** @type {import("../Syntax.js").Syntax} */
const JAVA = {
  truth: String,
  real: (code) => code,
  knob: ({ type, isBoolean }, code) => (type === "double" ? code : isBoolean ? `(${code} != 0)` : `(long) ${operand(code)}`),
  table: (kind, name, values) =>
    `${kind === "local" ? "" : "private static final "}${kind === "text" ? "java.lang.String" : "double"}[] ${name} = {${values.join(", ")}};`,
  callback: (_, role, statements) => ({ text: overriding(role, statements) }),
  search: (callee) => ({ text: overriding("search", [`return ${callee}(values, version, trials, costs, knobs);`]) }),
  describe: (_, identity, statements) => overriding("describe", [`weft_set_identity(tuner, "${identity}");`, ...statements]),
};

export default JAVA;
