import { wrongArgument } from "./tuner/Mistakes.js";
import { frozenReport, primitives } from "./tuner/Primitives.js";

// Frozen code has no runtime, so it asks the C library. Including <unistd.h> at the top of a file would
// come before the file's own feature macros.
const SYSCONF = 'extern long weft_sysconf(int) __asm__("sysconf");';
const SYSCONF_NAMES = { cores: 84, line: 190, caches: [188, 191, 194] };

/**
 * @param {string} call Of a function of the runtime.
 * @param {number} sysconfName
 * @param {string} javaField
 */
function ask(call, sysconfName, javaField) {
  if (primitives.isJavaProgram()) return `weft.Cpu.${javaField}`;
  if (frozenReport) {
    primitives.declareOnUse("weft_sysconf", SYSCONF);
    return `weft_sysconf(${sysconfName})`;
  }
  primitives.requireRuntime();
  primitives.declareOnUse(call.slice(0, call.indexOf("(")), "#include <weft/tune.h>");
  return call;
}

/** Expressions for what the woven program finds on the machine that it runs on. */
export default class CpuInfo {
  /** The processors that it may use. */
  static get cores() {
    return ask("weft_cpu_cores()", SYSCONF_NAMES.cores, "CORES");
  }

  /** The bytes of a cache line. */
  static get lineSize() {
    return ask("weft_cpu_line()", SYSCONF_NAMES.line, "LINE");
  }

  /**
   * The bytes of a data cache; 0 if unknown.
   * @param {1 | 2 | 3} level
   */
  static cacheSize(level) {
    if (![1, 2, 3].includes(level)) throw wrongArgument("the level of a cache", "1, 2 or 3", level);
    return ask(`weft_cpu_cache(${level})`, SYSCONF_NAMES.caches[level - 1], `CACHE${level}`);
  }
}
