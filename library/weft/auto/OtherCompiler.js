// GCC and Clang each win somewhere, so a function may also be compiled by the one that the user didn't choose.
import host from "weft:host";
import native from "weft:native";

import { isQuick } from "../concepts/Defaults.js";

const NAME = "other compiler";

/** @param {string} script */
const succeeds = (script) =>
  native.runProcess({ arguments: ["sh", "-c", script], directory: "", environment: {}, timeoutSeconds: 10 }).status === 0;

/** By the variable that names the user's. @type {Map<string, string | undefined>} */
const others = new Map();

/** @param {boolean} isCpp */
function otherCompiler(isCpp) {
  const own = isCpp ? "${CXX:-c++}" : "${CC:-cc}";
  if (!others.has(own)) {
    const [gcc, clang] = isCpp ? ["g++", "clang++-19"] : ["gcc", "clang-19"];
    const other = succeeds(`${own} --version | grep -q clang`) ? gcc : clang;
    others.set(own, succeeds(`command -v ${other}`) ? other : undefined);
  }
  return others.get(own);
}

/** @type {boolean | undefined} */
let asksForCompiler;

/**
 * The two order a call's operands differently, and take different branches of an `#if` that asks which they are.
 * @param {FunctionJp} $function
 */
function meansTheSameToBoth($function) {
  const asks = (/** @type {FileJp} */ { path, name }) => /\b__(clang|llvm|GNUC|has_)/.test(host.readFile(`${path}/${name}`));
  asksForCompiler ??= host.root().files.some(asks);
  const isPlain = (/** @type {Call} */ $call) =>
    !$call.definition?.body && isQuick($call) && $call.descendants("expression").every(({ use }) => use === "read");
  const hasDirectives = $function.descendants("pragma").some(({ name }) => name === "omp");
  const hasStatics = $function.descendants("vardecl").some(({ isStatic }) => isStatic);
  return !asksForCompiler && !hasDirectives && !hasStatics && $function.descendants("call").every(isPlain);
}

/**
 * The site as the other compiler builds it: as written, or after a candidate's recipes.
 * @param {Joinpoint} $site
 * @param {{name: string, reason: string, code?: string, imports?: string[], specialize?: string[]}} [base]
 */
export function byOtherCompiler($site, base) {
  const isFree = $site instanceof FunctionJp && !($site instanceof Method) && !$site.isTemplate && !$site.ancestor("file").isHeader;
  if (!isFree || base?.specialize?.length || /setCompilerFlags|parallelize/.test(base?.code ?? "")) return [];
  const compiler = meansTheSameToBoth($site) && otherCompiler($site.ancestor("file").isCxx);
  if (!compiler) return [];
  return [
    {
      name: base ? `${base.name}, ${NAME}` : NAME,
      reason: `${base ? `${base.reason}; ` : ""}compiled by ${compiler}`,
      code: `${base?.code ? `${base.code}\n` : ""}$copy.setCompilerFlags("-O3", "${compiler}");`,
      imports: base?.imports,
    },
  ];
}
