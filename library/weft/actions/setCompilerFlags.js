// Clang has no attribute for most flags, and neither compiler has one for the other. So the woven source is compiled
// once more, as asked, and the function's assembly is put at its end. The function as written starts by calling that.
import host from "weft:host";
import native from "weft:native";

import { tentatively } from "../../core/Finishing.js";
import { liftFunction } from "../flags/Assembly.js";
import { flagWords } from "../flags/Words.js";
import { comment, quoted } from "../tuner/Code.js";
import { actingAs, blaming } from "../tuner/Mistakes.js";
import { primitives } from "../tuner/Primitives.js";

/** @typedef {{$function: FunctionJp, flags: string[], compiler: string, at: SourceLocation}} Request */

const APART = "WEFT_COMPILING_APART";
const FOR_LIFTING = ["-w", "-g0", "-fno-lto", "-ffunction-sections", "-fdata-sections", "-fno-verbose-asm", `-D${APART}`];
/** With these, the function and its callers would no longer agree on types or calls. */
const CHANGES_ABI = /^-(m(16|32|x32|abi|regparm|long-double|soft-float|asm=)|f(short-|pack-struct|(un)?signed-char|pcc-struct|openmp))/;

/** @param {FunctionJp} $function @returns {string | undefined} */
function obstacleOf($function) {
  const $file = $function.ancestor("file");
  if ($function instanceof Method) return "it is a method";
  if ($function.isTemplate || $function.isInTemplate) return "it is a template";
  if ($function.isVariadic) return "it takes variable arguments";
  if ($function.isConstexpr) return "it is constexpr";
  if ($file.isHeader) return "it is defined in a header";
  if ($function.name === "main") return "it can't be called";
  if ($function.paramNames.includes("")) return "a parameter has no name";
  if (!$file.isCxx) return undefined;
  const $copied = $function.params.find(($parameter) => {
    const [type] = primitives.probe($function, [$parameter.name]);
    return $parameter.type.code.endsWith("&&") || (type.isCopy && (!type.isTrivial || type.kind === "sequence"));
  });
  if ($copied) return `passing on '${$copied.name}' would copy it`;
  const isOverload = (/** @type {FunctionJp} */ $other) =>
    $other.qualifiedName === $function.qualifiedName && !$other.canonical.equals($function.canonical);
  return $file.descendants("function").some(isOverload) ? "it is overloaded" : undefined;
}

/** Code that keeps a compiler from dropping these, or changing their layout. @param {string} entry @param {string[]} names */
function keeping(entry, names) {
  const keep = (/** @type {string} */ name) =>
    `__attribute__((__used__)) static __typeof__(${name}) *const ${entry}_keeps_${name} = &${name};`;
  return names.map(keep);
}

/** @param {Request} request @param {string} entry */
function compileApart({ $function, flags, compiler }, entry) {
  const $file = /** @type {FileJp} */ ($function.ancestor("file"));
  const name = $file.isCxx ? $function.qualifiedName.replaceAll("(anonymous namespace)::", "") : $function.name;
  const given = [...host.root().userFlags, ...flags];
  const fusing = given.some((flag) => /^-(ffp-contract=|ffast-math|Ofast)/.test(flag)) ? [] : ["-ffp-contract=off"];
  const output = `${native.scratchFolder()}/${entry}.s`;
  const pointer = `__attribute__((__used__)) static __typeof__(${name}) *const ${entry} __asm__("${entry}") = &${name};`;
  /** @param {string[]} shared */
  const lift = (shared) =>
    tentatively(() => {
      $file.insertEnd([pointer, ...keeping(entry, shared)].join("\n"));
      native.compile({ output, source: String($file.filepath), compiler, flags: [...flags, ...fusing, ...FOR_LIFTING] });
      return liftFunction(host.readFile(output), entry);
    });

  // A compiler may shrink or split a static variable whose address is never taken. Taking it shows what else is used.
  const statics = new Set($file.children.flatMap(($one) => ($one instanceof Vardecl ? [$one.name] : [])));
  /** @type {string[]} */
  const shared = [];
  for (;;) {
    const { lines, borrowed, unreachable } = lift(shared);
    const split = unreachable.map((symbol) => symbol.replace(/^_ZL\d+|\.\d+$/g, "")).filter((one) => statics.has(one));
    const more = [...new Set([...borrowed, ...split])].filter((one) => !shared.includes(one));
    shared.push(...more);
    if (more.length > 0) continue;
    if (unreachable.length === 0) return { lines, shared };
    throw new Refusal(`can't compile '${$function.name}' apart: it uses '${unreachable[0]}', which its copy couldn't share`, {
      notes: [{ at: $function, message: "here, or in a function that it calls" }],
      help: "move that variable out of its function, to the file; a static one may not be thread-local",
    });
  }
}

/** @param {Request} request */
function weave(request) {
  const { $function, flags, compiler } = request;
  const entry = primitives.freshName(`${$function.name}_apart`);
  const { lines, shared } = compileApart(request, entry);
  const call = `${entry}(${$function.paramNames.join(", ")})`;
  const forwarding = [
    `#ifndef ${APART}`,
    `extern __typeof__(${$function.name}) *const ${entry} __asm__("${entry}") __attribute__((__visibility__("hidden")));`,
    `if (${entry}) ${$function.returnType.desugarAll.isVoid ? `{ ${call}; return; }` : `return ${call};`}`,
    "#endif",
    "{",
  ];
  primitives.scaffoldInside($function, forwarding.join("\n"), "}");
  const title = comment(`${$function.name}, as compiled with: ${[compiler, ...flags].join(" ").trim()}`);
  const assembly = lines.map((line) => `    ${quoted(line).slice(0, -1)}\\n"`);
  const ending = [`#ifndef ${APART}`, title, ...keeping(entry, shared), "__asm__(", ...assembly, ");", "#endif"];
  $function.ancestor("file").insertEnd(ending.join("\n"));
}

/** @param {Request[]} requests */
function weaveAll(requests) {
  const isLast = (/** @type {Request} */ one) => requests.findLast((other) => other.$function.equals(one.$function)) === one;
  for (const request of requests.filter(isLast))
    blaming(request.at, () => actingAs("setCompilerFlags", () => weave(request)));
}

/**
 * `$function.setCompilerFlags(flags, compiler?)`
 * @param {FunctionJp} $given
 * @param {string | string[]} given
 * @param {string} [compiler]
 */
export default function setCompilerFlags($given, given, compiler = "") {
  const flags = flagWords(given);
  const $function = $given.definition;
  if (!$function) throw new StrategyError(`'${$given.name}' has no definition in the sources`);
  const refuse = (/** @type {string} */ cause, /** @type {string} */ help) =>
    new Refusal(`can't compile '${$function.name}' apart: ${cause}`, { help, notes: [{ at: $function, message: "defined here" }] });
  const whole = "give the flags to the whole program, with $program.addFlags";
  const obstacle = obstacleOf($function);
  if (obstacle) throw refuse(obstacle, `outline its hot statements as a plain function, or ${whole}`);
  const unfit = flags.find((flag) => CHANGES_ABI.test(flag) || /^-(flto|l|Wl,)/.test(flag));
  if (unfit) throw refuse(`${unfit} must hold for all of a program`, whole);
  const { userFlags } = host.root();
  if (userFlags.some((flag) => flag.startsWith("-flto"))) throw refuse("the program is built with -flto", whole);
  if (compiler && $function.descendants("omp").length > 0 && userFlags.includes("-fopenmp"))
    throw refuse("each compiler has an OpenMP runtime of its own", "leave out the compiler");
  host.beforeBuild(weaveAll, { $function, flags, compiler, at: host.here() });
}
