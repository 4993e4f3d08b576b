// The tables that describe a tuned kernel to the runtime: see <weft/opencl.h>.
import host from "weft:host";

import { tentatively } from "../../core/Finishing.js";
import { whileTransforming } from "../Knob.js";
import { quoted } from "../tuner/Code.js";
import { blaming } from "../tuner/Mistakes.js";
import { primitives } from "../tuner/Primitives.js";
import { deviceText, linesOf, withMacroCheck } from "./Sources.js";

/** @import Knob, {KnobValue} from "../Knob.js" */

/**
 * @typedef {object} KernelKnob
 * @property {string} name
 * @property {"GROUP" | "ITEMS" | "WIDTH" | "UNROLL" | "LOCAL" | "DEFINE" | "OPTIONS" | "DEVICE" | "SOURCE" | "FREE"} role
 * @property {KnobValue[]} values None where the runtime finds them.
 * @property {number} [initial] An index.
 * @property {number} [index]
 * @property {string} [subject]
 */

/** @typedef {{name: string, knobs: Knob[], transform: ($kernel: FunctionJp) => void, at: SourceLocation}} KernelVersion */

/**
 * @typedef {object} Plan
 * @property {string} name
 * @property {FunctionJp} [$kernel]
 * @property {KernelKnob[]} knobs
 * @property {KernelVersion[]} versions
 * @property {string[]} keys
 * @property {string[]} constraints
 * @property {{global?: string[], group?: string[]}} [geometry]
 * @property {string[]} settings Statements for its `describe`.
 * @property {SourceLocation} at
 */

/** @param {KernelKnob} knob */
export const isNamed = ({ values }) => !values.every(Number.isSafeInteger);

/** @param {string} before @param {string} after The entry for the least change that makes one from the other. */
function editBetween(before, after) {
  const [old, made] = [[...before], [...after]];
  const most = Math.min(old.length, made.length);
  let [start, end] = [0, 0];
  while (start < most && old[start] === made[start]) ++start;
  while (start + end < most && old.at(-1 - end) === made.at(-1 - end)) ++end;
  // A byte that isn't UTF-8 is read as a lone surrogate.
  const bytes = (/** @type {string[]} */ letters) =>
    letters.reduce((sum, letter) => sum + (/\p{Cs}/u.test(letter) ? 1 : encodeURI(letter).replace(/%../g, "%").length), 0);
  const [kept, removed] = [bytes(old.slice(0, start)), bytes(old.slice(start, old.length - end))];
  return `{${kept}, ${removed},${linesOf(made.slice(start, made.length - end).join(""))}}`;
}

/** An edit for each setting of a version's knobs. @param {FunctionJp} $kernel @param {KernelVersion} version */
function editsOf($kernel, { name, knobs, transform }) {
  const $file = $kernel.ancestor("file");
  const before = deviceText($file);
  const settings = knobs.reduce(
    (all, knob) => all.flatMap((setting) => (knob.values ?? []).map((value) => [...setting, value])),
    /** @type {KnobValue[][]} */ ([[]]),
  );
  /** @type {Error[]} */
  const refusals = [];
  const edits = settings.map((setting) =>
    tentatively(() => {
      const pin = (/** @type {Knob} */ knob) => setting[knobs.indexOf(knob)];
      try {
        whileTransforming({ version: name, isLive: (knob) => knobs.includes(knob), isParameter: () => true, pin, pinsAll: true }, () => transform($kernel));
      } catch (error) {
        if (!(error instanceof Refusal)) throw error;
        refusals.push(error);
        return "{0, 0, WEFT_NULL}";
      }
      $file.rebuild();
      return editBetween(before, withMacroCheck(deviceText($file), before));
    }),
  );
  if (refusals.length === settings.length) throw refusals[0];
  if (refusals.length > 0) host.warn(`version '${name}' leaves out ${refusals.length} of its settings: ${refusals[0].message}`);
  return { source: linesOf(before), edits };
}

/** Declarations that let the strategy's expressions name the knobs and the host's sizes. @param {KernelKnob[]} knobs @param {string} code */
function bindings(knobs, code) {
  const all = [
    ...["x", "y", "z"].map((name, at) => [name, `weft_size_of[${at}]`]),
    ...knobs.flatMap((knob, at) => (isNamed(knob) ? [] : [[knob.name, `weft_knobs[${at}]`]])),
  ];
  const used = all.filter(([name]) => code.match(/\w+/g)?.includes(name));
  // The host may have a macro of a knob's name, so each is renamed.
  const renamed = code.replace(/\w+/g, (word) => (used.some(([name]) => name === word) ? `${word}_value` : word));
  const declared = used.map(([name, value]) => `  const weft_integer ${name}_value = WEFT_CAST_(weft_integer, ${value});\n`);
  return `${declared.join("")}  (void)weft_knobs, (void)weft_size_of;\n${renamed}`;
}

/** The host's code for one tuner. @param {Plan} plan */
export function describe({ name, $kernel, knobs, versions, keys, constraints, geometry, settings }) {
  const tuner = primitives.freshName(`${name}_tuner`);
  /** @type {string[]} */
  const code = [];
  /** @param {string} type @param {string} suffix @param {string[]} items @param {string} [gap] */
  const table = (type, suffix, items, gap = " ") => {
    if (items.length === 0) return "WEFT_NULL";
    code.push(`__extension__ static const ${type} ${tuner}_${suffix}[] = {${gap === " " ? "" : gap}${items.join(`,${gap}`)}};`);
    return `${tuner}_${suffix}`;
  };
  const knobRows = knobs.map((knob, at) => {
    const values = table("char *const", `values${at}`, knob.values.map((value) => quoted(String(value))));
    const counts = `${knob.values.length}, ${knob.initial ?? 0}, ${Number(isNamed(knob))}`;
    return `{${quoted(knob.name)}, WEFT_CL_${knob.role}, ${knob.index ?? 0}, ${quoted(knob.subject ?? "")}, ${values}, ${counts}}`;
  });
  const versionRows = versions.map((version, at) => {
    const { source, edits } = blaming(version.at, () => editsOf(/** @type {FunctionJp} */ ($kernel), version));
    return `{${quoted(version.name)},${source}, ${table("weft_cl_edit", `edits${at}`, edits, "\n  ")}}`;
  });
  const tables = [
    table("weft_cl_knob", "knobs", knobRows, "\n  "),
    table("weft_cl_version", "versions", versionRows, "\n  "),
    table("char *const", "keys", keys.map(quoted)),
  ];

  const inputs = "const double *weft_knobs, const weft_size *weft_size_of";
  if (constraints.length > 0)
    code.push(`static int ${tuner}_allows(${inputs}) {\n${bindings(knobs, `  return (${constraints.join(") && (")});`)}\n}`);
  if (geometry) {
    const sizes = Object.entries(geometry).flatMap(([which, all]) => all.map((size, at) => `  weft_${which}[${at}] = WEFT_CAST_(weft_size, (${size}));`));
    const body = bindings(knobs, ["  (void)weft_global, (void)weft_group;", ...sizes].join("\n"));
    code.push(`static void ${tuner}_geometry(${inputs}, weft_size *weft_global, weft_size *weft_group) {\n${body}\n}`);
  }
  const callbacks = [constraints.length > 0 ? `${tuner}_allows` : "WEFT_NULL", geometry ? `${tuner}_geometry` : "WEFT_NULL"];
  const identity = primitives.fingerprint([], [...code, ...settings].join("\n"));
  return `${code.join("\n")}
static void ${tuner}_describe(weft_tuner *tuner);
static weft_slot *${tuner}_slot(void) {
  static WEFT_THREAD weft_slot weft_own_slot;
  return &weft_own_slot;
}
static weft_cl_tuner ${tuner} = {
  WEFT_SITE(${quoted(name)}, ${tuner}_describe), ${tuner}_slot,
  ${tables.join(", ")}, ${knobs.length}, ${versions.length}, ${keys.length}, ${callbacks.join(", ")}};
static void ${tuner}_describe(weft_tuner *tuner) {
  ${[`weft_cl_describe(tuner, &${tuner});`, `weft_set_identity(tuner, "${identity}");`, ...settings].join("\n  ")}
}
__attribute__((constructor(200))) static void ${tuner}_start(void) { weft_cl_add_tuner(&${tuner}); }
__attribute__((destructor)) static void ${tuner}_end(void) { weft_cl_remove_tuner(&${tuner}); }`;
}
